//! Moving a model's triangles by its rig.

use glam::DAffine3;

use super::model::Surface;
use crate::error::{Error, Result};
use crate::rig::{Influences, Pose, Rigging};

impl Surface {
    /// The model in a pose of its rig, with no rig. Fails if it has none, or the pose is not that rig's.
    ///
    /// ```no_run
    /// let fox = tetskin::io::load_surface("fox.glb")?;
    /// let leaping = fox.posed(&fox.rig().unwrap().pose("Run", 0.4)?)?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn posed(&self, pose: &Pose) -> Result<Self> {
        let rigging = self
            .rigging
            .as_ref()
            .ok_or_else(|| Error::invalid("the model has no rig"))?;
        rigging.rig.check_pose(pose)?;
        let mut posed = self.unposed(rigging);
        posed.move_corners(rigging, |influences| {
            let morph = DAffine3::from_translation(influences.morph_offset(&pose.morphs));
            rigging.placement * influences.matrix(&pose.joints) * morph
        });
        posed.checked()
    }

    /// The model with no rig, and with each corner where it is before the morph targets and the joints move it.
    pub(crate) fn unposed(&self, rigging: &Rigging) -> Self {
        let pose = rigging.placed_rest_pose();
        let mut unposed = self.clone();
        unposed.rigging = None;
        unposed.move_corners(rigging, |influences| influences.unposing(&pose));
        unposed
    }

    /// Gives each corner a transform of its own. A triangle that those mirror is turned round.
    fn move_corners(&mut self, rigging: &Rigging, transform_of: impl Fn(&Influences) -> DAffine3) {
        for triangle in 0..self.triangles.len() {
            let shading = &mut self.shading[triangle];
            let mut determinants = 0.0;
            for (corner, place) in shading.influences.into_iter().enumerate() {
                let transform = transform_of(&rigging.influences[place as usize]);
                let at = &mut self.triangles[triangle][corner];
                *at = transform.transform_point3(*at);
                determinants += transform.matrix3.determinant();
                if let Some(normals) = &mut shading.normals {
                    let turned =
                        transform.matrix3.inverse().transpose() * normals[corner].as_dvec3();
                    normals[corner] = turned.normalize_or(normals[corner].into()).as_vec3();
                }
            }
            if determinants < 0.0 {
                self.turn_round(triangle);
            }
        }
    }
}
