use retry_runtime::retry;

#[retry(idempotent)]
fn load() -> Result<u8, String> {
    Ok(7)
}

fn main() {}
