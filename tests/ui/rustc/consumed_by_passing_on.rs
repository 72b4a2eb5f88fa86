use retry_runtime::retry;

#[retry]
async fn load<P: AsRef<std::path::Path>>(path: P) -> std::io::Result<Vec<u8>> {
    std::fs::read(path)
}

fn main() {}
