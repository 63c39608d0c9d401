//! The `[camera]` table.

use serde::{Deserialize, Serialize};

use super::values::Vector;
use crate::error::{Result, ensure};
use crate::scene::camera::Camera;
use crate::scene::contents::Scene;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [camera] table")]
pub(super) struct CameraTable {
    eye: Option<Vector>,
    target: Option<Vector>,
    fov: Option<f64>,
}

impl CameraTable {
    /// A key that is left out comes from the camera that frames the scene in a square picture.
    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        let framing = scene.view(1.0);
        let eye = self.eye.map_or(framing.eye, Into::into);
        let target = self.target.map_or(framing.target, Into::into);
        let fov = self.fov.unwrap_or(framing.fov);
        ensure!(eye != target, "`eye` and `target` must differ");
        ensure!(
            (Camera::MIN_FOV..=Camera::MAX_FOV).contains(&fov),
            "`fov` must be from {} to {} degrees, not {fov}",
            Camera::MIN_FOV,
            Camera::MAX_FOV
        );
        scene.camera = Some(Camera { eye, target, fov });
        Ok(())
    }

    pub fn of(camera: Camera) -> Self {
        Self {
            eye: Some(camera.eye.into()),
            target: Some(camera.target.into()),
            fov: Some(camera.fov),
        }
    }
}
