//! Steers how an attempt's closure or `async` block is typed, and what it captures.

use crate::outcome::Shape;

/// Never called: `if false { return pin_output(shape) }` gives an `async` block its output type.
#[must_use]
pub fn pin_output<R>(_: Shape<R>) -> R {
    unreachable!("only its type is used")
}

/// Makes a block capture a variable by `&mut`, which is `Send` where `&` would need `Sync`.
#[inline]
pub fn touch<T: ?Sized>(_: &mut T) {}

/// A value that a block captures by move even if it is `Copy`, while it borrows the rest.
pub struct Owned<T>(pub T);

impl<T> Owned<T> {
    /// Call it inside the block.
    #[inline]
    pub fn take(self) -> T {
        self.0
    }
}
