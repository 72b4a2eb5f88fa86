use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    #[classify(throttled, hint)]
    Busy(std::time::Duration),
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
