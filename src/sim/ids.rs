//! Names for the things in a world.

use std::sync::atomic::{AtomicU64, Ordering};

/// Declares a public id that wraps a number.
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u64);
    };
}
pub(crate) use id_type;

id_type! {
    /// Names a body in a [`World`](crate::World). It is never given to another.
    BodyId
}

id_type! {
    /// Names a collider in a [`World`](crate::World). It is never given to another.
    ColliderId
}

id_type! {
    /// Names a noise field in a [`World`](crate::World). It is never given to another.
    FieldId
}

/// Names a constraint. The public id of each kind of constraint wraps this number.
pub(crate) type ConstraintId = u64;

/// One counter serves the whole program, so that no two bodies give out the same id, and an undo
/// cannot rewind it. Only the order of ids matters to a result, and that is the order of the calls.
pub(super) fn next_constraint_id() -> ConstraintId {
    // It starts at 1, so that a particle's `Option` of its holder takes no extra room.
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
