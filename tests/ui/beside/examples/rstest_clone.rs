use retry_runtime::retry;

#[rstest::rstest]
#[case(1)]
#[case(2)]
#[retry(clone(count))]
fn flaky(#[case] count: u32) -> Result<(), u32> {
    Err(count)
}

fn main() {}
