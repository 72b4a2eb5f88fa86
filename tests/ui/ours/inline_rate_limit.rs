use retry_runtime::retry;

#[retry(rate_limit = RateLimit::new(10, SECOND))]
fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
