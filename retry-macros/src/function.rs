//! The function under the attribute, and which part of it is one attempt.

use proc_macro2::{Group, Ident, TokenStream};
use quote::ToTokens;
use syn::{Error, Result, ReturnType, Type};

use crate::item::Item;
use crate::scan::Scan;
use crate::syntax::wrapped;
use crate::tail::{self, Tail};
use crate::tokens::inferring_impls;
use crate::variables::{self, Variable};

const NO_FAILURE: &str =
    "a retried function must return `Result` or `Option`, so that a failure can be seen";

pub struct Function {
    pub item: Item,
    /// What runs once per attempt.
    pub body: Group,
    /// The tokens of `body`, to search.
    pub scan: Scan,
    /// The type of an attempt's result, as it can be written inside the body.
    pub result: TokenStream,
    /// Whether the result is spelt `Option<..>`. Aliases are left to the compiler.
    pub returns_option: bool,
    /// What the body can use from outside.
    pub variables: Vec<Variable>,
    /// Present if the function builds its future by hand.
    pub tail: Option<Tail>,
}

impl Function {
    pub fn parse(item: TokenStream) -> Result<Self> {
        let mut item = Item::parse(item)?;
        let ReturnType::Type(_, output) = item.signature.output.clone() else {
            return Err(Error::new(item.signature.ident.span(), NO_FAILURE));
        };
        let output: &Type = &output;
        let scan = Scan::new(item.block.stream());
        let (tail, scan, body, result) = match tail::find(&mut item, &scan, output)? {
            Some((tail, body)) => {
                (Some(tail), Scan::new(body.stream()), body, &tail::output_of(output)?)
            }
            None => (None, scan, item.block.clone(), output),
        };
        if let Type::ImplTrait(hidden) = result {
            return Err(Error::new_spanned(hidden, format!("{NO_FAILURE}; name that type here")));
        }
        let lent = if tail.is_some() { tail::lent_by(output) } else { result };
        Ok(Self {
            returns_option: wrapped(result, "Option").is_some(),
            result: inferring_impls(result.to_token_stream()),
            variables: variables::collect(&item.signature, tail.as_ref(), &Scan::of(lent)),
            item,
            body,
            scan,
            tail,
        })
    }

    pub fn is_async(&self) -> bool {
        self.item.signature.asyncness.is_some() || self.tail.is_some()
    }

    pub fn variable(&self, name: &Ident) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == *name)
    }
}
