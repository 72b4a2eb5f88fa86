//! The arguments and locals that an attempt can use, and how each is passed.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{
    Attribute, Expr, FnArg, Lifetime, Local, Pat, ReceiverKind, Signature, Stmt, Token, Type,
};

use crate::scan::Scan;
use crate::syntax::{bare, wrapped};
use crate::tail::Tail;
use crate::tokens;

pub struct Variable {
    pub name: Ident,
    pub mutability: Option<Token![mut]>,
    pub cfgs: Vec<Attribute>,
    pub passed: Passed,
    /// Its type, where the signature or a `let` gives one. `self` has none.
    pub written: Option<Type>,
    /// Whether each attempt can get a shorter `&mut`: not if the result may borrow from it,
    /// unless the binding is `mut`, and so must start afresh.
    pub reborrowable: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Argument,
    /// An argument that `prepare` binds anew.
    Prepared,
    /// A `let` before the final `async` block.
    Local,
    /// Such a `let`, that gives an argument's name to another value.
    Impostor,
}

impl Origin {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Local | Self::Impostor)
    }
}

#[derive(Clone)]
pub enum Passed {
    /// Also `&'static T`, and whatever has no written type.
    ByValue,
    Shared,
    Mutable,
    /// `Pin<&mut T>`.
    Pinned,
    /// `Option<&mut T>`, with its `T`.
    Optional(TokenStream),
}

impl Variable {
    pub fn is_self(&self) -> bool {
        self.name == "self"
    }

    /// Whether this is a `&` that points at the same value for the whole call.
    pub fn is_fixed_borrow(&self) -> bool {
        matches!(self.passed, Passed::Shared) && self.mutability.is_none()
    }

    pub fn is_mutable_borrow(&self) -> bool {
        matches!(self.passed, Passed::Mutable | Passed::Pinned | Passed::Optional(_))
    }
}

/// Later bindings take the place of those that they shadow.
pub fn collect(signature: &Signature, tail: Option<&Tail>, result: &Scan) -> Vec<Variable> {
    let self_lends = signature.receiver().is_some_and(|receiver| match &receiver.kind {
        ReceiverKind::Typed(_, written) => Scan::of(written).any(|place| place.token.is_punct('&')),
        kind => matches!(kind, ReceiverKind::Reference(..)),
    });
    let mut found = Collector { result, self_lends, variables: Vec::new() };
    for input in &signature.inputs {
        match input {
            FnArg::Typed(typed) => found.pattern(&typed.pat, Some(&typed.ty), &typed.attrs),
            FnArg::Receiver(receiver) => {
                let passing = match &receiver.kind {
                    ReceiverKind::Reference(_, lifetime, Some(_)) => {
                        (Passed::Mutable, lifetime.as_ref())
                    }
                    ReceiverKind::Reference(..) => (Passed::Shared, None),
                    ReceiverKind::Typed(_, written) => passing(written),
                    _ => (Passed::ByValue, None),
                };
                found.add(
                    receiver.self_token.into(),
                    receiver.mutability,
                    passing,
                    None,
                    &receiver.attrs,
                );
            }
        }
    }
    let arguments: Vec<_> = found.variables.iter().map(|argument| argument.name.clone()).collect();
    for statement in tail.iter().flat_map(|tail| &tail.before) {
        if let Stmt::Local(local) = statement {
            found.local(local, &arguments);
        }
    }
    for local in tail.iter().flat_map(|tail| tail.rebindings.iter().flatten()) {
        found.rebinding(local);
    }
    found.variables
}

struct Collector<'a> {
    result: &'a Scan,
    /// Whether an elided lifetime in the result is that of `self`.
    self_lends: bool,
    variables: Vec<Variable>,
}

impl Collector<'_> {
    fn pattern(&mut self, pattern: &Pat, written: Option<&Type>, attributes: &[Attribute]) {
        let parts: Vec<&Pat> = match (pattern, written.map(bare)) {
            (Pat::Ident(binding), _) => {
                let written = written.filter(|_| binding.by_ref.is_none()).map(bare);
                let passing = written.map_or((Passed::ByValue, None), passing);
                self.add(binding.ident.clone(), binding.mutability, passing, written, attributes);
                binding.subpat.iter().map(|(_, inner)| &**inner).collect()
            }
            (Pat::Type(typed), _) => return self.pattern(&typed.pat, Some(&typed.ty), attributes),
            (Pat::Tuple(tuple), Some(Type::Tuple(types)))
                if tuple.elems.len() == types.elems.len() =>
            {
                return tuple
                    .elems
                    .iter()
                    .zip(&types.elems)
                    .for_each(|(part, written)| self.pattern(part, Some(written), attributes));
            }
            (Pat::Tuple(tuple), _) => tuple.elems.iter().collect(),
            (Pat::TupleStruct(tuple), _) => tuple.elems.iter().collect(),
            (Pat::Slice(slice), _) => slice.elems.iter().collect(),
            (Pat::Struct(fields), _) => fields.fields.iter().map(|field| &*field.pat).collect(),
            (Pat::Or(cases), _) => cases.cases.iter().take(1).collect(),
            (Pat::Paren(inner), _) => vec![&inner.pat],
            (Pat::Reference(inner), _) => vec![&inner.pat],
            _ => Vec::new(),
        };
        for part in parts {
            self.pattern(part, None, attributes);
        }
    }

    fn local(&mut self, local: &Local, arguments: &[Ident]) {
        let mut bound = Collector { variables: Vec::new(), ..*self };
        bound.pattern(&local.pat, None, &local.attrs);
        let value = local.init.as_ref().map(|init| match &*init.expr {
            Expr::MethodCall(call) if call.method == "clone" => &*call.receiver,
            value => value,
        });
        for variable in bound.variables {
            let name = &variable.name;
            let is_same = matches!(value, Some(Expr::Path(path)) if path.path.is_ident(name));
            let origin =
                if arguments.contains(name) && !is_same { Origin::Impostor } else { Origin::Local };
            self.push(Variable { origin, ..variable });
        }
    }

    fn push(&mut self, variable: Variable) {
        self.variables.retain(|earlier| earlier.name != variable.name || !variable.cfgs.is_empty());
        self.variables.push(variable);
    }

    /// `#[async_trait]` moves an argument's `mut` from the signature to a `let mut x = x`.
    fn rebinding(&mut self, local: &Local) {
        if let Pat::Ident(binding) = &local.pat {
            if let Some(argument) =
                self.variables.iter_mut().find(|argument| argument.name == binding.ident)
            {
                argument.mutability = binding.mutability;
                argument.reborrowable |=
                    argument.is_mutable_borrow() && binding.mutability.is_some();
                return;
            }
        }
        self.pattern(&local.pat, None, &local.attrs);
    }

    fn add(
        &mut self,
        name: Ident,
        mutability: Option<Token![mut]>,
        (passed, lifetime): (Passed, Option<&Lifetime>),
        written: Option<&Type>,
        attributes: &[Attribute],
    ) {
        let cfgs: Vec<_> = attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("cfg"))
            .cloned()
            .collect();
        let mut variable = Variable {
            name,
            mutability,
            cfgs,
            passed,
            written: written.cloned(),
            reborrowable: false,
            origin: Origin::Argument,
        };
        variable.reborrowable = variable.is_mutable_borrow()
            && (mutability.is_some() || !self.result_may_borrow(&variable, lifetime));
        self.push(variable);
    }

    fn result_may_borrow(&self, variable: &Variable, lifetime: Option<&Lifetime>) -> bool {
        let lends_elided = variable.is_self() || !self.self_lends;
        self.result.any(|place| match place.word_after(0) {
            Some("_") if place.token.is_punct('\'') => lends_elided,
            Some(name) if place.token.is_punct('\'') => {
                lifetime.is_some_and(|own| own.ident == name)
            }
            _ => {
                place.is("impl")
                    || (lends_elided && place.token.is_punct('&') && !place.precedes('\''))
            }
        })
    }
}

fn passing(written: &Type) -> (Passed, Option<&Lifetime>) {
    let (pinned, optional) = (wrapped(written, "Pin"), wrapped(written, "Option"));
    let Type::Reference(reference) = bare(pinned.or(optional).unwrap_or(written)) else {
        return (Passed::ByValue, None);
    };
    let lifetime = reference.lifetime.as_ref();
    let passed = match reference.mutability {
        None if lifetime.is_some_and(|lifetime| lifetime.ident == "static") => Passed::ByValue,
        None => Passed::Shared,
        Some(_) if pinned.is_some() => Passed::Pinned,
        Some(_) if optional.is_some() => {
            Passed::Optional(tokens::inferring_impls(reference.elem.to_token_stream()))
        }
        Some(_) => Passed::Mutable,
    };
    (passed, lifetime)
}
