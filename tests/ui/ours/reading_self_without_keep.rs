use retry_runtime::retry;

trait Load {
    #[retry]
    fn load(&mut self) -> std::io::Result<usize>
    where
        Self: std::io::Read,
    {
        self.read(&mut [0; 8])
    }
}

fn main() {}
