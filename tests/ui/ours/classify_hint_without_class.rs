use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    Busy(#[classify(hint)] std::time::Duration),
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
