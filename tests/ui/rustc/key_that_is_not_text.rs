use retry_runtime::{Dependency, retry};
use std::time::Duration;

static DB: Dependency = Dependency::new("db", Duration::from_secs(1));

#[retry(via = DB, key = id)]
fn fetch(id: u32) -> std::io::Result<u32> {
    Ok(id)
}

fn main() {}
