use retry_runtime::retry;

struct Client;

impl Client {
    async fn refresh(&mut self) {}

    #[retry(on_retry = |_| self.refresh())]
    async fn load(&mut self) -> Option<u32> {
        None
    }
}

fn main() {}
