//! Refuses a function whose attempts only look again at work that was done once, outside them.

use proc_macro2::{Ident, Span};
use syn::parse::Parser;
use syn::visit::{self, Visit};
use syn::{Block, Error, Expr, Pat, Result, Stmt};

use crate::function::Function;
use crate::scan::{Place, Scan};
use crate::variables::Variable;

/// Methods of `Result` and `Option` that pass a failure on, and cannot mend it.
const PASS_ON: &str = "and_then as_deref as_ref clone cloned context copied filter flatten \
    inspect inspect_err into map map_err ok ok_or ok_or_else to_owned transpose with_context";

pub fn check(variable: &Variable, function: &Function) -> Result<()> {
    let Some(used) =
        awaited_or_tried(variable, function).or_else(|| only_failure(variable, function))
    else {
        return Ok(());
    };
    let advice = if function.tail.is_some() {
        "make it inside the `async` block"
    } else {
        "take a closure that makes the future, and call it here"
    };
    let name = &variable.name;
    let message =
        format!("`{name}` is made once, so another attempt could not repeat it; {advice}");
    Err(Error::new(used, message))
}

fn awaited_or_tried(variable: &Variable, function: &Function) -> Option<Span> {
    let (name, body) = (variable.name.to_string(), &function.scan);
    let is_tried =
        |place: &Place| variable.origin.is_local() && place.is_whole(&name) && place.precedes('?');
    let used = body.find(|place| place.awaits(&name) || is_tried(place))?;
    // Any other use could be a new binding of the name.
    (!body.any(|place| place.is_whole(&name) && !is_tried(place))).then_some(used)
}

/// Where the final `async` block takes its result from `variable`, if nothing else in it can fail.
fn only_failure(variable: &Variable, function: &Function) -> Option<Span> {
    let name = variable.name.to_string();
    let is_the_result = function.tail.is_some() && function.scan.is_only(&name);
    if !(variable.origin.is_local() || is_the_result) || !function.scan.mentions(&variable.name) {
        return None;
    }
    let body = Block::parse_within.parse2(function.body.stream()).ok()?;
    let mut failures =
        Failures { old: vec![variable.name.clone()], first_old: None, any_new: false };
    for statement in &body {
        failures.visit_stmt(statement);
    }
    match body.last() {
        Some(Stmt::Expr(Expr::Return(_), _)) => {}
        Some(Stmt::Expr(result, None)) => failures.note(result),
        _ => return None,
    }
    failures.first_old.filter(|_| !failures.any_new)
}

/// The ways in which a block can fail.
struct Failures {
    /// The variable, and the locals that hold its failure.
    old: Vec<Ident>,
    first_old: Option<Span>,
    any_new: bool,
}

impl Failures {
    /// Notes that a failure of `value` is the block's own.
    fn note(&mut self, value: &Expr) {
        match self.old_in(value) {
            Some(used) => self.first_old = self.first_old.or(Some(used)),
            None => self.any_new |= !is_built_by(value, &["Ok", "Some"]),
        }
    }

    /// Where `value` names an old failure, if it only passes that on.
    fn old_in(&self, value: &Expr) -> Option<Span> {
        let is_built = |value: &Expr| is_built_by(value, &["Ok", "Some", "Err", "None"]);
        let ends_built = |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if is_built(last));
        match value {
            Expr::Path(path) => {
                path.path.get_ident().filter(|name| self.old.contains(name)).map(Ident::span)
            }
            Expr::MethodCall(call) if PASS_ON.split(' ').any(|method| call.method == method) => {
                self.old_in(&call.receiver)
            }
            Expr::Match(choice) if choice.arms.iter().all(|arm| is_built(&arm.body)) => {
                self.old_in(&choice.expr)
            }
            Expr::If(choice) if ends_built(&choice.then_branch) => {
                match (&*choice.cond, choice.else_branch.as_ref().map(|(_, other)| &**other)) {
                    (Expr::Let(test), Some(Expr::Block(other))) if ends_built(&other.block) => {
                        self.old_in(&test.expr)
                    }
                    _ => None,
                }
            }
            Expr::Group(inner) => self.old_in(&inner.expr),
            Expr::Paren(inner) => self.old_in(&inner.expr),
            Expr::Reference(inner) => self.old_in(&inner.expr),
            _ => None,
        }
    }
}

impl Visit<'_> for Failures {
    fn visit_expr_try(&mut self, tried: &syn::ExprTry) {
        self.note(&tried.expr);
        visit::visit_expr_try(self, tried);
    }

    fn visit_expr_return(&mut self, exit: &syn::ExprReturn) {
        exit.expr.iter().for_each(|value| self.note(value));
        visit::visit_expr_return(self, exit);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let is_old = local.init.as_ref().is_some_and(|init| self.old_in(&init.expr).is_some());
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.visit_pat(&local.pat);
        match &local.pat {
            Pat::Ident(binding) if is_old && binding.mutability.is_none() => {
                self.old.push(binding.ident.clone());
            }
            _ => {}
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        let bound = Scan::of(pattern);
        self.old.retain(|name| !bound.mentions(name));
    }

    /// Any macro could return early, as `bail!` does.
    fn visit_macro(&mut self, call: &syn::Macro) {
        const ONLY_PRINT: &str = "dbg debug eprintln error format info println trace warn";
        let name = call.path.segments.last();
        self.any_new |=
            !name.is_some_and(|name| ONLY_PRINT.split(' ').any(|known| name.ident == known));
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn is_built_by(value: &Expr, variants: &[&str]) -> bool {
    let variant = if let Expr::Call(call) = value { &*call.func } else { value };
    matches!(variant, Expr::Path(path) if variants.iter().any(|known| path.path.is_ident(known)))
}
