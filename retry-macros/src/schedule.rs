//! The `Policy` expression that the schedule's options add up to.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::Expr;

use crate::function::Function;
use crate::options::{Fact, Key, Literal, Options, Setting, Value};
use crate::tokens::{ours, ours_at};

/// When a value is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    AtCompileTime,
    /// It cannot change, so it is read where it is needed and takes no room in a future.
    AnyTime,
    OncePerCall,
}

pub fn known(setting: &Setting) -> Known {
    let Value::Expression(expression) = &setting.value else {
        return Known::AtCompileTime;
    };
    if matches!(**expression, Expr::Lit(_)) || is_constant(expression) {
        Known::AnyTime
    } else {
        Known::OncePerCall
    }
}

/// Whether this is a path in capitals, as that of a `const` or a `static` is.
pub fn is_constant(expression: &Expr) -> bool {
    let Expr::Path(path) = expression else { return false };
    let name = path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Whether `place` is behind a shared reference that the call holds to its end.
fn stays_put(place: &Expr, function: &Function) -> bool {
    match place {
        Expr::Field(field) => stays_put(&field.base, function),
        Expr::Path(path) if function.tail.is_none() => (function.variables.iter())
            .any(|variable| variable.is_fixed_borrow() && path.path.is_ident(&variable.name)),
        _ => false,
    }
}

pub fn policy(options: &Options, function: &Function) -> (TokenStream, Known) {
    let runtime = options.runtime();
    let given = options.get(Key::Policy);
    let mut policy = match (given, options.get(Key::Base)) {
        (Some(given), _) => {
            let (at, given) = (ours_at(given.span), value(options, given));
            let runtime = options.runtime_at(at);
            quote_spanned!(at=> (*#runtime::__private::as_policy(&(#given))))
        }
        _ if options.has(Key::Via) => quote_spanned!(ours()=> setup.policy),
        (None, Some(base)) => {
            let base = value(options, base);
            quote_spanned!(ours()=> #runtime::Policy::from_base(#base))
        }
        (None, None) => quote_spanned!(ours()=> #runtime::Policy::DEFAULT),
    };
    let mut when = match given {
        None if options.has(Key::Via) => Known::OncePerCall,
        None => Known::AtCompileTime,
        Some(Setting { value: Value::Expression(place), .. }) if stays_put(place, function) => {
            Known::AnyTime
        }
        Some(given) => known(given),
    };
    for setting in options.each(Fact::SetsPolicy) {
        when = when.max(known(setting));
        let (method, argument) = match &setting.value {
            _ if setting.key == Key::Base && given.is_none() && !options.has(Key::Via) => continue,
            Value::Literal(Literal::Unlimited, _) => ("unlimited_attempts".to_owned(), None),
            Value::Literal(Literal::Word(word), _) if setting.key == Key::Backoff => {
                (format!("{word}_backoff"), None)
            }
            _ => (setting.key.to_string(), Some(value(options, setting))),
        };
        let method = format_ident!("with_{method}", span = ours());
        policy = quote_spanned!(ours()=> #policy.#method(#argument));
    }
    (policy, when)
}

/// An option's value, as an expression.
pub fn value(options: &Options, setting: &Setting) -> TokenStream {
    let runtime = options.runtime();
    match &setting.value {
        Value::Expression(expression) => expression.to_token_stream(),
        Value::Literal(Literal::Count(count), _) => count.to_token_stream(),
        Value::Literal(Literal::Factor(factor), _) => factor.to_token_stream(),
        Value::Literal(Literal::Duration(duration), _) => {
            let (seconds, nanoseconds) = (duration.as_secs(), duration.subsec_nanos());
            quote_spanned!(ours()=> #runtime::__private::Duration::new(#seconds, #nanoseconds))
        }
        Value::Literal(Literal::Word(word), _) => {
            let jitter = Ident::new(&word.to_uppercase(), ours());
            quote_spanned!(ours()=> #runtime::Jitter::#jitter)
        }
        _ => TokenStream::new(),
    }
}
