//! The skins as they are drawn, as one surface model.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::interior_atlas::InteriorAtlas;
use super::model_skin::ExportedSkin;
use crate::bake::to_mikktspace;
use crate::error::Result;
use crate::io::{self, FileTransaction, NamedObject, Welded};
use crate::mesh::FaceId;
use crate::sim::Body;
use crate::skin::{Inside, Skin, Tangents, Vertex};
use crate::surface::{Adjacency, Filter, Map, Shading, Surface, SurfaceMaterial, Texture};
use crate::uv::UvMap;

/// Stages the skins and the ties' threads as one model, in the format that the extension names.
pub(super) fn stage(
    bodies: &[(&Body, &Skin)],
    threads: Vec<Surface>,
    path: &Path,
    transaction: &mut FileTransaction,
) -> Result<()> {
    transaction.check(path)?;
    let is_obj = io::extension(path) == "obj";

    let mut merged = MergedSkins::new();
    let mut objects = Vec::new();
    for (number, &(body, skin)) in bodies.iter().enumerate() {
        // An OBJ is not split by piece, since its triangles must keep the order of its `.uvmap`.
        // Its shared vertices tell the pieces apart anyway.
        let by_piece = !is_obj && body.piece_count() > 1;
        let first_triangle = merged.surface.triangles.len();
        let exported = match skin.shown_model() {
            Some(model) => ExportedSkin::of_model(model, body),
            None => of_boundary(body, skin, number),
        };
        objects.extend(named_objects(
            &exported.pieces,
            number,
            first_triangle,
            by_piece,
        ));
        merged.add_skin(exported, skin);
    }
    let thread_material = merged.surface.materials.len() as u32;
    for (number, thread) in threads.into_iter().enumerate() {
        let first_triangle = merged.surface.triangles.len();
        let points = Adjacency::of(&thread.triangles).vertices;
        merged.add(&thread, &points, thread_material);
        objects.push(NamedObject {
            name: format!("tie{number}"),
            triangles: (first_triangle..merged.surface.triangles.len()).collect(),
        });
    }
    paint_interior(&mut merged.surface, &merged.exposed, merged.atlas)?;
    if is_obj {
        enlarge_nearest_textures(&mut merged.surface);
    }
    Welded::new(&merged.surface, merged.points, objects).stage(path, transaction)?;

    // A model's triangles are not the boundary's, so no UVs can come back from them.
    if is_obj && bodies.iter().all(|(_, skin)| skin.shown_model().is_none()) {
        let skins = bodies
            .iter()
            .map(|&(body, skin)| (body.mesh(), skin.faces(), skin.points(body)));
        let map = UvMap::of(skins);
        let map_file = path.with_extension("uvmap");
        let is_related = || path.exists() || UvMap::load(&map_file).is_ok();
        FileTransaction::check_companion(&map_file, path, is_related)?;
        transaction.add(&map_file, |out| map.write(out))?;
    }
    Ok(())
}

/// The triangles of the skins that have been added so far.
struct MergedSkins<'a> {
    surface: Surface,
    /// For each triangle, the numbers of its corners. Corners with one number are welded.
    points: Vec<[u32; 3]>,
    /// The first number that no skin has used.
    next_point: u32,
    /// The triangles that cuts exposed, in the atlas's order.
    exposed: Vec<usize>,
    atlas: InteriorAtlas<'a>,
}

impl<'a> MergedSkins<'a> {
    fn new() -> Self {
        Self {
            surface: Surface::empty(),
            points: Vec::new(),
            next_point: 0,
            exposed: Vec::new(),
            atlas: InteriorAtlas::default(),
        }
    }

    fn add_skin(&mut self, exported: ExportedSkin, skin: &'a Skin) {
        let first_material = self.surface.materials.len() as u32;
        self.add(&exported.surface, &exported.points, first_material);
        let count = self.surface.triangles.len();
        let first_exposed = count - exported.exposed.len();
        self.exposed.extend(first_exposed..count);
        if let Some(grid) = skin.depth_grid() {
            let inside = Inside::new(&skin.look.interior, grid);
            self.atlas
                .add(inside, &exported.exposed, &self.points[first_exposed..]);
        }
    }

    /// Its materials take the place of any from `first_material` on.
    fn add(&mut self, own: &Surface, points: &[[u32; 3]], first_material: u32) {
        self.surface.materials.truncate(first_material as usize);
        self.surface.materials.extend_from_slice(&own.materials);
        self.surface
            .append(own, 0..own.triangles.len(), first_material);

        let first_point = self.next_point;
        self.points.extend(
            points
                .iter()
                .map(|corners| corners.map(|point| first_point + point)),
        );
        let last = points.as_flattened().iter().max();
        self.next_point += last.map_or(0, |last| last + 1);
    }
}

pub(super) fn of_boundary(body: &Body, skin: &Skin, number: usize) -> ExportedSkin {
    let points = skin.points(body).map(|(point, at)| (point as u32, at));
    let (numbers, positions): (Vec<u32>, Vec<DVec3>) = points.unzip();
    let piece_of = |face: &FaceId| body.piece_of(body.mesh().corners(face.tet())[0]);
    ExportedSkin {
        surface: Surface {
            triangles: positions.as_chunks().0.to_vec(),
            shading: shading(skin).collect(),
            materials: vec![material(skin, number)],
            ..Surface::empty()
        },
        points: numbers.as_chunks().0.to_vec(),
        pieces: skin.faces().iter().map(piece_of).collect(),
        exposed: skin.vertices()[skin.exposed()].as_chunks().0.to_vec(),
    }
}

/// Bakes the atlas, and gives the exposed triangles its material and UVs.
fn paint_interior(surface: &mut Surface, exposed: &[usize], atlas: InteriorAtlas) -> Result<()> {
    let Some(interior) = atlas.bake()? else {
        return Ok(());
    };
    let places = exposed.iter().copied().zip(0..);
    interior.paint(surface, places);
    Ok(())
}

/// An MTL file cannot ask for nearest filtering, so its images must have the squares in them.
fn enlarge_nearest_textures(surface: &mut Surface) {
    for material in &mut surface.materials {
        if let Some(map) = &mut material.albedo
            && map.filter == Filter::Nearest
        {
            map.texture = map.texture.enlarged();
        }
    }
}

/// A body's triangles, numbered from `first_triangle`, as one named object or one for each piece.
fn named_objects(
    pieces: &[usize],
    number: usize,
    first_triangle: usize,
    by_piece: bool,
) -> Vec<NamedObject> {
    let mut objects = BTreeMap::<Option<usize>, Vec<usize>>::new();
    for (triangle, &piece) in (first_triangle..).zip(pieces) {
        let piece = by_piece.then_some(piece);
        objects.entry(piece).or_default().push(triangle);
    }
    let name_of = |piece| match piece {
        Some(piece) => format!("body{number}_piece{piece}"),
        None => format!("body{number}"),
    };
    objects
        .into_iter()
        .map(|(piece, triangles)| NamedObject {
            name: name_of(piece),
            triangles,
        })
        .collect()
}

/// The shading of each of a skin's triangles. Vertex colours are left out if all are white.
fn shading(skin: &Skin) -> impl Iterator<Item = Shading> {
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
            ..Shading::default()
        })
}

/// The skin's normal map, for the MikkTSpace tangents that other programs will give it.
fn normal_map(skin: &Skin) -> Option<Texture> {
    let map = skin.look.normal_map_in_use()?;
    let converted = match skin.tangents() {
        Tangents::PerFace => to_mikktspace(map, &skin.vertices()[..skin.exposed().start]),
        _ => None,
    };
    Some(converted.unwrap_or_else(|| map.clone()))
}

fn material(skin: &Skin, number: usize) -> SurfaceMaterial {
    let look = &skin.look;
    let map = |image: Option<&Texture>, channel| {
        image.map(|image| Map {
            channel,
            ..Map::new(image.clone())
        })
    };
    SurfaceMaterial {
        name: format!("skin{number}"),
        color: Some(Vec3::ONE),
        albedo: look.albedo.clone().map(|image| Map {
            filter: look.filter,
            ..Map::new(image)
        }),
        normal: normal_map(skin).map(Map::new),
        roughness: look.orm_map.is_none().then_some(look.roughness),
        metal: None,
        occlusion: map(look.orm_map.as_ref(), 0),
        roughness_map: map(look.orm_map.as_ref(), 1),
        metal_map: map(look.orm_map.as_ref(), 2),
        ..SurfaceMaterial::default()
    }
}
