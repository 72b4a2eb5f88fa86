use retry_runtime::{Dependency, retry};
use std::time::Duration;

static DB: Dependency = Dependency::new("db", Duration::from_secs(1));

struct Error;

impl From<retry_runtime::Aborted> for Error {
    fn from(_: retry_runtime::Aborted) -> Self {
        Self
    }
}

#[retry(via = DB)]
fn fetch() -> Result<u32, Error> {
    Err(Error)
}

fn main() {}
