//! Says what to write when the body consumes an argument.
//!
//! The borrow checker would refuse such a body too, but it advises `Copy`. Only the compiler knows
//! which types are `Copy`, so the expansion asks it, through a trait that carries our advice. That
//! error comes first, and the borrow checker then stays silent.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Block;
use syn::parse::Parser;

use crate::bounds;
use crate::function::Function;
use crate::moves::{self, Move};
use crate::options::{Key, Options};
use crate::tokens::ours_at;
use crate::variables::{Origin, Passed, Variable};

/// Statements that do nothing, and compile unless the body consumes a variable.
#[derive(Default)]
pub struct Checks {
    /// They ask about the uses that plainly move a variable, and go before the first attempt.
    pub once: TokenStream,
    /// It asks about any other use, and goes after a blocking body's closure is bound to a name.
    pub of_closure: Option<TokenStream>,
}

pub fn checks(options: &Options, function: &Function, closure: &Ident) -> Checks {
    let clones = options.names(Key::Clone);
    let may_be_consumed = |variable: &&Variable| {
        matches!(variable.passed, Passed::ByValue)
            && !clones.contains(&variable.name)
            && !variable.written.as_ref().is_some_and(bounds::is_copy)
            && function.scan.mentions(&variable.name)
    };
    let suspects: Vec<_> = function.variables.iter().filter(may_be_consumed).collect();
    let once = plain_moves(&suspects, function);
    // The closure is `FnOnce` by design if it owns a clone, and must be if its result borrows.
    let may_lend = |variable: &Variable| variable.is_mutable_borrow() && !variable.reborrowable;
    let is_repeatable = !function.is_async()
        && clones.is_empty()
        && !options.has(Key::Isolate)
        && !function.variables.iter().any(may_lend);
    let of_closure = (is_repeatable && once.is_empty()).then(|| any_move(&suspects, closure));
    Checks { once, of_closure: of_closure.flatten() }
}

fn plain_moves(suspects: &[&Variable], function: &Function) -> TokenStream {
    if !suspects.iter().any(|variable| moves::may_find(&function.scan, &variable.name)) {
        return TokenStream::new();
    }
    let body = Block::parse_within.parse2(function.body.stream()).unwrap_or_default();
    let generics = &function.item.signature.generics;
    let check = |variable: &&Variable| {
        let is_owner = variable.written.as_ref().is_some_and(|own| bounds::is_owner(own, generics));
        let found = moves::first(&body, &variable.name, is_owner)?;
        let (cfgs, check) = (&variable.cfgs, plain_move(variable, &found, is_owner));
        Some(quote!(#(#cfgs)* #check))
    };
    suspects.iter().filter_map(check).collect()
}

fn plain_move(
    variable: &Variable,
    Move { name, conversion }: &Move,
    is_owner: bool,
) -> TokenStream {
    let advice = advice(variable, conversion.as_ref());
    let message = format!("this consumes `{name}`, which the next attempt needs; {advice}");
    let at = ours_at(name.span());
    if let Some(method) = conversion.as_ref().filter(|method| !moves::is_std_conversion(method)) {
        // Despite its name, the method could take `&self`.
        let call = quote_spanned!(at=> || { let _ = #name.#method(); });
        return closure_keeps_all(at, &message, &call);
    }
    if is_owner {
        // Asked about a type parameter, the compiler would advise our trait as a bound on it.
        return closure_keeps_all(at, &message, &quote_spanned!(at=> || #name));
    }
    let question = quote_spanned! {at=>
        #[diagnostic::do_not_recommend]
        impl<Any: ::core::marker::Copy> Reusable<()> for Any {}
        #[diagnostic::do_not_recommend]
        impl<Any: ?::core::marker::Sized> Reusable<((),)> for &mut Any {}
        Reusable::check(&#name);
    };
    ask(at, &message, &question)
}

/// The compiler does not tell which variable made a closure `FnOnce`, so this names each suspect.
fn any_move(suspects: &[&Variable], closure: &Ident) -> Option<TokenStream> {
    let (first, others) = suspects.split_first()?;
    let (names, advice) = if others.is_empty() {
        (first.name.to_string(), advice(first, None))
    } else {
        let names: Vec<_> = suspects.iter().map(|variable| variable.name.to_string()).collect();
        (
            names.join("` or `"),
            "name it in `clone(..)`, borrow it, or convert it once with `prepare(..)`".into(),
        )
    };
    let message = format!("the body consumes `{names}`, which the next attempt needs; {advice}");
    let at = ours_at(first.name.span());
    let mut closure = closure.clone();
    closure.set_span(at);
    Some(closure_keeps_all(at, &message, &quote!(#closure)))
}

fn advice(variable: &Variable, conversion: Option<&Ident>) -> String {
    let name = &variable.name;
    let otherwise = match conversion {
        _ if variable.is_self() => "take `&self`".to_owned(),
        _ if variable.origin != Origin::Argument => "borrow it".to_owned(),
        Some(method) => format!("move the conversion to `prepare({name} = {name}.{method}())`"),
        None => format!("only borrow it, or convert it once with `prepare({name} = ..)`"),
    };
    format!("add `clone({name})`, or {otherwise}")
}

/// A closure is `FnMut` unless it consumes something.
fn closure_keeps_all(at: Span, message: &str, closure: &TokenStream) -> TokenStream {
    let question = quote_spanned! {at=>
        #[diagnostic::do_not_recommend]
        impl<Any: ::core::ops::FnMut() -> Output, Output> Reusable<Output> for Any {}
        Reusable::check(&#closure);
    };
    ask(at, message, &question)
}

fn ask(at: Span, message: &str, question: &TokenStream) -> TokenStream {
    quote_spanned! {at=> {
        #[diagnostic::on_unimplemented(message = #message, label = "each attempt only borrows the arguments")]
        trait Reusable<Why> {
            #[inline(always)]
            fn check(&self) {}
        }
        #question
    }}
}
