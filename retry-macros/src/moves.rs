//! Finds a use of a variable that moves it, whatever its type. Where that is not certain, it finds
//! nothing.

use proc_macro2::{Ident, TokenTree};
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Pat, Stmt};

use crate::scan::{Place, Scan};

/// A use that consumes the variable, unless its type is `Copy` or a `&mut`.
pub struct Move {
    pub name: Ident,
    /// The method that converts it, if one does.
    pub conversion: Option<Ident>,
}

/// Whether [`first`] could find anything. Parsing a body is slow, so the tokens are asked first.
pub fn may_find(body: &Scan, name: &Ident) -> bool {
    let name = name.to_string();
    let takes_self = |word: &str| word.contains("into") || word == "await";
    body.any(|place: &Place| {
        (place.is_whole(&name) && !place.follows('&'))
            || (place.is_variable(&name) && place.word_after(1).is_some_and(takes_self))
            || place.captures(&name)
    })
}

/// The first move of `name`. If it `is_owner`, a call of any `into_` method counts too.
pub fn first(body: &[Stmt], name: &Ident, is_owner: bool) -> Option<Move> {
    let mut search = Search { name, is_owner, in_move: false, is_hidden: false, found: None };
    search.statements(body);
    search.found
}

pub fn is_std_conversion(method: &Ident) -> bool {
    method == "into" || method == "try_into"
}

/// Walks a body in the order of its scopes, up to the first use that consumes a variable.
struct Search<'a> {
    name: &'a Ident,
    is_owner: bool,
    /// Inside a `move` closure or block, even a borrow consumes the variable.
    in_move: bool,
    /// Whether the name may mean something else from here on.
    is_hidden: bool,
    found: Option<Move>,
}

impl Search<'_> {
    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            let tokens = Scan::of(statement);
            if !tokens.mentions(self.name) {
                continue;
            }
            // A use under `cfg` may not be compiled at all.
            self.is_hidden |= tokens.any(|place| place.is("cfg") || place.is("cfg_attr"));
            if self.is_hidden || self.found.is_some() {
                return;
            }
            self.visit_stmt(statement);
            if let Stmt::Expr(value, _) = statement {
                self.moves(value, None);
            }
        }
    }

    /// Notes that `value` is taken by value.
    fn moves(&mut self, value: &Expr, conversion: Option<&Ident>) {
        let Expr::Path(path) = value else { return };
        let is_ours = path.path.is_ident(self.name) && !self.is_hidden;
        if is_ours && self.found.is_none() {
            let name = path.path.segments[0].ident.clone();
            self.found = Some(Move { name, conversion: conversion.cloned() });
        }
    }

    fn moves_each<'v>(&mut self, values: impl IntoIterator<Item = &'v Expr>) {
        values.into_iter().for_each(|value| self.moves(value, None));
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) {
        let is_bare = call.args.is_empty() && call.turbofish.is_none();
        let converts = is_std_conversion(&call.method)
            || (self.is_owner && call.method.to_string().starts_with("into_"));
        if is_bare && converts {
            self.moves(&call.receiver, Some(&call.method));
        } else if self.in_move {
            self.moves(&call.receiver, None);
        }
        self.moves_each(&call.args);
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        let was_in_move = self.in_move;
        match expression {
            Expr::Array(array) => self.moves_each(&array.elems),
            Expr::Async(block) => self.in_move |= block.capture.is_some(),
            Expr::Await(awaited) => self.moves(&awaited.base, None),
            Expr::Binary(sum) if matches!(sum.op, BinOp::Add(_)) => self.moves(&sum.left, None),
            Expr::Assign(assignment)
                if matches!(*assignment.left, Expr::Field(_) | Expr::Path(_)) =>
            {
                self.moves(&assignment.right, None);
            }
            Expr::Call(call) => self.moves_each(&call.args),
            Expr::Closure(closure) => self.in_move |= closure.capture.is_some(),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Reference(borrow) if self.in_move => self.moves(&borrow.expr, None),
            Expr::Return(exit) => self.moves_each(exit.expr.as_deref()),
            Expr::Struct(value) => self.moves_each(value.fields.iter().map(|field| &field.expr)),
            Expr::Try(tried) => self.moves(&tried.expr, None),
            Expr::Tuple(tuple) => self.moves_each(&tuple.elems),
            // A pattern is written before its value, but binds after it.
            Expr::ForLoop(each) => {
                self.moves(&each.expr, None);
                self.visit_expr(&each.expr);
            }
            Expr::Let(test) => self.visit_expr(&test.expr),
            _ => {}
        }
        visit::visit_expr(self, expression);
        self.in_move = was_in_move;
    }

    fn visit_block(&mut self, block: &Block) {
        self.statements(&block.stmts);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(init) = &local.init {
            if matches!(&local.pat, Pat::Ident(binding) if binding.by_ref.is_none()) {
                self.moves(&init.expr, None);
            }
            self.visit_local_init(init);
        }
        self.visit_pat(&local.pat);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.is_hidden |= Scan::of(pattern).mentions(self.name);
    }

    /// A macro such as `pin!` can bind the name anew. One that starts with a string only formats.
    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        let tokens = &statement.mac.tokens;
        let formats = matches!(tokens.clone().into_iter().next(), Some(TokenTree::Literal(_)));
        self.is_hidden |= !formats && Scan::new(tokens.clone()).mentions(self.name);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
