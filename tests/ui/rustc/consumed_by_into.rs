use retry_runtime::retry;

#[retry]
async fn load(id: impl Into<String>) -> Option<String> {
    let id = id.into();
    Some(id)
}

fn main() {}
