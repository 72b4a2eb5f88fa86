use retry_runtime::retry;

#[retry(on_retry = async |_error, _wait| ())]
async fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
