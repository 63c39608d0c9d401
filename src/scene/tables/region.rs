//! The `[[body.region]]` table.

use serde::{Deserialize, Serialize};

use super::shape::{ShapeKeys, ShapeName};
use super::source::Source;
use super::tag::TagKey;
use super::values::{Color, Factors, Vector};
use crate::error::{Error, Result, ensure};
use crate::io;
use crate::mesh::{Tag, distinct};
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::placing::{degrees_of, turn};
use crate::scene::spelling::choose;
use crate::scene::up::Up;
use crate::sim::{Material, Region, Shape};
use crate::skin::{Look, Skin};
use crate::world::BodyId;
use crate::zone::{Extent, Zone};

const NEEDS_ONE_PLACE: &str =
    "a region needs one of `tag`, `shape`, `depth` and `part`, and only one";

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.region]] table")]
pub(super) struct RegionTable {
    name: Option<String>,

    // Where it is. With a `tag` the tets have been split already, and a shape or a depth only says how.
    tag: Option<TagKey>,
    depth: Option<f64>,
    part: Option<String>,
    shape: Option<ShapeName>,
    radius: Option<f64>,
    height: Option<f64>,
    size: Option<Vector>,
    mesh: Option<String>,
    up: Option<Up>,
    scale: Option<f64>,
    position: Option<Vector>,
    rotation: Option<Vector>,

    // What it is made of.
    material: Option<String>,
    young: Option<f64>,
    poisson: Option<f64>,
    density: Option<f64>,
    tear_strain: Option<f64>,
    rigid: Option<bool>,
    relaxation: Option<f64>,
    relaxation_time: Option<f64>,
    yield_strain: Option<f64>,
    prestretch: Option<Factors>,
    toughness: Option<f64>,
    hold: Option<f64>,
    color: Option<Color>,
}

pub(super) fn preset_named(name: &str) -> Result<Material> {
    choose("preset", name, &Material::PRESETS).map_err(|error| error.at("`material`"))
}

impl RegionTable {
    /// `is_saved` says whether its body is from a `.tetbody`.
    pub fn apply(
        &self,
        scene: &mut Scene,
        id: BodyId,
        is_saved: bool,
        source: &Source,
    ) -> Result<Item> {
        self.check_keys(is_saved)?;
        let region = self.region()?;
        let tags = match (&self.tag, self.zone(scene, id, source)?) {
            (Some(key), zone) => {
                let tags = key.regions(scene.world.body(id).mesh())?;
                for &tag in &tags {
                    scene.world.body_mut(id).set_region(tag, region)?;
                    scene.remember_zone(id, tag, zone.as_ref());
                }
                tags
            }
            (None, Some(zone)) => vec![scene.add_region(id, &zone, region)?],
            (None, None) => return Err(Error::invalid(NEEDS_ONE_PLACE)),
        };
        if let Some(color) = self.color {
            let colors = &mut scene.look_mut(id).interior.region_colors;
            colors.extend(tags.iter().map(|&tag| (tag, color.linear)));
        }
        let item = Item::Region(id, tags.first().copied().unwrap_or_default());
        scene.rename(item, self.name.as_deref());
        Ok(item)
    }

    /// Whether its tets are known already, so that none need be split.
    pub fn has_tag(&self) -> bool {
        self.tag.is_some()
    }

    fn check_keys(&self, is_saved: bool) -> Result<()> {
        let places = [
            self.tag.is_some() && !is_saved,
            self.shape.is_some(),
            self.depth.is_some(),
            self.part.is_some(),
        ];
        ensure!(
            places.into_iter().filter(|&is_given| is_given).count() <= 1,
            "{NEEDS_ONE_PLACE}"
        );
        for (key, is_given) in [
            ("radius", self.radius.is_some()),
            ("height", self.height.is_some()),
            ("size", self.size.is_some()),
            ("mesh", self.mesh.is_some()),
            ("up", self.up.is_some()),
            ("scale", self.scale.is_some()),
            ("position", self.position.is_some()),
            ("rotation", self.rotation.is_some()),
        ] {
            ensure!(!is_given || self.shape.is_some(), "`{key}` needs a `shape`");
        }
        Ok(())
    }

    fn region(&self) -> Result<Region> {
        let preset = self.material.as_deref().map(preset_named).transpose()?;
        // The plain presets say nothing of relaxation or toughness, and leave those to the body.
        let living = preset.filter(|preset| preset.toughness > 0.0);
        Ok(Region {
            young: self.young.or(preset.map(|preset| preset.young)),
            poisson: self.poisson.or(preset.map(|preset| preset.poisson)),
            density: self.density.or(preset.map(|preset| preset.density)),
            tear_strain: self.tear_strain,
            rigid: self.rigid,
            relaxation: self.relaxation.or(living.map(|preset| preset.relaxation)),
            relaxation_time: self
                .relaxation_time
                .or(living.map(|preset| preset.relaxation_time)),
            yield_strain: self.yield_strain,
            prestretch: self.prestretch.map(Into::into),
            toughness: self.toughness.or(living.map(|preset| preset.toughness)),
            hold: self.hold,
        })
    }

    fn zone(&self, scene: &mut Scene, id: BodyId, source: &Source) -> Result<Option<Zone>> {
        if let Some(name) = &self.part {
            return zone_of_part(name, scene, id)
                .map(Some)
                .map_err(|error| error.at("`part`"));
        }
        let Some(shape) = self.shape else {
            return Ok(self.depth.map(Zone::depth));
        };
        let keys = ShapeKeys {
            shape,
            radius: self.radius,
            height: self.height,
            size: self.size,
            mesh: self.mesh.as_deref(),
            up: self.up,
            scale: self.scale,
        };
        let zone = Zone::inside(keys.shape(scene, source)?).at(self.position.unwrap_or_default());
        Ok(Some(
            zone.turned(turn(self.rotation.unwrap_or_default().into())),
        ))
    }

    /// A table for each tag that still has tets, and has a material or a colour of its own.
    pub fn all_of(scene: &Scene, id: BodyId, look: &Look) -> Vec<Self> {
        let mesh = scene.world.body(id).mesh();
        distinct(mesh.tets().map(|tet| mesh.tet_tag(tet)))
            .into_iter()
            .filter_map(|tag| Self::of(scene, id, look, tag))
            .collect()
    }

    fn of(scene: &Scene, id: BodyId, look: &Look, tag: Tag) -> Option<Self> {
        let region = scene.world.body(id).regions().get(&tag).copied();
        let color = look.interior.region_colors.get(&tag);
        if region.is_none() && color.is_none() {
            return None;
        }
        let region = region.unwrap_or_default();
        Some(Self {
            name: scene.name_of(Item::Region(id, tag)).map(str::to_owned),
            tag: Some(TagKey::Number(tag)),
            young: region.young,
            poisson: region.poisson,
            density: region.density,
            tear_strain: region.tear_strain,
            rigid: region.rigid,
            relaxation: region.relaxation,
            relaxation_time: region.relaxation_time,
            yield_strain: region.yield_strain,
            prestretch: region.prestretch.map(Factors::from),
            toughness: region.toughness,
            hold: region.hold,
            color: color.map(|&linear| Color { linear }),
            ..scene
                .zones
                .get(&(id, tag))
                .map(Self::of_zone)
                .unwrap_or_default()
        })
    }

    fn of_zone(zone: &Zone) -> Self {
        match &zone.extent {
            &Extent::Depth(depth) => Self {
                depth: Some(depth),
                ..Self::default()
            },
            Extent::Inside(shape) => {
                let keys = ShapeKeys::of(shape);
                Self {
                    shape: Some(keys.shape),
                    radius: keys.radius,
                    height: keys.height,
                    size: keys.size,
                    position: Some(zone.position.into()),
                    rotation: Some(degrees_of(zone.rotation).into()),
                    ..Self::default()
                }
            }
        }
    }
}

/// The inside of a part of the model that a body has as its skin, or was meshed from. It may be one that was skipped.
fn zone_of_part(name: &str, scene: &Scene, id: BodyId) -> Result<Zone> {
    let origin = scene.origins.get(&id).filter(|origin| origin.is_model);
    let skin = scene.skins.get(&id).and_then(Skin::model);
    if let Some(skin) = skin.filter(|skin| origin.is_none() || skin.model().parts().contains(&name))
    {
        let part = skin.model().choose_parts(&[name], &[])?;
        return Ok(Zone::inside(Shape::Mesh(part)));
    }
    let origin = origin.ok_or_else(|| {
        Error::invalid("only a surface model has parts. For a tet mesh, give the part's own file with `shape = \"mesh\"`")
    })?;
    let mut part = io::load_surface(&origin.file)?.choose_parts(&[name], &[])?;
    part.transform(origin.placement)?;
    Ok(Zone::inside(Shape::Mesh(part)))
}
