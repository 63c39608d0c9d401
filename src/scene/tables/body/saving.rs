//! A body as its table.

use glam::DVec3;

use super::keys::BodyTable;
use crate::error::Result;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::save::side_files::SideFiles;
use crate::scene::tables::force::ForceTable;
use crate::scene::tables::groups;
use crate::scene::tables::layer::LayerTable;
use crate::scene::tables::origin::columns_of;
use crate::scene::tables::pin::PinTable;
use crate::scene::tables::region::RegionTable;
use crate::scene::tables::values::{Factors, Single, all_unspanned, unless};
use crate::sim::Element;
use crate::skin::{Interior, Skin, Tangents};
use crate::world::BodyId;

impl BodyTable {
    /// `number` is its place among the bodies, which names its files.
    #[expect(
        clippy::too_many_lines,
        reason = "it names every key, so that the compiler asks for a new one"
    )]
    pub(in crate::scene) fn of(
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
            name: scene.name_of(Item::Body(id)).map(str::to_owned),
            mesh: files.body(id, &label),
            sides: None,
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
            self_collision: Some(body.self_collision()),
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

            visible: unless(true, scene.is_visible(Item::Body(id))),
            look: None,
            color: None,
            skin: skin
                .model()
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

            scatter: unless(Interior::flesh().scatter, look.interior.scatter).map(Single),
            layer: all_unspanned(layers.map(LayerTable::of)),
            region: all_unspanned(RegionTable::all_of(scene, id, look)),
            pin: all_unspanned(PinTable::all_of(scene, id)),
            force: all_unspanned(ForceTable::all_of(scene, id)),
        })
    }
}
