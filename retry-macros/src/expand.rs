//! Evaluates the options, and hands them and the attempt to the runtime's loop.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Expr};

use crate::attempt::{self, Attempt};
use crate::call::{Call, Mode};
use crate::function::Function;
use crate::item::Item;
use crate::options::{Fact, Key, Options, Setting};
use crate::scan::Scan;
use crate::schedule::{self, Known};
use crate::tokens::{is_punct, ours, ours_at};

pub fn retried(options: &Options, mut function: Function) -> TokenStream {
    let attempt = attempt::build(options, &mut function);
    let runtime = options.runtime();
    let mut call = Call {
        options,
        function: &function,
        private: quote_spanned!(ours()=> #runtime::__private),
        values: TokenStream::new(),
    };
    let run = call.run(&attempt);
    let (once, values) = (attempt.once, call.values);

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
    let prepares =
        options.iter().any(|token| matches!(token, TokenTree::Ident(key) if key == "prepare"));
    match (attempt, Item::parse(item.clone())) {
        // The body is written for the prepared values, so it would add errors of its own.
        (_, Ok(function)) if prepares => function.with_body(&error),
        // Without its attempt, the body would add errors of its own. The error fits any type.
        (Some(name), Ok(function)) if !Scan::of(&function.signature.inputs).mentions(&name) => {
            let body = function.block.stream();
            function.with_body(&quote_spanned!(ours()=> let #name = #error; #body))
        }
        _ => quote!(#error #item),
    }
}

impl Call<'_> {
    fn run(&mut self, attempt: &Attempt) -> TokenStream {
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

        let guards = self.guards().map(|guards| self.set_up(guards));
        let (plan, bind_plan) = self.plan();
        let random = if let Some(seed) =
            self.value(Key::Seed, &quote_spanned!(ours()=> ::core::primitive::u64))
        {
            quote_spanned!(ours()=> #private::Seeded::for_call(#seed))
        } else {
            quote_spanned!(ours()=> #private::ThreadRandom)
        };
        let supervisor = if let Some(guards) = &guards {
            quote_spanned!(ours()=> #private::Guarded::new(#guards, #plan))
        } else if options.has(Key::Policy) || options.has(Key::ResetAfter) {
            quote_spanned!(ours()=> #private::Unguarded(#plan, #private::Started::default()))
        } else {
            quote_spanned!(ours()=> #private::Unguarded(#plan, ()))
        };
        let (abort, bind_abort) = guards.map(|_| self.abort()).unzip();
        let race = self.race(&attempt.watch);
        let own_sleep = self.own_sleep();
        let steps = self.steps(attempt, abort.as_ref(), own_sleep.as_ref());
        let (wait, hooks) = (self.wait(own_sleep.as_ref()), self.hooks());
        let run = quote_spanned! {ours()=> {
            #bind_plan
            let mut call = #private::Call::new(#supervisor, #random);
            #bind_abort
            #race
            #runtime::__retry_loop! { call: call, #steps wait: #wait, #hooks }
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

    /// A reference to the call's plan, and the statement that binds it unless it is a constant.
    fn plan(&mut self) -> (TokenStream, Option<TokenStream>) {
        let (private, is_async) = (self.private.clone(), self.function.is_async());
        let (policy, known) = schedule::policy(self.options, self.function);
        let name = self.value(Key::Name, &quote_spanned!(ours()=> &'static ::core::primitive::str));
        let is_name_fixed = matches!(self.options.expression(Key::Name), None | Some(Expr::Lit(_)));
        let policy = match known {
            Known::AtCompileTime if !is_name_fixed => quote_spanned!(ours()=> const { #policy }),
            Known::AtCompileTime | Known::AnyTime => policy,
            Known::OncePerCall => self.store("policy", &policy),
        };
        let name = name.map_or_else(
            || quote_spanned!(ours()=> around(&|| ())),
            |name| quote_spanned!(ours()=> Given(#name)),
        );
        let plan = quote_spanned! {ours()=>
            #private::Plan { policy: &#policy, name: #private::Name::#name, is_async: #is_async }
        };
        if known == Known::AtCompileTime && is_name_fixed {
            (quote_spanned!(ours()=> const { &#plan }), None)
        } else {
            (quote_spanned!(ours()=> &plan), Some(quote_spanned!(ours()=> let plan = #plan;)))
        }
    }

    /// The local that holds the time limits and the guards, as pairs, if any is named.
    fn guards(&mut self) -> Option<TokenStream> {
        let (options, private, runtime) =
            (self.options, self.private.clone(), self.options.runtime());
        options.first(Fact::Limits)?;
        let mut guards = quote_spanned!(ours()=> ());
        for setting in options.each(Fact::Limits) {
            let value = schedule::value(options, setting);
            let guard = match setting.key {
                Key::Timeout => self.adapt(Key::Timeout, "timeout", &value),
                Key::Deadline if setting.expression().is_none() => {
                    quote_spanned!(ours()=> #private::LiteralDeadline(#value))
                }
                Key::Deadline => {
                    quote_spanned!(ours()=> #runtime::IntoDeadline::into_deadline(#value))
                }
                Key::Detached => quote_spanned!(ours()=> #private::Detached),
                Key::Via => {
                    let held = self.guard(setting);
                    self.adapt(Key::Via, "via", &held)
                }
                key if key.guard().is_some() => self.guard(setting),
                _ => continue,
            };
            // A guard's core is found first, and it is held only when nothing more can panic. The
            // compiler can then build the holds in place.
            let is_found = setting.key.guard().is_some();
            let guard = if is_found { guard } else { self.store(setting.key.name(), &guard) };
            guards = quote_spanned!(ours()=> (#guards, #guard));
        }
        Some(self.store("guards", &guards))
    }

    /// A function from an `Aborted` to the result, and the statement that binds it.
    fn abort(&mut self) -> (TokenStream, TokenStream) {
        if let Some(map) = self.callback(Key::MapAbort) {
            let abort =
                self.adapt(Key::MapAbort, "abort_by", &quote_spanned!(ours()=> shape, #map));
            return (abort, TokenStream::new());
        }
        // The runtime knows which options can abort. An error points at the likeliest of them.
        let cause = self.options.first(Fact::MayAbort);
        let at = cause.map_or_else(ours, |setting| ours_at(setting.span));
        let runtime = self.options.runtime_at(at);
        let cuts_off = Ident::new(if self.mode() == Mode::Blocking { "No" } else { "Yes" }, at);
        let bind = quote_spanned! {at=>
            let abort = shape.pass(call.abort_by_from::<#runtime::__private::#cuts_off, _>(shape));
        };
        (quote_spanned!(ours()=> abort), bind)
    }
}
