use retry_runtime::{classify, retry};

struct ReqwestError;

#[retry(when = classify::reqwest_error)]
fn order() -> Result<(), ReqwestError> {
    Err(ReqwestError)
}

fn main() {}
