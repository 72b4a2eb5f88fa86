//! Option values that can be checked at compile time.

use std::time::Duration;

use retry_settings::{duration, schedule};
use syn::{Expr, Lit, UnOp};

use super::table::{Key, Row, Takes};

#[derive(PartialEq)]
pub enum Literal {
    Count(u32),
    Unlimited,
    Duration(Duration),
    Factor(f64),
    Word(&'static str),
}

/// Checks `expression` if it is a literal. `None` leaves it to the compiler.
pub fn read(key: Key, expression: &Expr) -> Result<Option<Literal>, String> {
    let (negative, literal) = match expression {
        Expr::Lit(literal) => (false, Some(&literal.lit)),
        Expr::Unary(unary) => match (unary.op, &*unary.expr) {
            (UnOp::Neg(_), Expr::Lit(literal)) => (true, Some(&literal.lit)),
            _ => (false, None),
        },
        _ => (false, None),
    };
    let Row { takes, example, .. } = *key.row();
    let checked = match (takes, literal) {
        (Takes::Word(words), _) | (Takes::WordOrExpression(words), Some(_)) => {
            word(key, words, literal)
        }
        (_, None) | (Takes::Text, Some(Lit::Str(_))) => return Ok(None),
        (Takes::Integer, Some(Lit::Int(_))) if !negative => return Ok(None),
        (Takes::Text | Takes::Integer, Some(_)) => Err(key.how_to_write()),
        (_, Some(_)) if negative => {
            Err(format!("`{key}` cannot be negative; write it as in `{key}{example}`"))
        }
        (Takes::Count, Some(literal)) => count(literal),
        (Takes::Duration | Takes::PositiveDuration, Some(literal)) => duration(takes, literal),
        (Takes::Factor, Some(literal)) => factor(literal),
        (_, Some(_)) => {
            Err(format!("`{key}` takes code, not a literal; write it as in `{key}{example}`"))
        }
    };
    checked.map(Some)
}

type Checked = Result<Literal, String>;

fn count(literal: &Lit) -> Checked {
    match literal {
        Lit::Str(word) if word.value() == schedule::UNLIMITED => Ok(Literal::Unlimited),
        Lit::Int(count) if matches!(count.suffix(), "" | "u32") => match count.base10_parse() {
            Ok(count) => schedule::attempts(count).map(Literal::Count),
            Err(_) => Err("`attempts` must fit a `u32`; for no limit, write \"unlimited\"".into()),
        },
        _ => Err("write `attempts` as a whole number without quotes, or as \"unlimited\"".into()),
    }
}

fn duration(takes: Takes, literal: &Lit) -> Checked {
    let text = match literal {
        Lit::Str(text) => text.value(),
        Lit::Int(_) | Lit::Float(_) if !literal.suffix().is_empty() => {
            return Err(format!("a duration goes in quotes; {}", duration::FORMS));
        }
        Lit::Int(number) => number.to_string(),
        Lit::Float(number) => number.to_string(),
        _ => return Err(format!("this is not a duration; {}", duration::FORMS)),
    };
    let duration = match takes {
        Takes::PositiveDuration => duration::parse_positive(&text, duration::LEAVE_OUT),
        _ => duration::parse(&text),
    };
    duration.map(Literal::Duration)
}

fn factor(literal: &Lit) -> Checked {
    let factor = match literal {
        Lit::Int(number) => number.base10_parse().ok(),
        Lit::Float(number) => number.base10_parse().ok(),
        _ => None,
    };
    let factor = factor.filter(|factor: &f64| factor.is_finite());
    schedule::factor(factor.ok_or("write `factor` as a number, as in `factor = 1.5`")?)
        .map(Literal::Factor)
}

fn word(key: Key, words: &[&'static str], literal: Option<&Lit>) -> Checked {
    let written = if let Some(Lit::Str(text)) = literal { text.value() } else { String::new() };
    words
        .iter()
        .find(|word| word.eq_ignore_ascii_case(&written))
        .map(|word| Literal::Word(word))
        .ok_or_else(|| format!("write `{key}` as one of \"{}\"", words.join("\", \"")))
}
