use retry_runtime::retry;

struct Request(String);

impl Request {
    #[retry]
    fn send(self) -> Option<String> {
        Some(self.0)
    }
}

fn main() {}
