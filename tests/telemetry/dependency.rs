//! A dependency's spells of trouble, and its gauges.

use std::future::pending;
use std::sync::Arc;

use retry_runtime::{
    Aborted, Breaker, Cause, Classify, Dependency, DependencySettings, classify::Class,
};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::capture::{Report, capture, capture_async, ms, record};

#[derive(Debug)]
struct Error(Class);

impl Classify for Error {
    fn classify(&self) -> Class {
        self.0
    }
}

impl From<Aborted> for Error {
    fn from(aborted: Aborted) -> Self {
        Self(aborted.classify())
    }
}

type Reply = Result<(), Error>;

const REFUSED: Reply = Err(Error(Class::NO_EFFECT.with_cause(Cause::Connect)));

fn dependency() -> Dependency {
    Dependency::new("api", ms(1000))
}

/// Makes 100 calls a second. The server is told how many seconds have passed.
fn traffic<F: Future<Output = Reply> + Send + 'static>(
    seconds: u64,
    key: Option<&'static str>,
    server: impl Fn(u64) -> F + Clone + Send + 'static,
) -> Report {
    let via = &*Box::leak(Box::new(dependency()));
    capture_async(async {
        let (start, mut calls) = (Instant::now(), JoinSet::new());
        for _ in 0..seconds * 100 {
            let (builder, server) = (via.builder().idempotent(), server.clone());
            let builder = if let Some(key) = key { builder.key(key) } else { builder };
            calls.spawn(builder.run_async(move || server(start.elapsed().as_secs())));
            sleep(ms(10)).await;
        }
        calls.join_all().await
    })
}

async fn after(millis: u64, reply: Reply) -> Reply {
    sleep(ms(millis)).await;
    reply
}

/// The lines about spells, without the figures at their end.
fn spells(report: &Report) -> Vec<String> {
    let cut = |line: &String| {
        line.split(" lasted=").next().unwrap().split(" refused=").next().unwrap().to_owned()
    };
    report.lines_with(": dependency").iter().map(cut).collect()
}

fn one_spell(trouble: &str) -> [String; 2] {
    ["WARN dependency in trouble", "INFO dependency recovered"]
        .map(|event| format!(r#"{event} name="api" trouble="{trouble}""#))
}

fn gauge(report: &Report, name: &str) -> String {
    report.value(&format!("retry_dependency_{name}")).to_string()
}

#[test]
fn an_outage_logs_its_start_and_its_end_and_no_warning_for_a_refused_call() {
    let server = |second| after(2, if (1..21).contains(&second) { REFUSED } else { Ok(()) });
    let report = traffic(35, Some("eu\n"), server);
    assert_eq!(
        spells(&report),
        [
            r#"WARN dependency in trouble name="api" key="eu\n" trouble="down" cause="connect""#,
            r#"INFO dependency recovered name="api" key="eu\n" trouble="down""#,
        ]
    );
    // The few calls that failed before it was known to be down may retry until their deadline.
    let others = report.lines_with("WARN retry_runtime: giving up");
    let has_tried =
        |line: &String| line.contains(r#"reason="deadline""#) && !line.contains("attempt=0");
    assert!(others.len() <= 10 && others.iter().all(has_tried), "{others:#?}");
    let refused = report.value(r#"retry_calls_total{name="api",outcome="down"}"#);
    let end = report.lines_with("recovered").concat();
    assert!(refused > 1800.0 && end.contains(" lasted=20."), "{end}");
    assert!(end.ends_with(&format!(" refused={refused}")), "{end}");
    assert_eq!(gauge(&report, "keys_in_trouble"), "0");

    let (keyed, unkeyed) = (traffic(5, Some("eu"), server), traffic(5, None, server));
    let gauges = |report| ["state", "keys_in_trouble"].map(|name| gauge(report, name));
    assert_eq!([gauges(&keyed), gauges(&unkeyed)], [["0", "1"], ["3", "0"]]);
}

#[test]
fn a_server_that_hangs_is_down_with_another_cause() {
    let report = traffic(30, None, |second| async move {
        if (1..11).contains(&second) { pending().await } else { after(2, Ok(())).await }
    });
    assert_eq!(
        spells(&report),
        [
            r#"WARN dependency in trouble name="api" trouble="down" cause="deadline""#,
            r#"INFO dependency recovered name="api" trouble="down""#,
        ]
    );
}

#[test]
fn stray_failures_are_no_trouble() {
    let random = Arc::new(std::sync::Mutex::new(fastrand::Rng::with_seed(1)));
    let report = traffic(60, None, move |_| {
        after(2, if random.lock().unwrap().f64() < 0.3 { REFUSED } else { Ok(()) })
    });
    assert!(report.lines_with("retrying").len() > 2000);
    assert_eq!(spells(&report), [""; 0]);
}

#[test]
fn a_server_that_comes_and_goes_has_one_spell() {
    let report = traffic(55, None, |second| {
        after(2, if second < 40 && second % 5 < 3 { REFUSED } else { Ok(()) })
    });
    assert_eq!(spells(&report).iter().map(|line| &line[..4]).collect::<Vec<_>>(), ["WARN", "INFO"]);
}

#[test]
fn throttling_is_a_spell_with_a_pace() {
    let server = |second| after(2, if second < 5 { Err(Error(Class::THROTTLED)) } else { Ok(()) });
    let during = traffic(4, None, server);
    assert_eq!(gauge(&during, "state"), "1");
    assert!(during.value("retry_dependency_pace_per_second") < 50.0);

    let report = traffic(40, None, server);
    assert_eq!(spells(&report), one_spell("throttled"));
    assert_eq!(["state", "pace_per_second"].map(|name| gauge(&report, name)), ["0", "inf"]);
}

#[test]
fn overload_is_a_spell_with_a_limit() {
    let run = |seconds| {
        let workers = &*Box::leak(Box::new(Semaphore::new(2)));
        traffic(seconds, None, move |second| async move {
            let _worker = workers.acquire().await;
            after(if (2..12).contains(&second) { 50 } else { 5 }, Ok(())).await
        })
    };
    let during = run(10);
    assert_eq!(gauge(&during, "state"), "2");
    assert!(during.value("retry_dependency_in_flight_limit") < 40.0);

    let report = run(30);
    assert_eq!(spells(&report), one_spell("overloaded"));
    assert_eq!(["state", "in_flight_limit"].map(|name| gauge(&report, name)), ["0", "inf"]);
}

#[test]
fn trouble_that_gets_worse_warns_again() {
    let server = |second| after(2, if second < 3 { Err(Error(Class::THROTTLED)) } else { REFUSED });
    assert_eq!(
        spells(&traffic(10, None, server)),
        [
            r#"WARN dependency in trouble name="api" trouble="throttled""#,
            r#"WARN dependency in trouble name="api" trouble="down" cause="connect""#,
        ]
    );
}

#[test]
fn the_learnt_delay_of_a_hedge_is_exported() {
    let via = dependency();
    let report = capture_async(async {
        for _ in 0..200 {
            let hedged = via.builder().idempotent().run_hedged(None, |_| after(10, Ok(())));
            hedged.await.unwrap();
        }
    });
    let learnt = via.status().unkeyed.hedge_delay.unwrap().as_secs_f64();
    assert!((0.5..2.0).contains(&(report.value("retry_dependency_hedge_delay_seconds") / learnt)));
}

fn take_down(via: &Dependency, key: &str) {
    (0..3).for_each(|_| assert!(via.builder().key(key).run(|| REFUSED).is_err()));
}

fn answer(via: &Dependency, key: &str) {
    via.builder().key(key).run(|| Reply::Ok(())).unwrap();
}

#[test]
fn the_count_of_keys_in_trouble_stays_right_through_eviction() {
    let settings = |keys| DependencySettings::new().with_max_keys(keys);
    let via = Dependency::new("api", ms(10)).with_settings(settings(3));
    let steps: [(&dyn Fn(), usize); 4] = [
        (&|| ["a", "b"].into_iter().for_each(|key| take_down(&via, key)), 2),
        (&|| ["c", "d", "e"].into_iter().for_each(|key| take_down(&via, key)), 3),
        (&|| answer(&via, "f"), 2),
        (&|| via.reconfigure(settings(1)), 1),
    ];
    let clock = retry_runtime::test_util::VirtualClock::seeded(1);
    for (step, keys) in steps {
        let report = record(step);
        assert_eq!(gauge(&report, "keys_in_trouble"), keys.to_string());
    }
    clock.advance(ms(1000));
    let report = record(|| answer(&via, "g"));
    assert_eq!(gauge(&report, "keys_in_trouble"), "0");
    assert_eq!(report.lines_with("forgotten").len(), 5);
}

#[test]
fn a_key_that_nobody_calls_again_leaves_the_count() {
    let after = |seconds: u64| {
        let via = dependency();
        let report = capture(|clock| {
            take_down(&via, "gone");
            clock.advance(ms(seconds * 1000));
            answer(&via, "other");
        });
        (gauge(&report, "keys_in_trouble"), spells(&report).pop().unwrap())
    };
    assert_eq!(after(90).0, "1");
    let end = r#"INFO dependency's trouble forgotten name="api" key="gone" trouble="down""#;
    assert_eq!(after(101), ("0".into(), end.into()));
}

#[test]
fn a_keys_copy_of_a_guard_logs_the_key_and_has_no_gauge() {
    let via = dependency();
    let report = capture(|_| {
        answer(&via, "old");
        via.reconfigure(DependencySettings::new().with_breaker(&Breaker::consecutive(1, ms(9000))));
        ["old", "new"].map(|key| take_down(&via, key))
    });
    let opened =
        |key| format!(r#"WARN breaker changed state name="api" key="{key}" from=closed to=open"#);
    assert_eq!(report.lines_with("breaker changed"), ["old", "new"].map(opened));
    assert_eq!(report.samples_of("retry_breaker"), [""; 0]);
}
