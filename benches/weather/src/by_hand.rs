//! This library's guards, with no `Dependency`.

use std::sync::Arc;
use std::time::Duration;

use retry_runtime::{Breaker, Budget, Policy};

use crate::peers::first_wait;
use crate::world::{Client, Fault, client};

/// A deadline, a budget and a breaker, with fixed numbers.
pub fn by_hand(deadline: Duration) -> Client {
    let breaker = Breaker::failure_rate(0.5, 100, 5 * deadline).with_min_calls(20);
    let guards = Arc::new((Budget::new(0.2, 100), breaker));
    client(move |link| {
        let guards = Arc::clone(&guards);
        async move {
            let call = Policy::new(first_wait(deadline), deadline, 3).builder().deadline(deadline);
            let call = call.budget(&guards.0).breaker(&guards.1).when(|f: &Fault| f.verdict());
            call.run_async(|| link.clone().request()).await.is_ok()
        }
    })
}
