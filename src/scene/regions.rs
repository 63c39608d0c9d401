//! Adding regions to a scene's bodies, each with a colour of its own.

use super::contents::Scene;
use crate::error::{Error, Result};
use crate::mesh::Tag;
use crate::sim::{Region, Shape};
use crate::world::BodyId;
use crate::zone::{Extent, Zone};

/// In linear RGB, for a body's regions in turn: bone, bruise, bile, liver and cartilage.
const COLORS: [[f32; 3]; 5] = [
    [0.79, 0.72, 0.55],
    [0.16, 0.05, 0.17],
    [0.36, 0.40, 0.08],
    [0.20, 0.07, 0.03],
    [0.48, 0.60, 0.68],
];

impl Scene {
    /// As [`Body::add_region`](crate::Body::add_region). The region also gets a colour on cut faces, which is
    /// among the [`region_colors`](crate::Interior::region_colors) of the body's look.
    pub fn add_region(&mut self, body: BodyId, zone: &Zone, region: Region) -> Result<Tag> {
        let target = self.world.get_mut(body);
        let target = target.ok_or_else(|| Error::invalid("the body was removed"))?;
        let tag = target.add_region(zone, region)?;

        let colors = &mut self.look_mut(body).interior.region_colors;
        colors.insert(tag, COLORS[colors.len() % COLORS.len()]);
        self.remember_zone(body, tag, Some(zone));
        Ok(tag)
    }

    /// Notes where a region is, unless its shape is a model's.
    pub(crate) fn remember_zone(&mut self, body: BodyId, tag: Tag, zone: Option<&Zone>) {
        let is_model = |zone: &Zone| match &zone.extent {
            Extent::Inside(shape) => matches!(**shape, Shape::Mesh(_)),
            Extent::Depth(_) => false,
        };
        match zone.filter(|zone| !is_model(zone)) {
            Some(zone) => self.zones.insert((body, tag), zone.clone()),
            None => self.zones.remove(&(body, tag)),
        };
    }
}
