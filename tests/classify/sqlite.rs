//! Embedded `SQLite`, with locks held by a second connection.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, process};

use retry_runtime::{classify, retry};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{ConnectOptions, Connection, Executor, SqliteConnection, SqlitePool};

use crate::{ANSWER, LASTING, NO_EFFECT, QUICK, both};

const SELL: &str = "UPDATE stock SET count = count - 1";
const COUNT: &str = "SELECT count FROM stock";

/// A database with ten in stock, in a directory that goes when this does.
struct Database(PathBuf);

impl Database {
    async fn new(name: &str) -> Self {
        let database = Self(env::temp_dir().join(format!("retry-{}-{name}", process::id())));
        fs::create_dir_all(&database.0).unwrap();
        let schema = "CREATE TABLE stock (count CHECK (count >= 0)); INSERT INTO stock VALUES (10)";
        database.connect().await.execute(schema).await.unwrap();
        database
    }

    fn options(&self) -> SqliteConnectOptions {
        SqliteConnectOptions::new().filename(self.0.join("shop.db")).create_if_missing(true)
    }

    /// A connection that reports a lock at once, where `SQLite` would wait for it.
    async fn connect(&self) -> SqliteConnection {
        let mut connection =
            self.options().journal_mode(SqliteJournalMode::Wal).connect().await.unwrap();
        connection.execute("PRAGMA busy_timeout = 0").await.unwrap();
        connection
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn code(error: &sqlx::Error) -> String {
    error.as_database_error().unwrap().code().unwrap().into()
}

#[tokio::test]
async fn a_write_is_repeated_until_the_other_connection_lets_go_and_is_made_once() {
    #[retry(policy = QUICK, when = classify::sqlx_error, attempt = a)]
    async fn sell(
        seller: &mut SqliteConnection,
        holder: &mut SqliteConnection,
    ) -> anyhow::Result<u32> {
        if a.is_last() {
            holder.execute("COMMIT").await?;
        }
        seller.execute(SELL).await?;
        Ok(a.number())
    }
    let database = Database::new("busy").await;
    let (mut seller, mut holder) = (database.connect().await, database.connect().await);
    holder.execute("BEGIN IMMEDIATE").await.unwrap();

    assert_eq!(sell(&mut seller, &mut holder).await.unwrap(), 3);
    assert_eq!(sqlx::query_scalar::<_, i32>(COUNT).fetch_one(&mut holder).await.unwrap(), 9);
}

#[tokio::test]
async fn busy_is_found_in_the_low_byte_of_an_extended_code() {
    let database = Database::new("snapshot").await;
    let (mut reader, mut writer) = (database.connect().await, database.connect().await);
    let mut stale = reader.begin().await.unwrap();
    stale.execute(COUNT).await.unwrap();
    writer.execute(SELL).await.unwrap();

    let error = stale.execute(SELL).await.unwrap_err();
    assert_eq!((&*code(&error), both!(sqlx_error(&error))), ("517", NO_EFFECT));
}

#[tokio::test]
async fn a_locked_table_took_no_effect() {
    let database = Database::new("locked").await;
    let mut connection = database.connect().await;
    let error =
        connection.execute("BEGIN; SELECT * FROM stock; PRAGMA wal_checkpoint").await.unwrap_err();
    assert_eq!((&*code(&error), both!(sqlx_error(&error))), ("6", NO_EFFECT));
}

#[tokio::test]
async fn a_violated_constraint_bad_sql_and_a_missing_row_are_answers() {
    let database = Database::new("answers").await;
    let mut connection = database.connect().await;
    for sql in ["UPDATE stock SET count = -1", "SELEKT", "SELECT 1 WHERE false"] {
        let error = connection.fetch_one(sql).await.unwrap_err();
        assert_eq!(both!(sqlx_error(&error)), ANSWER, "{error:?}");
    }
}

#[tokio::test]
async fn a_full_database_is_a_failure_that_a_retry_does_not_mend() {
    let database = Database::new("full").await;
    let fill = "PRAGMA max_page_count = 2; INSERT INTO stock VALUES (zeroblob(100000))";
    let error = database.connect().await.execute(fill).await.unwrap_err();
    assert_eq!((&*code(&error), both!(sqlx_error(&error))), ("13", LASTING));
}

#[tokio::test]
async fn a_pool_timeout_took_no_effect_and_a_closed_pool_is_final() {
    let database = Database::new("pool").await;
    let pool = SqlitePoolOptions::new().max_connections(1).acquire_timeout(Duration::from_secs(1));
    let pool = pool.connect_lazy_with(database.options());
    let only_connection = pool.acquire().await.unwrap();
    let error = pool.execute(SELL).await.unwrap_err();
    assert_eq!(both!(sqlx_error(&error)), NO_EFFECT, "{error:?}");

    drop(only_connection);
    pool.close().await;
    let error = pool.execute(SELL).await.unwrap_err();
    assert_eq!(both!(sqlx_error(&error)), ANSWER, "{error:?}");
}

#[tokio::test]
#[ignore = "takes seven seconds; run by .ci/databases"]
async fn the_manuals_recipe_outlasts_a_seven_second_lock_with_a_default_pool() {
    #[retry(attempts = 5, when = classify::error, attempt = a)]
    async fn sell(pool: &SqlitePool) -> sqlx::Result<u32> {
        let mut transaction = pool.begin().await?;
        transaction.execute(SELL).await?;
        transaction.commit().await?;
        Ok(a.number())
    }
    let database = Database::new("recipe").await;
    let pool = SqlitePool::connect_with(database.options()).await.unwrap();
    let lock = pool.begin_with("BEGIN IMMEDIATE").await.unwrap();
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_secs(7)).await;
        lock.commit().await
    });
    assert_eq!(sell(&pool).await.unwrap(), 2);
    assert_eq!(sqlx::query_scalar::<_, i32>(COUNT).fetch_one(&pool).await.unwrap(), 9);
}
