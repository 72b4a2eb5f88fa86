use retry_runtime::retry;

#[retry(fallback = async |_| 0)]
async fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
