use retry_runtime::{Classify, classify};

#[derive(Classify)]
enum Error {
    #[classify]
    Gone,
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
