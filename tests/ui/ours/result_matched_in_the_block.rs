use retry_runtime::retry;

#[retry]
fn load(text: &str) -> impl Future<Output = Result<u32, ()>> {
    let reply = text.parse::<u32>();
    async move {
        std::future::ready(()).await;
        let copy = reply.clone();
        match copy {
            Ok(n) => Ok(n + 1),
            Err(_) => Err(()),
        }
    }
}

fn main() {}
