use retry_runtime::retry;

#[rstest::fixture]
fn count() -> u32 {
    1
}

#[rstest::rstest]
#[retry(attempts = count)]
fn flaky(count: u32) -> Result<(), u32> {
    Err(count)
}

fn main() {}
