//! What a forked child inherits, and must not be harmed by.
//!
//! libtest runs tests on threads, and a fork beside a thread that holds a lock can deadlock the
//! child. So this runs its tests on the main thread, and speaks enough of libtest's command line
//! for `cargo test` and `cargo nextest`.

use std::process::ExitCode;

type Test = (&'static str, fn());

#[cfg(not(unix))]
const TESTS: &[Test] = &[];
#[cfg(unix)]
use unix::TESTS;

#[cfg(unix)]
mod unix {
    use std::io::{Read, Write};
    use std::os::unix::net::UnixStream;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::{Barrier, mpsc};
    use std::task::{Context, Waker};
    use std::time::{Duration, Instant};

    use fork::{ProcessFork, Signal};
    use futures_executor::block_on;
    use retry_runtime::{Aborted, Policy, retry};

    macro_rules! named {
        ($($test:ident,)*) => { &[$((stringify!($test), $test)),*] };
    }

    pub const TESTS: &[super::Test] = named![
        no_child_hangs_that_is_forked_while_another_thread_starts_the_timer,
        a_child_that_is_forked_right_after_the_first_wait_has_a_timer,
        children_draw_different_waits_from_each_other_and_their_parent,
        an_async_wait_ends_in_a_child_and_in_its_child,
        a_wait_begun_before_the_fork_ends_in_the_child,
    ];

    /// The races are those of a process's first wait, so each round has a new process, and these
    /// tests come before any that draws in the runner itself.
    const ROUNDS: u32 = 150;

    /// Reads the clock, draws a wait, and starts the timer.
    #[retry(base = "1ms", deadline = "1h", attempt = a)]
    async fn uses_everything() -> Result<u32, Option<Aborted>> {
        if a.number() == 1 { Err(None) } else { Ok(a.number()) }
    }

    /// A child with no watchdog, whose thread would be in the race too.
    fn attempts_in_bare_child() -> String {
        reply_within(PATIENCE, || block_on(uses_everything()).unwrap_or(1).to_string())
    }

    fn no_child_hangs_that_is_forked_while_another_thread_starts_the_timer() {
        let round = |round: u32| {
            in_child(|| {
                let start = Instant::now() + Duration::from_millis(2);
                let spin_until = |time| while Instant::now() < time {};
                let ready = Barrier::new(2);
                std::thread::scope(|threads| {
                    threads.spawn(|| {
                        ready.wait();
                        spin_until(start + Duration::from_micros(100));
                        assert_eq!(block_on(uses_everything()), Ok(2));
                    });
                    ready.wait();
                    spin_until(start + round * Duration::from_micros(2));
                    attempts_in_bare_child()
                })
            })
        };
        // A child can inherit std's lock on starting threads, and then ends with its first result.
        let retried = (0..ROUNDS).map(round).filter(|attempts| attempts == "2").count();
        assert!(retried > ROUNDS as usize * 9 / 10, "{retried}");
    }

    fn a_child_that_is_forked_right_after_the_first_wait_has_a_timer() {
        for _ in 0..ROUNDS {
            let attempts = in_child(|| {
                let mut call = Box::pin(waits_once());
                _ = call.as_mut().poll(&mut Context::from_waker(Waker::noop()));
                attempts_in_bare_child()
            });
            assert_eq!(attempts, "2");
        }
    }

    fn children_draw_different_waits_from_each_other_and_their_parent() {
        let draws = || [(); 4].map(|()| Policy::DEFAULT.delay(9).as_nanos().to_string()).join(" ");
        let _seeds_the_generator = Policy::DEFAULT.delay(0);
        let all = [in_child(draws), in_child(draws), draws()].join(" ");
        let distinct: std::collections::HashSet<_> = all.split(' ').collect();
        assert_eq!(distinct.len(), 12, "{all}");
    }

    #[retry(base = "50ms", jitter = "none", attempt = a)]
    async fn waits_once() -> Result<String, ()> {
        if a.number() == 1 { Err(()) } else { Ok("woke".into()) }
    }

    fn wait() -> String {
        let start = Instant::now();
        let reply = block_on(waits_once()).expect("attempt 2 succeeds");
        assert!(start.elapsed() >= Duration::from_millis(50));
        reply
    }

    fn an_async_wait_ends_in_a_child_and_in_its_child() {
        // Even the first wait is in a child, so that the runner itself cannot hang.
        let generations = in_child(|| wait() + &in_child(|| wait() + &in_child(wait)) + &wait());
        assert_eq!(generations, "woke".repeat(4));
    }

    fn a_wait_begun_before_the_fork_ends_in_the_child() {
        let reply = in_child(|| {
            wait();
            let mut call = Box::pin(waits_once());
            assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
            in_child(|| block_on(call).expect("attempt 2 succeeds"))
        });
        assert_eq!(reply, "woke");
    }

    const PATIENCE: Duration = Duration::from_secs(20);

    fn in_child(work: impl FnOnce() -> String) -> String {
        reply_within(2 * PATIENCE, || {
            exit_after(3 * PATIENCE);
            work()
        })
    }

    /// What `work` returns in a forked child, which is killed if it takes too long.
    fn reply_within(patience: Duration, work: impl FnOnce() -> String) -> String {
        let (mut from_child, mut to_parent) = UnixStream::pair().expect("a socket pair");
        from_child.set_read_timeout(Some(patience)).expect("a read timeout");

        let ProcessFork::Parent(child) = fork::fork_process().expect("a fork") else {
            let sent = catch_unwind(AssertUnwindSafe(|| to_parent.write_all(work().as_bytes())));
            std::process::exit(i32::from(!matches!(sent, Ok(Ok(())))));
        };
        drop(to_parent);
        let mut reply = String::new();
        let read = from_child.read_to_string(&mut reply);
        if read.is_err() {
            fork::signal_process(child, Signal::KILL).expect("the child can be killed");
        }
        let status = fork::waitpid(child.get()).expect("the child can be waited for");
        read.expect("the child hung");
        assert_eq!(status, 0, "the child failed");
        reply
    }

    /// Ends a child that hangs, even if its parent has been killed.
    fn exit_after(limit: Duration) {
        let (starting, started) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            drop(starting);
            std::thread::sleep(limit);
            std::process::exit(1)
        });
        // A thread holds a lock of std's while it starts, which the next fork must not inherit.
        let _ = started.recv();
    }
}

/// The tests that libtest's arguments ask for. None of ours is ignored.
fn selected(arguments: &[String]) -> Vec<Test> {
    let (mut wanted, mut skipped, mut exact) = (Vec::new(), Vec::new(), false);
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        match argument {
            "--ignored" => return Vec::new(),
            "--exact" => exact = true,
            "--skip" => skipped.extend(arguments.next()),
            "--color" | "--format" | "--logfile" | "--test-threads" | "-Z" => _ = arguments.next(),
            flag if flag.starts_with('-') => skipped.extend(flag.strip_prefix("--skip=")),
            filter => wanted.push(filter),
        }
    }
    let is_selected = |(name, _): &Test| {
        let matches = |filter: &&str| if exact { name == filter } else { name.contains(filter) };
        (wanted.is_empty() || wanted.iter().any(matches)) && !skipped.iter().any(matches)
    };
    TESTS.iter().copied().filter(is_selected).collect()
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let tests = selected(&arguments);
    if arguments.iter().any(|argument| argument == "--list") {
        for (name, _) in tests {
            println!("{name}: test");
        }
        return ExitCode::SUCCESS;
    }

    let word = |ok| if ok { "ok" } else { "FAILED" };
    let start = std::time::Instant::now();
    let mut failed = 0;
    println!("\nrunning {} tests", tests.len());
    for &(name, test) in &tests {
        let ok = std::panic::catch_unwind(test).is_ok();
        println!("test {name} ... {}", word(ok));
        failed += usize::from(!ok);
    }
    println!(
        "\ntest result: {}. {} passed; {failed} failed; 0 ignored; 0 measured; {} filtered out; finished in {:.2}s\n",
        word(failed == 0),
        tests.len() - failed,
        TESTS.len() - tests.len(),
        start.elapsed().as_secs_f64(),
    );
    ExitCode::from(u8::from(failed > 0))
}
