//! Other attributes that stand above `#[retry]`, and so have rewritten the function before it.
//!
//! A word that such an attribute made up points at source that reads differently, which is how it
//! is told from one that the user wrote.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Error, Result, ReturnType, Type};

use crate::function::Function;
use crate::item::Item;
use crate::options::{Fact, Key, Options, Setting};
use crate::scan::Scan;
use crate::syntax::bare;

const PUT_FIRST: &str = "put `#[retry]` first, above the other attributes";

/// Refuses a function that another attribute has changed so that `#[retry]` would misbehave.
pub fn check(options: &Options, function: &Function) -> Result<()> {
    let calls = |is_wanted: fn(&str) -> bool| {
        function.scan.any(|place| {
            place.word().is_some_and(|word| is_wanted(word) && is_made_up(word, place.span()))
        })
    };
    if calls(|word| word.ends_with("_no_cache")) {
        let cause =
            "`#[cached]` copies `#[retry]` to its wrapper, which would multiply the attempts";
        return Err(Error::new(Span::call_site(), format!("{cause}; {PUT_FIRST}")));
    }
    let needs_async = options.get(Key::Hedge).or(options.first(Fact::LimitsTime));
    if let Some(setting @ Setting { key, .. }) = needs_async {
        if !function.is_async() && !options.has(Key::Isolate) && calls(|word| word == "block_on") {
            return setting.refuse(format!(
                "an attribute such as `#[tokio::main]` has made this function blocking, so `{key}` could not act on a running attempt; {PUT_FIRST}"
            ));
        }
    }
    if is_wrapper(&function.item) && !can_stand_in(options, function) {
        return Err(copied());
    }
    Ok(())
}

/// `error`, unless `item` is another attribute's work, which is then the likelier cause.
pub fn blame(error: Error, item: &TokenStream) -> Error {
    let is_copied = match Item::parse(item.clone()) {
        Ok(function) => is_wrapper(&function),
        // `#[automock]` also copies attributes to expressions.
        Err(_) => item
            .clone()
            .into_iter()
            .next()
            .is_some_and(|start| is_by_another_attribute(start.span())),
    };
    if is_copied { copied() } else { error }
}

/// It points at the attribute, so that the compiler shows it once however many copies there are.
fn copied() -> Error {
    let cause = "an attribute such as `#[rstest]`, `#[wasm_bindgen]` or `#[automock]` has copied `#[retry]` to code of its own";
    let advice = "or, if that one is on an `impl` or a trait, move the body to a retried function outside it";
    Error::new(Span::call_site(), format!("{cause}; {PUT_FIRST}, {advice}"))
}

fn is_made_up(word: &str, span: Span) -> bool {
    span.source_text().is_some_and(|source| source != word)
}

fn is_by_another_attribute(span: Span) -> bool {
    span.source_text().is_some_and(|source| {
        source.starts_with("#[") && Some(source) != Span::call_site().source_text()
    })
}

/// Whether an attribute wrote this function around the user's, which has another name or is nested.
fn is_wrapper(function: &Item) -> bool {
    let name = &function.signature.ident;
    is_by_another_attribute(function.signature.fn_token.span)
        && {
            let body: Vec<_> = function.block.stream().into_iter().collect();
            let declares_it = |pair: &[TokenTree]| matches!(pair, [TokenTree::Ident(keyword), TokenTree::Ident(nested)] if keyword == "fn" && nested == name);
            is_made_up(&name.to_string(), name.span()) || body.windows(2).any(declares_it)
        }
}

/// Whether retrying a wrapper does what retrying the user's function would, as under `#[rstest]`.
fn can_stand_in(options: &Options, wrapper: &Function) -> bool {
    let ReturnType::Type(_, output) = &wrapper.item.signature.output else { return false };
    let Type::Path(output) = bare(output) else { return false };
    let name = output.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    // The user's arguments are the wrapper's locals, which options cannot reach.
    let uses_argument = |value| {
        Scan::of(value)
            .any(|used| used.word().is_some_and(|word| wrapper.scan.any(|place| place.binds(word))))
    };
    (name.ends_with("Result") || name == "Option")
        && !options.has(Key::Attempt)
        && !options.all().iter().filter_map(Setting::expression).any(uses_argument)
}
