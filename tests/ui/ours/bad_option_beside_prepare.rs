use retry_runtime::retry;

#[retry(prepare(id = id.into()), attempts = 0)]
fn load(id: impl Into<String>) -> Option<u32> {
    id.parse().ok()
}

fn main() {}
