//! The options that take a function. Each becomes an expression that the loop evaluates at each
//! use, and that is checked in one place, so that a mistake gives one error, on the option.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Expr;

use crate::call::Call;
use crate::options::{Fact, Key, Setting};
use crate::tokens::ours;

impl Call<'_> {
    /// The classifiers, hooks and fallback, as the loop takes them.
    pub fn hooks(&mut self) -> TokenStream {
        let options = self.options;
        let hook = |&Setting { key, .. }| {
            let mut function = self.callback(key)?;
            if key.is(Fact::Judges) {
                function = self.converted(key, &function, "IntoVerdict", "into_verdict");
            }
            let key = Ident::new(key.name(), ours());
            Some(quote_spanned!(ours()=> #key: (#function),))
        };
        options.each(Fact::Hook).into_iter().filter_map(hook).collect()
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
            let private = &self.private;
            self.values.extend(quote_spanned!(ours()=> #private::touch(&mut #private::NoLimits);));
            // Converted here too, so that a wrong type gives one error and not one for each use.
            self.adapt(Key::Sleep, "own_sleep", &self.converted(Key::Sleep, &sleep, "Woke", "flow"))
        })
    }

    pub fn callback(&mut self, key: Key) -> Option<TokenStream> {
        let function = self.options.expression(key)?;
        let at = self.at(key);
        let (runtime, signature) = (self.options.runtime_at(at), Ident::new(key.name(), at));
        let fresh = |function| quote_spanned!(at=> #runtime::__private::fresh::#signature(shape, #function));
        let kept = quote_spanned!(at=> #runtime::__private::kept::#signature(shape, #function));
        let called_once = key.is(Fact::CalledLast);
        Some(match function {
            // Built afresh, it borrows only while it is called, so it may use what the body does.
            Expr::Closure(closure) if closure.capture.is_none() || called_once => {
                fresh(function.to_token_stream())
            }
            // Called and not passed, so that its argument can coerce, as from `&Box<E>` to `&E`.
            Expr::Path(_) => fresh(quote_spanned!(at=> |argument| #function(argument))),
            Expr::Field(_) => fresh(quote_spanned!(at=> |argument| (#function)(argument))),
            _ if called_once => self.store(key.name(), &kept),
            _ => {
                self.values.extend(quote_spanned!(ours()=> let mut #signature = #kept;));
                quote_spanned!(ours()=> (&mut #signature))
            }
        })
    }

    /// `function`, with its result put through a method of one of the runtime's traits.
    fn converted(
        &self,
        option: Key,
        function: &TokenStream,
        of: &str,
        method: &str,
    ) -> TokenStream {
        let at = self.at(option);
        let runtime = self.options.runtime_at(at);
        let (of, method) = (Ident::new(of, at), Ident::new(method, at));
        quote_spanned!(at=> |input| #runtime::#of::#method(#function(input)))
    }
}
