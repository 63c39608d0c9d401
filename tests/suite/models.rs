//! Surface models to test with, and measures of them that share no code with the crate.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::fmt::Write;
use std::path::Path;

use tetskin::glam::{DVec2, DVec3, Vec2, dvec2, dvec3};
use tetskin::{Surface, TetMesh, Texture, io};

use crate::common::*;

pub type Triangle = [DVec3; 3];

/// Two triangles for each cell of a grid over the unit square.
pub fn sheet(across: u32, up: u32) -> Vec<[DVec2; 3]> {
    let corner = |x: u32, y: u32| {
        dvec2(
            f64::from(x) / f64::from(across),
            f64::from(y) / f64::from(up),
        )
    };
    let mut triangles = Vec::new();
    for x in 0..across {
        for y in 0..up {
            triangles.push([corner(x, y), corner(x + 1, y), corner(x + 1, y + 1)]);
            triangles.push([corner(x, y), corner(x + 1, y + 1), corner(x, y + 1)]);
        }
    }
    triangles
}

pub fn on_sphere(uv: DVec2) -> DVec3 {
    let turn = TAU * uv.x.fract();
    let ring = (PI * uv.y.min(1.0 - uv.y)).sin();
    dvec3(ring * turn.sin(), -(PI * uv.y).cos(), ring * turn.cos())
}

pub fn ball(center: DVec3, radius: f64) -> Vec<Triangle> {
    sheet(48, 24)
        .into_iter()
        .map(|uvs| uvs.map(|uv| center + on_sphere(uv) * radius))
        .collect()
}

/// A torus about Y, whose radii are 1 and `tube`.
pub fn ring(tube: f64) -> Vec<Triangle> {
    let point = |uv: DVec2| {
        let [around, through] = (uv.fract() * TAU).to_array();
        dvec3(around.sin(), 0.0, around.cos()) * (1.0 + tube * through.cos())
            + DVec3::Y * tube * through.sin()
    };
    sheet(64, 24)
        .into_iter()
        .map(|uvs| uvs.map(point))
        .collect()
}

pub fn brick(center: DVec3, size: [f64; 3]) -> Vec<Triangle> {
    skin_of(&moved(
        block(size, [1; 3]),
        center - DVec3::from(size) / 2.0,
    ))
}

pub fn skin_of(mesh: &TetMesh) -> Vec<Triangle> {
    mesh.boundary()
        .map(|face| rest_triangle(mesh, face))
        .collect()
}

/// Eight by eight squares of random colours.
pub fn checker() -> Texture {
    let mut random = Random(3);
    let colors: Vec<_> = (0..64)
        .map(|_| {
            (random.vector() * 127.0 + 128.0)
                .to_array()
                .map(|channel| channel as u8)
        })
        .collect();
    let pixels = (0..512 * 512)
        .map(|i| colors[i / 512 / 64 * 8 + i % 512 / 64])
        .flat_map(|[r, g, b]| [r, g, b, 255]);
    Texture::from_rgba(512, 512, pixels.collect()).unwrap()
}

pub fn obj_text(triangles: impl IntoIterator<Item = (Triangle, [DVec2; 3])>) -> String {
    let mut text = String::new();
    for (corners, uvs) in triangles {
        for (at, uv) in corners.iter().zip(uvs) {
            writeln!(text, "v {} {} {}\nvt {} {}", at.x, at.y, at.z, uv.x, uv.y).unwrap();
        }
        text += "f -3/-3 -2/-2 -1/-1\n";
    }
    text
}

/// Writes globe.obj, of radius about 0.1 with ripples of this height. It wears the checker, with one seam.
pub fn globe(folder: &Path, ripples: f64) -> Surface {
    let point = |uv| {
        on_sphere(uv) * (0.1 + ripples * (on_sphere(uv) * 14.0).map(f64::sin).element_product())
    };
    let cells = if ripples > 0.0 {
        sheet(160, 80)
    } else {
        sheet(48, 24)
    };
    let text = obj_text(cells.into_iter().map(|uvs| (uvs.map(point), uvs)));
    std::fs::write(
        folder.join("globe.obj"),
        format!("mtllib globe.mtl\nusemtl squares\n{text}"),
    )
    .unwrap();
    std::fs::write(
        folder.join("globe.mtl"),
        "newmtl squares\nmap_Kd squares.png\n",
    )
    .unwrap();
    checker().save_png(folder.join("squares.png")).unwrap();
    io::load_surface(folder.join("globe.obj")).unwrap()
}

/// Samples a repeating texture bilinearly, on its bytes and not in linear light.
pub fn color_at(texture: &Texture, uv: Vec2) -> DVec3 {
    let size = dvec2(texture.width().into(), texture.height().into());
    let at = dvec2(uv.x.into(), 1.0 - f64::from(uv.y)) * size - 0.5;
    let texel = |x, y| {
        let [x, y] = (at.floor() + dvec2(x, y))
            .rem_euclid(size)
            .as_usizevec2()
            .to_array();
        DVec3::from(
            [0, 1, 2].map(|channel| texture.rgba()[4 * (y * size.x as usize + x) + channel].into()),
        )
    };
    let share = at - at.floor();
    texel(0.0, 0.0)
        .lerp(texel(1.0, 0.0), share.x)
        .lerp(texel(0.0, 1.0).lerp(texel(1.0, 1.0), share.x), share.y)
}

pub fn blended([a, b, c]: Triangle, weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

pub fn blended_uv([a, b, c]: [Vec2; 3], weights: DVec3) -> Vec2 {
    a * weights.x as f32 + b * weights.y as f32 + c * weights.z as f32
}

/// A point on one of a list of triangles.
#[derive(Clone, Copy)]
struct SurfacePoint {
    triangle: usize,
    /// Its barycentric coordinates.
    weights: DVec3,
}

/// Random points, spread evenly by area.
fn scattered(triangles: &[Triangle], count: usize) -> Vec<SurfacePoint> {
    let mut whole = 0.0;
    let mut running_totals = Vec::new();
    for &triangle in triangles {
        whole += area(triangle);
        running_totals.push(whole);
    }
    let mut random = Random(11);
    let pick = |_| {
        let share = random.between(0.0, whole);
        let root = random.between(0.0, 1.0).sqrt();
        let along = random.between(0.0, 1.0);
        SurfacePoint {
            triangle: running_totals.partition_point(|&total| total < share),
            weights: dvec3(1.0 - root, root * along, root * (1.0 - along)),
        }
    };
    (0..count).map(pick).collect()
}

/// The point of a surface that is closest to another point.
pub struct Closest {
    pub distance: f64,
    pub triangle: usize,
    /// Its barycentric coordinates.
    pub weights: DVec3,
}

/// Finds the closest point by trying every triangle.
pub fn closest(triangles: &[Triangle], point: DVec3) -> Closest {
    let mut best = Closest {
        distance: f64::INFINITY,
        triangle: 0,
        weights: DVec3::X,
    };
    for (number, &triangle @ [a, b, c]) in triangles.iter().enumerate() {
        let on_bounds = point.clamp(a.min(b).min(c), a.max(b).max(c));
        if on_bounds.distance(point) >= best.distance {
            continue;
        }
        // The closest point is on an edge, or is the foot of the perpendicular if that is inside.
        let normal = (b - a).cross(c - a);
        let areas = [[b, c], [c, a], [a, b]].map(|[p, q]| (p - point).cross(q - point).dot(normal));
        let foot = DVec3::from(areas) / normal.length_squared();
        let on_edge = |i: usize, j: usize| {
            let edge = triangle[j] - triangle[i];
            let along = (point - triangle[i]).dot(edge) / edge.length_squared();
            DVec3::AXES[i].lerp(DVec3::AXES[j], along.clamp(0.0, 1.0))
        };
        for weights in [on_edge(0, 1), on_edge(1, 2), on_edge(2, 0), foot] {
            let distance = blended(triangle, weights).distance(point);
            if weights.cmpge(DVec3::ZERO).all() && distance < best.distance {
                best = Closest {
                    distance,
                    triangle: number,
                    weights,
                };
            }
        }
    }
    best
}

/// A model's UV where it is closest to a point.
pub fn uv_near(model: &Surface, point: DVec3) -> Vec2 {
    let nearest = closest(model.triangles(), point);
    blended_uv(model.uvs(nearest.triangle).unwrap(), nearest.weights)
}

/// The distances from random points of one surface to the other, in rising order.
pub fn distances(from: &[Triangle], to: &[Triangle], count: usize) -> Vec<f64> {
    let points = scattered(from, count)
        .into_iter()
        .map(|at| blended(from[at.triangle], at.weights));
    let mut distances: Vec<_> = points.map(|point| closest(to, point).distance).collect();
    distances.sort_by(f64::total_cmp);
    distances
}

/// The share of the skin that is within 16/255 of the model's colour at the nearest point.
pub fn true_share(mesh: &TetMesh, albedo: &Texture, model: &Surface) -> f64 {
    const POINTS: usize = 2000;
    let skin = skin_of(mesh);
    let faces = mesh.boundary().collect::<Vec<_>>();
    let original = &model.textures()[0];
    let is_true = |at: &SurfacePoint| {
        let our_uv = blended_uv(mesh.wedge_uvs(faces[at.triangle]).unwrap(), at.weights);
        let their_uv = uv_near(model, blended(skin[at.triangle], at.weights));
        color_at(albedo, our_uv).abs_diff_eq(color_at(original, their_uv), 16.0)
    };
    scattered(&skin, POINTS).into_iter().filter(is_true).count() as f64 / POINTS as f64
}

/// Checks that the tets are near the budget, not inverted and have no angle under 10 degrees, and that the skin
/// is manifold.
#[track_caller]
pub fn assert_well_meshed(mesh: &TetMesh, budget: usize) {
    mesh.validate().unwrap();
    assert_close(mesh.tet_count() as f64, budget as f64, 0.3);
    for tet in mesh.tets() {
        let normals = tet
            .faces()
            .map(|face| rest_triangle(mesh, face))
            .map(|[a, b, c]| (b - a).cross(c - a).normalize());
        let sharpest = (0..4)
            .flat_map(|i| (0..i).map(move |j| -normals[i].dot(normals[j])))
            .fold(-1.0, f64::max);
        let degrees = sharpest.acos().to_degrees();
        assert!(mesh.tet_volume(tet) > 0.0);
        assert!(degrees >= 10.0, "{degrees}");
    }
    // Around each particle, the triangles make one closed fan.
    let mut fans: HashMap<_, HashMap<_, _>> = HashMap::new();
    for [a, b, c] in mesh.boundary().map(|face| mesh.face_corners(face)) {
        for [hub, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            assert!(fans.entry(hub).or_default().insert(from, to).is_none());
        }
    }
    for fan in fans.values() {
        let first = *fan.keys().next().unwrap();
        assert_eq!(
            std::iter::successors(Some(fan[&first]), |at| (*at != first).then(|| fan[at])).count(),
            fan.len()
        );
    }
}
