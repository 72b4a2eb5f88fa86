//! `#[derive(Classify)]`, alone and beside thiserror.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use retry_runtime::classify::idempotent;
use retry_runtime::{Aborted, Breaker, BreakerState, Cause, Classify, retry};

use crate::servers::Server;
use crate::{
    ANSWER, LASTING, MAY_HAVE_RUN, NO_EFFECT, QUICK, UNKNOWN, both, may_have_run_after, throttled,
    throttled_may_have_run,
};

/// Forwards `source`, and so hides the error that it holds from any search.
#[derive(Debug, thiserror::Error, Classify)]
#[error(transparent)]
pub struct Transparent<E>(pub E);

#[derive(Debug, thiserror::Error, Classify)]
enum Error {
    #[error(transparent)]
    Http(#[from] reqwest::Error),
    #[error(transparent)]
    Aborted(#[from] Aborted),
    #[error("could not read {0}")]
    Marked(&'static str, #[source] io::Error),
    #[error("could not read {path}")]
    Named { path: &'static str, source: io::Error },
    #[error(transparent)]
    Other(#[from] anyhow::Error),
    #[error("the cache is gone")]
    #[classify(lasting)]
    Overruled(#[source] io::Error),
    #[error("out of stock")]
    #[classify(answer)]
    OutOfStock,
}

fn refused() -> io::Error {
    ErrorKind::ConnectionRefused.into()
}

#[retry(policy = QUICK, when = idempotent::error, breaker = breaker)]
async fn get(client: &reqwest::Client, url: &str, breaker: &Breaker) -> Result<(), Error> {
    client.get(url).timeout(Duration::from_millis(300)).send().await?.error_for_status()?;
    Ok(())
}

#[tokio::test]
async fn a_transparent_variant_is_retried_and_its_breaker_sees_what_happened() {
    use BreakerState::{Closed, Open};

    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    for (server, cause, attempts, state) in [
        (Server::http(|_| StatusCode::SERVICE_UNAVAILABLE), Cause::Unavailable, 3, Open),
        (Server::http(|_| StatusCode::TOO_MANY_REQUESTS), Cause::Throttled, 3, Closed),
        (Server::silent(), Cause::Timeout, 3, Open),
        (Server::closing_after(""), Cause::ConnectionLost, 3, Open),
        (Server::http(|_| StatusCode::NOT_FOUND), Cause::Answer, 1, Closed),
    ] {
        let breaker = Breaker::consecutive(1, Duration::from_mins(1));
        let error = get(&client, &server.url(), &breaker).await.unwrap_err();
        assert_eq!((error.classify().cause(), server.hits()), (cause, attempts));
        assert_eq!(breaker.state(), state, "{cause}");
    }
}

#[test]
fn a_variant_asks_its_source_unless_it_names_a_class() {
    for (error, verdicts) in [
        (Aborted::Timeout { started: true }.into(), MAY_HAVE_RUN),
        (Error::Marked("stock", refused()), NO_EFFECT),
        (Error::Named { path: "stock", source: refused() }, NO_EFFECT),
        (anyhow::Error::new(refused()).into(), NO_EFFECT),
        (anyhow::anyhow!("who knows").into(), UNKNOWN),
        (Error::Overruled(refused()), LASTING),
        (Error::OutOfStock, ANSWER),
    ] {
        assert_eq!([both!(error(&error)), both!(http_error(&error))], [verdicts; 2], "{error:?}");
    }
}

#[test]
fn each_class_gives_its_verdicts_and_the_enums_class_covers_the_rest() {
    #[derive(Classify)]
    #[classify(lasting)]
    enum Reply {
        #[classify(no_effect)]
        Refused,
        #[classify(may_have_run)]
        Lost(#[classify(hint)] Duration),
        #[classify(throttled)]
        Busy {
            #[classify(hint)]
            wait: Option<Duration>,
        },
        #[classify(may_have_run, throttled)]
        Overloaded,
        Broken,
        Io(io::Error),
    }
    let wait = Duration::from_secs(2);
    for (reply, verdicts) in [
        (Reply::Refused, NO_EFFECT),
        (Reply::Lost(wait), may_have_run_after(wait)),
        (Reply::Busy { wait: None }, throttled(None)),
        (Reply::Busy { wait: Some(wait) }, throttled(Some(wait))),
        (Reply::Overloaded, throttled_may_have_run(None)),
        (Reply::Broken, LASTING),
        (Reply::Io(refused()), NO_EFFECT),
    ] {
        assert_eq!(both!(error(&reply)), verdicts);
    }
}

#[test]
fn generic_nested_and_recursive_types_are_seen_through() {
    trait Store {
        type Error;
    }
    impl Store for () {
        type Error = Arc<Transparent<io::Error>>;
    }
    /// Only `S::Error` is asked, so neither `S` nor `Key` needs `Classify`.
    #[derive(Classify)]
    #[expect(dead_code, reason = "some fields are here only for their types")]
    enum Error<'a, S: Store, Key = u8>
    where
        Key: Copy,
    {
        Store(S::Error),
        #[classify(answer)]
        Missing(&'a str),
        Context(Key, #[source] Box<Error<'a, S, Key>>),
        Again(Box<Self>),
    }
    let stored = Error::<()>::Store(Arc::new(Transparent(refused())));
    let nested = Error::Again(Box::new(Error::Context(7, Box::new(stored))));
    assert_eq!(both!(error(&nested)), NO_EFFECT);
    assert_eq!(both!(error(&Box::new(Error::<()>::Missing("teapot")))), ANSWER);
}

#[test]
fn a_struct_an_empty_enum_and_a_renamed_crate_are_derived_too() {
    use retry_runtime as renamed;

    #[derive(Classify)]
    #[classify(crate = renamed, throttled)]
    struct Busy(#[classify(hint)] Duration);
    #[derive(Classify)]
    enum Never {}
    #[derive(Classify)]
    struct Wrapper<E>(E);

    let wait = Duration::from_secs(1);
    assert_eq!(both!(error(&Wrapper(Busy(wait)))), throttled(Some(wait)));
    assert_eq!(Ok::<_, Never>(1).map_err(|never| never.classify()), Ok(1));
}

#[tokio::test]
async fn inside_anyhow_an_error_that_cannot_be_recognised_is_repeated_only_when_idempotent() {
    let server = Server::http(|_| StatusCode::SERVICE_UNAVAILABLE);
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let hidden = async || {
        let response = client.get(server.url()).send().await?;
        anyhow::Ok(response.error_for_status().map_err(Transparent)?)
    };
    assert!(QUICK.builder().when(retry_runtime::classify::error).run_async(hidden).await.is_err());
    assert_eq!(server.hits(), 1);
    assert!(QUICK.builder().when(idempotent::error).run_async(hidden).await.is_err());
    assert_eq!(server.hits(), 1 + 3);
}
