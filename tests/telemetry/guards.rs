//! A breaker's transitions, and the gauges of the guards.

use std::pin::pin;
use std::task::{Context, Waker};

use retry_runtime::{Aborted, Breaker, Budget, Bulkhead, RateLimit};

use crate::capture::{POLICY, Report, capture, capture_async, ms};

const FAILED: Result<(), Aborted> = Err(Aborted::Timeout { started: true });

fn transitions(report: &Report) -> Vec<String> {
    let about_breaker = report.log.iter().filter(|line| line.contains("breaker changed state"));
    about_breaker.map(|line| line.replace(" retry_runtime: breaker changed state", "")).collect()
}

#[test]
fn each_transition_is_logged_once_and_only_an_outages_ends_are_above_debug() {
    let report = capture(|clock| {
        let breaker = Breaker::consecutive(1, ms(1000)).named("stock");
        let guarded = POLICY.builder().breaker(&breaker);
        for result in [FAILED, FAILED, Ok(())] {
            assert_eq!(guarded.clone().run(|| result), result);
            clock.advance(ms(1000));
        }
    });
    assert_eq!(
        transitions(&report),
        [
            r#"WARN name="stock" from=closed to=open"#,
            r#"DEBUG name="stock" from=open to=half_open"#,
            r#"DEBUG name="stock" from=half_open to=open"#,
            r#"DEBUG name="stock" from=open to=half_open"#,
            r#"INFO name="stock" from=half_open to=closed"#,
        ]
    );
}

#[test]
fn the_breakers_gauge_follows_its_state() {
    let state_after = |steps: usize| {
        let report = capture(|clock| {
            let breaker = Breaker::consecutive(1, ms(1000));
            let guarded = || POLICY.builder().name("stock").breaker(&breaker);
            assert_eq!(guarded().run(|| Ok::<_, Aborted>(())), Ok(()));
            if steps > 0 {
                assert_eq!(guarded().run(|| FAILED), FAILED);
            }
            if steps > 1 {
                clock.advance(ms(1000));
                let probe = pin!(guarded().run_async(std::future::pending::<Result<(), Aborted>>));
                assert!(probe.poll(&mut Context::from_waker(Waker::noop())).is_pending());
            }
            if steps > 2 {
                breaker.reset();
            }
        });
        report.samples_of("retry_breaker").concat()
    };
    let expected =
        [0, 2, 1, 0].map(|state| format!(r#"retry_breaker_state{{name="stock"}} {state}"#));
    assert_eq!([0, 1, 2, 3].map(state_after), expected);
}

#[test]
fn the_budgets_gauge_starts_full_falls_with_retries_and_rises_with_successes() {
    let budget = Budget::new(0.5, 10).named("stock");
    let after = |result: Result<(), Aborted>, calls| {
        let call = || POLICY.builder().budget(&budget).run(|| result);
        let report = capture(|_| (0..calls).for_each(|_| assert_eq!(call(), result)));
        report.samples_of("retry_budget").concat()
    };
    let expected =
        [10, 6, 7].map(|left| format!(r#"retry_budget_available{{name="stock"}} {left}"#));
    assert_eq!([after(Ok(()), 1), after(FAILED, 2), after(Ok(()), 3)], expected);
}

#[test]
fn the_bulkheads_gauges_follow_callers_in_and_out() {
    let bulkhead = Bulkhead::new(2).with_queue(5, ms(60_000));
    let mut calls = Vec::new();
    let start_call = || {
        let guarded = POLICY.builder().name("stock").bulkhead(&bulkhead);
        let mut call = Box::pin(guarded.run_async(std::future::pending::<Result<(), Aborted>>));
        assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        call
    };
    let gauges = |available: u32, queued: u32| {
        [
            format!(r#"retry_bulkhead_available{{name="stock"}} {available}"#),
            format!(r#"retry_bulkhead_queued{{name="stock"}} {queued}"#),
        ]
    };

    assert_eq!(capture(|_| calls.push(start_call())).samples_of("retry_bulkhead"), gauges(1, 0));
    assert_eq!(
        capture(|_| calls.extend([(); 3].map(|()| start_call()))).samples_of("retry_bulkhead"),
        gauges(0, 2)
    );
    assert_eq!(capture(|_| calls.truncate(3)).samples_of("retry_bulkhead"), gauges(0, 1));
    assert_eq!(capture(|_| calls.clear()).samples_of("retry_bulkhead"), gauges(2, 0));
}

#[test]
fn a_guard_keeps_the_name_of_its_first_call_unless_it_has_its_own() {
    let (unnamed, named) = (Bulkhead::new(3), Budget::new(0.1, 5).named("own"));
    let report = capture(|_| {
        ["first", "second"].map(|name| {
            POLICY
                .builder()
                .name(name)
                .bulkhead(&unnamed)
                .budget(&named)
                .run(|| Ok::<_, Aborted>(()))
        })
    });
    let expected =
        [r#"retry_budget_available{name="own"} 5"#, r#"retry_bulkhead_available{name="first"} 3"#];
    assert_eq!(report.samples_of("retry_b"), expected);
}

#[test]
fn gauges_allocate_nothing_without_a_recorder_and_reach_one_that_comes_late() {
    let (breaker, bulkhead) = (Breaker::consecutive(1, ms(1000)), Bulkhead::new(3));
    let budget = Budget::new(0.1, 5);
    let call = || {
        let guarded = POLICY.builder().breaker(&breaker).budget(&budget).bulkhead(&bulkhead);
        assert_eq!(guarded.run(|| Ok::<_, Aborted>(())), Ok(()));
    };
    assert!(budget.try_withdraw());
    call();
    assert_eq!(allocation_counter::measure(call).count_total, 0);
    assert_eq!(
        capture(|_| call()).samples_of("retry_b"),
        [
            r#"retry_budget_available{name="unnamed"} 4"#,
            r#"retry_bulkhead_available{name="unnamed"} 3"#
        ]
    );
}

#[test]
fn an_open_breaker_warns_once_however_many_calls_it_refuses() {
    let breaker = Breaker::consecutive(1, ms(1000)).named("stock");
    let call = |result| POLICY.builder().name("n").breaker(&breaker).run(|| result);
    let report = capture(|clock| {
        assert_eq!(call(FAILED), FAILED);
        (0..100).for_each(|_| assert!(call(Ok(())).is_err()));
        clock.advance(ms(1000));
        assert_eq!(call(Ok(())), Ok(()));
    });
    let warnings = report.lines_with("WARN");
    assert_eq!(warnings.len(), 2);
    assert!(warnings[0].ends_with("from=closed to=open"));
    assert!(warnings[1].contains(r#"reason="exhausted""#));
    assert_eq!(report.lines_with("INFO retry_runtime: breaker").len(), 1);
    assert_eq!(report.lines_with("DEBUG retry_runtime: giving up").len(), 100);
    let refused = r#"retry_calls_total{name="n",outcome="breaker_open"} 100"#;
    assert!(report.samples_of("retry_calls").contains(&refused));
}

#[test]
fn a_guard_that_refuses_warns_every_ten_seconds() {
    let limit = RateLimit::new(1, ms(60_000)).with_max_wait(ms(1)).named("quota");
    let bulkhead = Bulkhead::new(1).named("pool");
    let (_slot, builder) = (bulkhead.try_acquire(), POLICY.builder().name("n"));
    let report = capture(|clock| {
        for second in 0..15 {
            let paced = builder.rate_limit(&limit).run(|| Ok::<_, Aborted>(()));
            assert_eq!(paced.is_ok(), second == 0);
            assert!(builder.bulkhead(&bulkhead).run(|| Ok::<_, Aborted>(())).is_err());
            clock.advance(ms(1000));
        }
    });
    let warnings = [
        r#"WARN refusing calls name="pool" reason="bulkhead_full""#,
        r#"WARN refusing calls name="quota" reason="rate_limit""#,
    ];
    assert_eq!(report.lines_with("WARN"), warnings.repeat(2));
    for sample in [
        r#"retry_aborts_total{name="n",kind="rate_limit"} 14"#,
        r#"retry_calls_total{name="n",outcome="rate_limit"} 14"#,
        r#"retry_give_ups_total{name="n",reason="rate_limit",cause="rate_limited"} 14"#,
    ] {
        assert_eq!(report.samples_of(sample), [sample]);
    }
}

#[test]
fn the_rate_limits_gauge_follows_its_queue() {
    let queued_after = |millis| {
        let limit = &*Box::leak(Box::new(RateLimit::new(1, ms(1000)).named("quota")));
        let mut queued = None;
        let report = capture_async(async {
            for _ in 0..4 {
                tokio::spawn(
                    POLICY.builder().rate_limit(limit).run_async(|| async { Ok::<_, Aborted>(()) }),
                );
            }
            tokio::time::sleep(ms(millis)).await;
            queued = Some(limit.queued());
        });
        (report.samples_of("retry_rate_limit").concat(), queued.unwrap())
    };
    for (millis, queued) in [(500, 3), (1500, 2), (3500, 0)] {
        let gauge = format!(r#"retry_rate_limit_queued{{name="quota"}} {queued}"#);
        assert_eq!(queued_after(millis), (gauge, queued));
    }
}
