//! The client that the goals are for.

use std::sync::Arc;
use std::time::Duration;

use retry_runtime::{Dependency, retry};

use super::run::{Client, Link, client};
use super::server::Fault;

#[retry(via = dependency, when = |fault| fault.verdict())]
async fn call(dependency: &Dependency, link: &Link) -> Result<(), Fault> {
    link.clone().request().await
}

/// A process whose dependency is told only the deadline.
pub fn via_dependency(deadline: Duration) -> Client {
    let dependency = Arc::new(Dependency::new("server", deadline));
    client(move |link| {
        let dependency = Arc::clone(&dependency);
        async move { call(&dependency, &link).await.is_ok() }
    })
}
