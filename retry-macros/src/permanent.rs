//! `a.permanent(result)?`, which must not mark the attempt when the result is a success.
//!
//! `permanent` takes any type, so it cannot look into a `Result`. Where a `?` or a method follows,
//! the type is known, and a second method call can depend on it.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote_spanned;

use crate::function::Function;
use crate::options::{Key, Options};
use crate::scan::Scan;
use crate::tokens::{is_punct, ours, ours_at, refill};

/// Makes each such call mark only a failure.
pub fn mark_only_failures(options: &Options, function: &mut Function) {
    let [attempt] = options.names(Key::Attempt) else { return };
    if !function.scan.any(|place| place.is("permanent")) {
        return;
    }
    let mut is_changed = false;
    let body = rewrite(function.body.stream(), attempt, &mut is_changed);
    if is_changed {
        let runtime = options.runtime();
        let body = quote_spanned!(ours()=> use #runtime::__private::MarkError as _; #body);
        function.scan = Scan::new(body.clone());
        function.body = refill(&function.body, body);
    }
}

fn rewrite(stream: TokenStream, attempt: &Ident, is_changed: &mut bool) -> TokenStream {
    let mut output: Vec<TokenTree> = Vec::new();
    for token in stream {
        let is_used_on = is_punct(Some(&token), '?') || is_punct(Some(&token), '.');
        if let [
            ..,
            TokenTree::Ident(receiver),
            dot,
            TokenTree::Ident(method),
            TokenTree::Group(_),
        ] = &mut output[..]
        {
            if is_used_on
                && receiver == attempt
                && is_punct(Some(dot), '.')
                && method == "permanent"
            {
                *method = Ident::new("__permanent", method.span());
                let at = ours_at(method.span());
                output.extend(quote_spanned!(at=> .__mark()));
                *is_changed = true;
            }
        }
        output.push(match token {
            TokenTree::Group(group) => {
                refill(&group, rewrite(group.stream(), attempt, is_changed)).into()
            }
            other => other,
        });
    }
    output.into_iter().collect()
}
