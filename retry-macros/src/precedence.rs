//! `macro_rules!` holds an `$expression` together with invisible delimiters, which the compiler
//! ignores once an attribute has handled them: `$n * 2` with `1 + 1` would silently become 3.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Expr;

use crate::syntax::ungrouped;
use crate::tokens::{is_punct, ours_at, refill};

/// `stream`, with real parentheses wherever invisible ones matter.
pub fn make_visible(stream: TokenStream) -> TokenStream {
    changed(stream.clone()).unwrap_or(stream)
}

/// `None` if nothing needs to change, so that untouched groups keep their exact spans.
fn changed(stream: TokenStream) -> Option<TokenStream> {
    let mut tokens: Vec<_> = stream.into_iter().collect();
    let mut any = false;
    for index in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[index] else { continue };
        let contents = changed(group.stream());
        let replacement = if needs_parentheses(group, &tokens[..index], &tokens[index + 1..]) {
            let mut visible =
                Group::new(Delimiter::Parenthesis, contents.unwrap_or_else(|| group.stream()));
            visible.set_span(ours_at(group.span()));
            Some(visible)
        } else {
            contents.map(|contents| refill(group, contents))
        };
        if let Some(replacement) = replacement {
            tokens[index] = replacement.into();
            any = true;
        }
    }
    any.then(|| tokens.into_iter().collect())
}

fn needs_parentheses(group: &Group, before: &[TokenTree], after: &[TokenTree]) -> bool {
    if group.delimiter() != Delimiter::None {
        return false;
    }
    let separates =
        |token: &TokenTree| [',', ';', ':'].iter().any(|&mark| is_punct(Some(token), mark));
    let is_operator = |token: Option<&TokenTree>| {
        token.is_some_and(|token| match token {
            TokenTree::Punct(_) => !separates(token),
            TokenTree::Ident(word) => word == "as" || word == "mut",
            _ => false,
        })
    };
    let has_postfix = match after.first() {
        Some(TokenTree::Group(next)) => {
            matches!(next.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        next => is_punct(next, '?') || (is_punct(next, '.') && !is_punct(after.get(1), '.')),
    };
    // A lone `=` binds less tightly than anything, and is how an option gets its value.
    let is_assigned =
        is_punct(before.last(), '=') && !matches!(before, [.., TokenTree::Punct(_), _]);
    match syn::parse2(group.stream()).map(ungrouped) {
        Ok(Expr::Unary(_) | Expr::Reference(_)) => has_postfix,
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => {
            has_postfix
                || is_operator(after.first())
                || (is_operator(before.last()) && !is_assigned)
        }
        _ => false,
    }
}
