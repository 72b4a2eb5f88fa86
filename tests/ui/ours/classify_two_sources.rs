use retry_runtime::{Classify, classify};

#[derive(Classify)]
struct Error(#[source] std::io::Error, #[source] std::io::Error);

fn main() {
    let _ = |error: &Error| classify::error(error);
}
