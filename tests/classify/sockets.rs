//! The io classifier, on errors that the system really gives.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use retry_runtime::classify::{self, idempotent};
use retry_runtime::{Breaker, BreakerState, Verdict, retry};

use crate::servers::{ClosedPort, Server};
use crate::{ANSWER, LASTING, MAY_HAVE_RUN, NO_EFFECT, QUICK, UNKNOWN, both};

fn ask(address: SocketAddr, limit: Option<Duration>) -> io::Result<()> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_read_timeout(limit)?;
    stream.write_all(b"ping\n\n")?;
    stream.read_exact(&mut [0; 4])
}

#[test]
fn a_refused_connection_took_no_effect() {
    let closed = ClosedPort::new();
    assert_eq!(both!(io_error(&ask(closed.address(), None).unwrap_err())), NO_EFFECT);
}

#[test]
fn a_connection_that_was_reset_or_closed_early_may_have_run() {
    for (server, kind) in [
        (Server::resetting(), ErrorKind::ConnectionReset),
        (Server::closing_after("po"), ErrorKind::UnexpectedEof),
    ] {
        let error = ask(server.address, None).unwrap_err();
        assert_eq!((error.kind(), both!(io_error(&error))), (kind, MAY_HAVE_RUN));
    }
}

#[test]
fn a_silent_socket_under_a_blocking_timeout_gets_three_attempts_unless_they_are_unsafe() {
    #[retry(policy = QUICK, timeout = "30ms", attempt = a, when = when)]
    fn ping(
        address: SocketAddr,
        when: fn(&io::Error) -> Verdict,
        made: &mut u32,
    ) -> io::Result<()> {
        *made = a.number();
        ask(address, a.remaining())
    }
    let server = Server::silent();
    let attempts = |when| {
        let (start, mut made) = (Instant::now(), 0);
        let kind = ping(server.address, when, &mut made).unwrap_err().kind();
        assert!(matches!(kind, ErrorKind::WouldBlock | ErrorKind::TimedOut), "{kind}");
        assert!(start.elapsed() >= Duration::from_millis(20) * made);
        made
    };
    assert_eq!(attempts(|_| Verdict::Retry), 3);
    assert_eq!(attempts(idempotent::io_error), 3);
    assert_eq!(attempts(classify::io_error), 1);
}

#[test]
fn a_missing_file_and_an_error_of_another_kind_are_answers() {
    assert_eq!(both!(io_error(&std::fs::read("no such file").unwrap_err())), ANSWER);
    assert_eq!(both!(io_error(&io::Error::other("bad input"))), ANSWER);
}

#[test]
fn a_box_with_nothing_recognised_inside_is_unknown() {
    assert_eq!(both!(io_error(&anyhow::anyhow!("bad input"))), UNKNOWN);
}

#[test]
fn a_full_disk_is_a_failure_that_a_retry_does_not_mend() {
    assert_eq!(both!(io_error(&io::Error::from(ErrorKind::StorageFull))), LASTING);
}

#[cfg(unix)]
#[test]
fn running_out_of_descriptors_and_a_devices_fault_are_transient_whatever_their_kinds() {
    // EIO, ENFILE and EMFILE.
    for error in [5, 23, 24].map(io::Error::from_raw_os_error) {
        assert_eq!(both!(error(&error)), MAY_HAVE_RUN, "{error}");
        assert_eq!(both!(error(&io::Error::new(error.kind(), "wrapped"))), MAY_HAVE_RUN);
    }
}

#[test]
fn giving_up_counts_against_a_breaker_and_an_answer_does_not() {
    let breaker = Breaker::consecutive(1, Duration::from_mins(1));
    let retry = || QUICK.builder().when(classify::io_error).breaker(&breaker);

    assert!(retry().run(|| std::fs::read("no such file")).is_err());
    assert_eq!(breaker.state(), BreakerState::Closed);

    let server = Server::resetting();
    assert!(retry().run(|| ask(server.address, None)).is_err());
    assert_eq!((breaker.state(), server.hits()), (BreakerState::Open, 1));
}
