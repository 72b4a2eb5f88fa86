//! A classifier finds its error inside whatever the function returns.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::{fmt, fs};

use retry_runtime::{Classify, Policy, Verdict, classify, retry};

/// A user's own error, which names its cause as its source.
#[derive(Debug)]
pub struct Own<E>(pub E);

impl<E> fmt::Display for Own<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("could not place the order")
    }
}

impl<E: Error + 'static> Error for Own<E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.0)
    }
}

fn refused() -> io::Error {
    ErrorKind::ConnectionRefused.into()
}

macro_rules! retried_in_both_front_ends {
    ($($test:ident: $type:ty = $error:expr;)*) => {$(
        #[test]
        fn $test() {
            #[retry(when = classify::io_error, sleep = |_| ())]
            fn connect(attempts: &mut u32) -> Result<(), $type> {
                *attempts += 1;
                Err($error)
            }
            let (mut by_attribute, mut by_builder) = (0, 0);
            assert!(connect(&mut by_attribute).is_err());
            let retry = Policy::DEFAULT.builder().sleep(|_| ()).when(classify::io_error);
            assert!(retry.count_attempts(&mut by_builder).run(|| Err::<(), $type>($error)).is_err());
            assert_eq!((by_attribute, by_builder), (3, 3));
        }
    )*};
}

retried_in_both_front_ends! {
    a_bare_error_is_found: io::Error = refused();
    it_is_found_in_anyhow: anyhow::Error = refused().into();
    it_is_found_under_context: anyhow::Error = anyhow::Error::new(refused()).context("while paying");
    it_is_found_in_a_dyn_box: Box<dyn Error> = refused().into();
    it_is_found_in_a_send_box: Box<dyn Error + Send> = Box::new(refused());
    it_is_found_in_a_sync_box: Box<dyn Error + Send + Sync> = refused().into();
    it_is_found_in_a_plain_box: Box<io::Error> = refused().into();
    it_is_found_in_an_arc: Arc<io::Error> = refused().into();
    it_is_found_in_a_dyn_arc: Arc<dyn Error + Send + Sync> = Arc::new(refused());
    it_is_found_among_sources: Box<dyn Error> = Own(Own(refused())).into();
    it_is_found_in_another_io_error: io::Error = io::Error::other(Own(io::Error::other(refused())));
}

#[test]
fn a_trait_object_and_a_generic_error_are_taken_too() {
    fn generic<E: Classify>(error: &E) -> Verdict {
        classify::io_error(error)
    }
    assert_eq!(generic(&anyhow::Error::new(refused())), Verdict::Retry);
    assert_eq!(classify::io_error(Own(refused()).source().unwrap()), Verdict::Retry);
}

#[test]
fn the_outermost_kind_decides() {
    let missing = fs::read("no such file").unwrap_err();
    assert_eq!(classify::io_error(&io::Error::new(missing.kind(), refused())), Verdict::Final);
}
