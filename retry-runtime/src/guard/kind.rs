//! What the compiler knows about a call's guards. The attribute and the builder both go by it.

/// A truth that is known at compile time.
pub trait Flag {
    const IS_SET: bool;

    type Or<Other: Flag>: Flag;
    type Pick<IfSet, Otherwise>;
}

/// The flag is set.
pub struct Yes;
/// The flag is not set.
pub struct No;

impl Flag for Yes {
    const IS_SET: bool = true;

    type Or<Other: Flag> = Self;
    type Pick<IfSet, Otherwise> = IfSet;
}

impl Flag for No {
    const IS_SET: bool = false;

    type Or<Other: Flag> = Other;
    type Pick<IfSet, Otherwise> = Otherwise;
}

/// What a guard, or several together, can do to a call.
pub trait Kind {
    /// It can abort a call whose attempts cannot be cut off, which is a blocking one.
    type Refuses: Flag;
    /// It can abort an async or an isolated call.
    type Aborts: Flag;
    /// It makes no sense unless the function returns an error, which an `Option` does not.
    type NeedsError: Flag;
    /// It limits each attempt, which a blocking body must see to itself.
    type HasTimeout: Flag;
    /// It bounds the worker threads of isolated attempts.
    type BoundsWorkers: Flag;

    /// It sets a time limit. A call with none need not look for one.
    const IS_TIMED: bool;
    /// It goes through a dependency.
    type HasVia: Flag;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident: $refuses:ty, $aborts:ty, $error:ty, $timeout:ty, $workers:ty, $via:ty, $timed:literal;)*) => {$(
        $(#[$doc])*
        pub struct $kind;

        impl Kind for $kind {
            type Refuses = $refuses;
            type Aborts = $aborts;
            type NeedsError = $error;
            type HasTimeout = $timeout;
            type BoundsWorkers = $workers;
            type HasVia = $via;

            const IS_TIMED: bool = $timed;
        }
    )*};
}

kinds! {
    /// It never takes a call's own result away.
    Quiet: No, No, No, No, No, No, false;
    /// It can refuse an attempt.
    Refusing: Yes, Yes, Yes, No, No, No, false;
    /// It can refuse an attempt, and bounds those in flight.
    Bounding: Yes, Yes, Yes, No, Yes, No, false;
    /// It limits each attempt.
    Timeout: No, Yes, Yes, Yes, No, No, true;
    /// It limits the call, and may have passed before the call starts.
    Deadline: Yes, Yes, No, No, No, No, true;
    /// It limits the call, and is known to leave time for a first attempt.
    LiteralDeadline: No, Yes, No, No, No, No, true;
    /// It is a dependency, which can refuse an attempt and limits the call.
    Via: Yes, Yes, Yes, No, No, Yes, true;
}

impl<A: Kind, B: Kind> Kind for (A, B) {
    type Refuses = <A::Refuses as Flag>::Or<B::Refuses>;
    type Aborts = <A::Aborts as Flag>::Or<B::Aborts>;
    type NeedsError = <A::NeedsError as Flag>::Or<B::NeedsError>;
    type HasTimeout = <A::HasTimeout as Flag>::Or<B::HasTimeout>;
    type BoundsWorkers = <A::BoundsWorkers as Flag>::Or<B::BoundsWorkers>;
    type HasVia = <A::HasVia as Flag>::Or<B::HasVia>;

    const IS_TIMED: bool = A::IS_TIMED || B::IS_TIMED;
}
