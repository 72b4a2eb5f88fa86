use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    Io(std::io::Error),
    Missing(String),
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
