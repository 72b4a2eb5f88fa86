use retry_runtime::retry;

#[retry(sleep = |_| async { false })]
async fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
