//! One option, as it was written.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprClosure, Result, Token};

use super::literal::{self, Literal};
use super::table::{Key, TABLE, Takes};
use crate::syntax::ungrouped;

pub struct Setting {
    pub key: Key,
    /// Where the key is written.
    pub span: Span,
    pub value: Value,
}

pub enum Value {
    Literal(Literal, TokenStream),
    Expression(Box<Expr>),
    Names(Vec<Ident>),
    Bindings(Vec<(Ident, Expr)>),
    Path(syn::Path),
    /// The key stands alone.
    Flag,
}

impl Setting {
    pub fn expression(&self) -> Option<&Expr> {
        if let Value::Expression(expression) = &self.value { Some(expression) } else { None }
    }

    pub fn async_closure(&self) -> Option<&ExprClosure> {
        match self.expression()? {
            Expr::Closure(closure) if closure.asyncness.is_some() => Some(closure),
            _ => None,
        }
    }

    /// An error on the key.
    pub fn refuse<T>(&self, message: impl Display) -> Result<T> {
        Err(Error::new(self.span, message))
    }

    /// An error on the value.
    pub fn refuse_value<T>(&self, message: impl Display) -> Result<T> {
        match &self.value {
            Value::Literal(_, tokens) => Err(Error::new_spanned(tokens, message)),
            Value::Expression(expression) => Err(Error::new_spanned(expression, message)),
            _ => self.refuse(message),
        }
    }
}

impl Parse for Setting {
    fn parse(input: ParseStream) -> Result<Self> {
        let word = Ident::parse_any(input).map_err(|error| {
            Error::new(error.span(), "expected an option, as in `attempts = 5`")
        })?;
        let (name, span) = (word.to_string(), word.span());
        let row = TABLE.iter().find(|row| row.name == name);
        let key = row.ok_or_else(|| Error::new(span, unknown(&name)))?.key;
        Ok(Self { key, span, value: value(key, span, input)? })
    }
}

fn unknown(name: &str) -> String {
    let known: Vec<_> = TABLE.iter().map(|row| row.name).collect();
    let advice = retry_settings::names::advice(name, &known)
        .unwrap_or_else(|| format!("the options are {}", known.join(", ")));
    format!("unknown option `{name}`; {advice}")
}

/// Reads what follows `key`, which is written at `span`.
fn value(key: Key, span: Span, input: ParseStream) -> Result<Value> {
    let misshapen = || Error::new(span, key.how_to_write());
    let ends = || input.is_empty() || input.peek(Token![,]);
    Ok(match key.row().takes {
        Takes::Nothing if ends() => Value::Flag,
        // Its delay is then learnt.
        _ if key == Key::Hedge && ends() => Value::Flag,
        Takes::Nothing => Err(Error::new(span, format!("`{key}` takes no value; write it alone")))?,
        Takes::Variables => Value::Names(list(input, Ident::parse_any).ok_or_else(misshapen)?),
        Takes::Bindings => Value::Bindings(list(input, binding).ok_or_else(misshapen)?),
        _ if input.parse::<Option<Token![=]>>()?.is_none() || ends() => Err(misshapen())?,
        Takes::Name if input.peek(syn::LitInt) => {
            Err(Error::new(span, "`attempt` names a variable; to set the count, write `attempts`"))?
        }
        Takes::Name => Value::Names(vec![input.parse().map_err(|_| misshapen())?]),
        Takes::Path if input.peek(syn::LitStr) => {
            Value::Path(input.parse::<syn::LitStr>()?.parse()?)
        }
        Takes::Path => Value::Path(syn::Path::parse_mod_style(input).map_err(|_| misshapen())?),
        _ => {
            let expression = ungrouped(input.parse()?);
            match literal::read(key, &expression) {
                Ok(Some(literal)) => Value::Literal(literal, expression.into_token_stream()),
                Ok(None) => Value::Expression(Box::new(expression)),
                Err(message) => Err(Error::new_spanned(expression, message))?,
            }
        }
    })
}

fn binding(input: ParseStream) -> Result<(Ident, Expr)> {
    let name = Ident::parse_any(input)?;
    input.parse::<Token![=]>()?;
    Ok((name, input.parse()?))
}

/// One or more items in parentheses.
fn list<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Option<Vec<T>> {
    let parse = || {
        let items;
        syn::parenthesized!(items in input);
        items.parse_terminated(item, Token![,])
    };
    parse().ok().filter(|items| !items.is_empty()).map(|items| items.into_iter().collect())
}
