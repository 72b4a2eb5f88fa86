//! Functions that build their future by hand, in their last expression. The loop goes inside that
//! `async` block. `#[async_trait]` methods arrive in this form too.

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{
    Block, Error, Expr, ExprAsync, FnArg, GenericArgument, Local, Pat, PathArguments, Result, Stmt,
    Type, TypeParamBound,
};

use crate::item::{Item, braces};
use crate::scan::Scan;
use crate::syntax::{bare, type_argument, wrapped};
use crate::tokens::{ours, refill};

pub struct Tail {
    /// The statements before the last expression. They run once.
    pub before: Vec<Stmt>,
    expression: Expr,
    /// For an `#[async_trait]` method, the statements that move its arguments into the block.
    pub rebindings: Option<Vec<Local>>,
}

impl Tail {
    /// The last expression, with `statements` in its `async` block.
    pub fn around(&self, statements: TokenStream) -> Expr {
        let mut expression = self.expression.clone();
        if let Some(block) = async_block(&mut expression) {
            // The options' values are locals of the function, which the block outlives.
            block.capture.get_or_insert(syn::Token![move](ours()));
            block.block.stmts = vec![Stmt::Expr(Expr::Verbatim(statements), None)];
        }
        expression
    }
}

/// Splits a function that returns a future into its tail and the body of one attempt.
pub fn find(item: &mut Item, body: &Scan, output: &Type) -> Result<Option<(Tail, Group)>> {
    // Parsing a body is slow, and most bodies plainly build no future.
    if item.signature.asyncness.is_some()
        || !(is_future(output) || body.any(|place| place.is("async")))
    {
        return Ok(None);
    }
    let mut before = match Block::parse_within.parse2(item.block.stream()) {
        Ok(statements) => statements,
        Err(error) if is_future(output) => return Err(error),
        // Half typed. The compiler will say what is wrong with it.
        Err(_) => return Ok(None),
    };
    let mut expression = match before.pop() {
        Some(Stmt::Expr(expression, None)) => expression,
        _ => Expr::PLACEHOLDER,
    };
    let Some(block) = async_block(&mut expression) else {
        let message = "only a future that is built in the last expression can be retried; \
                       end the body in `async move { .. }` or `Box::pin(async move { .. })`, or write an `async fn`";
        return if is_future(output) { Err(Error::new_spanned(output, message)) } else { Ok(None) };
    };
    if let Some(early) = Scan::new(quote!(#(#before)*)).own_return() {
        return Err(Error::new(
            early,
            "this future would not be retried; move the `return` into the last `async` block",
        ));
    }
    let (rebindings, body) = match undo_async_trait(item, &block.block) {
        Some((rebindings, body)) => (Some(rebindings), Some(body)),
        None => (None, block_in(&block.block)),
    };
    Ok(body.map(|body| (Tail { before, expression, rebindings }, body)))
}

fn block_in(syntax: &impl ToTokens) -> Option<Group> {
    braces(syntax.to_token_stream().into_iter().next()?)
}

fn async_block(expression: &mut Expr) -> Option<&mut ExprAsync> {
    const SAME_OUTPUT: [&str; 4] = ["boxed", "boxed_local", "instrument", "in_current_span"];
    let is_pin = |function: &Expr| matches!(function, Expr::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "pin"));
    match expression {
        Expr::Async(block) => Some(block),
        Expr::Group(group) => async_block(&mut group.expr),
        Expr::Paren(inner) => async_block(&mut inner.expr),
        Expr::Cast(cast) => async_block(&mut cast.expr),
        Expr::Call(call) if is_pin(&call.func) => async_block(call.args.first_mut()?),
        Expr::MethodCall(call) if SAME_OUTPUT.iter().any(|method| call.method == method) => {
            async_block(&mut call.receiver)
        }
        _ => None,
    }
}

/// Recovers the user's body, in terms of `self` again, so that options can use `self` beside it.
fn undo_async_trait(item: &mut Item, block: &Block) -> Option<(Vec<Local>, Group)> {
    item.signature
        .generics
        .lifetimes()
        .find(|parameter| parameter.lifetime.ident == "async_trait")?;
    let mut rebindings = Vec::new();
    let mut self_mutability = None;
    for statement in &block.stmts {
        let Stmt::Local(local) = statement else { continue };
        let pattern = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
        match pattern {
            Pat::Ident(binding) if binding.ident == "__self" => {
                self_mutability = binding.mutability;
            }
            Pat::Ident(binding) if binding.ident == "__ret" => {
                let body = block_in(&local.init.as_ref()?.expr)?;
                if let Some(FnArg::Receiver(receiver)) = item.signature.inputs.first_mut() {
                    if !matches!(receiver.kind, syn::ReceiverKind::Reference(..)) {
                        receiver.mutability = self_mutability;
                    }
                }
                return Some((
                    rebindings,
                    refill(&body, Scan::new(body.stream()).rename("__self", "self")),
                ));
            }
            _ => rebindings.push(local.clone()),
        }
    }
    None
}

fn is_future(output: &Type) -> bool {
    match bare(output) {
        Type::Path(path) => {
            path.path.segments.last().is_some_and(|last| last.ident.to_string().ends_with("Future"))
                || declared_output(output).is_some()
        }
        _ => declared_output(output).is_some(),
    }
}

/// The `T` of an `Output = T`, also inside `Pin<Box<..>>`.
fn declared_output(future: &Type) -> Option<&Type> {
    let bounds = match bare(future) {
        Type::ImplTrait(opaque) => &opaque.bounds,
        Type::TraitObject(object) => &object.bounds,
        other => return declared_output(wrapped(other, "Pin").or(wrapped(other, "Box"))?),
    };
    bounds.iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let PathArguments::AngleBracketed(arguments) = &bound.path.segments.last()?.arguments
        else {
            return None;
        };
        arguments.args.iter().find_map(|argument| match argument {
            GenericArgument::AssocType(associated) if associated.ident == "Output" => {
                Some(&associated.ty)
            }
            _ => None,
        })
    })
}

/// The type that `future` resolves to.
pub fn output_of(future: &Type) -> Result<Type> {
    match (declared_output(future), bare(future)) {
        (Some(output), _) => Ok(output.clone()),
        (None, Type::ImplTrait(_)) => Err(Error::new_spanned(
            future,
            "say what this future gives, as in `impl Future<Output = Result<T, E>>`",
        )),
        (None, _) => Ok(Type::Verbatim(quote!(<#future as ::core::future::Future>::Output))),
    }
}

/// The part of `future` that shows what its output can borrow. In `BoxFuture<'a, T>` that is `T`:
/// the `'a` is what the future itself borrows.
pub fn lent_by(future: &Type) -> &Type {
    let argument = match bare(future) {
        Type::Path(path) => {
            path.path.segments.last().and_then(|last| type_argument(&last.arguments))
        }
        _ => None,
    };
    declared_output(future).or(argument).unwrap_or(future)
}
