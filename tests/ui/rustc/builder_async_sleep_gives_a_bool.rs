use retry_runtime::Policy;

fn main() {
    let retry = Policy::DEFAULT.builder().sleep(|_| std::future::ready(false));
    let _ = retry.run_async(|| async { Some(7) });
}
