use retry_runtime::retry;

#[retry(prepare(id = id.into()))]
async fn load(id: impl Into<String>) -> Option<String> {
    Some(id)
}

fn main() {}
