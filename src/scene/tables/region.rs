//! The `[[body.region]]` table.

use serde::{Deserialize, Serialize};

use super::tag::TagKey;
use super::values::Color;
use crate::error::Result;
use crate::mesh::{Tag, distinct};
use crate::scene::contents::Scene;
use crate::sim::{Body, Region};
use crate::skin::Look;
use crate::world::BodyId;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.region]] table")]
pub(super) struct RegionTable {
    tag: TagKey,
    young: Option<f64>,
    poisson: Option<f64>,
    density: Option<f64>,
    tear_strain: Option<f64>,
    color: Option<Color>,
}

impl RegionTable {
    pub fn apply(&self, scene: &mut Scene, id: BodyId) -> Result<()> {
        let region = Region {
            young: self.young,
            poisson: self.poisson,
            density: self.density,
            tear_strain: self.tear_strain,
        };
        for tag in self.tag.regions(scene.world.body(id).mesh())? {
            scene.world.body_mut(id).set_region(tag, region)?;
            if let Some(color) = self.color {
                scene
                    .look_mut(id)
                    .interior
                    .region_colors
                    .insert(tag, color.linear);
            }
        }
        Ok(())
    }

    /// A table for each tag that still has tets, and has a material or a colour of its own.
    pub fn all_of(body: &Body, look: &Look) -> Vec<Self> {
        let mesh = body.mesh();
        distinct(mesh.tets().map(|tet| mesh.tet_tag(tet)))
            .into_iter()
            .filter_map(|tag| Self::of(body, look, tag))
            .collect()
    }

    fn of(body: &Body, look: &Look, tag: Tag) -> Option<Self> {
        let region = body.regions().get(&tag).copied();
        let color = look.interior.region_colors.get(&tag);
        if region.is_none() && color.is_none() {
            return None;
        }
        let region = region.unwrap_or_default();
        Some(Self {
            tag: TagKey::Number(tag),
            young: region.young,
            poisson: region.poisson,
            density: region.density,
            tear_strain: region.tear_strain,
            color: color.map(|&linear| Color { linear }),
        })
    }
}
