//! Each thing that the client promises, on real sockets and the real clock. A busy machine can
//! only make things later, so the tests check that nothing came early.

mod batches;
mod downloads;
mod pages;
mod quota;
mod settings;
mod shutdown;
mod tokens;

use crate::client::Error;
use crate::rig::Rig;

/// Nothing is set by hand, so the client goes by what it learns.
async fn rig() -> Rig {
    Rig::start().await.unwrap()
}

async fn rig_with(settings: &str) -> Rig {
    let rig = rig().await;
    rig.configure(settings).unwrap();
    rig
}

const THREE_QUICK_ATTEMPTS: &str = "catalogue.policy = { attempts = 3, base = '1ms' }";

#[track_caller]
fn status<T: std::fmt::Debug>(result: Result<T, Error>) -> u16 {
    match result {
        Err(Error::Status(error)) => error.status().as_u16(),
        other => panic!("expected a status, not {other:?}"),
    }
}
