use retry_runtime::retry;

#[retry(on_retry_ok = |_event, _value| ())]
fn load() -> std::io::Result<u8> {
    Ok(7)
}

fn main() {}
