//! Option values that can be checked at compile time.

use std::time::Duration;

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
        (Takes::Duration | Takes::PositiveDuration, Some(literal)) => duration(key, takes, literal),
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
        Lit::Str(word) if word.value() == "unlimited" => Ok(Literal::Unlimited),
        Lit::Int(count) if matches!(count.suffix(), "" | "u32") => match count.base10_parse() {
            Ok(0) => {
                Err("`attempts` includes the first attempt, so write at least 1, or \"unlimited\""
                    .into())
            }
            Ok(count) => Ok(Literal::Count(count)),
            Err(_) => Err("`attempts` must fit a `u32`; for no limit, write \"unlimited\"".into()),
        },
        _ => Err("write `attempts` as a whole number without quotes, or as \"unlimited\"".into()),
    }
}

fn duration(key: Key, takes: Takes, literal: &Lit) -> Checked {
    let suffixed = !literal.suffix().is_empty();
    let duration = match literal {
        Lit::Str(text) => retry_duration::parse(&text.value())?,
        Lit::Int(_) | Lit::Float(_) if suffixed => {
            return Err(format!("a duration goes in quotes; {}", retry_duration::FORMS));
        }
        Lit::Int(_) | Lit::Float(_) => {
            return Err(format!("this number has no unit; {}", retry_duration::FORMS));
        }
        _ => return Err(format!("this is not a duration; {}", retry_duration::FORMS)),
    };
    if takes == Takes::PositiveDuration && duration.is_zero() {
        return Err(format!("`{key}` must be above zero; for none, leave it out"));
    }
    Ok(Literal::Duration(duration))
}

fn factor(literal: &Lit) -> Checked {
    let factor = match literal {
        Lit::Int(number) => number.base10_parse().ok(),
        Lit::Float(number) => number.base10_parse().ok(),
        _ => None,
    };
    factor
        .filter(|factor: &f64| factor.is_finite() && *factor >= 1.0)
        .map(Literal::Factor)
        .ok_or_else(|| "write `factor` as a number that is at least 1, as in `factor = 1.5`".into())
}

fn word(key: Key, words: &[&'static str], literal: Option<&Lit>) -> Checked {
    let written = if let Some(Lit::Str(text)) = literal { text.value() } else { String::new() };
    words
        .iter()
        .find(|word| word.eq_ignore_ascii_case(&written))
        .map(|word| Literal::Word(word))
        .ok_or_else(|| format!("write `{key}` as one of \"{}\"", words.join("\", \"")))
}
