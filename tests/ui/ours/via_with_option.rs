use retry_runtime::{Dependency, retry};
use std::time::Duration;

static DB: Dependency = Dependency::new("db", Duration::from_secs(1));

#[retry(via = DB)]
fn fetch() -> Option<u32> {
    None
}

fn main() {}
