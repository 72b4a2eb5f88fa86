//! The goals of the weather benchmark, on one seed.

use crate::world::{self, Score, Weather, World, lost, via_dependency};

async fn scores(world: World, processes: u32) -> Vec<Score> {
    let mut scores = Vec::new();
    for weather in Weather::ALL {
        let clients: Vec<_> = (0..processes).map(|_| via_dependency(world.deadline)).collect();
        scores.push(world::run(world, weather, &clients).await);
    }
    scores
}

fn assert_goals(scores: &[Score]) {
    assert!(lost(scores) <= 1.0, "{} % lost", lost(scores));
    for score in scores {
        let (weather, served, requests) = (score.weather, score.served(), score.requests_a_call());
        assert!(served >= 95.0, "{weather:?}: {served} % served");
        match weather {
            Weather::Calm | Weather::Bursts | Weather::Mixed | Weather::Farther => {
                assert_eq!((served, requests), (100.0, 1.0), "{weather:?}");
            }
            Weather::Outage | Weather::BlackHole => {
                let took = score.mean_failure_time();
                assert!(requests <= 0.4 && took <= 0.25, "{weather:?}: {requests}, {took}");
            }
            Weather::Surge | Weather::Brownout => {
                assert!(score.median_served_time() <= 0.5, "{weather:?}");
            }
            _ => {}
        }
    }
}

#[tokio::test(start_paused = true)]
async fn one_process_loses_at_most_one_call_in_a_hundred() {
    assert_goals(&scores(World { workers: 10, ..World::standard(0) }, 1).await);
}

#[tokio::test(start_paused = true)]
async fn twenty_processes_lose_at_most_one_call_in_a_hundred() {
    assert_goals(&scores(World::standard(0), 20).await);
}

/// Each calls as rarely as one of 1,000 does in the standard world.
#[tokio::test(start_paused = true)]
async fn processes_that_call_rarely_make_no_storm() {
    for score in scores(World { workers: 10, ..World::standard(0) }, 250).await {
        assert!(score.requests_a_call() <= 2.0, "{:?}", score.weather);
        let is_overload =
            matches!(score.weather, Weather::Stall | Weather::Surge | Weather::Brownout);
        assert!(is_overload || score.served() >= 95.0, "{:?}", score.weather);
    }
}

#[tokio::test(start_paused = true)]
async fn the_rules_scale_with_the_deadline() {
    let deadline = std::time::Duration::from_secs(45);
    let world = World { deadline, workers: 8, spread: 0.3, farther: 0.5, ..World::standard(1) };
    let scores = scores(world, 1).await;
    assert!(lost(&scores) <= 2.0 && scores.iter().all(|score| score.served() >= 90.0));
}
