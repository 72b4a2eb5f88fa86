//! Random scripts, run through every interface, must do exactly what a small model of the rules does.

mod blame;
mod generate;
mod guards;
mod model;
mod quota;
#[path = "../behaviour/rig/mod.rs"]
mod rig;
mod tries;

use std::collections::BTreeSet;
use std::time::Duration;

use generate::{Kind, Script};
use guards::GuardModel;
use retry_runtime::RateLimit;
use rig::{Ended, Event, Fault, Mode, Report, Way};

/// Set `MODEL_SCRIPTS` for a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MODEL_SCRIPTS").map_or(3000, |count| count.parse().unwrap())
}

/// Runs the script's calls one after another, on the same guards.
fn check(way: Way, seed: u64, script: &Script, mut on_report: impl FnMut(&Report)) {
    way.on_its_clock(|| {
        let origin = rig::now();
        let real = script.guards.map(generate::GuardSettings::build);
        let mut modelled = script.guards.map(GuardModel::new);
        for (index, turn) in script.turns.iter().enumerate() {
            // Each call starts on the grid of 10 ms.
            let past_grid = u64::from((rig::now() - origin).subsec_millis() % 10);
            rig::advance(turn.idle_before + Duration::from_millis((10 - past_grid) % 10));
            if let Some((real, modelled)) =
                real.as_ref().zip(modelled.as_mut()).filter(|_| turn.resets_breaker)
            {
                real.breaker.reset();
                modelled.close();
            }
            let mut expected =
                model::predict(&turn.plan, way.mode, modelled.as_mut(), rig::now() - origin);
            if !way.gives_attempt() {
                expected.events.retain(|(_, event)| !matches!(event, Event::Told { .. }));
            }
            let actual = way.run(&rig::Call { guards: real.clone(), ..turn.plan.call.clone() });

            let place = || {
                format!("{way:?}, seed {seed}, call {index}: {turn:?} under {:?}", script.guards)
            };
            assert_eq!(actual, expected, "{}", place());
            if let Some((real, modelled)) = real.as_ref().zip(modelled.as_ref()) {
                assert_eq!(
                    (
                        real.breaker.state(),
                        real.budget.available(),
                        real.bulkhead.available(),
                        real.bulkhead.queued()
                            + real.rate_limit.as_deref().map_or(0, RateLimit::queued)
                    ),
                    (
                        modelled.state(rig::now() - origin),
                        modelled.retries(),
                        modelled.settings.slots,
                        0
                    ),
                    "{}",
                    place()
                );
            }
            on_report(&actual);
        }
    });
}

/// How a call ended, without the details.
fn ending(report: &Report) -> String {
    match (report.ended, report.reason()) {
        (Ended::Err(Fault::Aborted(aborted)), Some(reason)) => {
            format!("{reason}, aborted {}", if aborted.may_have_run() { "late" } else { "early" })
        }
        (_, Some(reason)) => reason.to_string(),
        (Ended::Ok(_), None) => "success".into(),
        (other, None) => format!("{other:?}").to_lowercase(),
    }
}

/// Also checks that the scripts reach each of the endings, so that agreement means something.
fn agree(kind: Kind, more_endings: &[&str]) {
    const ENDINGS: &[&str] = &[
        "success",
        "panicked",
        "exhausted",
        "final",
        "give_up",
        "hint_too_long",
        "deadline",
        "budget",
        "breaker_open",
        "deadline, aborted early",
        "breaker_open, aborted early",
        "rate_limit",
        "rate_limit, aborted early",
    ];
    for &way in
        Way::ALL.iter().filter(|way| (way.mode == Mode::Blocking) == (kind == Kind::Blocking))
    {
        let mut endings = BTreeSet::new();
        for seed in seeds() {
            check(way, seed, &generate::script(seed, kind, way), |report| {
                endings.insert(ending(report));
            });
        }
        let interrupted = (kind != Kind::Hedged).then_some(&"interrupted");
        for &wanted in ENDINGS.iter().chain(more_endings).chain(interrupted) {
            assert!(endings.contains(wanted), "{way:?} never ended with `{wanted}`: {endings:?}");
        }
    }
}

const ASYNC_ENDINGS: &[&str] = &[
    "dropped",
    "exhausted, aborted late",
    "deadline, aborted late",
    "breaker_open, aborted late",
    "bulkhead_full, aborted early",
];

#[test]
fn blocking_calls_do_what_the_model_does() {
    agree(Kind::Blocking, &[]);
}

#[test]
fn async_calls_do_what_the_model_does() {
    agree(Kind::Async, ASYNC_ENDINGS);
}

#[test]
fn hedged_calls_do_what_the_model_does() {
    agree(Kind::Hedged, ASYNC_ENDINGS);
}
