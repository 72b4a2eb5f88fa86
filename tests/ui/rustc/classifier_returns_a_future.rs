use retry_runtime::retry;

async fn is_transient(code: u8) -> bool {
    code == 1
}

#[retry(when = |code| is_transient(*code))]
async fn load() -> Result<u32, u8> {
    Err(1)
}

fn main() {}
