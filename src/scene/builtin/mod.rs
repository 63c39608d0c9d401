//! The scenes, meshes and textures that are compiled in.

mod letters;
mod patterns;

use std::f64::consts::PI;
use std::path::Path;
use std::sync::LazyLock;

use glam::{DVec2, DVec3};

use super::placement;
use super::source::unknown;
use crate::error::ensure;
use crate::mesh::{BoxBuilder, CylinderBuilder, EllipsoidBuilder, TetMesh};
use crate::skin::{Interior, Look, UvStorage};
use crate::surface::Texture;
use crate::{Error, Result, Surface};

macro_rules! scenes {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../../assets/scenes/", $name, ".toml")))),+]
    };
}

pub(super) const SCENES: &[(&str, &str)] = scenes![
    "watermelon",
    "cube",
    "cylinder",
    "beam",
    "slices",
    "incision",
    "tearing",
    "bowl",
    "press",
    "fronds",
    "limb",
    "tourniquet"
];

type Maker = fn() -> Result<(TetMesh, Look)>;
const BODIES: [(&str, Maker); 8] = [
    ("watermelon", watermelon),
    ("cube", cube),
    ("cylinder", cylinder),
    ("beam", beam),
    ("slab", slab),
    ("sheet", sheet),
    ("frond", frond),
    ("limb", limb),
];

/// The text of the scene with this name, unless a file has the name.
pub(super) fn scene(name: &Path) -> Option<&'static str> {
    let text = name.to_str().filter(|_| !name.is_file())?;
    let name = text.strip_prefix("builtin:").unwrap_or(text);
    SCENES
        .iter()
        .find(|scene| scene.0 == name)
        .map(|scene| scene.1)
}

pub(super) fn body(name: &str) -> Result<(TetMesh, Look)> {
    let refuse = || {
        Error::invalid(unknown(
            "built-in mesh",
            name,
            BODIES.iter().map(|body| body.0),
        ))
    };
    BODIES
        .iter()
        .find(|body| body.0 == name)
        .ok_or_else(refuse)?
        .1()
}

/// A collider's mesh.
pub(crate) fn model(name: &str) -> Result<Surface> {
    ensure!(
        name == "bowl",
        "{}",
        unknown("built-in model", name, ["bowl"].into_iter())
    );
    // Up the outside, over the rim and down the inside, standing on its flat foot.
    let wall = |radius: f64, step: u32| {
        DVec2::new(0.07, 0.2)
            + DVec2::from_angle((f64::from(step) * 6.0 - 90.0).to_radians()) * radius
    };
    let (outside, inside) = (
        (0..=12).map(|step| wall(0.2, step)),
        (0..=12).rev().map(|step| wall(0.19, step)),
    );
    let profile = [DVec2::ZERO]
        .into_iter()
        .chain(outside)
        .chain(inside)
        .chain([DVec2::Y * 0.01]);
    Ok(Surface::revolved(&profile.collect::<Vec<_>>(), 64))
}

/// For a mesh that comes with no texture.
pub(super) fn default_look() -> Look {
    static TILE: LazyLock<Texture> = LazyLock::new(patterns::skin);
    Look {
        albedo: Some(TILE.clone()),
        ..Look::default()
    }
}

fn wrapped(albedo: &Texture, interior: Interior) -> Look {
    Look {
        albedo: Some(albedo.clone()),
        uv_storage: UvStorage::PerWedge,
        interior,
        ..Look::default()
    }
}

fn watermelon() -> Result<(TetMesh, Look)> {
    static RIND: LazyLock<Texture> = LazyLock::new(patterns::rind);
    let mut mesh = EllipsoidBuilder::new([0.125, 0.165, 0.125])
        .cells(12)
        .build()?;
    // Lying down, with the seam underneath.
    mesh.transform(placement(1.0, DVec3::new(-90.0, 90.0, 0.0), DVec3::ZERO))?;
    Ok((
        mesh,
        Look {
            roughness: 0.3,
            ..wrapped(&RIND, Interior::watermelon())
        },
    ))
}

/// Coarse, so that the seams which Per-Particle UVs collapse reach into the letters.
fn cube() -> Result<(TetMesh, Look)> {
    let face_uv = std::array::from_fn(letters::cell);
    Ok((
        BoxBuilder::new([0.3; 3])
            .cells([4; 3])
            .face_uv(face_uv)
            .build()?,
        wrapped(&letters::ATLAS, Interior::plain()),
    ))
}

fn cylinder() -> Result<(TetMesh, Look)> {
    let mesh = CylinderBuilder::new(0.1, 0.28).cells(10, 12).build()?;
    Ok((
        mesh,
        Look {
            crease_angle: 60.0,
            ..wrapped(&letters::ATLAS, Interior::plain())
        },
    ))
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

fn frond() -> Result<(TetMesh, Look)> {
    static KELP: LazyLock<Texture> = LazyLock::new(patterns::rind);
    let strip = BoxBuilder::new([0.06, 0.4, 0.012])
        .cells([4, 24, 1])
        .build()?;
    // Widest above its middle, and narrow at the stalk and the tip.
    let taper = |point: &DVec3| {
        *point
            * DVec3::new(
                0.25 + 0.75 * (PI * (point.y / 0.4 + 0.5).max(0.0).powf(1.4)).sin(),
                1.0,
                1.0,
            )
    };
    let tets: Vec<_> = strip
        .tets()
        .map(|tet| strip.corners(tet).map(|p| p.index() as u32))
        .collect();
    let mut mesh = TetMesh::new(
        &strip.positions().iter().map(taper).collect::<Vec<_>>(),
        &tets,
    )?;
    mesh.set_particle_uvs(|p| {
        (strip.positions()[p].truncate() * DVec2::new(3.0, 1.5) + 0.5).as_vec2()
    });
    Ok((
        mesh,
        Look {
            albedo: Some(KELP.clone()),
            interior: Interior::plain(),
            ..Look::default()
        },
    ))
}

/// A thigh along Y, thicker at the top.
fn limb() -> Result<(TetMesh, Look)> {
    let cylinder = CylinderBuilder::new(0.05, 0.34).cells(8, 26).build()?;
    let shaped = |at: &DVec3| {
        let swell = 1.0 + 0.9 * at.y + 0.07 * (14.0 * at.y + 0.6).cos();
        *at * DVec3::new(1.04 * swell, 1.0, 0.96 * swell)
    };
    let tets: Vec<_> = cylinder
        .tets()
        .map(|tet| cylinder.corners(tet).map(|p| p.0))
        .collect();
    let mut mesh = TetMesh::new(
        &cylinder.positions().iter().map(shaped).collect::<Vec<_>>(),
        &tets,
    )?;
    for face in cylinder.boundary() {
        cylinder
            .wedge_uvs(face)
            .into_iter()
            .for_each(|uvs| mesh.set_wedge_uvs(face, uvs.map(|uv| uv * 2.0)));
    }
    Ok((
        mesh,
        Look {
            uv_storage: UvStorage::PerWedge,
            crease_angle: 60.0,
            roughness: 0.5,
            ..default_look()
        },
    ))
}

/// A box with the default texture at the same scale on every side.
fn flesh_box(size: [f64; 3], cells: [u32; 3]) -> Result<(TetMesh, Look)> {
    let [x, y, z] = size.map(|side| side as f32 / 0.15);
    let face_uv = [[x, y], [x, y], [z, y], [z, y], [x, z], [x, z]].map(|[u, v]| [0.0, 0.0, u, v]);
    let mesh = BoxBuilder::new(size)
        .cells(cells)
        .face_uv(face_uv)
        .build()?;
    Ok((
        mesh,
        Look {
            uv_storage: UvStorage::PerWedge,
            crease_angle: 60.0,
            ..default_look()
        },
    ))
}
