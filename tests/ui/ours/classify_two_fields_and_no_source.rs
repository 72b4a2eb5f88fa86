use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    Read(String, std::io::Error),
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
