use retry_runtime::retry;

pub trait Stream {
    fn next(self: std::pin::Pin<&mut Self>) -> Option<u8>;
}

#[retry]
async fn first<S: Stream>(items: std::pin::Pin<&mut S>) -> Option<u8> {
    items.next()
}

fn main() {}
