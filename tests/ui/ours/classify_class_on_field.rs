use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    Missing(#[classify(answer)] String),
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
