use retry_runtime::{classify::idempotent, retry};

enum Error {
    Io(std::io::Error),
}

#[retry(when = idempotent::io_error)]
fn load() -> Result<Vec<u8>, Error> {
    std::fs::read("a").map_err(Error::Io)
}

fn main() {}
