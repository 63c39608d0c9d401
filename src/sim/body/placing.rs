//! Moving a whole body, as it is.

use glam::{DAffine3, DQuat, DVec3};

use super::state::Body;
use crate::mesh::ParticleId;

impl Body {
    /// Moves it with its pins and its rig, and turns it about its centre of mass.
    pub(crate) fn move_rigidly(&mut self, shift: DVec3, turn: DQuat) {
        let center = self.center_of_mass();
        let motion = DAffine3::from_rotation_translation(turn, center + shift - turn * center);
        for pin in self.pins().collect::<Vec<_>>() {
            if let Some(pivot) = self.pin_pivot(pin) {
                self.set_pin_pivot(pin, motion.transform_point3(pivot));
            }
        }
        for particle in (0..self.positions().len()).map(ParticleId::new) {
            let position = motion.transform_point3(self.positions()[particle]);
            self.set_particle(particle, position, turn * self.velocities()[particle]);
        }
        self.move_rig(motion);
    }
}
