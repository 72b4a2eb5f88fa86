//! A real `PostgreSQL` server. `.ci/databases` starts one and runs these tests.

use std::time::Duration;

use retry_runtime::{classify, retry};
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool};
use tokio::net::TcpStream;
use tokio::sync::Barrier;

use crate::servers::{ClosedPort, Server};
use crate::{ANSWER, LASTING, MAY_HAVE_RUN, NO_EFFECT, QUICK, both, database_url};

fn server() -> PgConnectOptions {
    database_url("RETRY_TEST_POSTGRES_URL").parse().unwrap()
}

/// A schema of one test's own, with two accounts that hold 100 each.
struct Bank(&'static str);

impl Bank {
    async fn open(schema: &'static str) -> Self {
        let bank = Self(schema);
        let create = format!(
            "DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema};
             CREATE TABLE accounts (id int PRIMARY KEY, balance int);
             INSERT INTO accounts VALUES (1, 100), (2, 100)"
        );
        bank.connect().await.execute(AssertSqlSafe(create)).await.unwrap();
        bank
    }

    async fn connect(&self) -> PgConnection {
        let settings = [("search_path", self.0), ("deadlock_timeout", "50ms")];
        server().options(settings).connect().await.unwrap()
    }

    /// Drops the schema, and returns the balances that it held.
    async fn close(self) -> Vec<i32> {
        let mut connection = self.connect().await;
        let balances = sqlx::query_scalar("SELECT balance FROM accounts ORDER BY id");
        let balances = balances.fetch_all(&mut connection).await.unwrap();
        connection.execute(AssertSqlSafe(format!("DROP SCHEMA {} CASCADE", self.0))).await.unwrap();
        balances
    }
}

fn state(error: &sqlx::Error) -> String {
    error.as_database_error().unwrap().code().unwrap().into()
}

/// One serializable transaction of two statements. Its first attempt waits between them for its
/// rival, so that the two must collide.
#[retry(policy = QUICK, attempts = 20, attempt = a, when = classify::sqlx_error,
        on_retry = |event| retried.extend(event.error().map(state)))]
async fn transact(
    bank: &Bank,
    statements: [&'static str; 2],
    halfway: &Barrier,
    retried: &mut Vec<String>,
) -> sqlx::Result<()> {
    let mut connection = bank.connect().await;
    let mut transaction = connection.begin_with("BEGIN ISOLATION LEVEL SERIALIZABLE").await?;
    transaction.execute(statements[0]).await?;
    if a.number() == 1 {
        halfway.wait().await;
    }
    transaction.execute(statements[1]).await?;
    transaction.commit().await
}

/// Runs two transactions against each other, and returns the SQLSTATEs that were retried.
async fn collide(bank: &Bank, one: [&'static str; 2], other: [&'static str; 2]) -> Vec<String> {
    let (halfway, mut retried) = (Barrier::new(2), [Vec::new(), Vec::new()]);
    let [first, second] = &mut retried;
    tokio::try_join!(transact(bank, one, &halfway, first), transact(bank, other, &halfway, second))
        .unwrap();
    retried.concat()
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_serialization_failure_repeats_the_whole_transaction() {
    let bank = Bank::open("retry_serialization").await;
    let withdraw =
        ["SELECT * FROM accounts", "UPDATE accounts SET balance = balance - 10 WHERE id = 1"];
    let retried = collide(&bank, withdraw, withdraw).await;
    assert!(retried.contains(&"40001".into()), "{retried:?}");
    assert_eq!(bank.close().await, [80, 100]);
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn the_victim_of_a_deadlock_is_repeated() {
    let bank = Bank::open("retry_deadlock").await;
    let debit = "UPDATE accounts SET balance = balance - 10 WHERE id = 1";
    let credit = "UPDATE accounts SET balance = balance + 10 WHERE id = 2";
    let retried = collide(&bank, [debit, credit], [credit, debit]).await;
    assert!(retried.contains(&"40P01".into()), "{retried:?}");
    assert_eq!(bank.close().await, [80, 120]);
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_session_that_ends_in_its_commit_may_have_run() {
    let bank = Bank::open("retry_commit").await;
    let mut connection = bank.connect().await;
    let die_in_commit = "
        CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER die AFTER UPDATE ON accounts INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION die()";
    connection.execute(die_in_commit).await.unwrap();

    let mut transaction = connection.begin().await.unwrap();
    transaction.execute("UPDATE accounts SET balance = 0").await.unwrap();
    let error = transaction.commit().await.unwrap_err();
    assert_eq!((&*state(&error), both!(sqlx_error(&error))), ("57P01", MAY_HAVE_RUN));

    let error = connection.ping().await.unwrap_err();
    assert_eq!(both!(sqlx_error(&error)), MAY_HAVE_RUN, "{error:?}");
    bank.close().await;
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn each_sqlstate_that_the_server_raises_is_told_apart() {
    let mut connection = server().connect().await.unwrap();
    for (states, verdicts) in [
        ("40001 40P01 55P03 08001 53300 57P03", NO_EFFECT),
        ("08000 08003 08006 08007 40003 57P01 57P02 57P05 25P03 25P04", MAY_HAVE_RUN),
        ("08004 53100 53200 57014 58030 XX000", LASTING),
        // The low bytes of the last two are SQLite's BUSY and LOCKED.
        ("23505 42601 28P01 08P01 55006 22021 22022", ANSWER),
    ] {
        for raised in states.split(' ') {
            let raise = format!("DO $$ BEGIN RAISE SQLSTATE '{raised}'; END $$");
            let error = connection.execute(AssertSqlSafe(raise)).await.unwrap_err();
            assert_eq!((&*state(&error), both!(sqlx_error(&error))), (raised, verdicts));
        }
    }
}

#[tokio::test]
async fn a_server_that_is_down_took_no_effect_and_a_lost_connection_may_have_run() {
    let (closed, resetting) = (ClosedPort::new(), Server::resetting());
    for (address, verdicts) in [(closed.address(), NO_EFFECT), (resetting.address, MAY_HAVE_RUN)] {
        let options = PgConnectOptions::new_without_pgpass().ssl_mode(PgSslMode::Disable);
        let error = options.host("127.0.0.1").port(address.port()).connect().await.unwrap_err();
        assert_eq!(both!(sqlx_error(&error)), verdicts, "{error:?}");
    }
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_lock_that_is_not_available_took_no_effect() {
    let bank = Bank::open("retry_lock").await;
    let (mut holder, mut rival) = (bank.connect().await, bank.connect().await);
    holder.execute("BEGIN; LOCK accounts").await.unwrap();
    let error = rival.execute("SET lock_timeout = 20; TABLE accounts").await.unwrap_err();
    assert_eq!((&*state(&error), both!(error(&error))), ("55P03", NO_EFFECT));
    holder.close().await.unwrap();
    bank.close().await;
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_message_that_looks_like_mysqls_is_still_judged_by_its_state() {
    let raise = "DO $$ BEGIN RAISE '1205 (HY000): Lock wait timeout'; END $$";
    let error = server().connect().await.unwrap().execute(raise).await.unwrap_err();
    assert_eq!(both!(error(&error)), ANSWER);
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn the_manuals_recipe_outlasts_seven_seconds_of_refusals_with_a_default_pool() {
    #[retry(attempts = 5, when = classify::error)]
    async fn ask(pool: &PgPool) -> sqlx::Result<i32> {
        sqlx::query_scalar("SELECT 7").fetch_one(pool).await
    }
    let closed = ClosedPort::new();
    let pool = PgPool::connect_lazy_with(server().port(closed.address().port()));
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_secs(7)).await;
        let (mut client, _) = closed.open().accept().await?;
        let mut server = TcpStream::connect((server().get_host(), server().get_port())).await?;
        tokio::io::copy_bidirectional(&mut client, &mut server).await
    });
    assert_eq!(ask(&pool).await.unwrap(), 7);
}
