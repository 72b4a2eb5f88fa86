//! Retries, give-ups, aborts and hedges.

use std::future::pending;
use std::hint::black_box;
use std::ops::ControlFlow;

use futures_executor::block_on;
use retry_runtime::{Aborted, Breaker, Budget, Bulkhead, Verdict, retry};

use crate::capture::{POLICY, capture, ms};

/// It is not `Debug`, `Display` or `Send`.
struct Opaque(std::marker::PhantomData<*const ()>);

#[retry(policy = POLICY, name = "load")]
fn load(failures: &mut u32) -> Result<(), Opaque> {
    let Some(left) = failures.checked_sub(1) else { return Ok(()) };
    *failures = left;
    Err(Opaque(std::marker::PhantomData))
}

#[test]
fn a_failing_call_logs_each_retry_and_then_why_it_gave_up() {
    assert_eq!(
        capture(|_| load(&mut 3)).log,
        [
            r#"INFO retry_runtime: retrying name="load" attempt=1 cause="unknown" wait=8ms"#,
            r#"INFO retry_runtime: retrying name="load" attempt=2 cause="unknown" wait=16ms"#,
            r#"WARN retry_runtime: giving up name="load" attempt=3 cause="unknown" reason="exhausted""#,
        ]
    );
}

#[test]
fn retries_waits_and_give_ups_add_up_over_calls() {
    assert_eq!(
        capture(|_| [load(&mut 3), load(&mut 1), load(&mut 0)]).samples,
        [
            r#"retry_give_ups_total{name="load",reason="exhausted",cause="unknown"} 1"#,
            r#"retry_retries_total{name="load",cause="unknown"} 3"#,
            r#"retry_wait_seconds_bucket{name="load",le="+Inf"} 3"#,
            r#"retry_wait_seconds_bucket{name="load",le="0.01"} 2"#,
            r#"retry_wait_seconds_bucket{name="load",le="1"} 3"#,
            r#"retry_wait_seconds_count{name="load"} 3"#,
            r#"retry_wait_seconds_sum{name="load"} 0.032"#,
        ]
    );
}

#[test]
fn a_first_try_success_reports_nothing_and_allocates_nothing() {
    #[retry]
    fn blocking(input: u32) -> Option<u32> {
        Some(input)
    }
    #[retry]
    async fn future(input: u32) -> Option<u32> {
        async { Some(input) }.await
    }

    block_on(async {});
    let report = capture(|_| {
        let allocations = allocation_counter::measure(|| {
            assert_eq!(
                (blocking(black_box(1)), block_on(future(black_box(2)))),
                (Some(1), Some(2))
            );
        });
        assert_eq!(allocations.count_total, 0);
    });
    assert_eq!((report.log, report.samples), (vec![], vec![]));
}

#[test]
fn arguments_and_error_text_appear_only_where_a_hook_logs_them() {
    #[retry(policy = POLICY)]
    fn quiet(password: &str) -> Result<(), String> {
        Err(format!("{password} is wrong"))
    }
    #[retry(policy = POLICY, on_give_up = |event| tracing::error!(error = event.error()))]
    fn loud(password: &str) -> Result<(), String> {
        Err(format!("{password} is wrong"))
    }

    let report = capture(|_| (quiet("hunter2"), loud("swordfish")));
    let lines = || report.log.iter().chain(&report.samples);
    let mentions = |secret| lines().filter(|line| line.contains(secret)).count();
    assert_eq!((report.log.len(), mentions("hunter2"), mentions("swordfish")), (7, 0, 1));
}

#[test]
fn events_belong_to_the_callers_span() {
    let report = capture(|_| tracing::info_span!("order", id = 7).in_scope(|| load(&mut 1)));
    assert!(report.log[0].starts_with("INFO order{id=7}: retry_runtime: retrying"));
}

#[test]
fn every_reason_to_give_up_has_its_label_and_an_answer_or_a_refusal_is_no_warning() {
    let (breaker, budget) = (Breaker::consecutive(1, ms(1000)), Budget::new(0.0, 1));
    let bulkhead = Bulkhead::new(1);
    let _slot = bulkhead.try_acquire();
    let builder = POLICY.builder().name("n").map_abort(|_| ());
    let fail = || Err::<(), ()>(());
    let judged = |verdict: Verdict| builder.when(|()| verdict).run(fail);

    let cases: [(&str, u32, &dyn Fn() -> _); 9] = [
        ("exhausted", 3, &|| builder.run(fail)),
        ("final", 1, &|| judged(Verdict::Final)),
        ("give_up", 1, &|| judged(Verdict::GiveUp)),
        ("hint_too_long", 1, &|| judged(Verdict::RetryAfter(ms(61_000)))),
        ("deadline", 2, &|| builder.deadline(ms(10)).run(fail)),
        ("budget", 2, &|| builder.budget(&budget).run(fail)),
        ("bulkhead_full", 0, &|| builder.bulkhead(&bulkhead).run(fail)),
        ("interrupted", 1, &|| builder.sleep(|_| ControlFlow::Break(())).run(fail)),
        ("breaker_open", 0, &|| {
            breaker.force_open();
            builder.breaker(&breaker).run(fail)
        }),
    ];
    for (reason, attempt, call) in cases {
        let report = capture(|_| call());
        let (level, cause) = match reason {
            "final" => ("DEBUG", "answer"),
            "bulkhead_full" | "breaker_open" => ("DEBUG", reason),
            _ => ("WARN", "unknown"),
        };
        let event =
            format!(r#"giving up name="n" attempt={attempt} cause="{cause}" reason="{reason}""#);
        let last = report.log.last().unwrap().split(" elapsed=").next().unwrap();
        assert_eq!(last, format!("{level} retry_runtime: {event}"));
        let sample =
            format!(r#"retry_give_ups_total{{name="n",reason="{reason}",cause="{cause}"}} 1"#);
        assert_eq!(report.samples_of("retry_give_ups"), [sample]);
    }
}

#[test]
fn aborts_are_counted_by_kind_even_when_a_fallback_hides_them() {
    let (breaker, bulkhead) = (Breaker::consecutive(1, ms(1000)), Bulkhead::new(1));
    let builder = POLICY.builder().name("n").fallback(|_: Aborted| Ok(()));
    let report = capture(|_| {
        breaker.force_open();
        let _slot = bulkhead.try_acquire();
        let replies = [
            block_on(builder.timeout(ms(1)).run_async(pending)),
            block_on(builder.deadline(ms(1)).run_async(pending)),
            builder.breaker(&breaker).run(|| Ok(())),
            builder.bulkhead(&bulkhead).run(|| Ok(())),
        ];
        assert_eq!(replies, [Ok(()); 4]);
    });
    assert_eq!(
        report.samples_of("retry_aborts"),
        [
            r#"retry_aborts_total{name="n",kind="deadline"} 1"#,
            r#"retry_aborts_total{name="n",kind="full"} 1"#,
            r#"retry_aborts_total{name="n",kind="open"} 1"#,
            r#"retry_aborts_total{name="n",kind="timeout"} 3"#,
        ]
    );
}

#[test]
fn a_hedge_is_reported_apart_from_retries() {
    #[retry(hedge = "1ms", name = "read", attempt = a)]
    async fn read() -> Result<(), Aborted> {
        if a.number() == 1 { pending().await } else { Ok(()) }
    }

    let report = capture(|_| block_on(read()));
    assert_eq!(report.log, [r#"DEBUG retry_runtime: hedging name="read" attempt=2"#]);
    assert_eq!(
        report.samples,
        [
            r#"retry_calls_total{name="read",outcome="success"} 1"#,
            r#"retry_hedges_total{name="read"} 1"#
        ]
    );
}

#[test]
fn a_layer_reports_a_first_failure_that_it_does_not_retry() {
    use tower::{Layer, ServiceExt, service_fn};

    let log = |reply: Result<Verdict, Verdict>| {
        let retry =
            POLICY.builder().name("layer").when(|&verdict| verdict).when_ok(|&verdict| verdict);
        let service = retry.idempotent_layer().layer(service_fn(move |()| async move { reply }));
        capture(|_| assert_eq!(block_on(service.oneshot(())), reply)).log
    };
    let gave_up = |reason| {
        [format!(
            r#"WARN retry_runtime: giving up name="layer" attempt=1 cause="unknown" reason="{reason}""#
        )]
    };
    assert_eq!(log(Err(Verdict::GiveUp)), gave_up("give_up"));
    assert_eq!(log(Ok(Verdict::GiveUp)), gave_up("give_up"));
    assert_eq!(
        log(Err(Verdict::Final)),
        capture(|_| { POLICY.builder().name("layer").when(|()| false).run(|| Err::<(), ()>(())) })
            .log
    );
    assert_eq!(log(Ok(Verdict::Final)), [""; 0]);
}
