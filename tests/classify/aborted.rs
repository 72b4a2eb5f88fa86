//! The library's own failure means the same to every classifier, in whatever carries it.

use std::io;
use std::time::Duration;

use retry_runtime::classify::{self, idempotent};
use retry_runtime::{Aborted, Breaker, Classify, Verdict, retry};
use tonic::{Code, Status};

use crate::wrapped::Own;
use crate::{LASTING, MAY_HAVE_RUN, NO_EFFECT, QUICK, both};

const OPEN_FOR: Duration = Duration::from_secs(3);

fn by_every_classifier(error: &impl Classify) -> [[Verdict; 2]; 2] {
    [both!(error(error)), both!(http_error(error))]
}

#[test]
fn only_an_abort_that_never_ran_is_safe_to_repeat() {
    let open = |started| Aborted::Open { retry_after: OPEN_FOR, started };
    for (aborted, verdicts) in [
        (Aborted::Timeout { started: true }, MAY_HAVE_RUN),
        (Aborted::Deadline { started: true }, MAY_HAVE_RUN),
        (Aborted::Deadline { started: false }, NO_EFFECT),
        (Aborted::Full { started: true }, MAY_HAVE_RUN),
        (Aborted::Full { started: false }, NO_EFFECT),
        (open(true), LASTING),
        (open(false), LASTING),
    ] {
        let carried = [
            by_every_classifier(&aborted),
            by_every_classifier(&io::Error::from(aborted)),
            by_every_classifier(&Status::from(aborted)),
            by_every_classifier(&sqlx::Error::from(aborted)),
            by_every_classifier(&anyhow::Error::from(aborted).context("while paying")),
            by_every_classifier(&anyhow::Error::from(Own(io::Error::from(aborted)))),
        ];
        assert_eq!(carried, [[verdicts; 2]; 6], "{aborted:?}");
    }
}

#[test]
fn an_abort_becomes_the_grpc_code_that_means_the_same() {
    let started = true;
    let code = |aborted: Aborted| Status::from(aborted).code();
    assert_eq!(code(Aborted::Timeout { started }), Code::DeadlineExceeded);
    assert_eq!(code(Aborted::Deadline { started }), Code::DeadlineExceeded);
    assert_eq!(code(Aborted::Open { retry_after: OPEN_FOR, started }), Code::Unavailable);
    assert_eq!(code(Aborted::Full { started }), Code::ResourceExhausted);
}

#[tokio::test(start_paused = true)]
async fn a_timeout_in_a_librarys_own_error_is_repeated_only_when_idempotent() {
    async fn attempts<E: From<Aborted>>(when: fn(&E) -> Verdict) -> u32 {
        let mut made = 0;
        let retry = QUICK.builder().timeout(Duration::from_secs(1)).when(when);
        let result =
            retry.count_attempts(&mut made).run_async(std::future::pending::<Result<(), E>>);
        assert!(result.await.is_err());
        made
    }
    assert_eq!(attempts::<Status>(classify::tonic_error).await, 1);
    assert_eq!(attempts::<Status>(idempotent::tonic_error).await, 3);
    assert_eq!(attempts::<sqlx::Error>(classify::sqlx_error).await, 1);
    assert_eq!(attempts::<sqlx::Error>(idempotent::sqlx_error).await, 3);
}

#[tokio::test(start_paused = true)]
async fn an_outer_retry_gives_up_at_once_on_an_inner_open_breaker() {
    #[retry(attempts = 1, breaker = breaker)]
    async fn inner(breaker: &Breaker, result: Result<(), io::ErrorKind>) -> io::Result<()> {
        Ok(result?)
    }
    let breaker = Breaker::consecutive(1, OPEN_FOR);
    inner(&breaker, Err(io::ErrorKind::TimedOut)).await.unwrap_err();

    let start = tokio::time::Instant::now();
    let outer = QUICK.builder().when(classify::io_error);
    let mut made = 0;
    outer.count_attempts(&mut made).run_async(|| inner(&breaker, Ok(()))).await.unwrap_err();
    assert_eq!((made, start.elapsed()), (1, Duration::ZERO));
}
