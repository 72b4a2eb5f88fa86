use retry_runtime::retry;

#[retry(hedge)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
