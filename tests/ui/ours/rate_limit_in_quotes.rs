use retry_runtime::retry;

#[retry(rate_limit = "100/s")]
fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
