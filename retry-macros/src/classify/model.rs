//! Decides how each variant is judged.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, Ident, Member, Path, Result, Type};

use super::attribute::{self, CHOICES, Class, Place};

/// One variant of an enum, or a whole struct.
pub struct Variant<'a> {
    pub path: TokenStream,
    pub rule: Rule<'a>,
}

pub enum Rule<'a> {
    /// The field's own `Classify` decides.
    Ask(Field<'a>),
    Fixed {
        class: Class,
        hint: Option<Field<'a>>,
    },
}

#[derive(Clone)]
pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
}

pub fn variants(input: &DeriveInput) -> Result<Vec<Variant<'_>>> {
    let on_type = attribute::read(&input.attrs, Place::Type)?.class;
    match &input.data {
        Data::Struct(data) => {
            let rule = rule(&input.ident, &data.fields, on_type, None)?;
            Ok(vec![Variant { path: quote!(Self), rule }])
        }
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { attrs, ident, fields, .. }| {
                let own = attribute::read(attrs, Place::Variant)?.class;
                Ok(Variant { path: quote!(Self::#ident), rule: rule(ident, fields, own, on_type)? })
            })
            .collect(),
        Data::Union(data) => Err(Error::new_spanned(
            data.union_token,
            "`Classify` cannot be derived for a union; use an enum or a struct",
        )),
    }
}

fn rule<'a>(
    name: &Ident,
    fields: &'a Fields,
    own: Option<Class>,
    on_enum: Option<Class>,
) -> Result<Rule<'a>> {
    let hint = hint(fields)?;
    if own.is_none() && hint.is_none() {
        if let Some(source) = source(fields)? {
            return Ok(Rule::Ask(source));
        }
    }
    // The enum's class must not hide a source that only a hint kept from being asked.
    let class = own.or(on_enum.filter(|_| hint.is_none())).ok_or_else(|| {
        let message = format!("say what `{name}` shows: add `#[classify(..)]` with {CHOICES}");
        Error::new_spanned(name, message)
    })?;
    match hint {
        Some((word, _)) if !class.is_retried() => Err(Error::new_spanned(
            word,
            format!("`{name}` is never retried, so it has no use for a hint; remove this"),
        )),
        hint => Ok(Rule::Fixed { class, hint: hint.map(|(_, field)| field) }),
    }
}

fn each(fields: &Fields) -> impl Iterator<Item = (&syn::Field, Field<'_>)> {
    fields.iter().zip(fields.members()).map(|(raw, member)| (raw, Field { member, ty: &raw.ty }))
}

/// The field that is marked as the hint, and the mark.
fn hint(fields: &Fields) -> Result<Option<(Path, Field<'_>)>> {
    let mut found = None;
    for (raw, field) in each(fields) {
        let Some(word) = attribute::read(&raw.attrs, Place::Field)?.hint else { continue };
        if found.is_some() {
            return Err(Error::new_spanned(word, "only one field can be the hint; remove this"));
        }
        found = Some((word, field));
    }
    Ok(found)
}

/// The field that thiserror takes for the source, or else the only field.
fn source(fields: &Fields) -> Result<Option<Field<'_>>> {
    let is_mark = |path: &Path| path.is_ident("from") || path.is_ident("source");
    let mut marked =
        each(fields).filter(|(raw, _)| raw.attrs.iter().any(|mark| is_mark(mark.path())));
    let first = marked.next();
    if let Some((second, _)) = marked.next() {
        let message = "only one field can be asked; leave `#[source]` or `#[from]` on that one";
        return Err(Error::new_spanned(second, message));
    }
    let is_implied = |raw: &syn::Field| {
        fields.len() == 1 || raw.ident.as_ref().is_some_and(|name| name == "source")
    };
    Ok(first.or_else(|| each(fields).find(|(raw, _)| is_implied(raw))).map(|(_, field)| field))
}
