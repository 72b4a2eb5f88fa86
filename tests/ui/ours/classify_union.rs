use retry_runtime::{Classify, classify};

#[derive(Classify)]
union Error {
    code: u32,
}

fn main() {
    let _ = |error: &Error| classify::error(error);
}
