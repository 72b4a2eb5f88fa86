use retry_runtime::retry;

#[retry(when = async |error| error.kind())]
async fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
