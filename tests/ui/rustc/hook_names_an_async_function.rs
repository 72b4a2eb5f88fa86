use retry_runtime::retry;

async fn report(_: &retry_runtime::GiveUpEvent<'_, u8>) {}

#[retry(on_give_up = report)]
async fn load() -> Result<u32, u8> {
    Err(1)
}

fn main() {}
