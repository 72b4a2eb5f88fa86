//! Counts the instructions of one healthy request on loopback, under valgrind.
//!
//! Each request is counted twice: in a child that is only the client, and in one that is the server
//! too. Neither count includes the kernel's work, so both make a wrapper's share look too large.

mod contenders;
mod servers;

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use self::contenders::{Contender, JOBS, Job};

/// A run of the first length is taken from one of the second, which leaves out the start-up.
const REQUESTS: [u32; 2] = [100, 600];
const ROUNDS: usize = 3;

/// In place of a URL, this tells a child to start the server itself.
const OWN_SERVER: &str = "-";

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [job, contender, url, requests] = &arguments[..] else {
        return print_table(arguments.first().map_or("", String::as_str));
    };
    let job = &JOBS[job.parse::<usize>()?];
    let contender = job.contenders()[contender.parse::<usize>()?];
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let url = if url == OWN_SERVER { serve(job).await? } else { url.clone() };
        job.run(contender, &url, requests.parse()?).await
    })
}

async fn serve(job: &Job) -> Result<String> {
    if let Job::Grpc = job { servers::grpc() } else { servers::http().await }
}

/// Prints the rows of the requests whose names contain `word`.
fn print_table(word: &str) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    println!(
        "| Request | Client | Client alone | | With the server | |\n|---|---|--:|--:|--:|--:|"
    );
    for (job_index, job) in JOBS.iter().enumerate().filter(|(_, job)| job.name().contains(word)) {
        let (url, mut bare) = (runtime.block_on(serve(job))?, [0.0; 2]);
        for (index, &contender) in job.contenders().iter().enumerate() {
            let is_bare = contender == Contender::Bare;
            print!("| {} | {} |", if is_bare { job.name() } else { "" }, contender.name());
            for (url, bare) in [url.as_str(), OWN_SERVER].into_iter().zip(&mut bare) {
                let count = per_request([&job_index.to_string(), &index.to_string(), url])?;
                if is_bare {
                    *bare = count;
                    print!(" {count:.0} | |");
                } else {
                    print!(" {count:.0} | {:+.1} % |", 100.0 * (count / *bare - 1.0));
                }
            }
            println!();
        }
    }
    Ok(())
}

/// The median of several rounds, since the number of wake-ups varies a little.
fn per_request(arguments: [&str; 3]) -> Result<f64> {
    let [few, many] = REQUESTS;
    let round = |_| Ok(instructions(arguments, many)? - instructions(arguments, few)?);
    let mut rounds = (0..ROUNDS).map(round).collect::<Result<Vec<f64>>>()?;
    rounds.sort_by(f64::total_cmp);
    Ok(rounds[ROUNDS / 2] / f64::from(many - few))
}

fn instructions(arguments: [&str; 3], requests: u32) -> Result<f64> {
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--callgrind-out-file=/dev/null"])
        .arg(env::current_exe()?)
        .args(arguments)
        .arg(requests.to_string())
        .output()
        .context("could not run valgrind; is it installed?")?;
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the client failed:\n{report}");
    let count = report.lines().find_map(|line| line.split_once("Collected : "));
    Ok(count.context("valgrind gave no count")?.1.trim().parse()?)
}
