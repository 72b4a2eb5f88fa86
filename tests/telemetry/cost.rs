//! What a healthy call pays for telemetry.

use std::io;

use futures_executor::block_on;
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Dependency, retry};
use tower::{Layer, ServiceExt, service_fn};

use crate::capture::{POLICY, capture, capture_async, ms, record};

#[test]
fn a_plain_success_reports_nothing_through_a_closure_or_a_layer() {
    let report = capture(|_| {
        let builder = POLICY.builder().name("n");
        assert_eq!(builder.run(|| Some(1)), Some(1));
        assert_eq!(block_on(builder.run_async(|| async { Some(2) })), Some(2));
        let service = builder.idempotent_layer().layer(service_fn(|()| async { Ok::<_, ()>(3) }));
        assert_eq!(block_on(service.oneshot(())), Ok(3));
    });
    assert_eq!((report.log, report.samples), (vec![], vec![]));
}

#[retry(via = via, name = "get")]
fn get(via: &Dependency) -> io::Result<()> {
    std::hint::black_box(Ok(()))
}

fn get_with_and_without_a_key(via: &Dependency) {
    get(via).unwrap();
    via.builder().key("eu").run(|| io::Result::Ok(())).unwrap();
}

#[test]
fn a_healthy_via_call_is_counted_and_allocates_nothing_even_when_it_refreshes_the_gauges() {
    let via = Dependency::new("api", ms(1000));
    let report = capture_async(async {
        get_with_and_without_a_key(&via);
        for _ in 1..1000 {
            tokio::time::sleep(ms(7)).await;
            let allocations = allocation_counter::measure(|| get_with_and_without_a_key(&via));
            assert_eq!(allocations.count_total, 0);
        }
    });
    assert_eq!(report.log, [""; 0]);
    assert_eq!(
        report.samples,
        [
            r#"retry_calls_total{name="api",outcome="success"} 1000"#,
            r#"retry_calls_total{name="get",outcome="success"} 1000"#,
            r#"retry_dependency_in_flight_limit{name="api"} inf"#,
            r#"retry_dependency_keys_in_trouble{name="api"} 0"#,
            r#"retry_dependency_pace_per_second{name="api"} inf"#,
            r#"retry_dependency_retries_paying{name="api"} 1"#,
            r#"retry_dependency_state{name="api"} 0"#,
        ]
    );
}

#[test]
fn a_recorder_that_comes_late_gets_a_dependencys_metrics() {
    let via = Dependency::new("api", ms(1000));
    let clock = VirtualClock::start();
    get(&via).unwrap();
    let counted = record(|| get(&via));
    assert_eq!(counted.samples, [r#"retry_calls_total{name="get",outcome="success"} 1"#]);
    clock.advance(ms(1000));
    assert_eq!(record(|| get(&via)).samples_of("retry_dependency").len(), 5);
}
