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
        let key = setting.key;
        let (Some(guard), Some(place)) = (key.guard(), setting.expression()) else {
            return TokenStream::new();
        };
        let at = self.at(key);
        let (runtime, guard) = (self.options.runtime_at(at), Ident::new(guard, at));
        let (borrowed, is_returned) = self.borrow_lasting(key, place);
        // A method call, so that it finds the guard behind whatever derefs to it.
        let found = quote_spanned! {at=> {
            use #runtime::__private::Place as _;
            #runtime::__private::guard::<#runtime::#guard>(#borrowed.as_retry_guard())
        }};
        let local = self.store(key.name(), &found);

        let place = Scan::of(place);
        let cannot_borrow = (self.function.variables.iter())
            .any(|variable| self.cannot_stay_borrowed(variable) && place.mentions(&variable.name));
        self.adapt(
            key,
            if cannot_borrow || (is_returned && self.function.tail.is_some()) {
                "share_guard"
            } else {
                "borrow_guard"
            },
            &local,
        )
    }

    /// With `via`, tells the dependency the key, and binds what it decides to `setup`.
    pub fn set_up(&mut self, guards: TokenStream) -> TokenStream {
        if self.options.has(Key::Via) {
            let (private, wants_hedge) = (&self.private, self.options.learnt_hedge().is_some());
            let set_key = self.options.expression(Key::Keyed).map(|key| {
                let arguments = quote_spanned!(self.at(Key::Keyed)=> &mut #guards, &(#key));
                self.adapt(Key::Keyed, "set_key", &arguments)
            });
            let set_key = set_key.into_iter();
            self.values.extend(quote_spanned! {ours()=>
                // A local that is borrowed would take room in a future after it has been moved.
                let (setup, #guards) = {
                    let mut #guards = #guards;
                    #(#set_key;)*
                    (#private::set_up(&mut #guards, #wants_hedge), #guards)
                };
            });
        }
        guards
    }

    /// A borrow of `place`, and whether a function returned it. The borrow checker refuses any
    /// temporary, which would be a new guard for each call; the two usual kinds get words of their own.
    fn borrow_lasting(&mut self, option: Key, place: &Expr) -> (TokenStream, bool) {
        let at = self.at(option);
        match place {
            Expr::Reference(reference) => self.borrow_lasting(option, &reference.expr),
            Expr::Call(_) | Expr::MethodCall(_) => {
                let checked = self.adapt(option, "returned_guard", &place.to_token_stream());
                (self.store("returned", &checked), true)
            }
            _ if is_constant(place) => {
                (self.adapt(option, "static_guard", &quote_spanned!(at=> &#place)), false)
            }
            _ => (quote_spanned!(at=> (&#place)), false),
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
