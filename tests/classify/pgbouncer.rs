//! A real `PgBouncer`. `.ci/databases` starts one, with a pool of one, and runs these tests.

use retry_runtime::{Verdict, classify, retry};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Executor, PgConnection};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;

use crate::{ANSWER, MAY_HAVE_RUN, NO_EFFECT, both, database_url};

/// Each test uses up the pool or the clients, so they take turns.
static TURN: Mutex<()> = Mutex::const_new(());

fn bouncer() -> PgConnectOptions {
    database_url("RETRY_TEST_PGBOUNCER_URL").parse().unwrap()
}

/// It frees a closed connection a moment later, so this retries "no more connections".
#[retry(attempts = 20, when = classify::error)]
async fn connect(database: &str) -> sqlx::Result<PgConnection> {
    bouncer().database(database).connect().await
}

#[track_caller]
fn assert_shows(error: &sqlx::Error, message: &str, verdicts: [Verdict; 2]) {
    let reported = error.as_database_error().unwrap_or_else(|| panic!("{error:?}"));
    assert!(reported.message().starts_with(message), "{error:?}");
    assert_eq!((reported.code().as_deref(), both!(error(error))), (Some("08P01"), verdicts));
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_client_over_the_limit_took_no_effect() {
    let _turn = TURN.lock().await;
    let mut open = vec![connect("direct").await.unwrap()];
    let error = loop {
        match bouncer().database("direct").connect().await {
            Ok(connection) => open.push(connection),
            Err(error) => break error,
        }
    };
    assert_shows(&error, "no more connections allowed", NO_EFFECT);
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_query_that_waited_too_long_for_a_server_took_no_effect() -> sqlx::Result<()> {
    let _turn = TURN.lock().await;
    let (mut holder, mut waiter) = (connect("direct").await?, connect("direct").await?);
    holder.execute("BEGIN").await?;
    assert_shows(&waiter.execute("SELECT 1").await.unwrap_err(), "query_wait_timeout", NO_EFFECT);
    Ok(())
}

/// The database `relayed` reaches `PostgreSQL` through a port that this test listens on.
#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_query_whose_server_went_away_may_have_run() -> sqlx::Result<()> {
    let _turn = TURN.lock().await;
    let relay = TcpListener::bind(database_url("RETRY_TEST_RELAY_ADDRESS")).await?;
    let postgres: PgConnectOptions = database_url("RETRY_TEST_POSTGRES_URL").parse()?;
    let (cut, is_cut) = tokio::sync::oneshot::channel::<()>();
    tokio::spawn(async move {
        let (mut bouncer, _) = relay.accept().await?;
        let mut server = TcpStream::connect((postgres.get_host(), postgres.get_port())).await?;
        tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut bouncer, &mut server) => {}
            _ = is_cut => {}
        }
        // It hangs up once the next query has arrived.
        bouncer.peek(&mut [0]).await?;
        bouncer.shutdown().await
    });

    let mut connection = connect("relayed").await?;
    connection.execute("BEGIN").await?;
    drop(cut);
    tokio::task::yield_now().await;
    let error = connection.execute("SELECT pg_sleep(5)").await.unwrap_err();
    assert_shows(&error, "server conn crashed?", MAY_HAVE_RUN);
    Ok(())
}

/// These need other settings or other versions of `PgBouncer`, so the server raises them instead.
#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn its_other_messages_are_told_apart() {
    let _turn = TURN.lock().await;
    let mut connection = connect("direct").await.unwrap();
    for (message, verdicts) in [
        ("client_login_timeout (server down)", NO_EFFECT),
        ("server login has been failing, try again later (server_login_retry)", NO_EFFECT),
        ("pgbouncer cannot connect to server", NO_EFFECT),
        ("server shutting down", MAY_HAVE_RUN),
        ("database configuration changed", MAY_HAVE_RUN),
        ("query timeout", MAY_HAVE_RUN),
        ("query_timeout", MAY_HAVE_RUN),
        ("client_idle_timeout", MAY_HAVE_RUN),
        ("idle transaction timeout", MAY_HAVE_RUN),
        ("transaction timeout", MAY_HAVE_RUN),
        ("transaction blocks not allowed in statement pooling mode", ANSWER),
    ] {
        let raise = format!("DO $$ BEGIN RAISE '{message}' USING ERRCODE = '08P01'; END $$");
        assert_shows(
            &connection.execute(AssertSqlSafe(raise)).await.unwrap_err(),
            message,
            verdicts,
        );
    }
}
