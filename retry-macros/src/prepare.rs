//! `prepare(x = expr)`, which binds an argument anew before the first attempt.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::Result;

use crate::function::Function;
use crate::options::Options;
use crate::tokens::{ours, refuse};
use crate::variables::{Origin, Passed};

/// Forgets what the signature says of each prepared argument, since its type may change.
pub fn rebind(options: &Options, function: &mut Function) -> Result<()> {
    for (name, _) in options.prepared() {
        let Some(variable) = function.variables.iter_mut().find(|variable| variable.name == *name)
        else {
            return refuse(
                name,
                format!(
                    "this function has no argument `{name}`; `prepare` gives an argument a new value"
                ),
            );
        };
        if variable.is_self() {
            return refuse(
                name,
                "`self` cannot be bound anew; convert it in a function that calls this one",
            );
        }
        if variable.origin == Origin::Prepared {
            return refuse(name, format!("`{name}` is prepared twice; keep one"));
        }
        variable.origin = Origin::Prepared;
        variable.passed = Passed::ByValue;
        variable.written = None;
        variable.reborrowable = false;
    }
    Ok(())
}

/// The new bindings, in the order in which they are written.
pub fn statements(options: &Options, function: &Function) -> TokenStream {
    let bind = |(name, value): &(_, _)| {
        let variable = function.variable(name)?;
        let (name, mutability, cfgs) = (&variable.name, variable.mutability, &variable.cfgs);
        // The `mut` now matters on the new binding, and is judged there.
        let touch = mutability.map(|_| quote_spanned!(ours()=> #(#cfgs)* let _ = &mut #name;));
        Some(quote_spanned!(ours()=> #touch #(#cfgs)* let #mutability #name = #value;))
    };
    options.prepared().iter().filter_map(bind).collect()
}
