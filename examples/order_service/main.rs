//! An order service that survives its inventory service turning slow, or going away.
//!
//! ```text
//! cargo run --features web --example order_service            # five scenarios under load
//! cargo run --features web --example order_service -- serve   # stays up, and prints curl lines
//! ```
//!
//! The whole policy is one attribute in `orders/inventory_client.rs`, which has it both set by hand
//! and left to a `Dependency`. `docs/unavailable.md` explains the answers that the service gives.

mod drill;
mod inventory;
mod orders;
mod problem;
mod protocol;
mod serve;
mod server;
mod shop;
#[cfg(test)]
mod tests;
mod traffic;

use std::env;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: order_service         run five scenarios under load, and fail if one does not hold
       order_service serve   stay up, and print curl lines to try";

#[tokio::main]
async fn main() -> ExitCode {
    let words: Vec<_> = env::args_os().skip(1).collect();
    let outcome = match words.as_slice() {
        [] => drill::run().await,
        [word] if word == "serve" => serve::run().await,
        [word] if word == "-h" || word == "--help" => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("order_service: did not expect {words:?}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = outcome {
        eprintln!("order_service: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
