//! The flesh under the pointer, as an event is to name it.

use glam::DVec3;

use crate::app::session::Session;
use crate::scene::setup::rounded;
use crate::sim::{Hit, Ray};
use crate::world::BodyId;

/// In edges. The point is taken from just under the skin, so that rounding leaves it on its own side of a cut.
const INSET: f64 = 0.03;
/// In edges: the size for which the point is [`rounded`]. That moves it by much less than the inset.
const ROUNDING_SIZE: f64 = 30.0;

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub body: BodyId,
    pub hit: Hit,
    /// In the rest shape, so that it is the same flesh when the scene is played with another material.
    pub rest: DVec3,
}

impl Touch {
    pub fn under(ray: Ray, session: &mut Session) -> Option<Self> {
        let (id, hit) = session.stage.scene.raycast(ray)?;
        let body = session.scene().world.body(id);
        let edge = body.rest_metrics().edge;
        let rest = body.rest_point_near(hit.point - hit.normal * INSET * edge)?;
        Some(Self {
            body: id,
            hit,
            rest: rounded(rest, ROUNDING_SIZE * edge),
        })
    }
}
