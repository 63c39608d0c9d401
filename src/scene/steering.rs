//! Moving a scene's tools from a program, and reading what they feel.

use glam::{DQuat, DVec3};

use super::contents::Scene;
use super::items::Item;
use super::motion::Motion;
use super::object::Object;
use super::reports::{tension_in, torque_on};
use crate::error::{Error, Result, ensure};
use crate::mesh::MAX_COORDINATE;

/// What something felt in the last step. What its kind cannot feel is zero.
///
/// See [`Scene::steer`] for an example.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Load {
    /// Of the flesh on a pin, a collider or a scheduled cut's blade, in newtons.
    pub force: DVec3,
    /// Likewise on a pin or a collider, about its pivot, in newton metres.
    pub torque: DVec3,
    /// In a tie or a physical ring, in newtons.
    pub tension: f64,
}

impl Scene {
    /// Over the next step, moves a collider or a grab to a point, or a pin to an offset from where it was made.
    /// A collider or a pin also turns, if a rotation is given.
    ///
    /// It fails, and moves nothing, where the calls of [`World`](crate::World) would ignore a number, and if a
    /// script would undo the move.
    ///
    /// ```
    /// use tetskin::{Scene, Tables, glam::DVec3};
    ///
    /// let mut scene = Scene::from_toml("[[body]]\nmesh = 'builtin:cube'\nsize = 0.1\ncenter = [0, 0.05, 0]", "")?;
    /// let probe = scene.add_tables(&Tables::new("[[collider]]\nshape = 'sphere'\nradius = 0.02\nposition = [0, 0.12, 0]"))?[0];
    /// for frame in 1..=10 {
    ///     scene.steer(probe, DVec3::Y * (0.12 - 0.001 * f64::from(frame)), None)?;
    ///     scene.step();
    /// }
    /// assert!(scene.load_on(probe)?.force.y > 0.0);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn steer(&mut self, item: Item, to: DVec3, rotation: Option<DQuat>) -> Result<()> {
        self.require(item)?;
        let kind = item.kind();
        ensure!(
            to.abs().cmple(DVec3::splat(MAX_COORDINATE)).all(),
            "a {kind} can be moved only to what is finite, and within {MAX_COORDINATE:e} m"
        );
        ensure!(
            rotation.is_none_or(|rotation| rotation.normalize().is_finite()),
            "a rotation must be finite, and not zero"
        );
        ensure!(
            !self.is_moved_by_script(item),
            "the {kind} has a motion of its own, and cannot be moved as well"
        );
        match (item, rotation) {
            (Item::Collider(id), _) => {
                if let Some(collider) = self.world.collider_mut(id) {
                    match rotation {
                        Some(rotation) => collider.move_to_pose(to, rotation),
                        None => collider.move_to(to),
                    }
                }
            }
            (Item::Pin(id, pin), _) => {
                let body = self.world.body_mut(id);
                body.move_pin(pin, to);
                if let Some(rotation) = rotation {
                    body.turn_pin(pin, rotation);
                }
            }
            (Item::Grab(id, grab), None) => self.world.body_mut(id).move_grab(grab, to),
            (Item::Grab(..), Some(_)) => return Err(Error::invalid("a grab cannot be turned")),
            _ => return Err(Error::invalid(format_args!("a {kind} cannot be moved"))),
        }
        Ok(())
    }

    /// What something felt in the last step. It fails if that has been removed.
    pub fn load_on(&self, item: Item) -> Result<Load> {
        self.require(item)?;
        Ok(item
            .object()
            .map(|object| self.load_of(object))
            .unwrap_or_default())
    }

    pub(crate) fn load_of(&self, object: Object) -> Load {
        Load {
            force: self.force_on(object).unwrap_or_default(),
            torque: torque_on(object, &self.world).unwrap_or_default(),
            tension: tension_in(object, &self.world).unwrap_or_default(),
        }
    }

    fn is_moved_by_script(&self, item: Item) -> bool {
        let timeline = &self.timeline;
        let motion = match item {
            Item::Pin(body, pin) => timeline.pin(body, pin).map(|script| &script.motion),
            Item::Collider(id) => timeline.collider(id).map(|script| &script.motion),
            Item::Grab(_, id) => timeline.grab(id).map(|grab| &grab.motion),
            _ => None,
        };
        motion.is_some_and(|motion| *motion != Motion::Steady(DVec3::ZERO))
    }
}
