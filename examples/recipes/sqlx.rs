//! Repeats a transaction while the database is locked: `cargo run --example sqlx --features sql`.

use std::time::Duration;
use std::{env, fs, process};

use retry_runtime::{classify, retry};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Executor, SqlitePool};

// The body is the whole transaction, so a retry starts it afresh. It has no `timeout`, because
// sqlx's own limits end in errors that are safe to repeat, and ours may come during the commit.
#[retry(attempts = 10, when = classify::error,
        on_retry = |event| println!("failed: {:?}", event.error()))]
async fn sell(pool: &SqlitePool) -> sqlx::Result<i64> {
    let mut transaction = pool.begin().await?;
    let sale = sqlx::query_scalar("UPDATE stock SET count = count - 1 RETURNING count");
    let left = sale.fetch_one(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(left)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let file = env::temp_dir().join(format!("retry-recipe-{}.db", process::id()));
    let options = SqliteConnectOptions::new().filename(&file).create_if_missing(true);
    let pool = SqlitePool::connect_with(options.busy_timeout(Duration::from_millis(50))).await?;
    pool.execute("CREATE TABLE stock (count); INSERT INTO stock VALUES (10)").await?;

    let lock = pool.begin_with("BEGIN IMMEDIATE").await?;
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        lock.commit().await
    });
    println!("{} left", sell(&pool).await?);

    pool.close().await;
    Ok(fs::remove_file(file)?)
}
