use retry_runtime::retry;

#[retry]
fn load(reader: impl std::io::Read) -> Option<u8> {
    reader.bytes().next()?.ok()
}

fn main() {}
