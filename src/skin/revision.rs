//! Telling how much of a skin has changed since it was last seen.

use crate::mesh::Revision;

/// Stands for a [`Skin`](crate::Skin)'s vertices at one time. The default stands for none at all.
///
/// No token is ever given to other vertices, so one stays good through skipped frames, undo, and
/// clones that go their own ways.
///
/// ```
/// # use tetskin::{mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// let mut skin = Skin::default();
/// skin.rebuild(world.body(id));
/// assert_eq!(skin.change_since(SkinRevision::default()), SkinChange::Layout);
///
/// let uploaded = skin.revision();
/// assert_eq!(skin.change_since(uploaded), SkinChange::Nothing);
///
/// world.step();
/// skin.rebuild(world.body(id));
/// assert_eq!(skin.change_since(uploaded), SkinChange::Vertices);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SkinRevision {
    layout: Option<Revision>,
    vertices: Option<Revision>,
}

/// How much of a skin may have changed. Each variant includes those before it, and compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SkinChange {
    /// It is as it was, as when the body is asleep.
    Nothing,
    /// Positions, normals and tangents, and an overlay's colours. The vertices keep their order.
    Vertices,
    /// Anything, including the number of vertices, the indices and the exposed range. It follows an
    /// edit to the mesh, a new look, or a change to a surface ring.
    Layout,
}

impl SkinRevision {
    pub(super) fn renew_layout(&mut self) {
        self.layout = Some(Revision::next());
    }

    pub(super) fn renew_vertices(&mut self) {
        self.vertices = Some(Revision::next());
    }

    pub(crate) fn change_since(self, seen: Self) -> SkinChange {
        if self.layout != seen.layout {
            SkinChange::Layout
        } else if self.vertices != seen.vertices {
            SkinChange::Vertices
        } else {
            SkinChange::Nothing
        }
    }
}
