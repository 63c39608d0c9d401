//! The tet meshes that are compiled in, each with its look. Lengths are in metres.

use std::f64::consts::PI;
use std::sync::LazyLock;

use glam::{DAffine3, DVec2, DVec3};

use super::scenes::PREFIX;
use super::{letters, patterns};
use crate::error::{Result, ensure};
use crate::mesh::{BoxBuilder, CylinderBuilder, EllipsoidBuilder, TetMesh};
use crate::scene::placing::placement;
use crate::scene::spelling::choose;
use crate::skin::{Interior, Look, UvStorage};
use crate::surface::Texture;

/// In degrees. It keeps a right-angled edge sharp, and a cylinder's side smooth.
const CREASE_ANGLE: f32 = 60.0;
/// How much of a box's side one repeat of the default texture covers.
const TILE_LENGTH: f32 = 0.15;

/// The builders cut each cell of their lattices into this many tets.
const TETS_PER_CELL: f64 = 6.0;
pub(crate) const DEFAULT_SIDES: DVec3 = DVec3::splat(0.1);

#[derive(Clone, Copy)]
enum Maker {
    Fixed(fn() -> Result<(TetMesh, Look)>),
    /// It takes the sides of its box, and a budget of tets. It stands on the origin.
    Sized(fn(DVec3, f64) -> Result<TetMesh>),
}

const BODIES: [(&str, Maker); 11] = [
    ("watermelon", Maker::Fixed(watermelon)),
    ("cube", Maker::Fixed(cube)),
    ("cylinder", Maker::Fixed(cylinder)),
    ("beam", Maker::Fixed(beam)),
    ("slab", Maker::Fixed(slab)),
    ("sheet", Maker::Fixed(sheet)),
    ("frond", Maker::Fixed(frond)),
    ("limb", Maker::Fixed(limb)),
    ("box", Maker::Sized(sized_box)),
    ("ball", Maker::Sized(sized_ball)),
    ("rod", Maker::Sized(sized_rod)),
];

pub(in crate::scene) fn body(
    name: &str,
    sides: Option<DVec3>,
    tets: usize,
) -> Result<(TetMesh, Look)> {
    match choose("built-in mesh", name, &BODIES)? {
        Maker::Fixed(make) => make(),
        Maker::Sized(make) => {
            let sides = sides.unwrap_or(DEFAULT_SIDES);
            ensure!(sides.min_element() > 0.0, "each of `sides` must be above 0");
            let mut mesh = make(sides, tets as f64 / TETS_PER_CELL)?;
            mesh.transform(DAffine3::from_translation(DVec3::Y * sides.y / 2.0))?;
            Ok((mesh, flesh_look()))
        }
    }
}

/// Whether a body's `mesh` is a shape that is made to measure.
pub(crate) fn takes_sides(mesh: &str) -> bool {
    let name = mesh.strip_prefix(PREFIX);
    let is_it =
        |&(own, maker): &(&str, Maker)| Some(own) == name && matches!(maker, Maker::Sized(_));
    BODIES.iter().any(is_it)
}

/// How many cells fit along each side, if there are to be about so many that are near to cubes.
fn cell_counts(sides: DVec3, mut cells: f64) -> [u32; 3] {
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| sides[a].total_cmp(&sides[b]));
    // The shortest side goes first, so that the others make up for its rounding.
    let mut counts = [1; 3];
    for (done, &axis) in axes.iter().enumerate() {
        let left = &axes[done..];
        let measure: f64 = left.iter().map(|&axis| sides[axis]).product();
        let edge = (measure / cells).powf(1.0 / left.len() as f64);
        counts[axis] = ((sides[axis] / edge).round() as u32).max(1);
        cells /= f64::from(counts[axis]);
    }
    counts
}

fn sized_box(sides: DVec3, cells: f64) -> Result<TetMesh> {
    let (mesh, _) = flesh_box(sides.into(), cell_counts(sides, cells))?;
    Ok(mesh)
}

fn sized_ball(sides: DVec3, cells: f64) -> Result<TetMesh> {
    let across = 2 * (cells.cbrt() / 2.0).round().max(1.0) as u32;
    EllipsoidBuilder::new(sides / 2.0).cells(across).build()
}

fn sized_rod(sides: DVec3, cells: f64) -> Result<TetMesh> {
    let diameter = sides.x.midpoint(sides.z);
    let [across, ..] = cell_counts(DVec3::new(diameter, sides.y, diameter), cells);
    let across = across.next_multiple_of(2);
    let along = (cells / f64::from(across).powi(2)).round().max(1.0) as u32;
    let mut mesh = CylinderBuilder::new(0.5, 1.0)
        .cells(across, along)
        .build()?;
    mesh.transform(DAffine3::from_scale(sides))?;
    Ok(mesh)
}

/// For a mesh that comes with no texture.
pub(in crate::scene) fn default_look() -> Look {
    static TILE: LazyLock<Texture> = LazyLock::new(patterns::skin);
    Look {
        albedo: Some(TILE.clone()),
        ..Look::default()
    }
}

/// For a mesh whose wedge UVs are laid out for this image.
fn per_wedge_look(albedo: &Texture, interior: Interior) -> Look {
    Look {
        albedo: Some(albedo.clone()),
        uv_storage: UvStorage::PerWedge,
        interior,
        ..Look::default()
    }
}

/// For a mesh with sharp edges, whose wedge UVs tile the default texture.
fn flesh_look() -> Look {
    Look {
        uv_storage: UvStorage::PerWedge,
        crease_angle: CREASE_ANGLE,
        ..default_look()
    }
}

fn watermelon() -> Result<(TetMesh, Look)> {
    static RIND: LazyLock<Texture> = LazyLock::new(patterns::rind);

    let mut mesh = EllipsoidBuilder::new([0.125, 0.165, 0.125])
        .cells(12)
        .build()?;
    // It lies on its side, with the texture's seam underneath.
    mesh.transform(placement(1.0, DVec3::new(-90.0, 90.0, 0.0), DVec3::ZERO))?;
    let look = Look {
        roughness: 0.3,
        ..per_wedge_look(&RIND, Interior::watermelon())
    };
    Ok((mesh, look))
}

/// It is coarse, so that the smearing of Per-Particle UVs at the seams reaches into the letters.
fn cube() -> Result<(TetMesh, Look)> {
    let face_uv = std::array::from_fn(letters::cell);
    let mesh = BoxBuilder::new([0.3; 3])
        .cells([4; 3])
        .face_uv(face_uv)
        .build()?;
    Ok((mesh, per_wedge_look(&letters::ATLAS, Interior::plain())))
}

fn cylinder() -> Result<(TetMesh, Look)> {
    let mesh = CylinderBuilder::new(0.1, 0.28).cells(10, 12).build()?;
    let look = Look {
        crease_angle: CREASE_ANGLE,
        ..per_wedge_look(&letters::ATLAS, Interior::plain())
    };
    Ok((mesh, look))
}

fn beam() -> Result<(TetMesh, Look)> {
    flesh_box([0.4, 0.1, 0.1], [24, 6, 6])
}

fn slab() -> Result<(TetMesh, Look)> {
    flesh_box([0.24, 0.06, 0.16], [20, 5, 14])
}

fn sheet() -> Result<(TetMesh, Look)> {
    flesh_box([0.3, 0.2, 0.02], [24, 16, 2])
}

/// A blade of kelp along Y.
fn frond() -> Result<(TetMesh, Look)> {
    const LENGTH: f64 = 0.4;
    static KELP: LazyLock<Texture> = LazyLock::new(patterns::rind);

    let strip = BoxBuilder::new([0.06, LENGTH, 0.012])
        .cells([4, 24, 1])
        .build()?;
    // It is widest above its middle, and a quarter as wide at the stalk and the tip.
    let mut mesh = reshaped(&strip, |at| {
        let along = (at.y / LENGTH + 0.5).max(0.0);
        let width = 0.25 + 0.75 * (PI * along.powf(1.4)).sin();
        at * DVec3::new(width, 1.0, 1.0)
    })?;
    mesh.set_particle_uvs(|p| {
        (strip.positions()[p].truncate() * DVec2::new(3.0, 1.5) + 0.5).as_vec2()
    });
    let look = Look {
        albedo: Some(KELP.clone()),
        interior: Interior::plain(),
        ..Look::default()
    };
    Ok((mesh, look))
}

/// A thigh along Y.
fn limb() -> Result<(TetMesh, Look)> {
    let cylinder = CylinderBuilder::new(0.05, 0.34).cells(8, 26).build()?;
    // It thickens toward the top, swells at the muscle, and is a little oval.
    let mut mesh = reshaped(&cylinder, |at| {
        let swell = 1.0 + 0.9 * at.y + 0.07 * (14.0 * at.y + 0.6).cos();
        at * DVec3::new(1.04 * swell, 1.0, 0.96 * swell)
    })?;
    for face in cylinder.boundary() {
        if let Some(uvs) = cylinder.wedge_uvs(face) {
            mesh.set_wedge_uvs(face, uvs.map(|uv| uv * 2.0));
        }
    }
    Ok((
        mesh,
        Look {
            roughness: 0.5,
            ..flesh_look()
        },
    ))
}

/// A box with the default texture at the same scale on every side.
fn flesh_box(size: [f64; 3], cells: [u32; 3]) -> Result<(TetMesh, Look)> {
    let [x, y, z] = size.map(|side| side as f32 / TILE_LENGTH);
    // The repeats along U and V, for the sides +Z, -Z, +X, -X, +Y and -Y.
    let repeats = [[x, y], [x, y], [z, y], [z, y], [x, z], [x, z]];
    let face_uv = repeats.map(|[u, v]| [0.0, 0.0, u, v]);
    let mesh = BoxBuilder::new(size)
        .cells(cells)
        .face_uv(face_uv)
        .build()?;
    Ok((mesh, flesh_look()))
}

/// The same tets with their particles moved, and with no UVs or tags.
fn reshaped(mesh: &TetMesh, map: impl Fn(DVec3) -> DVec3) -> Result<TetMesh> {
    let positions: Vec<_> = mesh.positions().iter().copied().map(map).collect();
    let tets: Vec<_> = mesh
        .tets()
        .map(|tet| mesh.corners(tet).map(|p| p.index() as u32))
        .collect();
    TetMesh::new(&positions, &tets)
}
