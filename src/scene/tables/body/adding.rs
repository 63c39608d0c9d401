//! Making a body from its table.

use glam::{DAffine3, DQuat, DVec3};
use toml::Spanned;

use super::keys::BodyTable;
use crate::error::{Error, Result, ensure};
use crate::mesh::Bounds;
use crate::scene::asset::{Asset, Request};
use crate::scene::builtin;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::placing::{placement, turn};
use crate::scene::save::tetbody::{RunningState, SavedBody, SavedSkin};
use crate::scene::tables::origin::OriginKeys;
use crate::scene::tables::skin::{SkinFile, SkinKey};
use crate::scene::tables::source::Source;
use crate::scene::tables::values::check_positive;
use crate::sim::{Body, Material};
use crate::skin::{Look, ModelSkin};
use crate::world::{BodyId, World};

pub(in crate::scene) struct AddedBody {
    pub id: BodyId,
    /// For a `.tetbody`: its state, part of which is restored after the other tables are applied.
    pub saved_state: Option<RunningState>,
}

impl BodyTable {
    /// It takes the span too, since the errors of its inner tables have lines of their own.
    pub(in crate::scene) fn apply(
        spanned: &Spanned<Self>,
        scene: &mut Scene,
        source: &Source,
    ) -> Result<AddedBody> {
        let added = source.within(spanned, |table| table.add_body(scene, source))?;
        let table = spanned.get_ref();
        let id = added.id;
        source
            .made
            .borrow_mut()
            .insert(spanned.span().start, Item::Body(id));

        table.fill(scene, id, source)?;
        // Splitting its tets for the regions was part of making it, and is no event.
        scene.world.begin_afresh(id);
        source.within(spanned, |table| table.animate(scene.world.body_mut(id)))?;
        // A spin is about the centre of mass, which depends on the regions' densities.
        table.configure(scene.world.body_mut(id));
        table.load(scene, id, source)?;
        if let Some(state) = &added.saved_state {
            state.restore_strains(scene.world.body_mut(id))?;
        }
        for warning in table.prepare_tissue(&mut scene.world, id) {
            scene
                .warnings
                .extend(source.with_line(spanned, Some(warning)));
        }
        Ok(added)
    }

    /// Moves a saved body, and splits it for new regions. Its state must have been restored first.
    pub(in crate::scene) fn alter_saved(
        &self,
        scene: &mut Scene,
        id: BodyId,
        source: &Source,
    ) -> Result<()> {
        if self.position.is_some() || self.rotation.is_some() {
            let shift = self.position.unwrap_or_default().into();
            let turn = turn(self.rotation.unwrap_or_default().into());
            scene.world.body_mut(id).move_rigidly(shift, turn);
        }
        let regions = self
            .region
            .iter()
            .filter(|region| !region.get_ref().has_tag());
        source.apply_each(regions, scene, |region, scene| {
            region.apply(scene, id, true, source)
        })
    }

    /// The look that its keys give, less its regions' colours.
    #[cfg(feature = "app")]
    pub(in crate::scene) fn whole_look(&self, source: &Source) -> Result<Look> {
        let mut look = if self.is_saved() {
            self.saved_look(source)?
        } else {
            self.load_asset(source)?.look
        };
        self.apply_look(&mut look, source)?;
        self.apply_layers(&mut look, source)?;
        Ok(look)
    }

    fn saved_look(&self, source: &Source) -> Result<Look> {
        let albedo = self.albedo.as_ref().map(|name| source.texture(name));
        Ok(Look {
            albedo: albedo.transpose().map_err(|error| error.at("`albedo`"))?,
            ..Look::default()
        })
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

    fn add_body(&self, scene: &mut Scene, source: &Source) -> Result<AddedBody> {
        ensure!(!self.mesh.is_empty(), "the key `mesh` is missing");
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
        let id = scene.add_asset(asset, self.material(Material::default())?)?;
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
        if let Some(key) = self.shaping_key() {
            return Err(Error::invalid(format_args!(
                "a saved body is as it was saved, and takes no `{key}`"
            )));
        }
        let path = source.path(&self.mesh);
        let mut saved = SavedBody::load(&path).map_err(|error| error.at("`mesh`"))?;
        saved
            .body
            .set_material(self.material(Material::default())?)?;

        let mut look = self.saved_look(source)?;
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
        let name = match SkinKey::of(self.skin.as_deref(), source)? {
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

    /// The mesh with its look, before it is placed.
    pub(in crate::scene) fn load_asset(&self, source: &Source) -> Result<Asset> {
        let Self {
            mesh,
            tets,
            parts,
            skip,
            skin,
            ..
        } = self;
        let sides = self.sides.map(DVec3::from);
        let files = [&self.wedge_coords, &self.albedo];
        let recipe = format!("{mesh:?} {tets:?} {sides:?} {parts:?} {skip:?} {skin:?} {files:?}");
        let mut asset = source
            .loaded
            .assets
            .get(recipe, |_| self.make_asset(source))?;
        for name in [&self.normal_map, &self.orm_map].into_iter().flatten() {
            asset.inputs.push(source.path(name));
        }
        Ok(asset)
    }

    fn make_asset(&self, source: &Source) -> Result<Asset> {
        ensure!(
            self.sides.is_none() || builtin::takes_sides(&self.mesh),
            "`sides` is for builtin:box, builtin:ball and builtin:rod; give any other mesh a `size`"
        );
        let is_bare = self.wedge_coords.as_deref() == Some("");
        let wedge_coords = self.wedge_coords.as_ref().filter(|_| !is_bare);
        ensure!(
            self.parts.as_ref().is_none_or(|parts| !parts.is_empty()),
            "`parts` must name at least one part"
        );
        let mut request = Request {
            parts: self.parts.clone().unwrap_or_default(),
            skip: self.skip.clone().unwrap_or_default(),
            wedge_coords: wedge_coords.map(|name| source.path(name)),
            is_bare,
            sides: self.sides.map(Into::into),
            albedo: self.albedo.as_ref().map(|name| source.path(name)),
            ..Request::default()
        };
        if let Some(tets) = self.tets {
            request.meshing.tets = tets as usize;
        }
        request.meshing.progress = source.progress.clone();
        request.meshing.check()?;

        let load = |request: &Request| {
            let loaded = match (
                source.given(&self.mesh),
                self.mesh.strip_prefix(builtin::PREFIX),
            ) {
                (Some(given), _) => Asset::given(given, &self.mesh, request),
                (None, Some(name)) => Asset::builtin(name, request),
                (None, None) => Asset::load(&source.path(&self.mesh), request),
            };
            loaded.map_err(|error| blame_key(error, request))
        };
        let mut asset =
            SkinKey::of(self.skin.as_deref(), source)?.load_asset(request, source, load)?;
        let shared = asset.origin.map(|origin| source.share_origin(origin));
        asset.origin = shared.transpose()?;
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
