use retry_runtime::Policy;

fn main() {
    let _ = Policy::DEFAULT.builder().key("a");
}
