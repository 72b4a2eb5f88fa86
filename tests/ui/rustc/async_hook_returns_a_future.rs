use retry_runtime::retry;

#[retry(on_retry = async |_| std::future::ready(()))]
async fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
