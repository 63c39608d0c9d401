//! A scene file's `body` tables, with their regions and layers.

use serde::Deserialize;
use toml::Spanned;

use super::pin_table::PinTable;
use super::save::SavedBody;
use super::source::{Source, unknown};
use super::values::{Color, TagKey, Vector};
use super::{Asset, Request, Scene, placement};
use crate::error::ensure;
use crate::mesh::{Bounds, TetMesh};
use crate::sim::StoredState;
use crate::skin::{Interior, Layer, Look, Overlay, UvStorage};
use crate::{BodyId, Error, Material, Region, Result, io};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[body]] table")]
pub(super) struct BodyTable {
    mesh: String,
    tets: Option<u32>,
    material: Option<String>,
    young: Option<f64>,
    poisson: Option<f64>,
    density: Option<f64>,
    damping: Option<f64>,
    drag: Option<f64>,
    tear_strain: Option<f64>,
    #[serde(default)]
    self_collision: bool,
    mask: Option<u32>,
    scale: Option<f64>,
    size: Option<f64>,
    rotation: Option<Vector>,
    position: Option<Vector>,
    center: Option<Vector>,
    velocity: Option<Vector>,
    spin: Option<Vector>,
    wedge_coords: Option<String>,
    albedo: Option<String>,
    normal_map: Option<String>,
    orm_map: Option<String>,
    uv_storage: Option<UvStorage>,
    smooth: Option<bool>,
    crease_angle: Option<f32>,
    roughness: Option<f32>,
    show_rings: Option<bool>,
    overlay: Option<Overlay>,
    interior: Option<String>,
    wetness: Option<f32>,
    seeds: Option<f32>,
    #[serde(default)]
    layer: Vec<Spanned<LayerTable>>,
    #[serde(default)]
    region: Vec<Spanned<RegionTable>>,
    #[serde(default)]
    pin: Vec<Spanned<PinTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.layer]] table")]
struct LayerTable {
    color: Color,
    vein_color: Option<Color>,
    thickness: Option<f32>,
    grain: Option<Vector>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.region]] table")]
struct RegionTable {
    tag: TagKey,
    young: Option<f64>,
    poisson: Option<f64>,
    density: Option<f64>,
    tear_strain: Option<f64>,
    color: Option<Color>,
}

impl BodyTable {
    /// Also gives a saved body's state, which its rings are yet to take from.
    pub fn add_to(
        table: &Spanned<Self>,
        scene: &mut Scene,
        source: &Source,
    ) -> Result<Option<(BodyId, StoredState)>> {
        let (id, state) = source.within(table, |table| {
            match io::extension(table.mesh.as_ref()).as_str() {
                "tetbody" => table
                    .add_saved(scene, source)
                    .map(|(id, state)| (id, Some(state))),
                _ => Ok((
                    scene.add_asset(table.asset(source)?, table.material()?)?,
                    None,
                )),
            }
        })?;
        let table = table.get_ref();
        if !table.layer.is_empty() {
            let layers = table
                .layer
                .iter()
                .map(|layer| source.within(layer, LayerTable::read));
            scene.look_mut(id).interior.layers = layers.collect::<Result<_>>()?;
        }
        for region in &table.region {
            let RegionTable {
                ref tag,
                young,
                poisson,
                density,
                tear_strain,
                color,
            } = *region.get_ref();
            for tag in source.within(region, |_| tag.regions(scene.world.body(id).mesh()))? {
                let material = Region {
                    young,
                    poisson,
                    density,
                    tear_strain,
                };
                source.within(region, |_| {
                    scene.world.body_mut(id).set_region(tag, material)
                })?;
                scene
                    .look_mut(id)
                    .interior
                    .region_colors
                    .extend(color.map(|color| (tag, color.0)));
            }
        }
        let body = scene.world.body_mut(id);
        if table.velocity.is_some() || table.spin.is_some() {
            body.set_motion(
                table.velocity.unwrap_or_default().into(),
                table.spin.unwrap_or_default().into(),
            );
        }
        body.set_self_collision(table.self_collision);
        body.set_mask(table.mask.unwrap_or(body.mask()));
        table
            .pin
            .iter()
            .try_for_each(|pin| PinTable::add_to(pin, id, scene, source))?;
        Ok(state.map(|state| (id, state)))
    }

    fn add_saved(&self, scene: &mut Scene, source: &Source) -> Result<(BodyId, StoredState)> {
        let placing = [
            self.scale.is_some(),
            self.size.is_some(),
            self.rotation.is_some(),
            self.position.is_some(),
            self.center.is_some(),
        ];
        for (key, is_given) in ["scale", "size", "rotation", "position", "center"]
            .into_iter()
            .zip(placing)
            .chain([("wedge_coords", self.wedge_coords.is_some())])
        {
            ensure!(
                !is_given,
                "a saved body is as it was saved, and takes no `{key}`"
            );
        }
        let SavedBody {
            mut body,
            state,
            depths,
        } = SavedBody::load(&source.folder.join(&self.mesh)).map_err(|error| error.at("`mesh`"))?;
        body.set_material(self.material()?)?;
        let albedo = self
            .albedo
            .as_ref()
            .map(|name| source.texture(name).map_err(|error| error.at("`albedo`")));
        let look = self.look(
            Look {
                albedo: albedo.transpose()?,
                ..Look::default()
            },
            source,
        )?;
        let names = [&self.albedo, &self.normal_map, &self.orm_map]
            .into_iter()
            .flatten()
            .chain([&self.mesh]);
        scene
            .inputs
            .extend(names.map(|name| source.folder.join(name)));
        let id = scene.add(body, look);
        scene
            .skins
            .entry(id)
            .or_default()
            .set_depth_grid(scene.world.body(id), depths);
        Ok((id, state))
    }

    fn asset(&self, source: &Source) -> Result<Asset> {
        let path = |file: &Option<String>| file.as_ref().map(|file| source.folder.join(file));
        let (wedge_coords, albedo) = (path(&self.wedge_coords), path(&self.albedo));
        let mut request = Request {
            wedge_coords,
            albedo,
            ..Request::default()
        };
        request.meshing.tets = self.tets.map_or(request.meshing.tets, |tets| tets as usize);
        request.meshing.check()?;
        let loaded = match self.mesh.strip_prefix("builtin:") {
            Some(name) => Asset::builtin(name, &request),
            None => Asset::load(&source.folder.join(&self.mesh), &request),
        };
        let mut asset = loaded.map_err(|error| {
            let named = [
                ("`wedge_coords`", &request.wedge_coords),
                ("`albedo`", &request.albedo),
            ];
            let key = named
                .into_iter()
                .find(|(_, file)| file.is_some() && file.as_deref() == error.file());
            error.at(key.map_or("`mesh`", |(key, _)| key))
        })?;
        asset.inputs.extend(
            [&self.normal_map, &self.orm_map]
                .into_iter()
                .filter_map(path),
        );
        ensure!(
            self.position.is_none() || self.center.is_none(),
            "give `position` or `center`, not both"
        );
        let mut transform = placement(
            self.scale(&asset.mesh)?,
            self.rotation.unwrap_or_default().into(),
            self.position.unwrap_or_default().into(),
        );
        if let Some(center) = self.center {
            let placed = Bounds::around(
                asset
                    .mesh
                    .positions()
                    .iter()
                    .map(|&at| transform.transform_point3(at)),
            );
            transform.translation = glam::DVec3::from(center) - placed.center();
        }
        asset.place(transform).map_err(|error| {
            error.at(if self.size.is_some() {
                "`size`"
            } else {
                "`scale`"
            })
        })?;
        Ok(Asset {
            look: self.look(asset.look, source)?,
            ..asset
        })
    }

    fn material(&self) -> Result<Material> {
        let (name, presets) = (
            self.material.as_deref().unwrap_or("tissue"),
            Material::PRESETS.into_iter(),
        );
        let refuse = || {
            Error::invalid(unknown(
                "preset",
                name,
                presets.clone().map(|preset| preset.0),
            ))
            .at("`material`")
        };
        let (_, preset) = presets
            .clone()
            .find(|preset| preset.0 == name)
            .ok_or_else(refuse)?;
        let Self {
            young,
            poisson,
            density,
            tear_strain,
            ..
        } = *self;
        let mut material = Region {
            young,
            poisson,
            density,
            tear_strain,
        }
        .over(preset);
        material.damping = self.damping.unwrap_or(material.damping);
        material.drag = self.drag.unwrap_or(material.drag);
        Ok(material)
    }

    fn scale(&self, mesh: &TetMesh) -> Result<f64> {
        ensure!(
            self.scale.is_none() || self.size.is_none(),
            "give `scale` or `size`, not both"
        );
        let (key, value) = self
            .size
            .map_or(("scale", self.scale.unwrap_or(1.0)), |size| ("size", size));
        ensure!(
            value > 0.0 && value.is_finite(),
            "`{key}` must be finite and above 0, not {value}"
        );
        Ok(self
            .size
            .map_or(value, |size| size / mesh.bounds().size().max_element()))
    }

    fn look(&self, mut look: Look, source: &Source) -> Result<Look> {
        for (key, file, map) in [
            ("`normal_map`", &self.normal_map, &mut look.normal_map),
            ("`orm_map`", &self.orm_map, &mut look.orm_map),
        ] {
            if let Some(file) = file {
                *map = Some(source.texture(file).map_err(|error| error.at(key))?);
            }
        }
        // A roughness that is asked for must not lose to a map that was only found.
        look.orm_map
            .take_if(|_| self.roughness.is_some() && self.orm_map.is_none());
        if let Some(name) = &self.interior {
            let refuse = || {
                Error::invalid(unknown(
                    "preset",
                    name,
                    Interior::presets().iter().map(|p| p.0),
                ))
                .at("`interior`")
            };
            look.interior = Interior::presets()
                .into_iter()
                .find(|preset| preset.0 == name)
                .ok_or_else(refuse)?
                .1;
        }
        look.uv_storage = self.uv_storage.unwrap_or(look.uv_storage);
        (look.overlay, look.rings) = (self.overlay, self.show_rings.unwrap_or(look.rings));
        look.smooth = self.smooth.unwrap_or(look.smooth);
        for (key, given, value, most) in [
            (
                "crease_angle",
                self.crease_angle,
                &mut look.crease_angle,
                180.0,
            ),
            ("roughness", self.roughness, &mut look.roughness, 1.0),
            ("wetness", self.wetness, &mut look.interior.wetness, 1.0),
            ("seeds", self.seeds, &mut look.interior.seeds, 1.0),
        ] {
            *value = given.unwrap_or(*value);
            ensure!(
                (0.0..=most).contains(value),
                "`{key}` must be from 0 to {most}, not {value}"
            );
        }
        ensure!(
            self.layer.len() <= Interior::MAX_LAYERS,
            "a body has at most {} layers",
            Interior::MAX_LAYERS
        );
        Ok(look)
    }
}

impl LayerTable {
    fn read(&self) -> Result<Layer> {
        let mut layer = Layer::new(self.thickness.unwrap_or(0.005), self.color.0);
        layer.vein_color = self.vein_color.unwrap_or(self.color).0;
        layer.grain = self
            .grain
            .map_or(layer.grain, |grain| grain.0.map(|size| size as f32));
        ensure!(
            layer.thickness >= 0.0 && layer.thickness.is_finite(),
            "`thickness` must be finite and at least 0"
        );
        ensure!(
            layer.grain.iter().all(|&size| size > 0.0),
            "each size in `grain` must be above 0"
        );
        Ok(layer)
    }
}
