//! Reads `#[classify(..)]` on a type, a variant or a field.

use quote::ToTokens;
use syn::{Attribute, Error, Meta, Path, Result};

pub const CHOICES: &str = "`answer`, `no_effect`, `may_have_run`, `lasting` or `throttled`";

/// What an attribute says that an error shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Answer,
    NoEffect,
    MayHaveRun,
    Lasting,
    Throttled,
    ThrottledMayHaveRun,
}

impl Class {
    fn named(word: &str) -> Option<Self> {
        match word {
            "answer" => Some(Self::Answer),
            "no_effect" => Some(Self::NoEffect),
            "may_have_run" => Some(Self::MayHaveRun),
            "lasting" => Some(Self::Lasting),
            "throttled" => Some(Self::Throttled),
            _ => None,
        }
    }

    /// Throttling and effect are separate facts, so only those may be named together.
    fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Throttled, Self::MayHaveRun) | (Self::MayHaveRun, Self::Throttled) => {
                Some(Self::ThrottledMayHaveRun)
            }
            _ => None,
        }
    }

    pub fn is_retried(self) -> bool {
        !matches!(self, Self::Answer | Self::Lasting)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Type,
    Variant,
    Field,
}

#[derive(Default)]
pub struct Options {
    pub class: Option<Class>,
    /// The word `hint`, kept for its position.
    pub hint: Option<Path>,
    pub runtime: Option<Path>,
}

pub fn read(attributes: &[Attribute], place: Place) -> Result<Options> {
    let mut options = Options::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("classify")) {
        if !matches!(&attribute.meta, Meta::List(list) if !list.tokens.is_empty()) {
            let choices = if place == Place::Field { "`hint`" } else { CHOICES };
            let message = format!("write `#[classify(..)]` with {choices}");
            return Err(Error::new_spanned(attribute, message));
        }
        attribute.parse_nested_meta(|option| {
            let word = option.path.to_token_stream().to_string();
            let refuse = |message: &str| Err(Error::new_spanned(&option.path, message));
            match (word.as_str(), place) {
                ("crate", Place::Type) => options.runtime = Some(option.value()?.parse()?),
                ("crate", _) => return refuse("put `#[classify(crate = ..)]` on the type"),
                ("hint", Place::Field) => options.hint = Some(option.path.clone()),
                ("hint", _) => {
                    return refuse("put `#[classify(hint)]` on the field that holds the wait");
                }
                (_, Place::Field) => {
                    return refuse(
                        "a field takes only `#[classify(hint)]`; put a class on the variant, or mark the field to ask with `#[source]`",
                    );
                }
                _ => {
                    let Some(named) = Class::named(&word) else {
                        return refuse(&format!("`{word}` is not a class; write {CHOICES}"));
                    };
                    options.class = options.class.map_or(Some(named), |class| class.with(named));
                    if options.class.is_none() {
                        return refuse(
                            "name one class; only `throttled` and `may_have_run` go together",
                        );
                    }
                }
            }
            if option.input.is_empty() || option.input.peek(syn::Token![,]) {
                Ok(())
            } else {
                refuse(&format!("`{word}` takes no value; write `#[classify({word})]`"))
            }
        })?;
    }
    Ok(options)
}
