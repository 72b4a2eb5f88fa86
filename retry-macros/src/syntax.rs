//! Looking through the wrappers of a parsed type or expression.

use syn::{Expr, GenericArgument, PathArguments, Type};

/// `macro_rules!` wraps what it passes on in invisible groups.
pub fn ungrouped(expression: Expr) -> Expr {
    match expression {
        Expr::Group(group) => ungrouped(*group.expr),
        other => other,
    }
}

/// A type without its parentheses, visible or not.
pub fn bare(written: &Type) -> &Type {
    match written {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(inner) => bare(&inner.elem),
        other => other,
    }
}

/// The `T` of `wrapper<T>`.
pub fn wrapped<'a>(written: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = bare(written) else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == wrapper)?;
    type_argument(&last.arguments)
}

/// The first type between angle brackets.
pub fn type_argument(arguments: &PathArguments) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    })
}
