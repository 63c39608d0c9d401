//! Telling whether the user has changed a scene.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::mesh::Revision;
use crate::ring::{Ring, RingId};
use crate::scene::Scene;
use crate::sim::{Body, Collider, CollisionGroups, ForceId, Material, Noise, PinId};
use crate::skin::Look;
use crate::world::{BodyId, ColliderId, FieldId, Settings};

/// All that the app can change in a scene, in a form that is cheap to take and to compare.
///
/// Stepping the world changes it too, so two are compared only if no step lies between them. A new
/// control for something that is not here needs a field, or its changes will not be undone.
#[derive(PartialEq)]
pub(super) struct Fingerprint {
    frame: u64,
    settings: Settings,
    bodies: Vec<BodyPrint>,
    looks: Vec<Look>,
    colliders: Vec<ColliderPrint>,
    fields: Vec<(FieldId, Noise)>,
}

#[derive(PartialEq)]
struct BodyPrint {
    id: BodyId,
    /// It changes with a cut, and with new UVs.
    mesh: Revision,
    pose: Revision,
    material: Material,
    self_collision: bool,
    mask: u32,
    groups: CollisionGroups,
    forces: Vec<(ForceId, DVec3)>,
    pins: Vec<PinId>,
    rings: Vec<(RingId, Ring)>,
}

#[derive(PartialEq)]
struct ColliderPrint {
    id: ColliderId,
    /// A shape never changes, so its address stands for it.
    shape: usize,
    position: DVec3,
    rotation: DQuat,
    friction: Option<f64>,
    groups: CollisionGroups,
}

impl Fingerprint {
    pub fn of(scene: &Scene) -> Self {
        let world = &scene.world;
        let bodies = world.bodies().map(|(id, body)| BodyPrint::of(id, body));
        let looks = scene
            .skins()
            .map(|(_, skin)| without_view_settings(&skin.look));
        let colliders = world
            .colliders()
            .map(|(id, collider)| ColliderPrint::of(id, collider));
        let fields = world.fields().map(|(id, field)| (id, field.noise()));
        Self {
            frame: world.frame(),
            settings: world.settings(),
            bodies: bodies.collect(),
            looks: looks.collect(),
            colliders: colliders.collect(),
            fields: fields.collect(),
        }
    }
}

impl BodyPrint {
    fn of(id: BodyId, body: &Body) -> Self {
        Self {
            id,
            mesh: body.mesh().revision(),
            pose: body.pose(),
            material: body.material(),
            self_collision: body.self_collision(),
            mask: body.mask(),
            groups: body.collision_groups(),
            forces: body.forces().collect(),
            pins: body.pins().collect(),
            rings: body.rings().map(|(id, ring)| (id, ring.clone())).collect(),
        }
    }
}

impl ColliderPrint {
    fn of(id: ColliderId, collider: &Collider) -> Self {
        Self {
            id,
            shape: Arc::as_ptr(&collider.shape).addr(),
            position: collider.position(),
            rotation: collider.rotation(),
            friction: collider.friction(),
            groups: collider.collision_groups(),
        }
    }
}

/// Copies the parts of a look that the panel's View section sets. They are ways of looking at a
/// body, and not changes to it.
pub(super) fn copy_view_settings(from: &Look, to: &mut Look) {
    to.uv_storage = from.uv_storage;
    to.smooth = from.smooth;
    to.rings = from.rings;
    to.overlay = from.overlay;
}

fn without_view_settings(look: &Look) -> Look {
    let mut look = look.clone();
    copy_view_settings(&Look::default(), &mut look);
    look
}
