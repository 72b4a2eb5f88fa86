use retry_runtime::retry;

#[tokio::main]
#[retry(deadline = "50ms")]
async fn main() -> std::io::Result<()> {
    std::future::pending().await
}
