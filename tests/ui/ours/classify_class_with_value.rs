use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    #[classify(throttled = "2s")]
    Busy,
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
