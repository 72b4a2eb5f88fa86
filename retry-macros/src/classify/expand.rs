//! Writes the implementation: one `match`, with an arm for each variant.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Generics, Ident, Type, TypeParam, parse_quote};

use super::attribute::{self, Class, Place};
use super::model::{Field, Rule, Variant};
use crate::scan::Scan;
use crate::tokens::ours;

pub fn implementation(input: &DeriveInput, variants: &[Variant]) -> TokenStream {
    let runtime = runtime(input);
    let mut generics = input.generics.clone();
    for variant in variants {
        if let Rule::Ask(Field { ty, .. }) = variant.rule {
            if needs_bound(input, ty) {
                generics.make_where_clause().predicates.push(parse_quote!(#ty: #runtime::Classify));
            }
        }
    }
    let arms = variants.iter().map(|variant| arm(variant, &runtime));
    item(input, &generics, &quote!(match *self { #(#arms,)* }))
}

/// The error, with an implementation that keeps each use of the type from failing too.
pub fn with_error(input: &DeriveInput, error: &syn::Error) -> TokenStream {
    let mut tokens = error.to_compile_error();
    tokens.extend(item(input, &input.generics, &quote!(::core::unreachable!())));
    tokens
}

fn item(input: &DeriveInput, generics: &Generics, body: &TokenStream) -> TokenStream {
    let (name, runtime) = (&input.ident, runtime(input));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        impl #parameters #runtime::Classify for #name #arguments #bounds {
            fn classify(&self) -> #runtime::classify::Class {
                #body
            }
        }
        #runtime::__classify_box!(#name #arguments, [#parameters] #bounds);
    }
}

fn runtime(input: &DeriveInput) -> TokenStream {
    let named = attribute::read(&input.attrs, Place::Type).ok().and_then(|options| options.runtime);
    named.map_or_else(|| quote!(::retry_runtime), ToTokens::into_token_stream)
}

/// A bound on a field that holds the type itself would make the implementation depend on itself.
fn needs_bound(input: &DeriveInput, ty: &Type) -> bool {
    let tokens = Scan::of(ty);
    let is_generic = |parameter: &TypeParam| tokens.any(|at| at.is(&parameter.ident.to_string()));
    // The `Error` of `T::Error` is another type, even in an enum of that name.
    let own_name = input.ident.to_string();
    let is_recursive = tokens.any(|at| at.is_variable(&own_name) || at.is_variable("Self"));
    !is_recursive && input.generics.type_params().any(is_generic)
}

fn arm(Variant { path, rule }: &Variant, runtime: &TokenStream) -> TokenStream {
    let field = Ident::new("field", ours());
    match rule {
        Rule::Ask(Field { member, ty }) => {
            quote!(#path { #member: ref #field, .. } => <#ty as #runtime::Classify>::classify(#field))
        }
        Rule::Fixed { class, hint: None } => {
            let class = constant(*class, runtime);
            quote!(#path { .. } => #class)
        }
        Rule::Fixed { class, hint: Some(Field { member, ty }) } => {
            let class = constant(*class, runtime);
            let hint = quote!(<#ty as #runtime::classify::Hint>::get);
            quote!(#path { #member: ref #field, .. } => #class.with_hint(#hint(#field)))
        }
    }
}

fn constant(class: Class, runtime: &TokenStream) -> TokenStream {
    let name = match class {
        Class::Answer => quote!(ANSWER),
        Class::NoEffect => quote!(NO_EFFECT),
        Class::MayHaveRun => quote!(MAY_HAVE_RUN),
        Class::Lasting => quote!(LASTING),
        Class::Throttled => quote!(THROTTLED),
        Class::ThrottledMayHaveRun => quote!(THROTTLED_MAY_HAVE_RUN),
    };
    quote!(#runtime::classify::Class::#name)
}
