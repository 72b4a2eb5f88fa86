//! A typed client for a catalogue's REST API. This folder is the part to copy.
//!
//! The body of each `#[retry]` method is one attempt. One [`Dependency`] makes the decisions for
//! all of them: when to send, whether to try again, and when the other side is down.

mod download;
mod error;
mod types;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use reqwest::{IntoUrl, RequestBuilder, StatusCode, Url};
use retry_runtime::{Dependency, Verdict, classify, retry};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use self::download::Download;
pub use self::error::{Error, SettingsError};
pub use self::types::{Batch, Item, Page, Receipt};
use self::types::{SettingsFile, Token};

/// Share one between all callers, so that they share its token, its quota and what it has learnt.
pub struct Client {
    http: reqwest::Client,
    base: Url,
    secret: String,
    api: Dependency,
    token: Mutex<Token>,
    shutdown: CancellationToken,
}

impl Client {
    /// Logs in to the API at `base`.
    pub async fn connect(base: impl IntoUrl, secret: impl Into<String>) -> Result<Self, Error> {
        let http = reqwest::Client::builder()
            // The example's server is on loopback. Leave this out to use the system's proxy.
            .no_proxy()
            // A download's deadline is too long to notice a connection that has stalled.
            .read_timeout(Duration::from_secs(30));
        let client = Self {
            http: http.build()?,
            base: base.into_url()?,
            secret: secret.into(),
            api: Dependency::new("catalogue", Duration::from_secs(10)),
            token: Mutex::default(),
            shutdown: CancellationToken::new(),
        };
        client.refresh(Token::default().serial).await?;
        Ok(client)
    }

    /// Fetches one item.
    pub async fn item(&self, id: u32) -> Result<Item, Error> {
        self.get(self.url(&format!("items/{id}"))).await
    }

    /// Fetches every item. Each page is a call of its own, so a failure repeats only that page.
    pub async fn items(&self) -> Result<Vec<Item>, Error> {
        let (mut items, mut cursors) = (Vec::new(), HashSet::new());
        let mut url = self.url("items");
        loop {
            let page: Page = self.get(url.clone()).await?;
            items.extend(page.items);
            let Some(cursor) = page.next else { return Ok(items) };
            url.query_pairs_mut().clear().append_pair("cursor", &cursor);
            if !cursors.insert(cursor) {
                return Err(Error::EndlessPages);
            }
        }
    }

    /// Stores a batch, and sends again only the items that are still pending. Even after an error,
    /// `batch` says what became of each item.
    #[retry(
        via = self.api,
        when = async |error| self.judge(error).await,
        sleep = |wait| self.pause(wait),
        attempt = a,
    )]
    pub async fn store(&self, batch: &mut Batch) -> Result<(), Error> {
        let receipt = self.send(self.http.put(self.url("items")).json(&batch.pending)).await?;
        if batch.settle(&receipt) > 0 {
            a.progressed();
        }
        match batch.pending.len() {
            0 => Ok(()),
            left => Err(Error::Pending(left)),
        }
    }

    /// Downloads a file, and resumes wherever the connection was cut.
    ///
    /// The file may be on any host, so the token is not sent, and the `key` keeps one host's
    /// trouble from holding up the others or the API.
    #[retry(
        via = self.api,
        prepare(file = Download::new(file.into_url()?)),
        keep(file),
        key = file.host(),
        deadline = "10m",
        idempotent,
        sleep = |wait| self.pause(wait),
        attempt = a,
    )]
    pub async fn download(&self, mut file: impl IntoUrl) -> Result<Vec<u8>, Error> {
        let response = self.execute(file.request(&self.http)).await?;
        let mut response = file.accept(response)?;
        while let Some(chunk) = response.chunk().await? {
            if file.append(&chunk) {
                a.progressed();
            }
        }
        file.finish()
    }

    /// Reads the deadline, the quota and the other settings from a TOML file, for the calls that
    /// start from now on. If the file is bad, the old settings stay. Logins and each host of
    /// downloads get a quota of their own, of the same size.
    ///
    /// ```toml
    /// [catalogue]
    /// deadline = "5s"
    /// rate_limit = "100/s"
    /// ```
    pub fn load_settings(&self, path: &Path) -> Result<(), SettingsError> {
        let file: SettingsFile = toml::from_str(&std::fs::read_to_string(path)?)?;
        self.api.reconfigure(file.catalogue);
        Ok(())
    }

    /// Sends nothing more. A request that has been sent runs to its end, and its caller gets the
    /// real result. A call that is backing off returns its last error at once.
    pub fn shut_down(&self) {
        self.shutdown.cancel();
    }

    /// Every read goes through here.
    #[retry(
        via = self.api,
        when = async |error| self.judge(error).await,
        sleep = |wait| self.pause(wait),
    )]
    async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T, Error> {
        self.send(self.http.get(url.clone())).await
    }

    /// Logins have a `key`, so that they do not queue behind the calls that are waiting for them.
    #[retry(via = self.api, key = "login", idempotent, sleep = |wait| self.pause(wait))]
    async fn log_in(&self) -> Result<String, Error> {
        let response = self.execute(self.http.post(self.url("token")).json(&self.secret)).await?;
        Ok(classify::error_for_status(response)?.json().await?)
    }

    /// Decides what follows a failed attempt. It is only for requests that are safe to repeat.
    async fn judge(&self, error: &Error) -> Verdict {
        match *error {
            Error::Unauthorized { serial } if self.refresh(serial).await.is_ok() => Verdict::Again,
            _ => classify::idempotent::error(error),
        }
    }

    /// Replaces the token with this serial number, unless another caller already has.
    async fn refresh(&self, stale: u64) -> Result<(), Error> {
        let mut token = self.token.lock().await;
        if token.serial == stale {
            *token = Token { text: self.log_in().await?, serial: stale + 1 };
        }
        Ok(())
    }

    /// Waits between two attempts, or ends the call if the client shuts down.
    async fn pause(&self, wait: Duration) -> ControlFlow<()> {
        let slept = self.shutdown.run_until_cancelled(tokio::time::sleep(wait)).await;
        slept.map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }

    /// Sends one request with the token, and reads the reply.
    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Error> {
        let Token { text, serial } = self.token.lock().await.clone();
        let response = self.execute(request.bearer_auth(text)).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            return Err(Error::Unauthorized { serial });
        }
        Ok(classify::error_for_status(response)?.json().await?)
    }

    /// Sends one request, unless the client has shut down.
    async fn execute(&self, request: RequestBuilder) -> Result<reqwest::Response, Error> {
        if self.shutdown.is_cancelled() {
            return Err(Error::ShutDown);
        }
        Ok(request.send().await?)
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url
    }
}
