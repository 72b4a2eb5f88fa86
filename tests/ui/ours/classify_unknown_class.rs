use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    #[classify(transient)]
    Busy,
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
