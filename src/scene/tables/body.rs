//! The `[[body]]` table.

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::force::ForceTable;
use super::groups;
use super::layer::LayerTable;
use super::origin::{OriginKeys, columns_of};
use super::pin::PinTable;
use super::region::{RegionTable, preset_named};
use super::skin::{SkinFile, SkinKey};
use super::source::Source;
use super::values::{Factors, Single, Vector, all_unspanned, check_positive, unless};
use crate::error::{Error, Result, ensure};
use crate::io;
use crate::mesh::Bounds;
use crate::scene::asset::{Asset, Request};
use crate::scene::builtin;
use crate::scene::contents::Scene;
use crate::scene::placing::{placement, turn};
use crate::scene::save::side_files::SideFiles;
use crate::scene::save::tetbody::{RunningState, SavedBody, SavedSkin};
use crate::scene::spelling::choose;
use crate::scene::up::Up;
use crate::sim::rigged::DEFAULT_HOLD;
use crate::sim::{Body, Element, Material};
use crate::skin::{Interior, Look, ModelSkin, Overlay, Skin, Tangents, UvStorage};
use crate::surface::Filter;
use crate::world::{BodyId, World};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[body]] table")]
pub(super) struct BodyTable {
    mesh: String,
    tets: Option<u32>,
    parts: Option<Vec<String>>,
    skip: Option<Vec<String>>,

    // What a saved body was made from.
    source: Option<String>,
    /// Where the source's X, Y and Z axes go in the rest shape, and then where its origin does.
    source_placement: Option<Vec<Vector>>,
    /// The model that the source was meshed or baked from, and where it lies in the source's coordinates.
    original: Option<String>,
    original_placement: Option<Vec<Vector>>,

    // What it is made of, and what it interacts with.
    material: Option<String>,
    young: Option<f64>,
    poisson: Option<f64>,
    density: Option<f64>,
    damping: Option<f64>,
    drag: Option<f64>,
    tear_strain: Option<f64>,
    element: Option<Element>,
    rigid: Option<bool>,
    relaxation: Option<f64>,
    relaxation_time: Option<f64>,
    yield_strain: Option<f64>,
    prestretch: Option<Factors>,
    pressure: Option<f64>,
    toughness: Option<f64>,
    settled: Option<bool>,
    #[serde(default)]
    self_collision: bool,
    mask: Option<u32>,
    groups: Option<u32>,
    collides_with: Option<u32>,

    // How it keeps to a pose.
    hold: Option<f64>,
    animation: Option<String>,

    // Where it starts, and how it is moving then.
    up: Option<Up>,
    scale: Option<f64>,
    size: Option<f64>,
    rotation: Option<Vector>,
    position: Option<Vector>,
    center: Option<Vector>,
    velocity: Option<Vector>,
    spin: Option<Vector>,

    // How it looks.
    skin: Option<String>,
    show_model: Option<bool>,
    wedge_coords: Option<String>,
    albedo: Option<String>,
    filter: Option<Filter>,
    normal_map: Option<String>,
    tangents: Option<Tangents>,
    orm_map: Option<String>,
    uv_storage: Option<UvStorage>,
    smooth: Option<bool>,
    crease_angle: Option<Single>,
    roughness: Option<Single>,
    show_rings: Option<bool>,
    overlay: Option<Overlay>,
    interior: Option<String>,
    wetness: Option<Single>,
    seeds: Option<Single>,

    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    layer: Vec<Spanned<LayerTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    region: Vec<Spanned<RegionTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pin: Vec<Spanned<PinTable>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    force: Vec<Spanned<ForceTable>>,
}

pub(super) struct AddedBody {
    pub id: BodyId,
    /// For a `.tetbody`: its state, part of which is restored after the other tables are applied.
    pub saved_state: Option<RunningState>,
}

impl BodyTable {
    /// It takes the span too, since the errors of its inner tables have lines of their own.
    pub fn apply(table: &Spanned<Self>, scene: &mut Scene, source: &Source) -> Result<AddedBody> {
        let added = source.within(table, |table| table.add_body(scene, source))?;
        let spanned = table;
        let table = table.get_ref();
        let id = added.id;

        if !table.layer.is_empty() {
            let layers = table
                .layer
                .iter()
                .map(|layer| source.within(layer, LayerTable::layer));
            scene.look_mut(id).interior.layers = layers.collect::<Result<_>>()?;
        }
        for region in &table.region {
            let is_saved = added.saved_state.is_some();
            source.within(region, |region| region.apply(scene, id, is_saved, source))?;
        }
        source.within(spanned, |table| table.animate(scene.world.body_mut(id)))?;
        // A spin is about the centre of mass, which depends on the regions' densities.
        table.configure(scene.world.body_mut(id));
        for pin in &table.pin {
            let warning = source.within(pin, |pin| pin.apply(scene, id))?;
            scene.warnings.extend(source.with_line(pin, warning));
        }
        for force in &table.force {
            source.within(force, |force| force.apply(scene.world.body_mut(id)))?;
        }
        if let Some(state) = &added.saved_state {
            state.restore_strains(scene.world.body_mut(id))?;
        }
        let warnings = table.prepare_tissue(&mut scene.world, id);
        (scene.warnings).extend(
            warnings
                .into_iter()
                .filter_map(|text| source.with_line(spanned, Some(text))),
        );
        Ok(added)
    }

    /// A saved body goes on from where it was in its clip, if that is the one named.
    fn animate(&self, body: &mut Body) -> Result<()> {
        let playing = body.animation().map(|(name, _)| name);
        match self.animation.as_deref() {
            wanted if wanted == playing => {}
            Some(clip) => body
                .play_as_it_holds(clip)
                .map_err(|error| error.at("`animation`"))?,
            None => body.stop_animation(),
        }
        Ok(())
    }

    /// Settles it or not, once it has all its loads. Gives a warning for each key that can do nothing.
    fn prepare_tissue(&self, world: &mut World, id: BodyId) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.settled != Some(true) {
            world.body_mut(id).unsettle();
        } else if !world.body(id).is_settled() {
            let refusal = world.settle(id).err();
            warnings.extend(refusal.map(|error| format!("{error}, so it is ignored")));
        }
        // A saved body may have been cut open, which is no mistake.
        let body = world.body(id);
        if body.material().pressure != 0.0 && !self.is_saved() && !body.has_cavity() {
            warnings.push("the mesh has no closed cavity, so `pressure` does nothing".to_owned());
        }
        warnings
    }

    fn is_saved(&self) -> bool {
        io::extension(self.mesh.as_ref()) == "tetbody"
    }

    fn add_body(&self, scene: &mut Scene, source: &Source) -> Result<AddedBody> {
        self.origin_keys().check()?;
        if self.is_saved() {
            return self.add_saved_body(scene, source);
        }
        ensure!(
            self.source.is_none(),
            "only a saved body takes a `source`; any other is made from its mesh"
        );
        let mut asset = self.load_asset(source)?;
        self.place(&mut asset)?;
        self.apply_look(&mut asset.look, source)?;
        if asset.model.is_some() && asset.look.model {
            asset.warnings.extend(self.unseen_keys_warning());
        }
        let id = scene.add_asset(asset, self.material()?)?;
        let upright = DQuat::from_mat3(&self.up.unwrap_or_default().to_upright().matrix3);
        let axes = turn(self.rotation.unwrap_or_default().into()) * upright;
        scene.world.body_mut(id).set_material_axes(axes);
        Ok(AddedBody {
            id,
            saved_state: None,
        })
    }

    /// For a body that is drawn with a model's skin, which has its own materials.
    fn unseen_keys_warning(&self) -> Option<String> {
        let keys = [
            ("`wedge_coords`", self.wedge_coords.is_some()),
            ("`filter`", self.filter.is_some()),
            ("`normal_map`", self.normal_map.is_some()),
            ("`tangents`", self.tangents.is_some()),
            ("`orm_map`", self.orm_map.is_some()),
            ("`uv_storage`", self.uv_storage.is_some()),
            ("`smooth`", self.smooth.is_some()),
            ("`crease_angle`", self.crease_angle.is_some()),
            ("`roughness`", self.roughness.is_some()),
        ];
        let given = keys.into_iter().filter(|&(_, is_given)| is_given);
        let given: Vec<_> = given.map(|(key, _)| key).collect();
        (!given.is_empty()).then(|| {
            let mesh = &self.mesh;
            let keys = given.join(", ");
            format!("{mesh}: a model's skin has its own materials, so {keys} will show only with `show_model = false`")
        })
    }

    fn add_saved_body(&self, scene: &mut Scene, source: &Source) -> Result<AddedBody> {
        for (key, is_given) in [
            ("parts", self.parts.is_some()),
            ("skip", self.skip.is_some()),
            ("up", self.up.is_some()),
            ("scale", self.scale.is_some()),
            ("size", self.size.is_some()),
            ("rotation", self.rotation.is_some()),
            ("position", self.position.is_some()),
            ("center", self.center.is_some()),
            ("wedge_coords", self.wedge_coords.is_some()),
        ] {
            ensure!(
                !is_given,
                "a saved body is as it was saved, and takes no `{key}`"
            );
        }
        let path = source.path(&self.mesh);
        let mut saved = SavedBody::load(&path).map_err(|error| error.at("`mesh`"))?;
        saved.body.set_material(self.material()?)?;

        let mut look = Look::default();
        if let Some(name) = &self.albedo {
            look.albedo = Some(source.texture(name).map_err(|error| error.at("`albedo`"))?);
        }
        self.apply_look(&mut look, source)?;

        for name in [&self.albedo, &self.normal_map, &self.orm_map]
            .into_iter()
            .flatten()
        {
            scene.inputs.push(source.path(name));
        }
        scene.inputs.push(path);
        for warning in saved.warnings {
            scene.warnings.push(format!("{}: {warning}", self.mesh));
        }
        let id = scene.add(saved.body, look);
        let skin = scene.skins.entry(id).or_default();
        skin.set_depth_grid(scene.world.body(id), saved.depths);
        self.bind_saved_skin(id, saved.skin, scene, source)?;
        if let Some(origin) = self.origin_keys().load(source)? {
            scene.inputs.extend(origin.files());
            if let Some(original) = &origin.original {
                scene.inputs.extend(original.files());
            }
            scene.origins.insert(id, origin);
        }
        Ok(AddedBody {
            id,
            saved_state: Some(saved.running),
        })
    }

    /// A saved body's skin is in its rest shape already.
    fn bind_saved_skin(
        &self,
        id: BodyId,
        saved: SavedSkin,
        scene: &mut Scene,
        source: &Source,
    ) -> Result<()> {
        let name = match SkinKey::of(self.skin.as_deref())? {
            SkinKey::Boundary => return Ok(()),
            SkinKey::Model => return Err(Error::invalid("a saved body's `skin` must name a file")),
            SkinKey::File(name) => name,
        };
        let mut file = SkinFile::load(name, &Request::default(), source)?;
        let body = scene.world.body_mut(id);
        if let Some(weights) = saved.weights {
            weights.restore(&mut file.model, body);
        }
        let bound = match saved.uncut {
            Some(uncut) => ModelSkin::bind_again(&file.model, uncut, body),
            None => ModelSkin::bind(&file.model, body),
        };
        scene.inputs.extend(file.inputs);
        scene.warnings.extend(file.warnings);
        scene.add_model_skin(id, bound.map_err(|error| error.at("`skin`"))?);
        Ok(())
    }

    fn origin_keys(&self) -> OriginKeys<'_> {
        OriginKeys {
            source: self.source.as_deref(),
            source_placement: self.source_placement.as_deref(),
            original: self.original.as_deref(),
            original_placement: self.original_placement.as_deref(),
        }
    }

    fn load_asset(&self, source: &Source) -> Result<Asset> {
        ensure!(
            self.parts.as_ref().is_none_or(|parts| !parts.is_empty()),
            "`parts` must name at least one part"
        );
        let mut request = Request {
            parts: self.parts.clone().unwrap_or_default(),
            skip: self.skip.clone().unwrap_or_default(),
            wedge_coords: self.wedge_coords.as_ref().map(|name| source.path(name)),
            albedo: self.albedo.as_ref().map(|name| source.path(name)),
            ..Request::default()
        };
        if let Some(tets) = self.tets {
            request.meshing.tets = tets as usize;
        }
        request.meshing.check()?;

        let load = |request: &Request| {
            let loaded = match self.mesh.strip_prefix(builtin::PREFIX) {
                Some(name) => Asset::builtin(name, request),
                None => Asset::load(&source.path(&self.mesh), request),
            };
            loaded.map_err(|error| blame_key(error, request))
        };
        let mut asset = SkinKey::of(self.skin.as_deref())?.load_asset(request, source, load)?;
        asset.origin = asset.origin.map(|origin| source.share_origin(origin));
        for name in [&self.normal_map, &self.orm_map].into_iter().flatten() {
            asset.inputs.push(source.path(name));
        }
        Ok(asset)
    }

    fn place(&self, asset: &mut Asset) -> Result<()> {
        let transform = self.transform(asset.visible_points())?;
        let key = if self.size.is_some() {
            "`size`"
        } else {
            "`scale`"
        };
        asset.place(transform).map_err(|error| error.at(key))
    }

    fn transform(&self, points: &[DVec3]) -> Result<DAffine3> {
        ensure!(
            self.position.is_none() || self.center.is_none(),
            "give `position` or `center`, not both"
        );
        ensure!(
            self.scale.is_none() || self.size.is_none(),
            "give `scale` or `size`, not both"
        );
        let scale = match self.size {
            Some(size) => {
                let length = Bounds::around(points.iter().copied()).size().max_element();
                check_positive("size", size)? / length
            }
            None => check_positive("scale", self.scale.unwrap_or(1.0))?,
        };
        let rotation = self.rotation.unwrap_or_default();
        let position = self.position.unwrap_or_default();
        let mut transform = placement(scale, rotation.into(), position.into());
        if let Some(up) = self.up {
            transform *= up.to_upright();
        }
        if let Some(center) = self.center {
            let placed = points.iter().map(|&at| transform.transform_point3(at));
            transform.translation = DVec3::from(center) - Bounds::around(placed).center();
        }
        Ok(transform)
    }

    /// The preset, with the keys that are given in place of its own values.
    fn material(&self) -> Result<Material> {
        let preset = preset_named(self.material.as_deref().unwrap_or("tissue"))?;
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
            hold: (self.hold).unwrap_or(self.animation.as_ref().map_or(0.0, |_| DEFAULT_HOLD)),
        })
    }

    fn configure(&self, body: &mut Body) {
        // Without either key, a saved body keeps the motion that it was saved with.
        if self.velocity.is_some() || self.spin.is_some() {
            let velocity = self.velocity.unwrap_or_default();
            let spin = self.spin.unwrap_or_default();
            body.set_motion(velocity.into(), spin.into());
        }
        body.set_self_collision(self.self_collision);
        body.set_mask(self.mask.unwrap_or(body.mask()));
        body.set_collision_groups(groups::read(self.groups, self.collides_with));
    }

    /// Puts the keys that are given over the look that the mesh came with.
    fn apply_look(&self, look: &mut Look, source: &Source) -> Result<()> {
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
        look.overlay = self.overlay;
        set_in_range(
            &mut look.crease_angle,
            "crease_angle",
            self.crease_angle,
            180.0,
        )?;
        set_in_range(&mut look.roughness, "roughness", self.roughness, 1.0)?;
        set_in_range(&mut look.interior.wetness, "wetness", self.wetness, 1.0)?;
        set_in_range(&mut look.interior.seeds, "seeds", self.seeds, 1.0)?;
        ensure!(
            self.layer.len() <= Interior::MAX_LAYERS,
            "a body has at most {} layers",
            Interior::MAX_LAYERS
        );
        Ok(())
    }

    /// `number` is its place among the bodies, which names its files.
    #[expect(
        clippy::too_many_lines,
        reason = "it names every key, so that the compiler asks for a new one"
    )]
    pub fn of(
        scene: &Scene,
        id: BodyId,
        skin: &Skin,
        number: usize,
        files: &mut SideFiles,
    ) -> Result<Self> {
        let body = scene.world.body(id);
        let material = body.material();
        let look = &skin.look;
        let label = format!("body{number}");
        let origin = scene.origins.get(&id);
        let original = origin.and_then(|origin| origin.original.as_deref());
        let layers = look.interior.layers.iter().take(Interior::MAX_LAYERS);
        Ok(Self {
            mesh: files.body(id, &label),
            tets: None,
            parts: None,
            skip: None,

            source: origin
                .map(|origin| files.origin(origin, &format!("_{label}_source")))
                .transpose()?,
            source_placement: origin.map(|origin| columns_of(origin.placement)),
            original: original
                .map(|original| files.origin(original, &format!("_{label}_original")))
                .transpose()?,
            original_placement: original.map(|original| columns_of(original.placement)),

            // Presets are saved as their values.
            material: None,
            young: Some(material.young),
            poisson: Some(material.poisson),
            density: Some(material.density),
            damping: Some(material.damping),
            drag: Some(material.drag),
            tear_strain: material.tear_strain,
            element: unless(Element::default(), material.element),
            rigid: material.rigid.then_some(true),
            relaxation: unless(0.0, material.relaxation),
            relaxation_time: unless(1.0, material.relaxation_time),
            yield_strain: material.yield_strain,
            prestretch: unless(DVec3::ONE, material.prestretch).map(Factors::from),
            pressure: unless(0.0, material.pressure),
            toughness: unless(0.0, material.toughness),
            settled: unless(false, body.is_settled()),
            self_collision: body.self_collision(),
            mask: Some(body.mask()),
            groups: groups::groups_of(body.collision_groups()),
            collides_with: groups::collides_with_of(body.collision_groups()),

            hold: (material.hold > 0.0 || body.animation().is_some()).then_some(material.hold),
            animation: body.animation().map(|(name, _)| name.to_owned()),

            // The `.tetbody` holds its place, its motion and its UVs.
            up: None,
            scale: None,
            size: None,
            rotation: None,
            position: None,
            center: None,
            velocity: None,
            spin: None,
            wedge_coords: None,

            skin: (skin.model())
                .map(|skin| files.model(skin.model(), &format!("_{label}_skin.glb")))
                .transpose()?,
            show_model: skin.model().map(|_| look.model),
            albedo: files.image(look.albedo.as_ref(), &label, "_color")?,
            filter: Some(look.filter),
            normal_map: files.image(look.normal_map.as_ref(), &label, "_normals")?,
            tangents: unless(Tangents::Auto, look.tangents),
            orm_map: files.image(look.orm_map.as_ref(), &label, "_orm_map")?,
            uv_storage: Some(look.uv_storage),
            smooth: Some(look.smooth),
            crease_angle: Some(Single(look.crease_angle)),
            roughness: Some(Single(look.roughness)),
            show_rings: Some(look.rings),
            overlay: look.overlay,
            interior: None,
            wetness: Some(Single(look.interior.wetness)),
            seeds: Some(Single(look.interior.seeds)),

            layer: all_unspanned(layers.map(LayerTable::of)),
            region: all_unspanned(RegionTable::all_of(scene, id, look)),
            pin: all_unspanned(PinTable::all_of(scene, id)),
            force: all_unspanned(ForceTable::all_of(body)),
        })
    }
}

/// Adds to an error from loading an asset the key that named the file at fault.
fn blame_key(error: Error, request: &Request) -> Error {
    let key = match error.file() {
        Some(file) if request.wedge_coords.as_deref() == Some(file) => "`wedge_coords`",
        Some(file) if request.albedo.as_deref() == Some(file) => "`albedo`",
        _ => "`mesh`",
    };
    error.at(key)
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
