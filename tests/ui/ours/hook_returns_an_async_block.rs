use retry_runtime::retry;

#[retry(fallback = |_| async { Ok(0) })]
async fn load() -> Result<u32, u8> {
    Err(1)
}

fn main() {}
