//! A body's keys, and what those mean for any body, new or not.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::error::{Result, ensure};
use crate::io;
use crate::scene::builtin;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::spelling::choose;
use crate::scene::tables::force::ForceTable;
use crate::scene::tables::layer::LayerTable;
use crate::scene::tables::pin::PinTable;
use crate::scene::tables::region::{RegionTable, preset_named};
use crate::scene::tables::source::Source;
use crate::scene::tables::values::{Color, Factors, Single, Vector};
use crate::scene::up::Up;
use crate::sim::rigged::DEFAULT_HOLD;
use crate::sim::{Body, CollisionGroups, Element, Material};
use crate::skin::{Interior, Look, Overlay, Tangents, UvStorage};
use crate::surface::{Filter, Texture};
use crate::world::BodyId;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[body]] table")]
pub(in crate::scene) struct BodyTable {
    pub(super) name: Option<String>,
    /// It is empty in keys that change a body.
    #[serde(default)]
    pub(super) mesh: String,
    pub(super) tets: Option<u32>,
    pub(super) sides: Option<Vector>,
    pub(super) parts: Option<Vec<String>>,
    pub(super) skip: Option<Vec<String>>,

    // What a saved body was made from.
    pub(super) source: Option<String>,
    /// Where the source's X, Y and Z axes go in the rest shape, and then where its origin does.
    pub(super) source_placement: Option<Vec<Vector>>,
    /// The model that the source was meshed or baked from, and where it lies in the source's coordinates.
    pub(super) original: Option<String>,
    pub(super) original_placement: Option<Vec<Vector>>,

    // What it is made of, and what it interacts with.
    pub(super) material: Option<String>,
    pub(super) young: Option<f64>,
    pub(super) poisson: Option<f64>,
    pub(super) density: Option<f64>,
    pub(super) damping: Option<f64>,
    pub(super) drag: Option<f64>,
    pub(super) tear_strain: Option<f64>,
    pub(super) element: Option<Element>,
    pub(super) rigid: Option<bool>,
    pub(super) relaxation: Option<f64>,
    pub(super) relaxation_time: Option<f64>,
    pub(super) yield_strain: Option<f64>,
    pub(super) prestretch: Option<Factors>,
    pub(super) pressure: Option<f64>,
    pub(super) toughness: Option<f64>,
    pub(super) settled: Option<bool>,
    pub(super) self_collision: Option<bool>,
    pub(super) mask: Option<u32>,
    pub(super) groups: Option<u32>,
    pub(super) collides_with: Option<u32>,

    // How it keeps to a pose.
    pub(super) hold: Option<f64>,
    pub(super) animation: Option<String>,

    // Where it starts, and how it is moving then.
    pub(super) up: Option<Up>,
    pub(super) scale: Option<f64>,
    pub(super) size: Option<f64>,
    pub(super) rotation: Option<Vector>,
    pub(super) position: Option<Vector>,
    pub(super) center: Option<Vector>,
    pub(super) velocity: Option<Vector>,
    pub(super) spin: Option<Vector>,

    // How it looks.
    pub(super) visible: Option<bool>,
    pub(super) look: Option<String>,
    pub(super) color: Option<Color>,
    pub(super) skin: Option<String>,
    pub(super) show_model: Option<bool>,
    pub(super) wedge_coords: Option<String>,
    pub(super) albedo: Option<String>,
    pub(super) filter: Option<Filter>,
    pub(super) normal_map: Option<String>,
    pub(super) tangents: Option<Tangents>,
    pub(super) orm_map: Option<String>,
    pub(super) uv_storage: Option<UvStorage>,
    pub(super) smooth: Option<bool>,
    pub(super) crease_angle: Option<Single>,
    pub(super) roughness: Option<Single>,
    pub(super) show_rings: Option<bool>,
    pub(super) overlay: Option<Overlay>,
    pub(super) interior: Option<String>,
    pub(super) wetness: Option<Single>,
    pub(super) seeds: Option<Single>,
    pub(super) scatter: Option<Single>,

    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) layer: Vec<Spanned<LayerTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) region: Vec<Spanned<RegionTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) pin: Vec<Spanned<PinTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) force: Vec<Spanned<ForceTable>>,
}

impl BodyTable {
    pub(super) fn is_saved(&self) -> bool {
        io::extension(self.mesh.as_ref()) == "tetbody"
    }

    /// The first that is given of the keys that say which flesh a mesh has, and how large it is.
    pub(super) fn shaping_key(&self) -> Option<&'static str> {
        first_given([
            ("parts", self.parts.is_some()),
            ("skip", self.skip.is_some()),
            ("sides", self.sides.is_some()),
            ("up", self.up.is_some()),
            ("scale", self.scale.is_some()),
            ("size", self.size.is_some()),
            ("center", self.center.is_some()),
            ("wedge_coords", self.wedge_coords.is_some()),
        ])
    }

    /// Its preset, or else `base`, with the keys that are given in place of that one's values.
    pub(super) fn material(&self, base: Material) -> Result<Material> {
        let preset = self.material.as_deref().map_or(Ok(base), preset_named)?;
        let usual_hold = match self.animation {
            Some(_) if base.hold == 0.0 => DEFAULT_HOLD,
            _ => base.hold,
        };
        Ok(Material {
            young: self.young.unwrap_or(preset.young),
            poisson: self.poisson.unwrap_or(preset.poisson),
            density: self.density.unwrap_or(preset.density),
            damping: self.damping.unwrap_or(preset.damping),
            drag: self.drag.unwrap_or(preset.drag),
            tear_strain: self.tear_strain.or(preset.tear_strain),
            element: self.element.unwrap_or(preset.element),
            rigid: self.rigid.unwrap_or(preset.rigid),
            relaxation: self.relaxation.unwrap_or(preset.relaxation),
            relaxation_time: self.relaxation_time.unwrap_or(preset.relaxation_time),
            yield_strain: self.yield_strain.or(preset.yield_strain),
            prestretch: self.prestretch.map_or(preset.prestretch, DVec3::from),
            pressure: self.pressure.unwrap_or(preset.pressure),
            toughness: self.toughness.unwrap_or(preset.toughness),
            hold: self.hold.unwrap_or(usual_hold),
        })
    }

    pub(super) fn configure(&self, body: &mut Body) {
        // Without either key, a saved body keeps the motion that it was saved with.
        if self.velocity.is_some() || self.spin.is_some() {
            let velocity = self.velocity.unwrap_or_default();
            let spin = self.spin.unwrap_or_default();
            body.set_motion(velocity.into(), spin.into());
        }
        body.set_self_collision(self.self_collision.unwrap_or(body.self_collision()));
        body.set_mask(self.mask.unwrap_or(body.mask()));
        let own = body.collision_groups();
        body.set_collision_groups(CollisionGroups::new(
            self.groups.unwrap_or(own.groups),
            self.collides_with.unwrap_or(own.collides_with),
        ));
    }

    /// Puts the keys that are given over the look that the mesh came with.
    pub(super) fn apply_look(&self, look: &mut Look, source: &Source) -> Result<()> {
        self.apply_finish(look)?;
        if let Some(name) = &self.normal_map {
            look.normal_map = Some(
                source
                    .texture(name)
                    .map_err(|error| error.at("`normal_map`"))?,
            );
        }
        if let Some(name) = &self.orm_map {
            look.orm_map = Some(
                source
                    .texture(name)
                    .map_err(|error| error.at("`orm_map`"))?,
            );
        } else if self.roughness.is_some() {
            // A roughness that is asked for must not lose to a map that was only found.
            look.orm_map = None;
        }
        if let Some(name) = &self.interior {
            look.interior = choose("preset", name, &Interior::presets())
                .map_err(|error| error.at("`interior`"))?;
        }
        look.filter = self.filter.unwrap_or(look.filter);
        look.tangents = self.tangents.unwrap_or(look.tangents);
        look.uv_storage = self.uv_storage.unwrap_or(look.uv_storage);
        look.smooth = self.smooth.unwrap_or(look.smooth);
        look.rings = self.show_rings.unwrap_or(look.rings);
        look.model = self.show_model.unwrap_or(look.model);
        look.overlay = self.overlay.or(look.overlay);
        set_in_range(
            &mut look.crease_angle,
            "crease_angle",
            self.crease_angle,
            180.0,
        )?;
        set_in_range(&mut look.roughness, "roughness", self.roughness, 1.0)?;
        set_in_range(&mut look.interior.wetness, "wetness", self.wetness, 1.0)?;
        set_in_range(&mut look.interior.seeds, "seeds", self.seeds, 1.0)?;
        set_in_range(&mut look.interior.scatter, "scatter", self.scatter, 1.0)?;
        ensure!(
            self.layer.len() <= Interior::MAX_LAYERS,
            "a body has at most {} layers",
            Interior::MAX_LAYERS
        );
        Ok(())
    }

    /// A preset's look, and a flat colour. An `albedo` takes the place of the skin of either.
    fn apply_finish(&self, look: &mut Look) -> Result<()> {
        let mut albedo = None;
        if let Some(name) = &self.look {
            let preset = builtin::look(name).map_err(|error| error.at("`look`"))?;
            albedo = preset.albedo;
            look.roughness = preset.roughness;
            look.orm_map = None;
            look.interior = preset.interior;
        }
        if let Some(color) = self.color {
            albedo = Some(Texture::paint(1, 1, |_| color.linear.into()));
        }
        if albedo.is_some() && self.albedo.is_none() {
            look.albedo = albedo;
        }
        Ok(())
    }

    pub(super) fn apply_layers(&self, look: &mut Look, source: &Source) -> Result<()> {
        if !self.layer.is_empty() {
            let layers = self
                .layer
                .iter()
                .map(|layer| source.within(layer, LayerTable::layer));
            look.interior.layers = layers.collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// Gives a body its name, its layers and its regions, but for any that would split a saved body's tets.
    pub(super) fn fill(&self, scene: &mut Scene, id: BodyId, source: &Source) -> Result<()> {
        if self.name.is_some() {
            scene.rename(Item::Body(id), self.name.as_deref());
        }
        if let Some(is_visible) = self.visible {
            scene.set_visible(Item::Body(id), is_visible);
        }
        self.apply_layers(scene.look_mut(id), source)?;
        let is_saved = self.is_saved();
        let regions = self
            .region
            .iter()
            .filter(|region| !is_saved || region.get_ref().has_tag());
        source.apply_each(regions, scene, |region, scene| {
            region.apply(scene, id, is_saved, source)
        })
    }

    /// Gives a body its pins and its forces.
    pub(super) fn load(&self, scene: &mut Scene, id: BodyId, source: &Source) -> Result<()> {
        source.apply_each(&self.pin, scene, |pin, scene| {
            pin.apply(scene, id, self.is_saved())
        })?;
        source.apply_each(&self.force, scene, |force, scene| force.apply(scene, id))
    }
}

pub(super) fn first_given<const N: usize>(keys: [(&str, bool); N]) -> Option<&str> {
    let (key, _) = keys.into_iter().find(|&(_, is_given)| is_given)?;
    Some(key)
}

/// Sets a value if its key is given, and checks that it is from 0 to `max`.
fn set_in_range(value: &mut f32, key: &str, given: Option<Single>, max: f32) -> Result<()> {
    *value = given.map_or(*value, f32::from);
    ensure!(
        (0.0..=max).contains(value),
        "`{key}` must be from 0 to {max}, not {value}"
    );
    Ok(())
}
