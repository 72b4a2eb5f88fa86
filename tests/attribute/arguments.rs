//! Borrowed, destructured and conditional arguments.

use std::io::Write;

use retry_runtime::retry;

use crate::support::{Counted, Failed, Flaky, both, third_time};

fn mark(mut output: impl Write) {
    output.write_all(b"x").unwrap();
}

both! {
    fn attempts_share_what_a_mutable_borrow_points_to() {
        either! {
            #[retry]
            fn pop(v: &mut Vec<u8>, seen: &mut Vec<usize>) -> Option<()> {
                seen.push(v.len());
                v.pop();
                None
            }
        }
        let mut seen = Vec::new();
        assert_eq!(done!(pop(&mut vec![1, 2, 3], &mut seen)), None);
        assert_eq!(seen, [3, 2, 1]);
    }

    fn a_mutable_borrow_can_be_handed_to_a_generic_function() {
        either! {
            #[retry(keep(plain, object, optional))]
            fn run(
                work: &Flaky,
                plain: &mut impl Write,
                object: &mut (dyn Write + Send),
                optional: Option<&mut (dyn Write + Send)>,
                (paired, _): (&mut Vec<u8>, u8),
            ) -> Counted {
                mark(plain);
                mark(object);
                mark(optional.unwrap());
                mark(paired);
                work.call()
            }
        }
        let mut outputs = [const { Vec::new() }; 4];
        let [a, b, c, d] = &mut outputs;
        assert_eq!(done!(run(&third_time(), a, b, Some(c), (d, 0))), Ok(3));
        assert_eq!(outputs, [b"xxx"; 4]);
    }

    fn a_slice_that_an_attempt_advances_starts_afresh() {
        either! {
            #[retry]
            fn fill(work: &Flaky, mut buffer: &mut [u8]) -> Result<impl Into<usize> + use<>, Failed> {
                buffer.write_all(b"x").unwrap();
                work.call().map(|_| buffer.len())
            }
        }
        let (work, mut buffer) = (third_time(), *b"....");
        assert_eq!(done!(fill(&work, &mut buffer)).unwrap().into(), 3);
        assert_eq!((&buffer, work.attempts()), (b"x...", 3));
    }

    fn pattern_arguments_are_retried() {
        struct Point { x: u32, y: u32 }
        either! {
            #[retry(clone(y))]
            fn sum(
                (work, _): (&Flaky, u8),
                Point { x, mut y }: Point,
                &[first, ..]: &[u32; 3],
                whole @ (part, _): (u32, u32),
            ) -> Counted {
                y += x + first + part + whole.1;
                Ok(y + work.call()?)
            }
        }
        let point = Point { x: 10, y: 100 };
        let total = done!(sum((&third_time(), 0), point, &[1000, 0, 0], (20, 200)));
        assert_eq!(total, Ok(1333));
    }

    fn conditional_arguments_keep_their_conditions() {
        either! {
            #[retry(clone(list, gone))]
            fn run(
                work: &Flaky,
                #[cfg(test)] mut list: Vec<u32>,
                #[cfg(not(test))] list: String,
                #[cfg(not(test))] mut gone: Vec<u32>,
                #[cfg(not(test))] output: Option<&mut Vec<u8>>,
            ) -> Result<Vec<u32>, Failed> {
                #[cfg(not(test))]
                mark(output.unwrap_or(&mut gone));
                list.push(0);
                list.push(work.call()?);
                Ok(list)
            }
        }
        assert_eq!(done!(run(&third_time(), vec![])), Ok(vec![0, 3]));
    }

    #[expect(unsafe_code, reason = "the shape under test")]
    fn an_unsafe_function_is_retried() {
        either! { #[retry] unsafe fn run(work: &Flaky) -> Counted { work.call() } }
        let work = third_time();
        assert_eq!(done!(unsafe { run(&work) }), Ok(3));
    }
}
