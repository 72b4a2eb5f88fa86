use retry_runtime::retry;

#[retry(via = retry_runtime::Dependency::new("db", std::time::Duration::from_secs(1)))]
fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
