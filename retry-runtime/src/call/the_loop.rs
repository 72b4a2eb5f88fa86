//! The one retry loop. The attribute, the closure API and the tower layer all expand to it.
//!
//! It is a macro because the loop must sit inline in the user's function: a generic driver could
//! not let an async body borrow `&mut self` and stay `Send`, nor let a classifier use `self`
//! beside it. It holds only the order of the steps, each of which is a method of `Call`.

/// Runs one call. Each piece is an expression, and is evaluated afresh wherever it is used.
///
/// A call with limits or guards gives `admit`, and a hedged one gives its `race` instead. `wait`
/// names the method that waits, which is followed by `.await` if it gives a future.
#[doc(hidden)]
#[macro_export]
macro_rules! __retry_loop {
    (
        call: $call:ident,
        $(admit: $admit:expr, abort: $abort:expr,)?
        $(race: $race:ident,)?
        attempt: $attempt:expr,
        wait: $wait:ident($with:expr) $(.$await:tt)?,
        $(when: |$error:ident| $when:expr,)?
        $(when_ok: |$value:ident| $when_ok:expr,)?
        $(on_retry: |$retry:ident, $retried:ident| $on_retry:expr,)?
        $(on_give_up: |$end:ident| $on_give_up:expr,)?
        $(fallback: |$last:ident| $fallback:expr,)?
    ) => {
        'call: {
            let result = 'attempts: {
                $(if let $crate::__private::Some(aborted) = $admit {
                    break 'attempts $call.last_or((), aborted, $abort);
                })?
                loop {
                    // The result stays inside this block, so an error that is not `Send` is gone
                    // before an async wait.
                    let _kept = {
                        let result = $attempt;
                        let verdict = $call.judge(&result);
                        $(let verdict = match $call.error_to_judge(&result) {
                            $crate::__private::Some($error) => {
                                let verdict = $when;
                                $call.of_error(verdict)
                            }
                            $crate::__private::None => verdict,
                        };)?
                        $(let verdict = match $call.value_to_judge(&result) {
                            $crate::__private::Some($value) => {
                                let verdict = $when_ok;
                                $call.of_value(verdict)
                            }
                            $crate::__private::None => verdict,
                        };)?
                        let $crate::__private::Some(verdict) = verdict else {
                            $call.succeed();
                            break 'call result;
                        };
                        let wait = $call.decide(verdict);
                        $(
                            if let $crate::__private::Some(wait) = wait {
                                let $retry = &$call.retry_event(&result, wait);
                                let $retried = $crate::Outcome::value(&result);
                                $on_retry;
                            }
                            let wait = $call.if_it_still_fits(wait);
                        )?
                        let $crate::__private::Some(wait) = wait else {
                            $(if $race.goes_on(&mut $call, verdict) { continue })?
                            break 'attempts result;
                        };
                        $($race.obey(&mut $call, verdict);)?
                        match $call.$wait(result, wait, $with) {
                            $crate::__private::Continue(kept) => kept,
                            $crate::__private::Break(result) => break 'attempts result,
                        }
                    };
                    $(let _kept = match _kept.$await {
                        $crate::__private::Continue(kept) => kept,
                        $crate::__private::Break(result) => break 'attempts result,
                    };)?
                    $(if let $crate::__private::Some(aborted) = $admit {
                        break 'attempts $call.last_or(_kept, aborted, $abort);
                    })?
                }
            };
            $call.give_up();
            $({
                let $end = &$call.give_up_event(&result);
                $on_give_up;
            })?
            $(let result = match $crate::Outcome::into_error(result) {
                $crate::__private::Ok($last) => $fallback,
                $crate::__private::Err(other) => other,
            };)?
            result
        }
    };
}
