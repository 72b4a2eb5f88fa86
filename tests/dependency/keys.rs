//! Separate state for each key, within a bound.

use std::future::pending;

use retry_runtime::{Aborted, Bulkhead, Dependency, DependencySettings, retry};
use tokio::task::yield_now;

use crate::rig::{Error, Reply, SECOND, after, dependency, ms, stream, verdict};

#[retry(via = via, key = host, when = verdict)]
async fn fetch<F: Future<Output = Reply>>(
    via: &Dependency,
    host: String,
    attempt: impl Fn() -> F,
) -> Reply {
    attempt().await
}

fn touch(via: &Dependency, key: &str, reply: Reply) -> Reply {
    via.builder().key(key).when(verdict).run(|| reply)
}

fn troubled(via: &Dependency) -> Vec<Option<String>> {
    via.status().troubled.into_iter().map(|status| status.key).collect()
}

const BANNED: Reply = Err(Error::Banned(std::time::Duration::from_secs(50)));

#[tokio::test(start_paused = true)]
async fn five_bad_hosts_of_200_cost_the_others_no_call() {
    let via = dependency();
    let replies = stream(20_000, ms(1), |number| {
        fetch(via, format!("host{:03}", number % 200), move || async move {
            match number % 200 {
                0..3 => Err(Error::Refused),
                3..5 => after(5 * SECOND, Ok(())).await,
                _ => after(ms(30), Ok(())).await,
            }
        })
    });
    assert!(replies.await.iter().enumerate().all(|(n, reply)| reply.is_ok() == (n % 200 >= 5)));
    assert_eq!(troubled(via), [0, 1, 2, 3, 4].map(|host| Some(format!("host00{host}"))));
    assert_eq!((via.status().keys, via.status().unkeyed.counts.attempts), (200, 0));
}

#[tokio::test(start_paused = true)]
async fn keys_that_are_as_good_as_new_go_before_one_in_trouble() {
    let via = dependency();
    via.reconfigure(DependencySettings::new().with_max_keys(100));
    assert_eq!(touch(via, "banned", BANNED), BANNED);
    for key in 0..1000 {
        assert_eq!(touch(via, &key.to_string(), Ok(())), Ok(()));
    }
    assert!(matches!(touch(via, "banned", Ok(())), Err(Error::Aborted(Aborted::Throttled { .. }))));
    assert_eq!((via.status().keys, via.status().counts.attempts), (100, 1001));
}

#[tokio::test(start_paused = true)]
async fn a_key_in_trouble_goes_when_no_other_can() {
    let via = dependency();
    via.reconfigure(DependencySettings::new().with_max_keys(2));
    for key in ["a", "b", "c"] {
        assert_eq!(touch(via, key, BANNED), BANNED);
    }
    assert_eq!(troubled(via), [Some("b".into()), Some("c".into())]);
}

#[tokio::test(start_paused = true)]
async fn when_every_key_has_a_call_in_flight_new_keys_share_one_state() {
    let via = dependency();
    via.reconfigure(DependencySettings::new().with_max_keys(2));
    let busy = ["a", "b"].map(|key| tokio::spawn(fetch(via, key.into(), pending)));
    yield_now().await;
    assert_eq!(touch(via, "c", BANNED), BANNED);
    assert!(touch(via, "d", Ok(())).is_err());
    assert_eq!((via.status().keys, troubled(via)), (2, vec![None]));

    for call in busy {
        call.abort();
        assert!(call.await.is_err());
    }
    assert_eq!(touch(via, "d", Ok(())), Ok(()));
}

#[tokio::test(start_paused = true)]
async fn each_key_has_its_own_guards_but_shares_one_that_the_call_names() {
    let (via, shared) = (dependency(), Bulkhead::new(1));
    via.reconfigure(DependencySettings::new().with_bulkhead(&Bulkhead::new(1)));
    let _busy = tokio::spawn(fetch(via, "a".into(), pending));
    yield_now().await;
    let full = Err(Aborted::Full { started: false }.into());
    assert_eq!([touch(via, "a", Ok(())), touch(via, "b", Ok(()))], [full, Ok(())]);

    let named = |key| via.builder().key(key).bulkhead(&shared).run(|| Reply::Ok(()));
    assert_eq!(named("a"), Ok(()));
    let _slot = shared.try_acquire();
    assert_eq!([named("a"), named("b")], [full; 2]);
}

#[test]
fn long_keys_stay_apart_and_take_little_room() {
    let (via, long) = (dependency(), "é".repeat(2000));
    let memory = allocation_counter::measure(|| {
        for key in 0..25_000 {
            assert_eq!(touch(via, &format!("a{long}{key}"), Ok(())), Ok(()));
        }
    });
    assert_eq!(via.status().keys, 10_000);
    assert!(memory.bytes_max <= 10_000 * 1024, "{memory:?}");
    assert_eq!(touch(via, &format!("a{long}x"), BANNED), BANNED);
    assert_eq!(touch(via, &format!("a{long}y"), Ok(())), Ok(()));
    assert_eq!(troubled(via), [Some(format!("a{}", "é".repeat(63)))]);
}

#[test]
fn a_healthy_call_allocates_nothing() {
    let via = dependency();
    let calls = || {
        assert_eq!(
            (touch(via, "a", Ok(())), via.builder().run(|| Reply::Ok(()))),
            (Ok(()), Ok(()))
        );
    };
    calls();
    assert_eq!(allocation_counter::measure(calls).count_total, 0);
}
