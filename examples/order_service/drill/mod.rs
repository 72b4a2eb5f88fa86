//! Runs the scenarios, and says whether each held.

pub mod load;
pub mod report;
pub mod rows;

use anyhow::{Result, ensure};

use self::load::SECONDS;
use self::report::Report;
use self::rows::{HEALTHY, HEALTHY_AGAIN, OVERLOADED, REFUSING, Row, SLOW, via};
use crate::orders::Protection;
use crate::shop::Shop;

pub const ORDERS_PER_SECOND: u32 = 200;

/// Each group starts with fresh services and guards.
const GROUPS: [(Protection, &[Row]); 6] = [
    (Protection::Guarded, &[HEALTHY, OVERLOADED]),
    (Protection::Via, &[HEALTHY, via::OVERLOADED]),
    (Protection::Guarded, &[SLOW]),
    (Protection::Via, &[via::SLOW]),
    (Protection::Guarded, &[REFUSING, HEALTHY_AGAIN]),
    (Protection::Via, &[via::REFUSING, via::HEALTHY_AGAIN]),
];

pub async fn run() -> Result<()> {
    println!("{ORDERS_PER_SECOND} orders a second, for {SECONDS} s in each scenario");
    let mut failed = Vec::new();
    for (protection, rows) in GROUPS {
        let shop = Shop::start(protection).await?;
        for row in rows {
            let title = format!("{} ({protection:?})", row.name);
            println!("\nInventory: {title}");
            let report = Report::measure(&shop, row.mode, ORDERS_PER_SECOND).await?;
            println!("{report}");
            for claim in row.claims {
                let holds = (claim.holds)(&report);
                println!("  {:12}{}", if holds { "ok" } else { "FAILED" }, claim.text);
                failed.extend((!holds).then(|| format!("{title}: {}", claim.text)));
            }
        }
    }

    println!("\nFor contrast: {}, with three plain retries and no guards", SLOW.name);
    let shop = Shop::start(Protection::PlainRetries).await?;
    println!("{}", Report::measure(&shop, SLOW.mode, ORDERS_PER_SECOND).await?);

    ensure!(failed.is_empty(), "these did not hold:\n  {}", failed.join("\n  "));
    println!("\nEvery row holds.");
    Ok(())
}
