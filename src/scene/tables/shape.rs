//! The keys that give a shape, which colliders and regions share.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::model;
use super::source::Source;
use super::values::Vector;
use crate::error::{Error, Result, ensure};
use crate::scene::contents::Scene;
use crate::scene::up::Up;
use crate::sim::Shape;

/// In metres, for a sphere or a capsule.
pub(crate) const DEFAULT_RADIUS: f64 = 0.2;
/// A capsule's height from tip to tip, in radii.
pub(crate) const DEFAULT_HEIGHT: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ShapeName {
    Sphere,
    Capsule,
    Box,
    Mesh,
}

pub(super) struct ShapeKeys<'a> {
    pub shape: ShapeName,
    pub radius: Option<f64>,
    pub height: Option<f64>,
    pub size: Option<Vector>,
    pub mesh: Option<&'a str>,
    pub up: Option<Up>,
    pub scale: Option<f64>,
}

impl ShapeKeys<'_> {
    /// They name no file for a mesh.
    pub fn of(shape: &Shape) -> Self {
        let only = |shape| Self {
            shape,
            radius: None,
            height: None,
            size: None,
            mesh: None,
            up: None,
            scale: None,
        };
        match *shape {
            Shape::Sphere(radius) => Self {
                radius: Some(radius),
                ..only(ShapeName::Sphere)
            },
            Shape::Capsule { radius, height } => Self {
                radius: Some(radius),
                height: Some(height),
                ..only(ShapeName::Capsule)
            },
            Shape::Box(size) => Self {
                size: Some(size.into()),
                ..only(ShapeName::Box)
            },
            Shape::Mesh(_) => only(ShapeName::Mesh),
        }
    }

    /// Refuses a key that belongs to another shape.
    fn check(&self) -> Result<()> {
        use ShapeName::{Box, Capsule, Mesh, Sphere};
        let check = |key: &str, is_given: bool, shapes: &[ShapeName]| {
            ensure!(
                !is_given || shapes.contains(&self.shape),
                "a {} has no `{key}`",
                format!("{:?}", self.shape).to_lowercase()
            );
            Ok(())
        };
        check("radius", self.radius.is_some(), &[Sphere, Capsule])?;
        check("height", self.height.is_some(), &[Capsule])?;
        check("size", self.size.is_some(), &[Box])?;
        check("mesh", self.mesh.is_some(), &[Mesh])?;
        check("up", self.up.is_some(), &[Mesh])?;
        check("scale", self.scale.is_some(), &[Mesh])
    }

    pub fn shape(&self, scene: &mut Scene, source: &Source) -> Result<Shape> {
        self.check()?;
        let radius = self.radius.unwrap_or(DEFAULT_RADIUS);
        Ok(match self.shape {
            ShapeName::Sphere => Shape::Sphere(radius),
            ShapeName::Capsule => Shape::Capsule {
                radius,
                height: self.height.unwrap_or(DEFAULT_HEIGHT * radius),
            },
            ShapeName::Box => Shape::Box(self.size.map_or(DVec3::ONE, Into::into)),
            ShapeName::Mesh => {
                let Some(name) = self.mesh else {
                    return Err(Error::invalid("the key `mesh` is missing"));
                };
                Shape::Mesh(model::load(name, self.up, self.scale, scene, source)?)
            }
        })
    }
}
