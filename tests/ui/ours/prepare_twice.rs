use retry_runtime::retry;

#[retry(prepare(id = id.trim(), id = id.trim()))]
fn load(id: &str) -> Option<u32> {
    id.parse().ok()
}

fn main() {}
