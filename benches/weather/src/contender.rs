//! The rows of the tables.

use std::time::Duration;

use tokio::time::Instant;

use crate::clock::on_virtual_time;
use crate::world::{self, Client, Score, Weather, World};
use crate::{by_hand, peers};

#[derive(Clone, Copy)]
pub struct Contender {
    pub name: &'static str,
    process: fn(Duration) -> Client,
}

pub const BACKON: Contender = Contender { name: "backon", process: peers::backon };
pub const BY_HAND: Contender = Contender { name: "Guards set by hand", process: by_hand::by_hand };
pub const VIA: Contender = Contender { name: "Dependency", process: world::via_dependency };
pub const FAILSAFE: Contender =
    Contender { name: "backon and failsafe", process: peers::backon_and_failsafe };

/// Processes that start when backon has had five deadlines to make the trouble worse.
pub const LATE: Contender = Contender {
    name: "backon, then a new Dependency",
    process: |deadline| {
        let (before, after) = (peers::backon(deadline), world::via_dependency(deadline));
        let change = Instant::now() + deadline.mul_f64(world::TROUBLE.start + 5.0);
        Box::new(move |link| if Instant::now() < change { before(link) } else { after(link) })
    },
};

pub const ALL: &[Contender] = &[
    Contender { name: "No retry", process: peers::no_retry },
    BACKON,
    FAILSAFE,
    Contender { name: "seatbelt, retry and breaker", process: peers::seatbelt },
    Contender { name: "tower-resilience, AIMD and retry", process: peers::tower_resilience },
    BY_HAND,
    VIA,
];

impl Contender {
    pub fn run(self, world: World, weather: Weather, processes: u32) -> Score {
        on_virtual_time(async {
            let clients: Vec<_> = (0..processes).map(|_| (self.process)(world.deadline)).collect();
            world::run(world, weather, &clients).await
        })
    }
}
