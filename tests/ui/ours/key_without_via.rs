use retry_runtime::retry;

#[retry(key = host)]
fn fetch(host: &str) -> std::io::Result<()> {
    std::fs::metadata(host).map(drop)
}

fn main() {}
