use retry_runtime::retry;

#[retry]
fn load(text: &str) -> impl Future<Output = Option<u32>> {
    let reply = text.parse::<u32>().ok();
    async move { reply.map(|n| n + 1) }
}

fn main() {}
