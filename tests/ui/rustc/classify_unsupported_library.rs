use retry_runtime::{classify::idempotent, retry};

// To the compiler, the error of another version of a library is just another type.
mod reqwest {
    pub struct Error;
}

#[retry(when = idempotent::error)]
fn get() -> Result<(), reqwest::Error> {
    Err(reqwest::Error)
}

fn main() {}
