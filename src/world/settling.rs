//! Settling: giving a body the stress that bears its loads in the shape that it was scanned in.

use glam::DVec3;

use super::state::World;
use crate::error::{Error, Result};
use crate::sim::{Body, BodyId, Statics};

/// The substeps differ a little from statics, so the stress is corrected by at most so many trial frames.
const MAX_TRIALS: usize = 6;
/// They end once the body moves by less than this share of how far it did with no such stress.
const TOLERANCE: f64 = 1e-3;
/// A part that vibrates within a frame is by then near its equilibrium, or up to twice as far. So this
/// share of what a trial moved is taken up as it is.
const TAKEN_UP: f64 = 0.4;

impl World {
    /// Takes a body's mesh to be the shape that it has under gravity, on its pins and the floor, as a scan
    /// of an organ is. It then stays as it is, until something else loads it or its supports change.
    ///
    /// It is given the stress that bears its weight, its `pressure` and its `prestretch` in that shape.
    /// So call this once it has its materials and its pins, and before it has deformed. Fails, and changes
    /// nothing, if the body is not in the world or is on neither a pin nor the floor.
    ///
    /// ```
    /// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
    /// let mut world = World::default();
    /// world.configure(|settings| settings.ground = None)?;
    /// let id = world.add(Body::new(BoxBuilder::new([0.2, 0.1, 0.1]).cells([6, 3, 3]).build()?, Material::default())?);
    /// world.body_mut(id).pin_where(|at| at.x < -0.099);
    /// world.settle(id)?;
    /// for _ in 0..30 {
    ///     world.step();
    /// }
    /// assert!(world.body(id).center_of_mass().length() < 1e-3);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn settle(&mut self, id: BodyId) -> Result<()> {
        let missing = || Error::invalid("the body is not in the world");
        let mut body = self.get(id).ok_or_else(missing)?.clone();
        body.unsettle();
        body.set_motion(DVec3::ZERO, DVec3::ZERO);
        let mut statics = Statics::solve(&body, &self.settings).ok_or_else(|| {
            Error::invalid("`settled` needs a body that is on a pin, or on the floor")
        })?;

        let seconds = self.settings.time_step * f64::from(self.settings.steps_per_frame());
        let goal = TOLERANCE * weighed_length(&body, &self.trial_frame(&body));
        let mut best = statics.strains();
        let mut least = f64::INFINITY;
        for _ in 0..MAX_TRIALS {
            body.set_settled_strains(statics.strains());
            let moves = self.trial_frame(&body);
            let length = weighed_length(&body, &moves);
            if length < least {
                least = length;
                best = statics.strains();
            }
            if length <= goal {
                break;
            }
            // Slow parts have gone ½ a t², which tells the force that is left on them.
            let force =
                |(&moved, &mass): (&DVec3, &f64)| moved * (2.0 * mass / (seconds * seconds));
            let forces: Vec<_> = moves.iter().zip(body.masses()).map(force).collect();
            let taken_up: Vec<_> = moves.iter().map(|&moved| moved * TAKEN_UP).collect();
            statics.add(&forces, &taken_up);
        }
        self.body_mut(id).set_settled_strains(best);
        Ok(())
    }

    /// How far each particle of a body would go in a frame, if it were alone.
    fn trial_frame(&self, body: &Body) -> Vec<DVec3> {
        let mut world = Self::default();
        world.settings = self.settings;
        let id = world.add(body.clone());
        for _ in 0..self.settings.steps_per_frame() {
            world.step();
        }
        let ends = world.body(id).positions().iter();
        ends.zip(body.positions())
            .map(|(end, start)| end - start)
            .collect()
    }
}

/// The root of the sum of mass times squared length.
fn weighed_length(body: &Body, moves: &[DVec3]) -> f64 {
    let squares = moves.iter().zip(body.masses());
    squares
        .map(|(moved, mass)| mass * moved.length_squared())
        .sum::<f64>()
        .sqrt()
}
