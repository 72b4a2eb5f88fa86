//! The pieces of the loop that depend on how attempts run.

use proc_macro2::TokenStream;
use quote::quote_spanned;

use crate::attempt::Attempt;
use crate::call::{Call, Mode};
use crate::options::Key;
use crate::tokens::ours;

impl Call<'_> {
    /// The statement that sets up a hedged call.
    pub fn race(&mut self, watch: &TokenStream) -> Option<TokenStream> {
        let private = self.private.clone();
        let delay = match self.options.learnt_hedge() {
            Some(_) => quote_spanned!(ours()=> setup.hedge),
            None => self.value(Key::Hedge, &quote_spanned!(ours()=> #private::Duration))?,
        };
        let kept = if self.awaits_hooks() {
            quote_spanned!(ours()=> ::core::option::Option<_>)
        } else {
            quote_spanned!(ours()=> ())
        };
        Some(
            quote_spanned!(ours()=> let mut race = #private::Race::<_, #watch, #kept>::new(#delay);),
        )
    }

    /// The loop's pieces that admit an attempt and run it.
    pub fn steps(
        &self,
        attempt: &Attempt,
        abort: Option<&TokenStream>,
        own_sleep: Option<&TokenStream>,
    ) -> TokenStream {
        let (Attempt { watch, before, work, .. }, private) = (attempt, &self.private);
        let output = match (self.mode(), abort) {
            (Mode::Hedged, _) => {
                return quote_spanned! {ours()=>
                    race: race,
                    attempt: {
                        let output = race.next(&mut call, |_attempt| { #before #work }).await;
                        shape.pass(call.result_or(output, #abort))
                    },
                };
            }
            (Mode::Blocking, _) => quote_spanned!(ours()=> call.run(shape, #work)),
            (Mode::Isolated, _) => {
                quote_spanned!(self.at(Key::Isolate)=> call.isolate(shape, #work))
            }
            (Mode::Async, None) => quote_spanned!(ours()=> #work.await),
            (Mode::Async, Some(_)) => quote_spanned!(ours()=> call.run_async(#work).await),
        };
        let mut result = if let Some(abort) = abort.filter(|_| self.mode() != Mode::Blocking) {
            quote_spanned!(ours()=> #before let output = #output; shape.pass(call.result_or(output, #abort)))
        } else {
            quote_spanned!(ours()=> #before let output = #output; shape.pass(output))
        };
        if self.options.has(Key::Attempt) {
            result = quote_spanned! {ours()=>
                let _attempt = &call.attempt::<#watch>();
                let result = { #result };
                call.heed(_attempt, #private::Some(&result));
                result
            };
        }
        let admit = abort.map(|abort| {
            let admit = self.admit(own_sleep);
            quote_spanned!(ours()=> admit: #admit, abort: #abort,)
        });
        quote_spanned!(ours()=> #admit attempt: { call.begin(); #result },)
    }

    /// Asks the guards for an attempt. The user's sleep may interrupt a wait for them.
    fn admit(&self, own_sleep: Option<&TokenStream>) -> TokenStream {
        let (private, at) = (&self.private, self.at(Key::Sleep));
        match (self.function.is_async(), own_sleep) {
            (false, None) => quote_spanned!(ours()=> call.admit()),
            (true, None) => quote_spanned!(ours()=> call.admit_async().await),
            (false, Some(own)) => {
                let beside =
                    quote_spanned!(at=> admit_beside(|wait| #private::sleep_for(#own, wait)));
                quote_spanned!(ours()=> call.#beside)
            }
            (true, Some(own)) => {
                let beside = quote_spanned!(at=> queue_beside(#own).await);
                quote_spanned!(ours()=> match call.try_admit() {
                    #private::Break(refusal) => refusal,
                    #private::Continue(()) => call.#beside,
                })
            }
        }
    }

    /// The method of the call that waits, with what it waits on.
    pub fn wait(&self, own_sleep: Option<&TokenStream>) -> TokenStream {
        let (private, runtime) = (&self.private, self.options.runtime());
        match (self.mode(), own_sleep) {
            (Mode::Hedged, _) => quote_spanned!(ours()=> schedule(&mut race)),
            (Mode::Async, Some(own)) => quote_spanned!(self.at(Key::Sleep)=> pause(#own).await),
            (Mode::Async, None) => quote_spanned!(ours()=> pause(#private::Alarm::after).await),
            (_, Some(own)) => quote_spanned!(self.at(Key::Sleep)=> sleep(#own)),
            (_, None) => quote_spanned!(ours()=> sleep(#runtime::__blocking_sleep!())),
        }
    }
}
