//! A loopback server that misbehaves on a script.

pub mod files;
mod routes;
mod script;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, MutexGuard};

use tokio::net::TcpListener;

use self::routes::{Catalogue, Records};
pub use self::routes::{SECRET, item};
pub use self::script::{Seen, Step};

/// It serves until its runtime ends.
pub struct Server {
    pub address: SocketAddr,
    catalogue: Arc<Catalogue>,
}

impl Server {
    pub async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let server = Self { address: listener.local_addr()?, catalogue: Arc::default() };
        let router = routes::router(Arc::clone(&server.catalogue));
        tokio::spawn(axum::serve(listener, router).into_future());
        Ok(server)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    /// Says what to do with each of the next requests, logins apart.
    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.records().script = steps.into_iter().collect();
    }

    pub fn expire_token(&self) {
        self.records().valid_token = None;
    }

    pub fn records(&self) -> MutexGuard<'_, Records> {
        self.catalogue.records()
    }

    /// The requests so far, logins apart.
    pub fn seen(&self) -> Vec<Seen> {
        self.catalogue.seen.borrow().clone()
    }

    /// Runs `calls`, and does `meanwhile` once `count` requests have come and none is answered.
    pub async fn with_in_flight<T>(
        &self,
        count: usize,
        calls: impl Future<Output = T>,
        meanwhile: impl FnOnce(),
    ) -> T {
        self.catalogue.is_holding.send_replace(true);
        let release = async {
            let mut seen = self.catalogue.seen.subscribe();
            seen.wait_for(|seen| seen.len() >= count).await.expect("the sender is alive");
            meanwhile();
            self.catalogue.is_holding.send_replace(false);
            std::future::pending().await
        };
        tokio::select! {
            result = calls => result,
            never = release => never,
        }
    }
}
