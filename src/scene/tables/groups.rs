//! The `groups` and `collides_with` keys, which bodies and colliders share.

use crate::sim::CollisionGroups;

/// The collision groups that the keys describe.
pub(super) fn read(groups: Option<u32>, collides_with: Option<u32>) -> CollisionGroups {
    let default = CollisionGroups::default();
    CollisionGroups::new(
        groups.unwrap_or(default.groups),
        collides_with.unwrap_or(default.collides_with),
    )
}

/// The `groups` key, which is left out at its default.
pub(super) fn groups_of(given: CollisionGroups) -> Option<u32> {
    (given.groups != CollisionGroups::default().groups).then_some(given.groups)
}

/// The `collides_with` key, which is left out at its default.
pub(super) fn collides_with_of(given: CollisionGroups) -> Option<u32> {
    (given.collides_with != CollisionGroups::default().collides_with).then_some(given.collides_with)
}
