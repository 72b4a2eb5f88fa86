//! Evaluates the options, and hands them and the attempt to the runtime's loop.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::Error;

use crate::attempt::{self, Attempt};
use crate::call::Call;
use crate::function::Function;
use crate::item::Item;
use crate::options::{Fact, Key, Options, Setting, TABLE};
use crate::scan::Scan;
use crate::schedule::{self, Known};
use crate::tokens::{is_punct, ours, ours_at};

pub fn retried(options: &Options, mut function: Function) -> TokenStream {
    let Attempt { once, watch, work } = attempt::build(options, &mut function);
    let runtime = options.runtime();
    let mut call = Call {
        options,
        function: &function,
        private: quote_spanned!(ours()=> #runtime::__private),
        values: TokenStream::new(),
    };
    let run = call.run(&watch, &work);
    let values = call.values;

    let body = match &function.tail {
        None => quote!(#once #values #run),
        Some(tail) => {
            let before = &tail.before;
            let (outside, inside) = match (&tail.rebindings, function.item.signature.receiver()) {
                (None, _) => (quote!(#once #values), run),
                (Some(rebindings), receiver) => {
                    // As in an `async fn`, the future owns `self` even if the body does not use it.
                    let own = receiver.map(|receiver| receiver.self_token).into_iter();
                    (
                        TokenStream::new(),
                        quote_spanned!(ours()=> #(let _ = &#own;)* #(#rebindings)* #once #values #run),
                    )
                }
            };
            let future = tail.around(inside);
            quote!(#(#before)* #outside #future)
        }
    };
    let import = options.import();
    function.item.with_body(&quote!(#import #body))
}

/// The error, beside the function as it was written, so that its callers do not fail too.
pub fn with_error(error: &Error, options: TokenStream, item: &TokenStream) -> TokenStream {
    let error = error.to_compile_error();
    let options: Vec<_> = options.into_iter().collect();
    let attempt = options.windows(3).find_map(|option| match option {
        [TokenTree::Ident(key), equals, TokenTree::Ident(name)]
            if key == "attempt" && is_punct(Some(equals), '=') =>
        {
            syn::parse2::<Ident>(name.to_token_stream()).ok()
        }
        _ => None,
    });
    match (attempt, Item::parse(item.clone())) {
        // Without its attempt, the body would add errors of its own. The error fits any type.
        (Some(name), Ok(function)) if !Scan::of(&function.signature.inputs).mentions(&name) => {
            let body = function.block.stream();
            function.with_body(&quote_spanned!(ours()=> let #name = #error; #body))
        }
        _ => quote!(#error #item),
    }
}

impl Call<'_> {
    fn run(&mut self, watch: &TokenStream, work: &TokenStream) -> TokenStream {
        let (options, private, runtime) =
            (self.options, self.private.clone(), self.options.runtime());
        let result = &self.function.result;
        self.values.extend(quote_spanned!(ours()=> let shape = #private::shape::<#result, _>().0;));
        if let Some(setting) = options.first(Fact::NeedsError) {
            let check = self.adapt(
                setting.key,
                "needs_error",
                &quote_spanned!(ours_at(setting.span)=> shape),
            );
            self.values.extend(quote_spanned!(ours()=> #check;));
        }

        let (policy, name, limits, (mode, sleep)) =
            (self.policy(), self.name(), self.limits(), self.mode());
        let random = if let Some(seed) =
            self.value(Key::Seed, &quote_spanned!(ours()=> ::core::primitive::u64))
        {
            quote_spanned!(ours()=> #private::Seeded::for_call(#seed))
        } else {
            quote_spanned!(ours()=> #private::ThreadRandom)
        };
        let abort = options.first(Fact::Limits).map(|_| self.abort()).into_iter();
        let hooks = self.hooks();
        let run = quote_spanned! {ours()=> {
            let mut call = #private::Call::new(#limits, #random);
            #runtime::__retry_loop! {
                mode: #mode, call: call, shape: shape, policy: (#policy), name: (#name), sleep: (#sleep),
                attempt: attempt as (#watch), work: #work,
                #(abort: (#abort),)* #hooks
            }
        }};
        match self.why_std() {
            Some(message) => quote_spanned!(ours()=> #runtime::__needs_std! { #message, #run }),
            None => run,
        }
    }

    /// The compile error for a build without `std`, if this function needs it.
    fn why_std(&self) -> Option<String> {
        if let Some(Setting { key, .. }) = self.options.first(Fact::NeedsStd) {
            Some(format!("`{key}` needs retry-runtime's `std` feature"))
        } else if !self.options.has(Key::Seed) {
            Some("without `std` there is no randomness, and all devices would retry together; add `seed = ..` with a `u64` that differs between them".into())
        } else {
            (!self.options.has(Key::Sleep))
                .then(|| "without `std` there is no timer; add `sleep = ..`".into())
        }
    }

    fn value(&mut self, key: Key, of_type: &TokenStream) -> Option<TokenStream> {
        let setting = self.options.get(key)?;
        let value = schedule::value(self.options, setting);
        let value = quote_spanned!(self.at(key)=> { let value: #of_type = #value; value });
        Some(if schedule::known(setting) == Known::OncePerCall {
            self.store(key.name(), &value)
        } else {
            value
        })
    }

    fn policy(&mut self) -> TokenStream {
        let policy = match schedule::policy(self.options, self.function) {
            (policy, Known::AtCompileTime) => quote_spanned!(ours()=> const { #policy }),
            (policy, Known::AnyTime) => policy,
            (policy, Known::OncePerCall) => self.store("policy", &policy),
        };
        quote_spanned!(ours()=> &#policy)
    }

    fn name(&mut self) -> TokenStream {
        let private = self.private.clone();
        self.value(Key::Name, &quote_spanned!(ours()=> &'static ::core::primitive::str))
            .unwrap_or_else(|| quote_spanned!(ours()=> #private::type_name_of_val(&|| ())))
    }

    /// The loop's `mode`, and the `sleep` that goes with it.
    fn mode(&mut self) -> (Ident, TokenStream) {
        let private = self.private.clone();
        let blocking = if self.options.has(Key::Isolate) { "isolated" } else { "blocking" };
        let hedge = self.value(Key::Hedge, &quote_spanned!(ours()=> #private::Duration));
        let (mode, sleep) = match (hedge, self.function.is_async(), self.own_sleep()) {
            (Some(delay), ..) => ("hedged", delay),
            (None, true, Some(own)) => ("future", own),
            (None, true, None) => ("future", quote_spanned!(ours()=> #private::pause)),
            (None, false, Some(own)) => (blocking, quote_spanned!(ours()=> #own, true)),
            (None, false, None) => {
                let runtime = self.options.runtime();
                (blocking, quote_spanned!(ours()=> #runtime::__blocking_sleep!(), false))
            }
        };
        (Ident::new(mode, ours()), sleep)
    }

    fn limits(&mut self) -> TokenStream {
        let (options, private, runtime) =
            (self.options, self.private.clone(), self.options.runtime());
        if !options.any(Fact::Limits) {
            return if options.has(Key::Policy) || options.has(Key::ResetAfter) {
                quote_spanned!(ours()=> #private::stopwatch())
            } else {
                quote_spanned!(ours()=> #private::NoLimits)
            };
        }
        let none = quote_spanned!(ours()=> #private::None);
        let timeout = options.get(Key::Timeout).map_or(none.clone(), |setting| {
            let timeout = self.adapt(Key::Timeout, "timeout", &schedule::value(options, setting));
            self.store("timeout", &timeout)
        });
        let deadline = options.get(Key::Deadline).map_or(none, |setting| {
            let deadline = schedule::value(options, setting);
            self.store(
                "deadline",
                &quote_spanned!(ours()=> #runtime::IntoDeadline::into_deadline(#deadline)),
            )
        });
        let mut guards = TokenStream::new();
        for setting in options.guards() {
            let (field, guard) = (Ident::new(setting.key.name(), ours()), self.guard(setting));
            guards.extend(quote_spanned!(ours()=> #field: #guard,));
        }
        for row in TABLE.iter().filter(|row| row.key.guard().is_some() && !options.has(row.key)) {
            let field = Ident::new(row.name, ours());
            guards.extend(quote_spanned!(ours()=> #field: #private::Absent,));
        }
        let timing = if options.any(Fact::LimitsTime) {
            quote_spanned!(ours()=> #private::Timing::start(#timeout, #deadline))
        } else {
            quote_spanned!(ours()=> #private::Timing::UNLIMITED)
        };
        quote_spanned! {ours()=>
            #private::Limits { timing: #timing, #guards }
        }
    }

    fn abort(&mut self) -> TokenStream {
        if let Some(map) = self.callback(Key::MapAbort) {
            return self.adapt(Key::MapAbort, "abort_by", &quote_spanned!(ours()=> shape, #map));
        }
        // A blocking call is never cut off, and a deadline that is written out cannot have passed.
        let cuts_off = self.function.is_async() || self.options.has(Key::Isolate);
        let cause = self.options.all().iter().find(|setting| {
            let may_have_passed = setting.key == Key::Deadline && setting.expression().is_some();
            setting.key.is(Fact::Refuses)
                || may_have_passed
                || (cuts_off && setting.key.is(Fact::LimitsTime))
        });
        let private = &self.private;
        if let Some(&Setting { key, span, .. }) = cause {
            self.adapt(key, "abort_by_from", &quote_spanned!(ours_at(span)=> shape))
        } else {
            quote_spanned!(ours()=> #private::never_aborts)
        }
    }
}
