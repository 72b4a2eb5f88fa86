use retry_runtime::retry;

#[retry(when = async |_| true)]
fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
