//! A function as it was written, before anything is asked of it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Result, Signature, Visibility};

use crate::tokens::{is_punct, refill};

/// The body stays tokens, so that editors can complete a half-typed one.
pub struct Item {
    pub attributes: Vec<Attribute>,
    visibility: Visibility,
    pub signature: Signature,
    inner_attributes: TokenStream,
    /// Without its inner attributes.
    pub block: Group,
}

impl Item {
    pub fn parse(item: TokenStream) -> Result<Self> {
        // syn would copy every token of the body, so it is given only what comes before.
        let mut head: Vec<_> = item.into_iter().collect();
        let block = head.last().cloned().and_then(braces);
        head.truncate(head.len() - usize::from(block.is_some()));
        let parse = |input: ParseStream| {
            let attributes = Attribute::parse_outer(input)?;
            let visibility = input.parse()?;
            let start = input.span();
            let signature: Signature = input.parse().map_err(|_| {
                Error::new(
                    start,
                    "`#[retry]` goes on a function or a method; to retry other code, use `Policy::run`",
                )
            })?;
            let block = block.filter(|_| input.is_empty()).ok_or_else(|| {
                Error::new(
                    signature.ident.span(),
                    "this method has no body to retry; put `#[retry]` on each implementation",
                )
            })?;
            let (inner_attributes, block) = split_inner_attributes(block);
            Ok(Self { attributes, visibility, signature, inner_attributes, block })
        };
        parse.parse2(head.into_iter().collect())
    }

    /// The same function around another body.
    pub fn with_body(&self, body: &TokenStream) -> TokenStream {
        let Self { attributes, visibility, signature, inner_attributes, block } = self;
        let block = refill(block, quote!(#inner_attributes #body));
        quote!(#(#attributes)* #visibility #signature #block)
    }
}

fn split_inner_attributes(block: Group) -> (TokenStream, Group) {
    let mut tokens: Vec<_> = block.stream().into_iter().collect();
    let is_inner =
        |three: &&[TokenTree]| is_punct(three.first(), '#') && is_punct(three.get(1), '!');
    match tokens.chunks_exact(3).take_while(is_inner).count() {
        0 => (TokenStream::new(), block),
        count => {
            let attributes = tokens.drain(..count * 3).collect();
            (attributes, refill(&block, tokens.into_iter().collect()))
        }
    }
}

/// A block, also inside the invisible group of a `$body:block`.
pub fn braces(token: TokenTree) -> Option<Group> {
    let TokenTree::Group(group) = token else { return None };
    match group.delimiter() {
        Delimiter::Brace => Some(group),
        Delimiter::None => braces(group.stream().into_iter().next()?),
        _ => None,
    }
}
