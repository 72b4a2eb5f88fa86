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
    /// It goes through a dependency.
    type HasVia: Flag;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident: $refuses:ty, $aborts:ty, $error:ty, $timeout:ty, $workers:ty;)*) => {$(
        $(#[$doc])*
        pub struct $kind;

        impl Kind for $kind {
            type Refuses = $refuses;
            type Aborts = $aborts;
            type NeedsError = $error;
            type HasTimeout = $timeout;
            type BoundsWorkers = $workers;
            type HasVia = No;
        }
    )*};
}

kinds! {
    /// It never takes a call's own result away.
    Quiet: No, No, No, No, No;
    /// It can refuse an attempt.
    Refusing: Yes, Yes, Yes, No, No;
    /// It can refuse an attempt, and bounds those in flight.
    Bounding: Yes, Yes, Yes, No, Yes;
    /// It limits each attempt.
    Timeout: No, Yes, Yes, Yes, No;
    /// It limits the call, and may have passed before the call starts.
    Deadline: Yes, Yes, No, No, No;
    /// It limits the call, and is known to leave time for a first attempt.
    LiteralDeadline: No, Yes, No, No, No;
}

/// A dependency, which can refuse an attempt and limits the call.
pub struct Via;

impl Kind for Via {
    type Refuses = Yes;
    type Aborts = Yes;
    type NeedsError = Yes;
    type HasTimeout = No;
    type BoundsWorkers = No;
    type HasVia = Yes;
}

impl<A: Kind, B: Kind> Kind for (A, B) {
    type Refuses = <A::Refuses as Flag>::Or<B::Refuses>;
    type Aborts = <A::Aborts as Flag>::Or<B::Aborts>;
    type NeedsError = <A::NeedsError as Flag>::Or<B::NeedsError>;
    type HasTimeout = <A::HasTimeout as Flag>::Or<B::HasTimeout>;
    type BoundsWorkers = <A::BoundsWorkers as Flag>::Or<B::BoundsWorkers>;
    type HasVia = <A::HasVia as Flag>::Or<B::HasVia>;
}
