use retry_runtime::retry;

#[cached::proc_macro::cached]
#[retry]
fn load(id: u32) -> Result<u32, u32> {
    Err(id)
}

fn main() {}
