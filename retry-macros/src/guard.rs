//! The options that name a guard.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Expr;

use crate::call::Call;
use crate::options::{Fact, Key, Setting};
use crate::scan::Scan;
use crate::schedule::is_constant;
use crate::tokens::ours;
use crate::variables::{Passed, Variable};

impl Call<'_> {
    /// Holds a guard for the call.
    pub fn guard(&mut self, setting: &Setting) -> TokenStream {
        let (private, key) = (self.private.clone(), setting.key);
        let (Some(guard), Some(place)) = (key.guard(), setting.expression()) else {
            return TokenStream::new();
        };
        let at = self.at(key);
        let (runtime, guard) = (self.options.runtime_at(at), Ident::new(guard, at));
        let borrowed = self.borrow_lasting(key, place);
        let local = self.store(
            key.name(),
            &quote_spanned!(at=> #runtime::__private::guard::<#runtime::#guard>(#borrowed)),
        );

        let place = Scan::of(place);
        let cannot_borrow = (self.function.variables.iter())
            .any(|variable| self.cannot_stay_borrowed(variable) && place.mentions(&variable.name));
        let held =
            self.adapt(key, if cannot_borrow { "share_guard" } else { "borrow_guard" }, &local);
        self.store(key.name(), &quote_spanned!(ours()=> #private::Present(#held)))
    }

    /// A borrow of `place`. The borrow checker refuses any temporary, which would be a new guard
    /// for each call; the two usual kinds get words of their own.
    fn borrow_lasting(&self, option: Key, place: &Expr) -> TokenStream {
        let at = self.at(option);
        match place {
            Expr::Reference(reference) => self.borrow_lasting(option, &reference.expr),
            Expr::Call(_) | Expr::MethodCall(_) => {
                let checked = self.adapt(option, "returned_guard", &place.to_token_stream());
                quote_spanned!(at=> &#checked.0)
            }
            _ if is_constant(place) => {
                self.adapt(option, "static_guard", &quote_spanned!(at=> &#place))
            }
            _ => quote_spanned!(at=> &#place),
        }
    }

    fn cannot_stay_borrowed(&self, variable: &Variable) -> bool {
        let moves_into_future =
            self.function.tail.as_ref().is_some_and(|tail| tail.rebindings.is_none());
        let is_exclusive = variable.is_mutable_borrow()
            || variable.mutability.is_some()
            || self.options.names(Key::Keep).contains(&variable.name);
        let may_be_consumed = matches!(variable.passed, Passed::ByValue)
            && (self.options.each(Fact::CalledLast).into_iter().filter_map(Setting::expression))
                .any(|function| Scan::of(function).mentions(&variable.name));
        moves_into_future || is_exclusive || may_be_consumed
    }
}
