//! Refuses a function whose next attempt would not get the variables that its author expects.

use quote::quote;
use syn::{Error, Result};

use crate::function::Function;
use crate::options::{Key, Options, Setting};
use crate::scan::Scan;
use crate::tokens::refuse;
use crate::variables::{Origin, Variable};
use crate::{bounds, made_once};

/// Checks the names in `clone`, `keep` and `attempt`.
pub fn check_names(options: &Options, function: &Function) -> Result<()> {
    let named: Vec<_> = options.names(Key::Clone).iter().chain(options.names(Key::Keep)).collect();
    for (index, name) in named.iter().enumerate() {
        if named[..index].contains(name) {
            let advice = "put it once in either `clone` or `keep`";
            return refuse(name, format!("`{name}` is named twice; {advice}"));
        }
        if function.variable(name).is_none() {
            let advice = "`clone` and `keep` name arguments";
            return refuse(name, format!("this function has no argument `{name}`; {advice}"));
        }
    }
    let first_clone = |that: fn(&Variable) -> bool| {
        options.names(Key::Clone).iter().find(|name| function.variable(name).is_some_and(that))
    };
    if let Some(name) = first_clone(Variable::is_mutable_borrow) {
        let advice = "take it by value, or remove it from `clone`";
        return refuse(name, format!("`{name}` is a `&mut`, which cannot be cloned; {advice}"));
    }
    if let Some(name) = first_clone(Variable::is_fixed_borrow) {
        let advice = "clone the value in the body, or remove it from `clone`";
        return refuse(
            name,
            format!("`{name}` is a `&`, so attempts would share its value; {advice}"),
        );
    }
    match options.names(Key::Attempt) {
        [name] if function.variable(name).is_some() => {
            refuse(name, format!("`{name}` would hide the argument of that name; choose another"))
        }
        _ => Ok(()),
    }
}

/// Options are evaluated beside the final `async` block, where a local can hide an argument.
pub fn check_shadows(options: &Options, function: &Function) -> Result<()> {
    let is_in_an_option = |name| {
        options
            .all()
            .iter()
            .filter_map(Setting::expression)
            .any(|value| Scan::of(value).mentions(name))
    };
    let mut impostors = function.variables.iter().filter(|it| it.origin == Origin::Impostor);
    match impostors.find(|local| is_in_an_option(&local.name)) {
        Some(Variable { name, .. }) => refuse(
            name,
            format!("the attribute would read this `{name}`, and not the argument; rename it"),
        ),
        None => Ok(()),
    }
}

/// Checks what one attempt leaves behind for the next.
pub fn check_reuse(options: &Options, function: &Function) -> Result<()> {
    if let Some(keep) = options.get(Key::Keep) {
        // It has wrapped the body in a `move` block, which would copy what should be kept.
        let is_copied = |name| !function.variable(name).is_some_and(Variable::is_mutable_borrow);
        if options.names(Key::Keep).iter().any(is_copied)
            && function.scan.any(|place| place.is("__tracing_attr_span"))
        {
            let message = "`#[instrument]` would hand each attempt a copy of what `keep` names; put `#[retry]` above it";
            return keep.refuse(message);
        }
    }
    for variable in &function.variables {
        if options.names(Key::Clone).contains(&variable.name) {
            cloned(variable, function)?;
        } else if !options.names(Key::Keep).contains(&variable.name) {
            made_once::check(variable, function)?;
            moved_on(variable, function)?;
            changed(variable, function)?;
        }
    }
    Ok(())
}

/// The clone of `self` goes by another name, which cannot be put into a string.
fn cloned(variable: &Variable, function: &Function) -> Result<()> {
    if !variable.is_self() || variable.mutability.is_none() {
        return Ok(());
    }
    match function.scan.find(|place| place.formats("self")) {
        Some(string) => Err(Error::new(
            string,
            r#"this would show the original `self`, not this attempt's clone; pass it as an argument, as in `"{:?}", self`"#,
        )),
        None => Ok(()),
    }
}

/// A reader that one attempt leaves half way would give the next only the rest.
fn moved_on(variable: &Variable, function: &Function) -> Result<()> {
    let (name, generics) = (&variable.name, &function.item.signature.generics);
    let has_a_position = || match &variable.written {
        Some(written) => bounds::has_a_position(written, generics),
        None => {
            generics.where_clause.is_some()
                && bounds::has_a_position(&syn::parse_quote!(Self), generics)
        }
    };
    if !variable.is_mutable_borrow() || !has_a_position() || !function.scan.mentions(name) {
        return Ok(());
    }
    refuse(
        name,
        format!(
            "the next attempt would find `{name}` wherever this one left it; add `keep({name})` if the body rewinds or resumes, or else retry a function that takes the whole data"
        ),
    )
}

fn changed(variable: &Variable, function: &Function) -> Result<()> {
    let Variable { name, mutability, reborrowable, .. } = variable;
    if mutability.is_none() || *reborrowable || !function.scan.mentions(name) {
        return Ok(());
    }
    let message = format!(
        "the next attempt would see what this one did to `{name}`; add `clone({name})` to start each attempt afresh, or `keep({name})` to carry the changes over"
    );
    Err(Error::new_spanned(quote!(#mutability #name), message))
}
