//! The numbers by which tables name bodies.

use crate::error::{Error, Result};
use crate::world::{BodyId, World};

/// The body that a `body` key names.
pub(super) fn body_numbered(number: usize, world: &World) -> Result<BodyId> {
    let (id, _) = world.bodies().nth(number).ok_or_else(|| {
        let count = world.bodies().count();
        Error::invalid(format_args!(
            "`body` is {number}, but the scene has {count}, counted from 0"
        ))
    })?;
    Ok(id)
}

/// A body's place in the saved scene. `None` if it has been removed.
pub(super) fn number_of(body: BodyId, world: &World) -> Option<usize> {
    world.bodies().position(|(id, _)| id == body)
}
