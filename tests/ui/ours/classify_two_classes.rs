use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    #[classify(answer, lasting)]
    Gone,
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
