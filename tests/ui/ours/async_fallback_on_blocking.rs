use retry_runtime::retry;

#[retry(fallback = async |_| Ok(0))]
fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
