//! The skins as they are drawn, as one surface model.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::interior_atlas::InteriorAtlas;
use crate::io::{self, FileTransaction, Welded};
use crate::skin::{Look, Skin, Vertex};
use crate::surface::{Map, Shading, SurfaceMaterial};
use crate::uv::UvMap;
use crate::{Body, Result, Surface, Texture};

pub(super) fn stage(
    bodies: &[(&Body, &Skin)],
    path: &Path,
    transaction: &mut FileTransaction,
) -> Result<()> {
    transaction.check(path)?;
    // An OBJ's triangles keep the order of its `.uvmap`, and its shared vertices already tell the pieces apart.
    let is_obj = io::extension(path) == "obj";
    let (mut surface, mut atlas) = (Surface::empty(), InteriorAtlas::default());
    let (mut points, mut objects, mut exposed) = (Vec::<[u32; 3]>::new(), Vec::new(), Vec::new());
    let mut first_point = 0;
    for (number, &(body, skin)) in bodies.iter().enumerate() {
        let first = surface.triangles.len();
        let (numbers, places): (Vec<_>, Vec<DVec3>) = skin
            .points(body)
            .map(|(point, at)| (first_point + point as u32, at))
            .unzip();
        first_point = numbers.iter().max().map_or(first_point, |last| last + 1);
        points.extend(numbers.as_chunks().0);
        surface.triangles.extend(places.as_chunks().0);
        surface
            .shading
            .extend(shading(skin, surface.materials.len() as u32));
        surface.materials.push(material(&skin.look, number));

        atlas.add(skin, &points[first..]);
        exposed.extend(first + skin.exposed().start / 3..surface.triangles.len());
        let name = format!("body{number}");
        objects.extend(divided(
            name,
            body,
            skin,
            first,
            !is_obj && body.piece_count() > 1,
        ));
    }
    if let Some((interior, uvs)) = atlas.bake()? {
        for (triangle, uvs) in exposed.into_iter().zip(uvs) {
            let (shading, material) = (
                &mut surface.shading[triangle],
                surface.materials.len() as u32,
            );
            *shading = Shading {
                uvs: Some(uvs),
                colors: None,
                material,
                ..*shading
            };
        }
        surface.materials.push(interior);
    }
    Welded::new(&surface, points, objects).stage(path, transaction)?;
    if is_obj {
        let map = UvMap::of(
            bodies
                .iter()
                .map(|&(body, skin)| (body.mesh(), skin.faces(), skin.points(body))),
        );
        transaction.add(&path.with_extension("uvmap"), |out| map.write(out))?;
    }
    Ok(())
}

/// A body's triangles, numbered from `first`, as one named object or one for each piece.
fn divided(
    name: String,
    body: &Body,
    skin: &Skin,
    first: usize,
    by_piece: bool,
) -> Vec<(String, Vec<usize>)> {
    let mut objects = BTreeMap::<_, Vec<_>>::new();
    for (triangle, face) in (first..).zip(skin.faces()) {
        objects
            .entry(by_piece.then(|| body.piece_of(body.mesh().corners(face.tet())[0])))
            .or_default()
            .push(triangle);
    }
    let name_of =
        |piece: Option<usize>| piece.map_or(name.clone(), |piece| format!("{name}_piece{piece}"));
    objects
        .into_iter()
        .map(|(piece, triangles)| (name_of(piece), triangles))
        .collect()
}

fn shading(skin: &Skin, material: u32) -> impl Iterator<Item = Shading> {
    let is_colored = skin.vertices()[..skin.exposed().start]
        .iter()
        .any(|vertex| vertex.color != [1.0; 4]);
    skin.vertices()
        .as_chunks()
        .0
        .iter()
        .map(move |corners: &[Vertex; 3]| Shading {
            uvs: Some(corners.map(|vertex| vertex.uv.into())),
            normals: Some(corners.map(|vertex| vertex.normal.into())),
            colors: is_colored.then(|| corners.map(|vertex| Vec3::from_slice(&vertex.color))),
            material,
        })
}

fn material(look: &Look, number: usize) -> SurfaceMaterial {
    let map = |image: Option<&Texture>, channel| {
        image.map(|image| Map {
            channel,
            ..Map::new(image.clone())
        })
    };
    let [occlusion, roughness_map, metal_map] =
        [0, 1, 2].map(|channel| map(look.orm_map.as_ref(), channel));
    SurfaceMaterial {
        name: format!("skin{number}"),
        color: Some(Vec3::ONE),
        albedo: map(look.albedo.as_ref(), 0),
        normal: map(look.normal_map_in_use(), 0),
        roughness: look.orm_map.is_none().then_some(look.roughness),
        metal: None,
        occlusion,
        roughness_map,
        metal_map,
    }
}
