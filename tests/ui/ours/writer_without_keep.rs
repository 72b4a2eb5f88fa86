use retry_runtime::retry;

#[retry]
fn save<W>(to: &mut std::io::BufWriter<W>) -> std::io::Result<()>
where
    W: std::io::Write,
{
    std::io::Write::write_all(to, b"pay 100")
}

fn main() {}
