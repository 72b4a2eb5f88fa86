//! `#[derive(Classify)]`.

mod attribute;
mod expand;
mod model;

use proc_macro2::TokenStream;
use syn::DeriveInput;

pub fn derive(input: TokenStream) -> TokenStream {
    match syn::parse2::<DeriveInput>(input) {
        Ok(input) => match model::variants(&input) {
            Ok(variants) => expand::implementation(&input, &variants),
            Err(error) => expand::with_error(&input, &error),
        },
        Err(error) => error.to_compile_error(),
    }
}
