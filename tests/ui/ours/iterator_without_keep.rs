use retry_runtime::retry;

#[retry]
fn first(items: &mut Box<dyn Iterator<Item = u8>>) -> Option<u8> {
    items.next()
}

fn main() {}
