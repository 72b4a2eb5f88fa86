//! The options that take a function. Each becomes an expression that the loop evaluates at each
//! use, and that is checked in one place, so that a mistake gives one error, on the option.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprClosure, ReturnType};

use crate::call::{Call, Mode};
use crate::options::{Fact, Key};
use crate::tokens::{ours, ours_at};

impl Call<'_> {
    /// The classifiers, hooks and fallback, as the loop takes them.
    pub fn hooks(&mut self) -> TokenStream {
        let private = self.private.clone();
        let [error, value, event] =
            ["error", "value", "event"].map(|name| Ident::new(name, ours()));
        let when = self.verdict(Key::When, &error).or_else(|| self.classified(&error)).into_iter();
        let when_ok = self.verdict(Key::WhenOk, &value).into_iter();
        let on_retry =
            self.hook(Key::OnRetry, &[&event]).map(|hook| quote_spanned!(ours()=> #hook;));
        let on_retry_ok = self
            .hook(Key::OnRetryOk, &[&event, &value])
            .map(|hook| quote_spanned!(ours()=> if let #private::Some(value) = _value { #hook; }));
        let before_wait = (on_retry.is_some() || on_retry_ok.is_some()).then(
            || quote_spanned!(ours()=> on_retry: |event, _value| { #on_retry #on_retry_ok },),
        );
        let on_give_up = self.hook(Key::OnGiveUp, &[&event]).into_iter();
        let fallback = self.hook(Key::Fallback, &[&error]).into_iter();
        quote_spanned! {ours()=>
            #(when: |error| #when,)*
            #(when_ok: |value| #when_ok,)*
            #before_wait
            #(on_give_up: |event| #on_give_up,)*
            #(fallback: |error| #fallback,)*
        }
    }

    /// Whether a hook is awaited while attempts may be running.
    pub fn awaits_hooks(&self) -> bool {
        let hooks = self.options.each(Fact::Hook);
        hooks.iter().any(|hook| !hook.key.is(Fact::CalledLast) && hook.async_closure().is_some())
    }

    /// The verdict of the error's `Classify`, if an option asks for that.
    fn classified(&self, error: &Ident) -> Option<TokenStream> {
        let asks = self.options.get(Key::Idempotent).or(self.options.get(Key::Via))?;
        let at = ours_at(asks.span);
        let (runtime, error) = (self.options.runtime_at(at), Ident::new(&error.to_string(), at));
        let form = (asks.key == Key::Idempotent).then(|| quote_spanned!(at=> idempotent::));
        Some(quote_spanned!(at=> #runtime::classify::#form error(#error)))
    }

    fn verdict(&mut self, key: Key, argument: &Ident) -> Option<TokenStream> {
        let (answer, at) = (self.hook(key, &[argument])?, self.at(key));
        let runtime = self.options.runtime_at(at);
        Some(if self.options.get(key)?.async_closure().is_some() {
            // If the deadline has cut it off, the call ends whatever the verdict.
            quote_spanned!(at=> #answer.map_or(#runtime::Verdict::Retry, #runtime::IntoVerdict::into_verdict))
        } else {
            quote_spanned!(at=> #runtime::IntoVerdict::into_verdict(#answer))
        })
    }

    /// Calls a hook. One that runs before the call is over runs inside its scope.
    fn hook(&mut self, key: Key, arguments: &[&Ident]) -> Option<TokenStream> {
        let (options, at) = (self.options, self.at(key));
        let Some(closure) = options.get(key)?.async_closure() else {
            let function = self.callback(key)?;
            let mut called = quote_spanned!(at=> #function(#(#arguments),*));
            if key.is(Fact::Watches) {
                let returned = self.adapt(key, "Returned", &called);
                called = quote_spanned!(at=> #returned.must_be_nothing());
            }
            let is_scoped = options.any(Fact::Limits) && !key.is(Fact::CalledLast);
            return Some(if is_scoped {
                quote_spanned!(at=> call.hook(|| #called))
            } else {
                called
            });
        };
        let mut future = self.inlined(key, closure, arguments);
        if key.is(Fact::Watches) {
            let returned = self.adapt(key, "Returned", &quote_spanned!(at=> #future.await));
            future = quote_spanned!(at=> async { #returned.must_be_nothing() });
        }
        Some(match self.mode() {
            _ if key.is(Fact::CalledLast) => quote_spanned!(at=> #future.await),
            Mode::Hedged => quote_spanned!(at=> race.hook_async(&mut call, #future).await),
            _ => quote_spanned!(at=> call.hook_async(#future).await),
        })
    }

    /// An async closure's body as a block. The compiler can prove a block `Send` where it cannot
    /// for a closure that borrows its argument, and the block needs no allocation.
    fn inlined(&self, key: Key, closure: &ExprClosure, arguments: &[&Ident]) -> TokenStream {
        let (private, body, patterns) = (&self.private, &closure.body, closure.inputs.iter());
        let shape = match &closure.output {
            _ if key == Key::Fallback => Some(quote_spanned!(ours()=> shape)),
            ReturnType::Type(_, output) => {
                Some(quote_spanned!(ours()=> #private::Shape::<#output>::NEW))
            }
            ReturnType::Default => None,
        };
        let pin = shape.map(
            |shape| quote_spanned!(ours()=> if false { return #private::pin_output(#shape); }),
        );
        quote_spanned!(ours()=> async { #pin #(let #patterns = #arguments;)* #body })
    }

    /// The user's `sleep`, with the signature of the built-in one.
    pub fn own_sleep(&mut self) -> Option<TokenStream> {
        let sleep = self.callback(Key::Sleep)?;
        Some(if self.function.is_async() {
            let checked = self.adapt(Key::Sleep, "async_sleep", &sleep);
            self.adapt(Key::Sleep, "own_pause", &quote_spanned!(ours()=> #checked.0))
        } else {
            // Clippy does not look into closures. Unless it sees a side effect outside them, as it
            // does in the built-in sleep, it takes the function for pure and asks for `must_use`.
            // Handing on a function counts as one.
            let private = &self.private;
            self.values.extend(quote_spanned!(ours()=> shape.pass(#private::Some::<()>);));
            sleep
        })
    }

    pub fn callback(&mut self, key: Key) -> Option<TokenStream> {
        let function = self.options.expression(key)?;
        let at = self.at(key);
        let (runtime, signature) = (self.options.runtime_at(at), Ident::new(key.name(), at));
        let fresh = |function| quote_spanned!(at=> #runtime::__private::fresh::#signature(shape, #function));
        let kept = quote_spanned!(at=> #runtime::__private::kept::#signature(shape, #function));
        let second = (key == Key::OnRetryOk).then(|| quote_spanned!(at=> , second));
        let arguments = quote_spanned!(at=> argument #second);
        let called_once = key.is(Fact::CalledLast);
        Some(match function {
            // Built afresh, it borrows only while it is called, so it may use what the body does.
            Expr::Closure(closure) if closure.capture.is_none() || called_once => {
                fresh(function.to_token_stream())
            }
            // Called and not passed, so that its argument can coerce, as from `&Box<E>` to `&E`.
            Expr::Path(_) => fresh(quote_spanned!(at=> |#arguments| #function(#arguments))),
            Expr::Field(_) => fresh(quote_spanned!(at=> |#arguments| (#function)(#arguments))),
            _ if called_once => self.store(key.name(), &kept),
            _ => {
                self.values.extend(quote_spanned!(ours()=> let mut #signature = #kept;));
                quote_spanned!(ours()=> (&mut #signature))
            }
        })
    }
}
