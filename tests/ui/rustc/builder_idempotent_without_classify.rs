use retry_runtime::Policy;

fn main() {
    let _ = Policy::DEFAULT.builder().idempotent().run(|| Err::<u8, _>(String::new()));
}
