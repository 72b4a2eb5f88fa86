use retry_runtime::retry;

#[retry(detached = true)]
fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
