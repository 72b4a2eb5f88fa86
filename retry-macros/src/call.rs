//! The expansion of one function, as it is being put together.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

use crate::function::Function;
use crate::options::{Key, Options};
use crate::schedule::{self, Known};
use crate::tokens::{ours, ours_at};

pub struct Call<'a> {
    pub options: &'a Options,
    pub function: &'a Function,
    pub private: TokenStream,
    /// The statements that evaluate the options, once per call.
    pub values: TokenStream,
}

/// How attempts run.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Blocking,
    Isolated,
    Async,
    Hedged,
}

impl Call<'_> {
    pub fn mode(&self) -> Mode {
        if self.function.is_async() {
            if self.options.has(Key::Hedge) { Mode::Hedged } else { Mode::Async }
        } else if self.options.has(Key::Isolate) {
            Mode::Isolated
        } else {
            Mode::Blocking
        }
    }

    /// An option's value, checked against its type.
    pub fn value(&mut self, key: Key, of_type: &TokenStream) -> Option<TokenStream> {
        let setting = self.options.get(key)?;
        let value = schedule::value(self.options, setting);
        let value = quote_spanned!(self.at(key)=> { let value: #of_type = #value; value });
        Some(if schedule::known(setting) == Known::OncePerCall {
            self.store(key.name(), &value)
        } else {
            value
        })
    }

    /// Evaluates `expression` once per call, into a local.
    pub fn store(&mut self, name: &str, expression: &TokenStream) -> TokenStream {
        let local = Ident::new(name, ours());
        self.values.extend(quote_spanned!(ours()=> let #local = #expression;));
        local.into_token_stream()
    }

    /// The span of generated code whose errors should point at `option`.
    pub fn at(&self, option: Key) -> Span {
        self.options.get(option).map_or_else(ours, |setting| ours_at(setting.span))
    }

    /// Calls one of the runtime's functions so that its errors point at `option`.
    pub fn adapt(&self, option: Key, function: &str, arguments: &TokenStream) -> TokenStream {
        let at = self.at(option);
        let (runtime, function) = (self.options.runtime_at(at), Ident::new(function, at));
        quote_spanned!(at=> #runtime::__private::#function(#arguments))
    }
}
