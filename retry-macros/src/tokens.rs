//! Spans, and small changes to tokens.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

/// The span of generated code: its names cannot clash with the user's, and lints pass over it.
pub fn ours() -> Span {
    Span::mixed_site()
}

/// The same, but errors point at `user`.
pub fn ours_at(user: Span) -> Span {
    ours().located_at(user)
}

/// An error on a word that the user wrote.
pub fn refuse<T>(at: &Ident, message: impl std::fmt::Display) -> syn::Result<T> {
    Err(syn::Error::new(at.span(), message))
}

/// `group`, with other contents.
pub fn refill(group: &Group, contents: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), contents);
    refilled.set_span(group.span());
    refilled
}

pub fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

/// A type with `_` for each `impl Trait`, so that it can be written inside a body.
pub fn inferring_impls(stream: TokenStream) -> TokenStream {
    let mut output = Vec::new();
    // Inside an `impl Trait`, how many `<` are open.
    let mut depth: Option<usize> = None;
    let mut after_dash = false;
    for token in stream {
        let closes = is_punct(Some(&token), '>') && !after_dash;
        after_dash = is_punct(Some(&token), '-');
        depth = match depth {
            Some(0) if closes || is_punct(Some(&token), ',') || is_punct(Some(&token), ';') => None,
            Some(open) if closes => Some(open - 1),
            Some(open) => Some(open + usize::from(is_punct(Some(&token), '<'))),
            None => None,
        };
        match token {
            _ if depth.is_some() => {}
            TokenTree::Ident(word) if word == "impl" => {
                depth = Some(0);
                output.push(Ident::new("_", word.span()).into());
            }
            // `&(impl A + B)` needs its parentheses no more.
            TokenTree::Group(group) => match inferring_impls(group.stream()) {
                inner
                    if group.delimiter() == Delimiter::Parenthesis && inner.to_string() == "_" =>
                {
                    output.extend(inner);
                }
                inner => output.push(refill(&group, inner).into()),
            },
            other => output.push(other),
        }
    }
    output.into_iter().collect()
}
