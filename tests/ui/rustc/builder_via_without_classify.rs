use retry_runtime::{Dependency};
use std::time::Duration;

static DB: Dependency = Dependency::new("db", Duration::from_secs(1));

fn main() {
    let _ = DB.builder().map_abort(|_| "refused").run(|| Err::<(), _>("failed"));
}
