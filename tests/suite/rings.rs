//! Surface rings: the groove, the bulge, and how they follow a body.

use std::collections::HashMap;
use std::f64::consts::TAU;

use tetskin::glam::{DQuat, DVec3, Vec3, dvec3};
use tetskin::mesh::CylinderBuilder;
use tetskin::ring::{BulgeSide, Ring, RingMesh, RingMode, RingShape, Smoothing};
use tetskin::{Body, CutMode, Look, Ray, Scene, Skin, Surface, UvStorage};

use crate::common::*;

pub type Triangles = [[DVec3; 3]];

/// An open tube along Y, 0.3 m long, whose radius is a function of the angle and the height.
pub fn tube(around: u32, along: u32, radius: impl Fn(f64, f64) -> f64) -> Vec<[DVec3; 3]> {
    let point = |i: u32, j: u32| {
        let angle = TAU * f64::from(i % around) / f64::from(around);
        let y = 0.3 * (f64::from(j) / f64::from(along) - 0.5);
        dvec3(
            radius(angle, y) * angle.sin(),
            y,
            radius(angle, y) * angle.cos(),
        )
    };
    let mut triangles = Vec::new();
    for i in 0..around {
        for j in 0..along {
            triangles.push([point(i, j), point(i + 1, j), point(i + 1, j + 1)]);
            triangles.push([point(i, j), point(i + 1, j + 1), point(i, j + 1)]);
        }
    }
    triangles
}

pub fn fine_tube() -> Vec<[DVec3; 3]> {
    tube(96, 100, |_, _| 0.05)
}

pub fn strap() -> Ring {
    Ring::new([0.0; 3], [0.0, 1.0, 0.0], 0.04)
}

/// A strap with no subdivision, so that corners can be compared, and only the stages that `edit` turns on.
pub fn bare(edit: impl FnOnce(&mut Ring)) -> Ring {
    let mut ring = strap();
    ring.detail = 0.0;
    ring.refine.radial = false;
    ring.refine.smoothing = Smoothing::Off;
    ring.refine.edge_length = false;
    edit(&mut ring);
    ring
}

pub fn ringed(ring: &Ring, triangles: &Triangles) -> Vec<[DVec3; 3]> {
    ring.apply(&Surface::new(triangles.iter().copied()).unwrap())
        .unwrap()
        .triangles()
        .to_vec()
}

pub fn radius(point: DVec3) -> f64 {
    point.x.hypot(point.z)
}

/// The least and the greatest radius between two heights.
pub fn radii(triangles: &Triangles, low: f64, high: f64) -> [f64; 2] {
    let all = triangles
        .as_flattened()
        .iter()
        .filter(|p| (low..=high).contains(&p.y))
        .map(|&p| radius(p));
    all.fold([f64::INFINITY, 0.0], |[least, most], radius| {
        [least.min(radius), most.max(radius)]
    })
}

/// The sharpest angle between neighbouring triangles within 60 mm of the middle, in degrees. It also checks that
/// every edge has its twin.
fn sharpest_crease(triangles: &Triangles) -> f64 {
    let key = |point: DVec3| point.to_array().map(f64::to_bits);
    let mut edges = Vec::new();
    let mut normals = HashMap::new();
    for &[a, b, c] in triangles {
        let normal = (b - a).cross(c - a);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            edges.push((from, to, normal));
            normals.insert((key(from), key(to)), normal);
        }
    }
    let mut sharpest = 0.0f64;
    for (from, to, normal) in edges {
        let twin = normals
            .get(&(key(to), key(from)))
            .expect("the skin has a crack");
        if from.y.abs().max(to.y.abs()) < 0.06 {
            sharpest = sharpest.max(normal.angle_between(*twin).to_degrees());
        }
    }
    sharpest
}

/// The triangles of a body's skin, with its rings applied.
fn drawn(body: &Body, look: Look) -> Vec<[DVec3; 3]> {
    let corners =
        |face: &[tetskin::Vertex; 3]| face.map(|vertex| Vec3::from(vertex.position).as_dvec3());
    Skin::new(look)
        .rebuild(body)
        .as_chunks()
        .0
        .iter()
        .map(corners)
        .collect()
}

fn limb(ring: Ring) -> Body {
    let mut limb = body(
        CylinderBuilder::new(0.05, 0.3)
            .cells(6, 14)
            .build()
            .unwrap(),
    );
    limb.add_ring(ring).unwrap();
    limb
}

#[test]
fn a_ring_gives_its_waist_and_two_bulges_and_refinement_softens_its_creases() {
    for shape in [RingShape::Band, RingShape::Torus] {
        let [raw, refined] = [false, true].map(|enabled| {
            let mut ring = strap();
            ring.shape = shape.clone();
            ring.refine.enabled = enabled;
            drawn(&limb(ring), Look::default())
        });
        for (skin, slack) in [(&raw, 0.05), (&refined, 0.1)] {
            let waist = radii(skin, -0.002, 0.002);
            let bulges = [radii(skin, 0.01, 0.07)[1], radii(skin, -0.07, -0.01)[1]];
            println!(
                "{shape:?}: waist {waist:.5?}, bulges {bulges:.5?}, crease {:.1}",
                sharpest_crease(skin)
            );
            for waist in waist {
                assert_close(waist, 0.04, slack);
            }
            assert!(bulges.iter().all(|&bulge| bulge > 0.052));
        }
        assert!(sharpest_crease(&refined) < 0.9 * sharpest_crease(&raw));
    }
}

#[test]
fn a_bulge_can_keep_to_one_side() {
    let skin = ringed(&bare(|ring| ring.bulge_side = BulgeSide::Top), &fine_tube());
    assert!(radii(&skin, 0.0, 1.0)[1] > 0.053);
    assert!(radii(&skin, -1.0, 0.0)[1] < 0.05 + 1e-9);
}

#[test]
fn divided_faces_keep_their_uvs() {
    let mut look = Look::default();
    look.uv_storage = UvStorage::PerWedge;
    let limb = limb(strap());
    let mut skin = Skin::new(look);
    assert!(skin.rebuild(&limb).len() > 12 * limb.mesh().boundary().count());
    for vertex in skin
        .vertices()
        .iter()
        .filter(|vertex| vertex.rest[1].abs() < 0.12)
    {
        let [x, y, z] = vertex.rest;
        let [u, v] = vertex.uv;
        let turn = u - 0.5 - x.atan2(z) / TAU as f32;
        assert!((turn - turn.round()).abs() < 1e-3, "{vertex:?}");
        assert!((v - 0.5 - y / 0.3).abs() < 1e-3, "{vertex:?}");
    }
}

#[test]
fn a_ring_leaves_the_other_leg_alone_and_keeps_layers_in_order() {
    let leg = fine_tube();
    let stocking = tube(96, 100, |_, _| 0.051);
    let other: Vec<_> = leg
        .iter()
        .map(|t| t.map(|p| p + DVec3::X * 0.105))
        .collect();
    let after = ringed(&bare(|_| {}), &[&leg[..], &stocking, &other].concat());
    assert_eq!(after[2 * leg.len()..], other);
    let inner = after[..leg.len()].as_flattened();
    let outer = after[leg.len()..].as_flattened();
    assert!(
        inner
            .iter()
            .zip(outer)
            .all(|(a, b)| radius(*b) - radius(*a) > 5e-4)
    );
}

#[test]
fn a_ring_of_the_users_own_leaves_its_shape() {
    // A band whose hole is an oval.
    let oval = |angle: f64| 0.04 + 0.004 * (2.0 * angle).cos();
    let band = tube(128, 2, |angle, _| oval(angle))
        .into_iter()
        .map(|t| t.map(|p| p * dvec3(1.0, 0.1, 1.0) + 5.0));
    let mesh = RingMesh::new(&Surface::new(band).unwrap()).unwrap();
    assert_close(mesh.radius(), 0.04, 0.01);
    let ring = bare(|ring| {
        ring.height = mesh.height();
        ring.shape = RingShape::Mesh(mesh);
    });
    let skin = ringed(&ring, &fine_tube());
    for point in skin.as_flattened().iter().filter(|p| p.y.abs() < 0.015) {
        assert_close(radius(*point), oval(point.x.atan2(point.z)), 0.01);
    }
    let solid = Surface::of_boundary(&block([1.0; 3], [1; 3]));
    assert_mentions(RingMesh::new(&solid).unwrap_err(), &["hole"]);
}

#[test]
fn the_groove_follows_each_piece_of_a_body_that_is_thrown_and_cut() {
    let (mut world, id) = in_air(limb(strap()), DVec3::ZERO);
    let ring = world.body(id).rings().next().unwrap().0;
    world.cut(&guillotine(0.012), CutMode::Exact);
    assert!(world.body(id).ring_pose(ring).is_none());
    let still = drawn(world.body(id), Look::default());
    let body = world.body_mut(id);
    let [_, widest] = radii(&still, -0.002, 0.002);
    assert_close(widest, 0.04, 0.05);
    let throw = |piece: usize, at: DVec3| {
        DQuat::from_scaled_axis(dvec3(1.0, 2.0, 3.0 * piece as f64)) * at + DVec3::X * piece as f64
    };
    for p in body.mesh().particles().collect::<Vec<_>>() {
        body.set_particle(p, throw(body.piece_of(p), body.positions()[p]), DVec3::ZERO);
    }
    let mut skin = Skin::default();
    let thrown = skin.rebuild(body).to_vec();
    for ((vertices, still), face) in thrown.chunks(3).zip(&still).zip(skin.faces()) {
        let piece = body.piece_of(body.mesh().face_corners(*face)[0]);
        assert!(
            throw(piece, still[0]).distance(Vec3::from(vertices[0].position).as_dvec3()) < 1e-5
        );
    }
}

#[test]
fn any_cut_through_a_ring_leaves_a_finite_skin() {
    let mut random = Random(5);
    for mode in [RingMode::Surface, RingMode::Physical] {
        for cut in [CutMode::Exact, CutMode::Split, CutMode::Remove] {
            let mut ring = strap();
            ring.mode = mode;
            ring.detail = 0.6;
            let (mut world, id) = in_air(limb(ring), DVec3::ZERO);
            let mut skin = Skin::default();
            for _ in 0..4 {
                run(&mut world, 3);
                world.cut(&plane(random.vector() * 0.03, random.vector()), cut);
                assert_sound(world.body(id));
                for vertex in skin.rebuild(world.body(id)) {
                    assert!(
                        Vec3::from(vertex.position).length() < 0.5,
                        "{mode:?} {cut:?}"
                    );
                    assert!(
                        Vec3::from(vertex.normal).is_normalized(),
                        "{mode:?} {cut:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_click_finds_the_limbs_axis() {
    let mut mesh = CylinderBuilder::new(0.05, 0.3).build().unwrap();
    let turn = DQuat::from_rotation_z(0.6);
    mesh.transform(tetskin::glam::DAffine3::from_rotation_translation(
        turn,
        DVec3::Y,
    ))
    .unwrap();
    let limb = body(mesh);
    let click = Ray {
        origin: dvec3(0.02, 1.01, 1.0),
        direction: DVec3::NEG_Z,
    };
    let ring = limb.ring_around(&limb.raycast(click).unwrap()).unwrap();
    assert!(ring.axis.angle_between(turn * DVec3::Y) < 0.04);
    assert!(radius(turn.inverse() * (ring.position - DVec3::Y)) < 1e-3);
    assert_close(ring.radius, 0.04, 0.01);
}

#[test]
fn idle_rings_are_warned_of_and_bad_ones_refused() {
    let scene = |keys: &str| {
        Scene::from_toml(
            &format!("[[body]]\nmesh = 'builtin:cylinder'\n[[ring]]\n{keys}"),
            "",
        )
    };
    for keys in [
        "radius = 0.2",
        "radius = 0.04\nposition = [1, 0, 0]",
        "radius = 0.04\nposition = [0, 1, 0]\nmode = 'physical'",
    ] {
        assert_mentions(
            &scene(keys).unwrap().warnings()[0],
            &["line 3", "touches nothing"],
        );
    }
    assert!(scene("").unwrap().warnings().is_empty());
    for (keys, parts) in [
        ("axis = [0, 0, 0]", ["line 4", "`axis`"]),
        ("radius = -0.04", ["line 4", "`radius`"]),
        ("body = 1", ["line 4", "`body`"]),
        ("[ring.refine]\nradail = true", ["line 5", "`radial`"]),
        ("[ring.refine]\nlambda = 0.1\nmu = -1", ["`lambda`", "grow"]),
    ] {
        assert_mentions(scene(keys).unwrap_err(), &parts);
    }
}

#[test]
fn the_command_writes_the_model_back_with_its_uvs_and_texture() {
    let folder = crate::cli::folder_with(&[]);
    let call = |arguments| crate::cli::call(&folder, arguments);
    for arguments in [
        "run cylinder --frames 0 --export can.obj",
        "ring can.obj --at 0.02,0.18,0 --fit --squeeze 0.3 --refine smoothing=off -o pinched.obj",
    ] {
        assert!(call(arguments).status.success(), "{arguments}");
    }
    let (models, materials) =
        tobj::load_obj(folder.path().join("pinched.obj"), &Default::default()).unwrap();
    let materials = materials.unwrap();
    let texture = materials[0].diffuse_texture.as_ref().unwrap();
    assert!(folder.path().join(texture).is_file());
    let mesh = &models[0].mesh;
    assert_eq!(mesh.texcoord_indices.len(), mesh.indices.len());
    let corner = |&i: &u32| Vec3::from_slice(&mesh.positions[3 * i as usize..]).as_dvec3();
    let skin: Vec<_> = mesh
        .indices
        .chunks(3)
        .map(|face| [0, 1, 2].map(|i| corner(&face[i])))
        .collect();
    // This is called for its check that the skin has no crack.
    sharpest_crease(&skin);
    for waist in radii(&skin, 0.175, 0.185) {
        assert_close(waist, 0.07, 0.02);
    }

    for (arguments, code, message) in [
        (
            "ring can.obj --at 5,0,0 -o idle.obj",
            0,
            "warning: the ring touches nothing",
        ),
        (
            "ring can.obj --at 0,0.18,0 --axis 0,0,0 -o bad.obj",
            1,
            "`axis`",
        ),
        (
            "ring can.obj --at 0,0.18,0 --radius -1 -o bad.obj",
            1,
            "`radius`",
        ),
    ] {
        assert_eq!(call(arguments).status.code(), Some(code));
        assert_mentions(
            String::from_utf8(call(arguments).stderr).unwrap(),
            &[message],
        );
    }
}
