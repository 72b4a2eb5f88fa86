//! One attempt: the untouched body in a closure or an `async` block, with its variables set up.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote_spanned};
use syn::{FnArg, Pat, Token};

use crate::function::Function;
use crate::options::{Fact, Key, Options};
use crate::scan::Scan;
use crate::tokens::{ours, ours_at, refill};
use crate::variables::{Origin, Passed, Variable};
use crate::{consumed, prepare};

/// `self` cannot be bound anew, so a body that needs its own gets it under this name.
const OWN_SELF: &str = "__self";

pub struct Attempt {
    /// Statements that run once, before the options are evaluated.
    pub once: TokenStream,
    /// The type in which the loop holds the runtime's `Attempt`.
    pub watch: TokenStream,
    /// Statements that run for each attempt, before `work` is made.
    pub before: TokenStream,
    /// The closure or the `async` block.
    pub work: TokenStream,
}

#[derive(Default)]
struct Setup {
    once: TokenStream,
    /// For each attempt, before its closure or block.
    outside: TokenStream,
    /// For each attempt, before the body.
    inside: TokenStream,
    renames_self: bool,
    /// Whether `inside` binds a value that the body's temporaries could borrow.
    owns_values: bool,
    /// The arguments that the signature must declare `mut`.
    needs_mut: Vec<Ident>,
}

pub fn build(options: &Options, function: &mut Function) -> Attempt {
    let runtime = options.runtime();
    let private = quote_spanned!(ours()=> #runtime::__private);
    let closure = Ident::new("body", ours());
    let checks = consumed::checks(options, function, &closure);
    let mut setup = Setup { once: prepare::statements(options, function), ..Setup::default() };
    setup.once.extend(checks.once);
    for (index, variable) in function.variables.iter().enumerate() {
        setup.variable(options, function, variable, index);
    }
    for input in &mut function.item.signature.inputs {
        if let Some((name, mutability)) = binding(input) {
            if setup.needs_mut.contains(&name) {
                mutability.get_or_insert(Token![mut](ours()));
            }
        }
    }

    let outlives_its_turn = options.any(Fact::Overlaps);
    let watch = match options.names(Key::Attempt) {
        [name] if outlives_its_turn => {
            setup.owns_values = true;
            setup.outside.extend(quote_spanned!(ours()=> let shared = #private::Owned(#private::Arc::clone(_attempt));));
            setup
                .inside
                .extend(quote_spanned!(ours()=> let shared = shared.take(); let #name = &*shared;));
            quote_spanned!(ours()=> #private::Arc<#runtime::Attempt>)
        }
        [name] => {
            setup.inside.extend(quote_spanned!(ours()=> let #name = _attempt;));
            quote_spanned!(ours()=> #runtime::Attempt)
        }
        _ => quote_spanned!(ours()=> ()),
    };

    let Setup { once, mut outside, inside, renames_self, owns_values, .. } = setup;
    let body =
        if renames_self { function.scan.rename("self", OWN_SELF) } else { function.body.stream() };
    // A lone expression in braces of its own would raise `unused_braces`. Several statements
    // need them, or an item among them would raise `items_after_statements`.
    let body = if function.scan.is_one_statement() {
        body
    } else {
        quote::ToTokens::into_token_stream(refill(&function.body, body))
    };

    let mut braces = function.body.clone();
    if owns_values {
        // Before edition 2024 a last expression's temporaries outlive a block's locals, though
        // not a function's arguments. These braces are of our edition.
        braces.set_span(ours_at(braces.span()));
    }

    let work = if function.is_async() {
        // A copy of the shape, so that the block stores no reference to it.
        outside.extend(quote_spanned!(ours()=> let own_shape = #private::Owned(shape);));
        let pin =
            quote_spanned!(ours()=> if false { return #private::pin_output(own_shape.take()); });
        let block = refill(&braces, quote_spanned!(ours()=> #pin #inside #body));
        quote_spanned!(ours()=> async #block)
    } else {
        let block = refill(&braces, quote_spanned!(ours()=> #inside #body));
        // Written out, so that a body that gives the wrong type is shown the declared one.
        let result = &function.result;
        let moves = options.get(Key::Isolate).map(|isolate| Token![move](ours_at(isolate.span)));
        let work = quote_spanned!(ours()=> #moves || -> #result #block);
        match checks.of_closure {
            Some(check) => quote_spanned!(ours()=> { let #closure = #work; #check #closure }),
            None => work,
        }
    };
    Attempt { once, watch, before: outside, work }
}

impl Setup {
    fn variable(
        &mut self,
        options: &Options,
        function: &Function,
        variable: &Variable,
        index: usize,
    ) {
        let runtime = options.runtime();
        let private = quote_spanned!(ours()=> #runtime::__private);
        let Variable { name, mutability, cfgs, .. } = variable;
        let cfgs = quote_spanned!(ours()=> #(#cfgs)*);
        let own = if variable.is_self() { Ident::new(OWN_SELF, name.span()) } else { name.clone() };

        let fresh = if let Some(listed) =
            options.names(Key::Clone).iter().find(|listed| *listed == name)
        {
            let clone = format_ident!("clone_{index}", span = ours());
            let at = ours_at(listed.span());
            let runtime = options.runtime_at(at);
            let cloned = quote_spanned!(at=> #runtime::__private::Clone::clone(&#name));
            self.outside
                .extend(quote_spanned!(ours()=> #cfgs let #clone = #private::Owned(#cloned);));
            if mutability.is_none() && !variable.is_self() {
                // Consumed, as by the plain function, or clippy would ask for a reference.
                self.once.extend(
                    quote_spanned!(ours()=> #cfgs let #name = #private::Owned(#name).take();),
                );
            }
            self.owns_values = true;
            quote_spanned!(ours()=> #clone.take())
        } else if !function.scan.mentions(name) {
            return;
        } else if options.names(Key::Keep).contains(name) && !variable.is_mutable_borrow() {
            if function.is_async() {
                self.make_mutable(function, variable, &cfgs);
                self.inside.extend(quote_spanned!(ours()=> #cfgs #private::touch(&mut #name);));
            }
            return;
        } else if !variable.reborrowable
            || (mutability.is_some() && options.names(Key::Keep).contains(name))
        {
            return;
        } else {
            match &variable.passed {
                Passed::Mutable if variable.is_self() && !may_move_self(&function.scan) => {
                    return self.inside.extend(
                        function
                            .is_async()
                            .then(|| quote_spanned!(ours()=> #private::touch(&mut *#name);)),
                    );
                }
                Passed::Pinned => {
                    self.make_mutable(function, variable, &cfgs);
                    quote_spanned!(ours()=> #name.as_mut())
                }
                Passed::Optional(target) => {
                    self.make_mutable(function, variable, &cfgs);
                    quote_spanned!(ours()=> #name.as_mut().map(|target| -> &mut #target { &mut **target }))
                }
                _ => quote_spanned!(ours()=> &mut *#name),
            }
        };
        if mutability.is_some() {
            // The `mut` now matters on the attempt's own binding, and is judged there.
            self.once.extend(quote_spanned!(ours()=> #cfgs #private::touch(&mut #name);));
        }
        self.renames_self |= variable.is_self();
        self.inside.extend(quote_spanned!(ours()=> #cfgs let #mutability #own = #fresh;));
    }

    fn make_mutable(&mut self, function: &Function, variable: &Variable, cfgs: &TokenStream) {
        let name = &variable.name;
        // In the signature where possible, since a new binding would be dropped out of order.
        let in_signature = variable.is_self()
            || (function.tail.is_none()
                && variable.origin == Origin::Argument
                && (function.item.signature.inputs.iter())
                    .any(|input| binding(&mut input.clone()).is_some_and(|(own, _)| own == *name)));
        match variable.mutability {
            Some(_) => {}
            None if in_signature => self.needs_mut.push(name.clone()),
            None => self.once.extend(quote_spanned!(ours()=> #cfgs let mut #name = #name;)),
        }
    }
}

/// An argument's name and its `mut`, unless it is a pattern.
fn binding(input: &mut FnArg) -> Option<(Ident, &mut Option<Token![mut]>)> {
    match input {
        FnArg::Receiver(receiver) => Some((receiver.self_token.into(), &mut receiver.mutability)),
        FnArg::Typed(typed) => match &mut *typed.pat {
            Pat::Ident(plain) if plain.by_ref.is_none() => {
                Some((plain.ident.clone(), &mut plain.mutability))
            }
            _ => None,
        },
    }
}

/// Whether the body might move its `&mut self`, and can have it renamed: `"{self}"` cannot.
fn may_move_self(body: &Scan) -> bool {
    body.any(|place| place.is_whole("self") || place.captures("self"))
        && !body.any(|place| place.formats("self"))
}
