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
    let cells = (0..across).flat_map(|x| (0..up).map(move |y| (x, y)));
    let corners = |(x, y), offsets: [(u32, u32); 3]| {
        offsets.map(|(i, j)| {
            dvec2(
                f64::from(x + i) / f64::from(across),
                f64::from(y + j) / f64::from(up),
            )
        })
    };
    cells
        .flat_map(|cell| {
            [
                corners(cell, [(0, 0), (1, 0), (1, 1)]),
                corners(cell, [(0, 0), (1, 1), (0, 1)]),
            ]
        })
        .collect()
}

pub fn on_sphere(uv: DVec2) -> DVec3 {
    let (turn, ring) = (TAU * uv.x.fract(), (PI * uv.y.min(1.0 - uv.y)).sin());
    dvec3(ring * turn.sin(), -(PI * uv.y).cos(), ring * turn.cos())
}

pub fn ball(center: DVec3, radius: f64) -> Vec<Triangle> {
    sheet(48, 24)
        .into_iter()
        .map(|uvs| uvs.map(|uv| center + on_sphere(uv) * radius))
        .collect()
}

/// Radii 1 and `tube`.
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

/// Filtered between its bytes, and repeating.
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

/// Triangles and weights, spread evenly by area.
pub fn scattered(triangles: &[Triangle], count: usize) -> Vec<(usize, DVec3)> {
    let totals: Vec<_> = triangles
        .iter()
        .scan(0.0, |sum, &triangle| {
            Some(*sum + area(triangle)).inspect(|next| *sum = *next)
        })
        .collect();
    let mut random = Random(11);
    let pick = |_| {
        let (share, root, along) = (
            random.between(0.0, totals[totals.len() - 1]),
            random.between(0.0, 1.0).sqrt(),
            random.between(0.0, 1.0),
        );
        (
            totals.partition_point(|&total| total < share),
            dvec3(1.0 - root, root * along, root * (1.0 - along)),
        )
    };
    (0..count).map(pick).collect()
}

/// The distance, the triangle and its weights, by trying them all.
pub fn closest(triangles: &[Triangle], point: DVec3) -> (f64, usize, DVec3) {
    let mut best = (f64::INFINITY, 0, DVec3::X);
    for (number, &triangle @ [a, b, c]) in triangles.iter().enumerate() {
        if point
            .clamp(a.min(b).min(c), a.max(b).max(c))
            .distance(point)
            >= best.0
        {
            continue;
        }
        let normal = (b - a).cross(c - a);
        let foot = DVec3::from(
            [[b, c], [c, a], [a, b]].map(|[p, q]| (p - point).cross(q - point).dot(normal)),
        ) / normal.length_squared();
        let on_edges = [[0, 1], [1, 2], [2, 0]].map(|[i, j]| {
            let edge = triangle[j] - triangle[i];
            DVec3::AXES[i].lerp(
                DVec3::AXES[j],
                ((point - triangle[i]).dot(edge) / edge.length_squared()).clamp(0.0, 1.0),
            )
        });
        for weights in on_edges
            .into_iter()
            .chain([foot])
            .filter(|weights| weights.cmpge(DVec3::ZERO).all())
        {
            let distance = blended(triangle, weights).distance(point);
            best = if distance < best.0 {
                (distance, number, weights)
            } else {
                best
            };
        }
    }
    best
}

/// From points of one surface to the other, in rising order.
pub fn distances(from: &[Triangle], to: &[Triangle], count: usize) -> Vec<f64> {
    let points = scattered(from, count)
        .into_iter()
        .map(|(triangle, weights)| blended(from[triangle], weights));
    let mut distances: Vec<_> = points.map(|point| closest(to, point).0).collect();
    distances.sort_by(f64::total_cmp);
    distances
}

/// The share of the skin that is within 16/255 of the model's colour at the nearest point.
pub fn true_share(mesh: &TetMesh, albedo: &Texture, model: &Surface) -> f64 {
    const POINTS: usize = 2000;
    let (skin, faces, original) = (
        skin_of(mesh),
        mesh.boundary().collect::<Vec<_>>(),
        &model.textures()[0],
    );
    let is_true = |&(face, weights): &(usize, DVec3)| {
        let (_, triangle, there) = closest(model.triangles(), blended(skin[face], weights));
        let ours = color_at(
            albedo,
            blended_uv(mesh.wedge_uvs(faces[face]).unwrap(), weights),
        );
        ours.abs_diff_eq(
            color_at(original, blended_uv(model.uvs(triangle).unwrap(), there)),
            16.0,
        )
    };
    scattered(&skin, POINTS).into_iter().filter(is_true).count() as f64 / POINTS as f64
}

/// Upright tets with no angle under 10 degrees, near the budget, in a skin that is manifold.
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
        assert!(
            mesh.tet_volume(tet) > 0.0 && sharpest.acos().to_degrees() >= 10.0,
            "{}",
            sharpest.acos().to_degrees()
        );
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
