//! Collision groups: which bodies and colliders can touch which.

/// The groups that a body or a collider is in, and those that it collides with, a bit for each.
///
/// Two things touch only if each is in a group that the other collides with. That goes for two
/// pieces of one body too. The floor touches every body.
///
/// ```
/// # use tetskin::{mesh::BoxBuilder, *};
/// # let mut debris = Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?;
/// // Debris meets everything except other debris.
/// const DEBRIS: u32 = 1 << 1;
/// debris.set_collision_groups(CollisionGroups::new(DEBRIS, !DEBRIS));
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollisionGroups {
    /// The groups that it is in.
    pub groups: u32,
    /// The groups that it collides with.
    pub collides_with: u32,
}

impl Default for CollisionGroups {
    /// It is in the first group, and collides with all.
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

impl CollisionGroups {
    /// It is in `groups`, and collides with those in `collides_with`.
    pub const fn new(groups: u32, collides_with: u32) -> Self {
        Self {
            groups,
            collides_with,
        }
    }

    pub(super) fn can_collide(self, other: Self) -> bool {
        self.groups & other.collides_with != 0 && other.groups & self.collides_with != 0
    }
}
