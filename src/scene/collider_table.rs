//! A scene file's `collider` tables.

use std::path::Path;

use glam::DVec3;
use serde::Deserialize;

use super::timeline::{Motion, ScriptedCollider};
use super::values::{Numbers, Vector};
use super::{Scene, builtin, placement, turn};
use crate::error::ensure;
use crate::{Collider, Error, Result, Shape, Surface, io};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[collider]] table")]
pub(super) struct ColliderTable {
    shape: ShapeName,
    radius: Option<f64>,
    height: Option<f64>,
    size: Option<Vector>,
    mesh: Option<String>,
    scale: Option<f64>,
    #[serde(default)]
    position: Vector,
    #[serde(default)]
    rotation: Vector,
    velocity: Option<Vector>,
    path: Option<Vec<Numbers<4>>>,
    name: Option<String>,
    friction: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ShapeName {
    Sphere,
    Capsule,
    Box,
    Mesh,
}

impl ColliderTable {
    pub fn add_to(&self, scene: &mut Scene, folder: &Path) -> Result<()> {
        use ShapeName::{Box, Capsule, Mesh, Sphere};
        for (key, is_given, shapes) in [
            ("radius", self.radius.is_some(), [Sphere, Capsule]),
            ("height", self.height.is_some(), [Capsule; 2]),
            ("size", self.size.is_some(), [Box; 2]),
            ("mesh", self.mesh.is_some(), [Mesh; 2]),
            ("scale", self.scale.is_some(), [Mesh; 2]),
        ] {
            ensure!(
                !is_given || shapes.contains(&self.shape),
                "a {} has no `{key}`",
                format!("{:?}", self.shape).to_lowercase()
            );
        }
        let radius = self.radius.unwrap_or(0.2);
        let mut collider = Collider::new(match self.shape {
            Sphere => Shape::Sphere(radius),
            Capsule => Shape::Capsule {
                radius,
                height: self.height.unwrap_or(4.0 * radius),
            },
            Box => Shape::Box(self.size.map_or(DVec3::ONE, Into::into)),
            Mesh => Shape::Mesh(self.model(folder, scene)?),
        })?;
        collider.set_pose(self.position.into(), turn(self.rotation.into()));
        collider.set_friction(self.friction)?;
        let motion = Motion::read(self.velocity, self.path.as_deref())?;
        let collider = scene.world.add_collider(collider);
        scene.timeline.colliders.push(ScriptedCollider {
            name: self.name.clone(),
            collider,
            motion,
        });
        Ok(())
    }

    fn model(&self, folder: &Path, scene: &mut Scene) -> Result<Surface> {
        let name = self
            .mesh
            .as_ref()
            .ok_or_else(|| Error::invalid("the key `mesh` is missing"))?;
        let model = name
            .strip_prefix("builtin:")
            .map_or_else(|| io::load_surface(folder.join(name)), builtin::model);
        let (mut model, scale) = (
            model.map_err(|error| error.at("`mesh`"))?,
            self.scale.unwrap_or(1.0),
        );
        ensure!(
            scale > 0.0 && scale.is_finite(),
            "`scale` must be finite and above 0, not {scale}"
        );
        model
            .transform(placement(scale, DVec3::ZERO, DVec3::ZERO))
            .map_err(|error| error.at("`scale`"))?;
        scene.inputs.extend(model.files.iter().cloned());
        scene.warnings.extend(
            model
                .warnings()
                .iter()
                .map(|warning| format!("{name}: {warning}")),
        );
        Ok(model)
    }
}
