use retry_runtime::{Classify, classify};

#[derive(Classify)]
#[classify(throttled)]
struct Error {
    #[classify(hint)]
    least: std::time::Duration,
    #[classify(hint)]
    most: std::time::Duration,
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
