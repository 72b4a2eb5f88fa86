//! The `#[retry]` attribute. Use it through `retry-runtime`, which documents it.
//!
//! It parses, validates, and hands the pieces of a function to the runtime's loop. It holds no
//! retry logic.
#![forbid(unsafe_code)]

mod attempt;
mod beside;
mod bounds;
mod call;
mod callback;
mod classify;
mod consumed;
mod expand;
mod function;
mod guard;
mod item;
mod made_once;
mod moves;
mod options;
mod ownership;
mod permanent;
mod precedence;
mod prepare;
mod scan;
mod schedule;
mod steps;
mod syntax;
mod tail;
#[cfg(test)]
mod tests;
mod tokens;
mod validate;
mod variables;

use proc_macro2::TokenStream;

use crate::function::Function;
use crate::options::Options;

#[expect(missing_docs, reason = "the re-export in retry-runtime carries the manual")]
#[proc_macro_attribute]
pub fn retry(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    rewrite(options.into(), &item.into()).into()
}

#[expect(missing_docs, reason = "the re-export in retry-runtime carries the manual")]
#[proc_macro_derive(Classify, attributes(classify, source))]
pub fn derive_classify(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    classify::derive(input.into()).into()
}

fn rewrite(options: TokenStream, item: &TokenStream) -> TokenStream {
    try_rewrite(options.clone(), item.clone())
        .unwrap_or_else(|error| expand::with_error(&beside::blame(error, item), options, item))
}

fn try_rewrite(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut function = Function::parse(precedence::make_visible(item))?;
    let options: Options = syn::parse2(precedence::make_visible(options))?;
    beside::check(&options, &function)?;
    prepare::rebind(&options, &mut function)?;
    validate::check(&options, &function)?;
    permanent::mark_only_failures(&options, &mut function);
    Ok(expand::retried(&options, function))
}
