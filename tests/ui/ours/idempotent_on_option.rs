use retry_runtime::retry;

#[retry(idempotent)]
fn load() -> Option<u8> {
    Some(7)
}

fn main() {}
