use retry_runtime::retry;

#[rstest::rstest]
#[case(1)]
#[case(2)]
#[retry(attempt = a)]
fn flaky(#[case] count: u32) -> Result<(), u32> {
    Err(count)
}

fn main() {}
