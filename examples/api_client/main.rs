//! A typed API client, shown against a server that misbehaves:
//! `cargo run --example api_client --features api-client`.
//!
//! The part to read and to copy is `client/`. The rest is there to give it a hard time.

mod client;
mod rig;
mod server;
#[cfg(test)]
mod tests;

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::client::Batch;
use crate::rig::Rig;
use crate::server::{Step, files, item};

#[tokio::main]
async fn main() -> Result<()> {
    println!("token     {}", token(&Rig::start().await?).await);
    println!("quota     {}", quota(&Rig::start().await?).await?);
    println!("pages     {}", pages(&Rig::start().await?).await?);
    println!("batch     {}", batch(&Rig::start().await?).await?);
    println!("download  {}", download(&Rig::start().await?).await?);
    println!("settings  {}", settings(&Rig::start().await?).await?);
    println!("shutdown  {}", shutdown(&Rig::start().await?).await?);
    Ok(())
}

async fn token(rig @ Rig { server, .. }: &Rig) -> String {
    let fetched = server.with_in_flight(50, rig.fetch(50), || server.expire_token()).await;
    let logins = server.records().logins - 1;
    format!("It expired with 50 calls in flight. {fetched} succeeded, after {logins} new login.")
}

async fn quota(rig: &Rig) -> Result<String> {
    rig.configure("catalogue.rate_limit = '40/s'")?;
    let start = Instant::now();
    let fetched = rig.fetch(21).await;
    Ok(format!("At 40 a second, {fetched} calls made at once took {:.0?}.", start.elapsed()))
}

async fn pages(Rig { server, client, .. }: &Rig) -> Result<String> {
    server.script([Step::Behave, Step::Fail(503)]);
    let items = client.items().await?.len();
    let requests = server.seen().len();
    Ok(format!("The second of 3 pages failed once. {items} items came in {requests} requests."))
}

async fn batch(Rig { server, client, .. }: &Rig) -> Result<String> {
    server.script([Step::StoreOnly(3), Step::StoreOnly(2)]);
    let mut batch = Batch::new((1..=6).map(item));
    client.store(&mut batch).await?;
    let (stored, sent) = (batch.stored.len(), &server.records().batches);
    Ok(format!("A busy server stored {stored} items, which were sent as {sent:?}."))
}

async fn download(Rig { server, client, .. }: &Rig) -> Result<String> {
    server.script([Step::Cut; 4]);
    let file = client.download(server.url("file")).await?;
    ensure!(file == files::contents(0), "the file is damaged");
    let resumed: Vec<_> = server.seen().iter().filter_map(|seen| seen.range).collect();
    Ok(format!("All {} bytes came intact, resumed at {resumed:?}.", file.len()))
}

async fn settings(rig: &Rig) -> Result<String> {
    rig.configure("catalogue.rate_limit = '1/h'")?;
    ensure!(rig.configure("catalogue.rate_limit = 'lots'").is_err(), "a bad file was accepted");
    let fetched = rig.fetch(5).await;
    Ok(format!("A bad file was refused. The old quota of 1 an hour let {fetched} of 5 through."))
}

async fn shutdown(Rig { server, client, .. }: &Rig) -> Result<String> {
    server.script([Step::Fail(503)]);
    let result = server.with_in_flight(1, client.item(7), || client.shut_down()).await;
    let error = result.err().context("the call was retried")?;
    Ok(format!("The call in flight finished with \"{error}\", and was not retried."))
}
