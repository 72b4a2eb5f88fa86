//! The attribute's options, parsed once. [`table`] says which there are.

mod literal;
mod setting;
mod table;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Result, Token};

pub use self::literal::Literal;
pub use self::setting::{Setting, Value};
#[cfg(test)]
pub use self::table::TABLE;
pub use self::table::{Fact, Key, Takes};
use crate::tokens::ours;

/// The options that are named, in the order in which they are written.
pub struct Options(Vec<Setting>);

impl Options {
    pub fn all(&self) -> &[Setting] {
        &self.0
    }

    pub fn get(&self, key: Key) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.key == key)
    }

    pub fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    /// The first option to be written of which `fact` holds.
    pub fn first(&self, fact: Fact) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.key.is(fact))
    }

    pub fn any(&self, fact: Fact) -> bool {
        self.first(fact).is_some()
    }

    /// The options of which `fact` holds, in the order of the table.
    pub fn each(&self, fact: Fact) -> Vec<&Setting> {
        let mut settings: Vec<_> = self.0.iter().filter(|setting| setting.key.is(fact)).collect();
        settings.sort_by_key(|setting| setting.key);
        settings
    }

    pub fn literal(&self, key: Key) -> Option<&Literal> {
        match &self.get(key)?.value {
            Value::Literal(literal, _) => Some(literal),
            _ => None,
        }
    }

    pub fn names(&self, key: Key) -> &[Ident] {
        match self.get(key) {
            Some(Setting { value: Value::Names(names), .. }) => names,
            _ => &[],
        }
    }

    /// The arguments in `prepare`, with their new values.
    pub fn prepared(&self) -> &[(Ident, Expr)] {
        match self.get(Key::Prepare) {
            Some(Setting { value: Value::Bindings(bindings), .. }) => bindings,
            _ => &[],
        }
    }

    pub fn expression(&self, key: Key) -> Option<&Expr> {
        self.get(key)?.expression()
    }

    /// A `hedge` that names no delay.
    pub fn learnt_hedge(&self) -> Option<&Setting> {
        self.get(Key::Hedge).filter(|hedge| matches!(hedge.value, Value::Flag))
    }

    /// The path of the runtime crate.
    pub fn runtime(&self) -> TokenStream {
        self.runtime_at(ours())
    }

    pub fn runtime_at(&self, at: Span) -> TokenStream {
        if self.has(Key::Crate) {
            quote_spanned!(at=> __retry_runtime)
        } else {
            quote_spanned!(at=> ::retry_runtime)
        }
    }

    /// Imports the path in `crate` once, so that a wrong one gives one error.
    pub fn import(&self) -> Option<TokenStream> {
        let Value::Path(path) = &self.get(Key::Crate)?.value else { return None };
        let runtime = self.runtime();
        Some(quote_spanned!(ours()=> use #path as #runtime;))
    }
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut settings: Vec<Setting> = Vec::new();
        while !input.is_empty() {
            let setting: Setting = input.parse()?;
            let key = setting.key;
            if settings.iter().any(|earlier| earlier.key == key) {
                return setting.refuse(format!("`{key}` is given twice; keep one"));
            }
            if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(input.error(format!("expected `,` after the `{key}` option")));
            }
            settings.push(setting);
        }
        Ok(Self(settings))
    }
}
