//! Refuses, with advice, whatever could not be retried correctly.

use retry_settings::schedule::{Conflict, Schedule, UNLIMITED};
use syn::{Error, Expr, Result};

use crate::function::Function;
use crate::options::{Fact, Key, Literal, Options, Setting, Takes};
use crate::ownership;
use crate::scan::{Place, Scan};
use crate::tokens::refuse;
use crate::variables::Passed;

pub fn check(options: &Options, function: &Function) -> Result<()> {
    signature(options, function)?;
    schedule(options)?;
    dependency(options)?;
    for setting in options.all() {
        unquoted_word(setting, function)?;
        guard(setting)?;
        async_hook(setting, function)?;
    }
    if let Some(idempotent) = options.get(Key::Idempotent).filter(|_| options.has(Key::When)) {
        return idempotent.refuse("`idempotent` and `when` both say which errors to retry; keep one, and call `classify::idempotent::error` from `when` if you need both");
    }
    if let Some(hook) = options.get(Key::OnRetryOk).filter(|_| !options.has(Key::WhenOk)) {
        return hook.refuse("without `when_ok` no `Ok` is retried, so `on_retry_ok` would never run; add `when_ok`, or write `on_retry`");
    }
    ownership::check_names(options, function)?;
    ownership::check_shadows(options, function)?;
    if function.is_async() { future(options, function) } else { blocking(options, function) }?;
    ownership::check_reuse(options, function)
}

fn async_hook(setting: &Setting, function: &Function) -> Result<()> {
    let key = setting.key;
    if let Some(Expr::Closure(closure)) = setting.expression().filter(|_| key.is(Fact::Hook)) {
        if closure.asyncness.is_none() && matches!(*closure.body, Expr::Async(_)) {
            return setting.refuse(format!("nothing would await this block; write `async` before the closure, as in `{key} = async |..| {{ .. }}`"));
        }
    }
    let Some(closure) = setting.async_closure().filter(|_| key.is(Fact::Hook)) else {
        return Ok(());
    };
    if !function.is_async() {
        setting.refuse(format!("a blocking function cannot await its `{key}`; remove `async` here, or write an `async fn`"))
    } else if closure.inputs.len() == if key == Key::OnRetryOk { 2 } else { 1 } {
        Ok(())
    } else {
        setting.refuse(key.how_to_write())
    }
}

fn signature(options: &Options, function: &Function) -> Result<()> {
    if let Some(keyword) = function.item.signature.constness {
        return Err(Error::new(
            keyword.span,
            "a `const fn` cannot wait between attempts; remove `const`",
        ));
    }
    if let Some(attribute) =
        function.item.attributes.iter().find(|attribute| attribute.path().is_ident("track_caller"))
    {
        let message = "`#[track_caller]` would report a place inside the retry loop; put it on a function that calls this one";
        return Err(Error::new_spanned(attribute, message));
    }
    match options.first(Fact::NeedsError) {
        Some(setting @ Setting { key, .. }) if function.returns_option => setting.refuse(format!(
            "`{key}` needs an error, and an `Option` has none; return a `Result`, or remove `{key}`"
        )),
        _ => Ok(()),
    }
}

fn schedule(options: &Options) -> Result<()> {
    let duration = |key| match options.literal(key) {
        Some(Literal::Duration(duration)) => Some(*duration),
        _ => None,
    };
    let word = |key| match options.literal(key) {
        Some(Literal::Word(word)) => Some(*word),
        _ => None,
    };
    let given: Vec<_> = options.all().iter().map(|setting| setting.key.name()).collect();
    let schedule = Schedule {
        given: &given,
        base: duration(Key::Base),
        cap: duration(Key::Cap),
        backoff: word(Key::Backoff),
        is_decorrelated: word(Key::Jitter) == Some("decorrelated"),
    };
    let Some(Conflict { setting: name, message }) = schedule.conflict() else { return Ok(()) };
    let setting = options.all().iter().find(|setting| setting.key.name() == name);
    setting.map_or(Ok(()), |setting| setting.refuse(message))
}

fn dependency(options: &Options) -> Result<()> {
    if options.has(Key::Via) {
        return Ok(());
    }
    if let Some(key) = options.get(Key::Keyed) {
        return key.refuse("`key` keeps separate state in a `Dependency`; add `via = DEPENDENCY`");
    }
    options.learnt_hedge().map_or(Ok(()), |hedge| {
        hedge.refuse(r#"only a `Dependency` learns the delay; add `via = DEPENDENCY`, or write `hedge = "50ms"`"#)
    })
}

fn unquoted_word(setting: &Setting, function: &Function) -> Result<()> {
    let words = match setting.key.row().takes {
        Takes::Count => &[UNLIMITED],
        Takes::WordOrExpression(words) => words,
        _ => return Ok(()),
    };
    let Some(Expr::Path(path)) = setting.expression() else { return Ok(()) };
    match path.path.get_ident() {
        Some(word)
            if words.iter().any(|known| word == known) && function.variable(word).is_none() =>
        {
            refuse(word, format!(r#"this word goes in quotes: `{} = "{word}"`"#, setting.key))
        }
        _ => Ok(()),
    }
}

fn guard(setting: &Setting) -> Result<()> {
    let (Some(guard), Some(place)) = (setting.key.guard(), setting.expression()) else {
        return Ok(());
    };
    if Scan::of(place).any(|place| place.is(guard) && place.precedes(':')) {
        let key = if setting.key == Key::Via { "dependency" } else { setting.key.name() }
            .replace('_', " ");
        return setting.refuse_value(format!("this would be a new {key} for each call, protecting nothing; keep one in a `static`, a field or an `Arc`, and name it here"));
    }
    Ok(())
}

fn future(options: &Options, function: &Function) -> Result<()> {
    if let Some(isolate) = options.get(Key::Isolate) {
        return isolate
            .refuse("`isolate` is for blocking functions; `timeout` alone cuts off an async one");
    }
    if !options.has(Key::Hedge) {
        return Ok(());
    }
    if let Some(keep) = options.get(Key::Keep) {
        return keep.refuse(
            "hedged attempts run at once, so they cannot share what `keep` names; use `clone`",
        );
    }
    if let Some(sleep) = options.get(Key::Sleep) {
        return sleep.refuse(
            "a hedged call waits beside running attempts, on the built-in timer; remove `sleep`",
        );
    }
    match function.variables.iter().find(|variable| variable.is_mutable_borrow()) {
        Some(variable) => refuse(
            &variable.name,
            "hedged attempts run at once, so they cannot share a `&mut`; take it by `&`, or by value with `clone`",
        ),
        None => Ok(()),
    }
}

fn blocking(options: &Options, function: &Function) -> Result<()> {
    if let Some(hedge) = options.get(Key::Hedge) {
        return hedge.refuse("`hedge` runs attempts side by side, which needs an `async fn`");
    }
    if let Some(isolate) = options.get(Key::Isolate) {
        return isolated(isolate, options, function);
    }
    let Some(timeout) = options.get(Key::Timeout) else { return Ok(()) };
    if let [attempt] = options.names(Key::Attempt) {
        let (name, body) = (attempt.to_string(), &function.scan);
        let reads_limit =
            |place: &Place| place.is_variable(&name) && place.word_after(1) == Some("remaining");
        if body.any(reads_limit) {
            return Ok(());
        }
        if let Some(other) = body.find(|place| place.binds(&name)) {
            let message = format!(
                "this `{name}` hides the attempt, so `timeout` might do nothing; rename one of them, and give the attempt's `remaining()` to the socket"
            );
            return Err(Error::new(other, message));
        }
        if body.any(|place| place.is_whole(&name)) {
            return Ok(());
        }
    }
    timeout.refuse(
        "blocking code cannot be interrupted, so this `timeout` would do nothing; add `attempt = a` and give `a.remaining()` to the socket, or add `isolate` and a `bulkhead`",
    )
}

fn isolated(isolate: &Setting, options: &Options, function: &Function) -> Result<()> {
    if !options.has(Key::Bulkhead) {
        return isolate.refuse(
            "`isolate` needs a `bulkhead`, so that abandoned worker threads are bounded; add `bulkhead = SLOTS`",
        );
    }
    if !options.any(Fact::LimitsTime) {
        return isolate.refuse(
            "`isolate` lets a time limit abandon an attempt, and there is none; add `timeout`",
        );
    }
    if let Some(keep) = options.get(Key::Keep) {
        return keep
            .refuse("an abandoned worker could still be using what `keep` names; use `clone`");
    }
    match function.variables.iter().find(|variable| {
        !matches!(variable.passed, Passed::ByValue) && function.scan.mentions(&variable.name)
    }) {
        Some(borrowed) => {
            let name = &borrowed.name;
            let owned =
                if borrowed.is_self() { "`self: Arc<Self>`" } else { "an owned value or an `Arc`" };
            refuse(
                name,
                format!(
                    "an abandoned worker outlives the call, so it cannot borrow `{name}`; take {owned}, and add `clone({name})`"
                ),
            )
        }
        None => Ok(()),
    }
}
