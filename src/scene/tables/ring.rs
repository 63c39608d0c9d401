//! The `[[ring]]` table.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::numbering::body_numbered;
use super::source::{Applied, Source};
use super::values::Vector;
use crate::error::{Error, Result, ensure};
use crate::ring::{
    BulgeSide, DEFAULT_SQUEEZE, Refinement, Ring, RingId, RingMesh, RingMode, RingShape,
};
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::object::Object;
use crate::scene::save::side_files::SideFiles;
use crate::scene::scripts::RingScript;
use crate::sim::Body;
use crate::world::BodyId;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a [[ring]] table")]
pub(super) struct RingTable {
    body: usize,
    name: Option<String>,
    mode: RingMode,
    shape: Option<ShapeName>,
    mesh: Option<String>,
    position: Option<Vector>,
    axis: Option<Vector>,
    radius: Option<f64>,
    squeeze: Option<f64>,
    height: Option<f64>,
    tightness: Option<f64>,
    falloff: Option<f64>,
    bulge: Option<f64>,
    bulge_width: Option<f64>,
    bulge_side: BulgeSide,
    detail: Option<f64>,
    visible: Option<bool>,
    frame: Option<u64>,
    frames: Option<u32>,
    until: Option<u64>,
    refine: Refinement,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum ShapeName {
    Band,
    Torus,
    Mesh,
}

impl RingTable {
    /// Gives a warning if the ring touches nothing.
    pub fn apply(&self, scene: &mut Scene, source: &Source) -> Result<Applied> {
        let shape = self.shape(scene, source)?;
        let body = body_numbered(self.body, &scene.world)?;
        let ring = self.ring(shape, scene.world.body(body))?;
        let script = RingScript {
            frame: self.frame.unwrap_or(0),
            frames: self.frames.unwrap_or(1),
            until: self.until,
        };
        script.check()?;

        let id = scene.world.body_mut(body).add_ring(ring.clone())?;
        scene.script_ring(body, id, script)?;
        let item = Item::Ring(body, id);
        scene.rename(item, self.name.as_deref());
        let body = scene.world.body(body);
        Ok(Applied {
            item,
            warning: body.with_welded_surface(|surface| ring.idle_warning(surface)),
        })
    }

    /// Loads the model, if there is one, and tells the scene of its files.
    fn shape(&self, scene: &mut Scene, source: &Source) -> Result<RingShape> {
        match (self.shape, &self.mesh) {
            (None | Some(ShapeName::Mesh), Some(name)) => {
                let model = source.model(name).map_err(|error| error.at("`mesh`"))?;
                scene.inputs.extend(model.files.iter().cloned());
                let mesh = RingMesh::new(&model).map_err(|error| error.at(name).at("`mesh`"))?;
                Ok(RingShape::Mesh(mesh))
            }
            (Some(ShapeName::Mesh), None) => Err(Error::invalid("the key `mesh` is missing")),
            (_, Some(_)) => Err(Error::invalid(
                "only a ring whose `shape` is \"mesh\" has a `mesh`",
            )),
            (Some(ShapeName::Torus), None) => Ok(RingShape::Torus),
            (None | Some(ShapeName::Band), None) => Ok(RingShape::Band),
        }
    }

    fn ring(&self, shape: RingShape, body: &Body) -> Result<Ring> {
        let defaults = self.sized_ring(&shape, body)?;
        let default_height = match &shape {
            // A model keeps its proportions.
            RingShape::Mesh(mesh) => mesh.height() * defaults.radius / mesh.radius(),
            _ => defaults.height,
        };
        Ok(Ring {
            mode: self.mode,
            shape,
            height: self.height.unwrap_or(default_height),
            tightness: self.tightness.unwrap_or(defaults.tightness),
            falloff: self.falloff.unwrap_or(defaults.falloff),
            bulge: self.bulge.unwrap_or(defaults.bulge),
            bulge_width: self.bulge_width.unwrap_or(defaults.bulge_width),
            bulge_side: self.bulge_side,
            detail: self.detail.unwrap_or(defaults.detail),
            visible: self.visible.unwrap_or(defaults.visible),
            refine: self.refine,
            ..defaults
        })
    }

    /// A ring in the right place and of the right radius, from which its other defaults follow.
    fn sized_ring(&self, shape: &RingShape, body: &Body) -> Result<Ring> {
        ensure!(
            self.radius.is_none() || self.squeeze.is_none(),
            "give `radius` or `squeeze`, not both"
        );
        let position = self
            .position
            .map_or_else(|| body.mesh().bounds().center(), Into::into);
        let axis = self.axis.map_or(DVec3::Y, Into::into);
        if let Some(radius) = self.radius {
            return Ok(Ring::new(position, axis, radius));
        }
        if let RingShape::Mesh(mesh) = shape
            && self.squeeze.is_none()
        {
            return Ok(Ring::new(position, axis, mesh.radius()));
        }
        let squeeze = self.squeeze.unwrap_or(DEFAULT_SQUEEZE);
        body.with_welded_surface(|surface| Ring::squeezing(surface, position, axis, squeeze))
    }

    /// `body_number` is its body's place among the bodies. `number` is its own among all the rings,
    /// which names its model's file.
    pub fn of(
        scene: &Scene,
        body: BodyId,
        id: RingId,
        ring: &Ring,
        body_number: usize,
        number: usize,
        files: &mut SideFiles,
    ) -> Result<Self> {
        let mut mesh = None;
        let shape = match &ring.shape {
            RingShape::Band => ShapeName::Band,
            RingShape::Torus => ShapeName::Torus,
            RingShape::Mesh(ring_mesh) => {
                // OBJ keeps every digit, and so gives the same groove.
                mesh = Some(files.model(ring_mesh.model(), &format!("_ring{number}.obj"))?);
                ShapeName::Mesh
            }
        };
        let script = scene.timeline.ring(body, id);
        Ok(Self {
            body: body_number,
            name: scene.name(Object::Ring(body, id)).map(str::to_owned),
            mode: ring.mode,
            shape: Some(shape),
            mesh,
            position: Some(ring.position.into()),
            axis: Some(ring.axis.into()),
            radius: Some(ring.radius),
            squeeze: None,
            height: Some(ring.height),
            tightness: Some(ring.tightness),
            falloff: Some(ring.falloff),
            bulge: Some(ring.bulge),
            bulge_width: Some(ring.bulge_width),
            bulge_side: ring.bulge_side,
            detail: Some(ring.detail),
            visible: Some(ring.visible),
            frame: script.map(|script| script.frame),
            frames: script.map(|script| script.frames),
            until: script.and_then(|script| script.until),
            refine: ring.refine,
        })
    }
}
