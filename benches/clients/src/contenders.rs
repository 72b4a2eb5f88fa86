//! The requests, and the clients that make them.

use std::time::Duration;

use anyhow::{Result, bail};
use axum::body::Bytes;
use reqwest::{Client, Method};
use reqwest_middleware::ClientBuilder;
use reqwest_retry::RetryTransientMiddleware;
use reqwest_retry::policies::ExponentialBackoff;
use retry_runtime::{Dependency, Policy};
use tonic::body::Body;
use tonic::client::GrpcService;
use tonic::transport::Endpoint;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tower_layer::Layer;

use self::Contender::{Bare, NoMiddleware, Ours, OursVia, ReqwestRetry};

static SHOP: Dependency = Dependency::new("shop", Duration::from_secs(30));

pub enum Job {
    Http { name: &'static str, method: Method, bytes: usize },
    Grpc,
}

pub static JOBS: [Job; 4] = [
    Job::Http { name: "GET", method: Method::GET, bytes: 0 },
    Job::Http { name: "POST, 1 KiB", method: Method::POST, bytes: 1 << 10 },
    Job::Http { name: "PUT, 64 KiB", method: Method::PUT, bytes: 1 << 16 },
    Job::Grpc,
];

#[derive(Clone, Copy, PartialEq)]
pub enum Contender {
    Bare,
    NoMiddleware,
    ReqwestRetry,
    Ours,
    OursVia,
}

impl Contender {
    pub fn name(self) -> &'static str {
        match self {
            Bare => "bare",
            NoMiddleware => "reqwest-middleware, empty",
            ReqwestRetry => "reqwest-retry",
            Ours => "ours",
            OursVia => "ours, with `via`",
        }
    }
}

/// Sends the requests. reqwest's client and reqwest-middleware's have no trait in common.
macro_rules! send {
    ($client:expr, $method:expr, $url:expr, $body:expr, $requests:expr) => {{
        let client = $client;
        for _ in 0..$requests {
            let request = client.request($method.clone(), $url);
            let request = if $body.is_empty() { request } else { request.body($body.clone()) };
            request.send().await?.error_for_status()?.bytes().await?;
        }
        Ok(())
    }};
}

impl Job {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Http { name, .. } => name,
            Self::Grpc => "gRPC, unary",
        }
    }

    /// The bare client comes first.
    pub fn contenders(&self) -> &'static [Contender] {
        match self {
            Self::Http { .. } => &[Bare, NoMiddleware, ReqwestRetry, Ours, OursVia],
            Self::Grpc => &[Bare, Ours, OursVia],
        }
    }

    pub async fn run(&self, contender: Contender, url: &str, requests: u32) -> Result<()> {
        let Self::Http { method, bytes, .. } = self else {
            return grpc(contender, url, requests).await;
        };
        let (settings, body) = (Client::builder().no_proxy(), Bytes::from(vec![7; *bytes]));
        let client = match contender {
            Bare => return send!(settings.build()?, method, url, body, requests),
            NoMiddleware => ClientBuilder::new(settings.build()?).build(),
            ReqwestRetry => {
                let policy = ExponentialBackoff::builder().build_with_max_retries(2);
                let retries = RetryTransientMiddleware::new_with_policy(policy);
                ClientBuilder::new(settings.build()?).with(retries).build()
            }
            Ours => Policy::DEFAULT.builder().reqwest_client(settings)?,
            OursVia => SHOP.builder().reqwest_client(settings)?,
        };
        send!(client, method, url, body, requests)
    }
}

async fn grpc(contender: Contender, url: &str, requests: u32) -> Result<()> {
    let channel = Endpoint::try_from(url.to_owned())?.connect().await?;
    match contender {
        Bare => check(channel, requests).await,
        Ours => check(Policy::DEFAULT.builder().grpc_layer().layer(channel), requests).await,
        OursVia => check(SHOP.builder().grpc_layer().layer(channel), requests).await,
        NoMiddleware | ReqwestRetry => bail!("{} is only for reqwest", contender.name()),
    }
}

async fn check(channel: impl GrpcService<Body, ResponseBody = Body>, requests: u32) -> Result<()> {
    let mut client = HealthClient::new(channel);
    for _ in 0..requests {
        client.check(HealthCheckRequest::default()).await?;
    }
    Ok(())
}
