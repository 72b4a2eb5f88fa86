//! A real `MariaDB` server. `.ci/databases` starts one and runs these tests.

use sqlx::mysql::MySqlDatabaseError;
use sqlx::{AssertSqlSafe, Connection, Executor, MySqlConnection};
use tokio::sync::Mutex;

use crate::{ANSWER, LASTING, MAY_HAVE_RUN, NO_EFFECT, both, database_url};

/// One test uses up the server's connections, so they take turns.
static TURN: Mutex<()> = Mutex::const_new(());

async fn try_connect() -> sqlx::Result<MySqlConnection> {
    MySqlConnection::connect(&database_url("RETRY_TEST_MARIADB_URL")).await
}

/// The server frees a closed connection a moment later, so this retries "too many connections".
#[retry_runtime::retry(attempts = 20, when = retry_runtime::classify::error)]
async fn connect() -> sqlx::Result<MySqlConnection> {
    try_connect().await
}

fn number(error: &sqlx::Error) -> u16 {
    error.as_database_error().unwrap().downcast_ref::<MySqlDatabaseError>().number()
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_lock_wait_timeout_and_a_deadlock_took_no_effect() -> sqlx::Result<()> {
    let _turn = TURN.lock().await;
    let (mut one, mut other) = (connect().await?, connect().await?);
    let schema = "CREATE OR REPLACE DATABASE shop; CREATE TABLE shop.stock (id int PRIMARY KEY);
                  INSERT INTO shop.stock VALUES (1), (2)";
    one.execute(schema).await?;
    let first = "DELETE FROM shop.stock WHERE id = 1";
    let second = "DELETE FROM shop.stock WHERE id = 2";
    for (connection, statement) in [(&mut one, first), (&mut other, second)] {
        connection.execute("BEGIN").await?;
        connection.execute(statement).await?;
    }

    let impatient = "SELECT * FROM shop.stock WHERE id = 1 FOR UPDATE WAIT 1";
    let error = other.execute(impatient).await.unwrap_err();
    assert_eq!((number(&error), both!(error(&error))), (1205, NO_EFFECT));

    let error = tokio::try_join!(one.execute(second), other.execute(first)).unwrap_err();
    assert_eq!((number(&error), both!(error(&error))), (1213, NO_EFFECT));
    Ok(())
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn too_many_connections_took_no_effect() {
    let (_turn, mut open) = (TURN.lock().await, Vec::new());
    let error = loop {
        match try_connect().await {
            Ok(connection) => open.push(connection),
            Err(error) => break error,
        }
    };
    assert_eq!((number(&error), both!(error(&error))), (1040, NO_EFFECT));
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn a_killed_connection_may_have_run() {
    let _turn = TURN.lock().await;
    let error = connect().await.unwrap().execute("KILL CONNECTION_ID()").await.unwrap_err();
    assert_eq!((number(&error), both!(error(&error))), (1927, MAY_HAVE_RUN));
}

#[tokio::test]
#[ignore = "run by .ci/databases"]
async fn the_number_decides_and_not_the_state() {
    let _turn = TURN.lock().await;
    let mut connection = connect().await.unwrap();
    for (numbers, verdicts) in [
        ("1020 1040 1047 1135 1203 1205 1213 1226 1637 3101 3572", NO_EFFECT),
        ("1053 1152 1158 1159 1160 1161 1927 2006 2013", MAY_HAVE_RUN),
        ("1021 1030 1037 1038 1041 1114 1129 1180 1317 1969 3024", LASTING),
        ("1045 1062 1064 1153 1644", ANSWER),
    ] {
        for raised in numbers.split(' ') {
            for state in ["HY000", "40001", "08S01"] {
                let signal = format!("SIGNAL SQLSTATE '{state}' SET MYSQL_ERRNO = {raised}");
                let error = connection.execute(AssertSqlSafe(signal)).await.unwrap_err();
                let found = (number(&error).to_string(), both!(error(&error)));
                assert_eq!(found, (raised.into(), verdicts), "{state}");
            }
        }
    }
}
