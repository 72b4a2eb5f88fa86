use retry_runtime::retry;

#[mockall::automock]
pub trait Store {
    #[retry]
    fn load(&self, id: u32) -> Result<u32, u32> {
        Err(id)
    }
}

fn main() {}
