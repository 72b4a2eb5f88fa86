use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    #[classify(throttled)]
    Busy(#[classify(hint)] u64),
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
