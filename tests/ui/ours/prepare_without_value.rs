use retry_runtime::retry;

#[retry(prepare(id))]
fn load(id: &str) -> Option<u32> {
    id.parse().ok()
}

fn main() {}
