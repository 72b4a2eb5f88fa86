use retry_runtime::retry;

trait Load {
    #[retry(prepare(self = self))]
    fn load(&self) -> Option<u32> {
        None
    }
}

fn main() {}
