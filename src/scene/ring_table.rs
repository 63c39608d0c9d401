//! A scene file's `ring` tables.

use std::path::Path;

use glam::DVec3;
use serde::Deserialize;

use super::Scene;
use super::timeline::ScriptedRing;
use super::values::Vector;
use crate::error::ensure;
use crate::ring::{BulgeSide, DEFAULT_SQUEEZE, Refinement, Ring, RingMesh, RingMode, RingShape};
use crate::{Body, Error, Result, io};

#[derive(Default, Deserialize)]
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
    frame: u64,
    frames: Option<u32>,
    until: Option<u64>,
    refine: Refinement,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ShapeName {
    Band,
    Torus,
    Mesh,
}

impl RingTable {
    /// Gives a warning if it touches nothing.
    pub fn add_to(&self, scene: &mut Scene, folder: &Path) -> Result<Option<String>> {
        let (shape, count) = (self.shape(scene, folder)?, scene.world.bodies().count());
        let absent = || {
            Error::invalid(format_args!(
                "`body` is {}, but the scene has {count}, counted from 0",
                self.body
            ))
        };
        let id = scene.world.bodies().nth(self.body).ok_or_else(absent)?.0;
        let (last_frame, body) = (
            scene.world.frame().saturating_sub(1),
            scene.world.body_mut(id),
        );
        let ring = self.ring(shape, body)?;
        let frames = self.frames.unwrap_or(1);
        ensure!(frames > 0, "`frames` must be at least 1");
        let (name, frame, until) = (self.name.clone(), self.frame, self.until);
        let scripted = ScriptedRing {
            name,
            body: id,
            ring: body.add_ring(ring.clone())?,
            frame,
            frames,
            until,
        };
        body.set_ring_progress(scripted.ring, scripted.progress(last_frame));
        scene.timeline.rings.push(scripted);
        Ok(body.with_sheet(|sheet| ring.idleness(sheet)))
    }

    fn shape(&self, scene: &mut Scene, folder: &Path) -> Result<RingShape> {
        match (self.shape, &self.mesh) {
            (None | Some(ShapeName::Mesh), Some(name)) => {
                let model =
                    io::load_surface(folder.join(name)).map_err(|error| error.at("`mesh`"))?;
                scene.inputs.extend(model.files.iter().cloned());
                Ok(RingShape::Mesh(
                    RingMesh::new(&model).map_err(|error| error.at(name).at("`mesh`"))?,
                ))
            }
            (Some(ShapeName::Mesh), None) => Err(Error::invalid("the key `mesh` is missing")),
            (_, Some(_)) => Err(Error::invalid(
                "only a ring whose `shape` is \"mesh\" has a `mesh`",
            )),
            (Some(ShapeName::Torus), None) => Ok(RingShape::Torus),
            (_, None) => Ok(RingShape::Band),
        }
    }

    fn ring(&self, shape: RingShape, body: &Body) -> Result<Ring> {
        ensure!(
            self.radius.is_none() || self.squeeze.is_none(),
            "give `radius` or `squeeze`, not both"
        );
        let position = self
            .position
            .map_or_else(|| body.mesh().bounds().center(), Into::into);
        let axis = self.axis.map_or(DVec3::Y, Into::into);
        let own = if let RingShape::Mesh(mesh) = &shape {
            Some([mesh.radius(), mesh.height()])
        } else {
            None
        };
        let usual = match self
            .radius
            .or(own.filter(|_| self.squeeze.is_none()).map(|own| own[0]))
        {
            Some(radius) => Ring::new(position, axis, radius),
            None => body.with_sheet(|sheet| {
                Ring::squeezing(
                    sheet,
                    position,
                    axis,
                    self.squeeze.unwrap_or(DEFAULT_SQUEEZE),
                )
            })?,
        };
        Ok(Ring {
            mode: self.mode,
            shape,
            height: self
                .height
                .or(own.map(|[radius, height]| height * usual.radius / radius))
                .unwrap_or(usual.height),
            tightness: self.tightness.unwrap_or(usual.tightness),
            falloff: self.falloff.unwrap_or(usual.falloff),
            bulge: self.bulge.unwrap_or(usual.bulge),
            bulge_width: self.bulge_width.unwrap_or(usual.bulge_width),
            bulge_side: self.bulge_side,
            detail: self.detail.unwrap_or(usual.detail),
            visible: self.visible.unwrap_or(usual.visible),
            refine: self.refine,
            ..usual
        })
    }
}
