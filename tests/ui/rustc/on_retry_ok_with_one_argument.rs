use retry_runtime::retry;

#[retry(when_ok = |n| *n == 0, on_retry_ok = |_value| ())]
fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
