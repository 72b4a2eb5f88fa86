use retry_runtime::retry;

#[tokio::test]
#[retry(timeout = "50ms")]
async fn hangs() -> std::io::Result<()> {
    std::future::pending().await
}

fn main() {}
