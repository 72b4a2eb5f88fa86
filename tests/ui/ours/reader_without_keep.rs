use retry_runtime::retry;

#[retry]
fn load(from: &mut impl std::io::Read) -> std::io::Result<String> {
    std::io::read_to_string(from)
}

fn main() {}
