//! Bodies that look as if they consumed an argument, and do not.

use std::time::Duration;

use retry_runtime::retry;

use crate::support::{Counted, Failed, Flaky, both, spawn, third_time};

type Lent<'a> = &'a mut Vec<u8>;

fn push(to: Lent<'_>) {
    to.push(1);
}

trait IntoLength {
    #[expect(clippy::wrong_self_convention, reason = "the name is meant to mislead")]
    fn into_length(&self) -> usize;
}

impl IntoLength for String {
    fn into_length(&self) -> usize {
        self.len()
    }
}

both! {
    fn a_copy_can_be_passed_on_or_converted() {
        either! {
            #[retry]
            fn run(work: &Flaky, pause: Duration, n: impl Into<u32> + Copy, failed: Failed) -> Counted {
                let (paused, base): (_, u32) = (Duration::is_zero(&{ pause }), n.into());
                assert!(paused);
                work.call().map(|attempt| attempt + base).or(Err(failed))
            }
        }
        assert_eq!(done!(run(&third_time(), Duration::ZERO, 10_u8, Failed(0))), Ok(13));
    }

    fn a_mutable_borrow_behind_an_alias_can_be_passed_on() {
        either! {
            #[retry]
            fn run(work: &Flaky, log: Lent<'_>) -> Counted {
                push(log);
                work.call()
            }
        }
        let mut log = Vec::new();
        assert_eq!((done!(run(&third_time(), &mut log)), log.len()), (Ok(3), 3));
    }

    fn a_name_that_is_bound_anew_can_be_consumed() {
        either! {
            #[retry]
            fn run(work: &Flaky, a: String, b: Option<String>, c: String, d: String) -> Counted {
                macro_rules! copy {
                    ($name:ident) => { let $name = $name.clone(); };
                }
                let a = a.clone();
                drop(a);
                if let Some(b) = b.clone() {
                    drop(b);
                }
                assert!([c.clone()].into_iter().all(|c| Some(c).is_some()));
                copy!(d);
                drop(d);
                work.call()
            }
        }
        assert_eq!(done!(run(&third_time(), "a".into(), None, "c".into(), "d".into())), Ok(3));
    }

    fn a_use_that_only_borrows_or_is_left_out_consumes_nothing() {
        either! {
            #[retry]
            fn borrows(work: &Flaky, a: String, b: impl IntoLength, c: (String, u8)) -> Counted {
                let _ = a;
                _ = a;
                let second = move || c.1;
                assert_eq!(second(), 7);
                let lengths = a.into_length() + b.into_length();
                work.call().map(|attempt| attempt + u32::try_from(lengths).unwrap())
            }
        }
        either! {
            #[retry]
            fn left_out(work: &Flaky, a: String) -> Counted {
                #[cfg(any())]
                drop(a);
                assert_eq!(a, "a");
                work.call()
            }
        }
        assert_eq!(done!(borrows(&third_time(), "a".into(), String::from("bb"), (String::new(), 7))), Ok(6));
        assert_eq!(done!(left_out(&third_time(), "a".into())), Ok(3));
    }
}

#[test]
fn a_local_whose_type_the_block_decides_can_be_passed_on() {
    #[retry]
    fn run(work: Flaky) -> impl Future<Output = Counted> {
        let base = "10".parse().unwrap();
        async move { Ok(u32::saturating_add(base, work.call()?)) }
    }
    assert_eq!(spawn(run(third_time())), Ok(13));
}
