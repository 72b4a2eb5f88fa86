use retry_runtime::{Classify, classify};

#[derive(Classify)]
struct Error;

fn main() {
    let _ = |error: &Error| classify::error(error);
}
