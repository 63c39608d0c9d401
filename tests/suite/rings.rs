//! Surface rings: the groove, the bulge, and what each stage is for.

use std::collections::HashMap;
use std::f64::consts::TAU;

use tetskin::glam::{DQuat, DVec3, Vec3, dvec3};
use tetskin::mesh::CylinderBuilder;
use tetskin::ring::{
    BulgeSide, Curve, Refinement, Ring, RingMesh, RingMode, RingShape, Smoothing, Volume,
};
use tetskin::{Body, CutMode, Look, Overlay, Ray, Scene, Skin, Surface, UvStorage};

use crate::common::*;

type Triangles = [[DVec3; 3]];

/// An open tube along Y, 0.3 m long, whose radius is a function of the angle and the height.
fn tube(around: u32, along: u32, radius: impl Fn(f64, f64) -> f64) -> Vec<[DVec3; 3]> {
    let point = |i: u32, j: u32| {
        let (angle, y) = (
            TAU * f64::from(i % around) / f64::from(around),
            0.3 * (f64::from(j) / f64::from(along) - 0.5),
        );
        dvec3(
            radius(angle, y) * angle.sin(),
            y,
            radius(angle, y) * angle.cos(),
        )
    };
    let cell = |(i, j)| {
        [
            [point(i, j), point(i + 1, j), point(i + 1, j + 1)],
            [point(i, j), point(i + 1, j + 1), point(i, j + 1)],
        ]
    };
    (0..around)
        .flat_map(|i| (0..along).map(move |j| (i, j)))
        .flat_map(cell)
        .collect()
}

fn fine_tube() -> Vec<[DVec3; 3]> {
    tube(96, 100, |_, _| 0.05)
}

fn strap() -> Ring {
    Ring::new([0.0; 3], [0.0, 1.0, 0.0], 0.04)
}

/// With no subdivision, so that corners can be compared, and only the stages that `edit` turns on.
fn bare(edit: impl FnOnce(&mut Ring)) -> Ring {
    let mut ring = strap();
    (
        ring.detail,
        ring.refine.radial,
        ring.refine.smoothing,
        ring.refine.edge_length,
    ) = (0.0, false, Smoothing::Off, false);
    edit(&mut ring);
    ring
}

fn ringed(ring: &Ring, triangles: &Triangles) -> Vec<[DVec3; 3]> {
    ring.apply(&Surface::new(triangles.iter().copied()).unwrap())
        .unwrap()
        .triangles()
        .to_vec()
}

fn radius(point: DVec3) -> f64 {
    point.x.hypot(point.z)
}

/// The least and the greatest, between two heights.
fn radii(triangles: &Triangles, low: f64, high: f64) -> [f64; 2] {
    let all = triangles
        .as_flattened()
        .iter()
        .filter(|p| (low..=high).contains(&p.y))
        .map(|&p| radius(p));
    all.fold([f64::INFINITY, 0.0], |[least, most], radius| {
        [least.min(radius), most.max(radius)]
    })
}

fn moves<'a>(
    before: &'a Triangles,
    after: &'a Triangles,
) -> impl Iterator<Item = (DVec3, f64)> + 'a {
    assert_eq!(before.len(), after.len());
    before
        .as_flattened()
        .iter()
        .zip(after.as_flattened())
        .map(|(a, b)| (*a, a.distance(*b)))
}

/// In degrees, within 60 mm of the middle. It also checks that every edge has its twin.
fn sharpest_crease(triangles: &Triangles) -> f64 {
    let key = |point: DVec3| point.to_array().map(f64::to_bits);
    let sides = || {
        triangles.iter().flat_map(|&[a, b, c]| {
            [(a, b), (b, c), (c, a)].map(|side| (side, (b - a).cross(c - a)))
        })
    };
    let normals: HashMap<_, _> = sides()
        .map(|((a, b), normal)| ((key(a), key(b)), normal))
        .collect();
    let turn = |((a, b), normal): ((DVec3, DVec3), DVec3)| {
        let twin = normals
            .get(&(key(b), key(a)))
            .expect("the skin has a crack");
        if a.y.abs().max(b.y.abs()) < 0.06 {
            normal.angle_between(*twin).to_degrees()
        } else {
            0.0
        }
    };
    sides().map(turn).fold(0.0, f64::max)
}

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

/// Of a surface that goes around Y, by the divergence theorem in the radial direction.
fn volume(triangles: &Triangles) -> f64 {
    triangles
        .iter()
        .map(|&[a, b, c]| (a + b + c).with_y(0.0).dot((b - a).cross(c - a)) / 12.0)
        .sum()
}

#[test]
fn a_ring_gives_its_waist_and_two_bulges_and_refinement_softens_its_creases() {
    for shape in [RingShape::Band, RingShape::Torus] {
        let [raw, refined] = [false, true].map(|enabled| {
            let mut ring = strap();
            (ring.shape, ring.refine.enabled) = (shape.clone(), enabled);
            drawn(&limb(ring), Look::default())
        });
        for (skin, slack) in [(&raw, 0.05), (&refined, 0.1)] {
            let (waist, bulges) = (
                radii(skin, -0.002, 0.002),
                [radii(skin, 0.01, 0.07)[1], radii(skin, -0.07, -0.01)[1]],
            );
            println!(
                "{shape:?}: waist {waist:.5?}, bulges {bulges:.5?}, crease {:.1}",
                sharpest_crease(skin)
            );
            waist
                .into_iter()
                .for_each(|waist| assert_close(waist, 0.04, slack));
            assert!(bulges.iter().all(|&bulge| bulge > 0.052));
        }
        assert!(sharpest_crease(&refined) < 0.9 * sharpest_crease(&raw));
    }
}

#[test]
fn a_bulge_can_keep_to_one_side() {
    let skin = ringed(&bare(|ring| ring.bulge_side = BulgeSide::Top), &fine_tube());
    assert!(radii(&skin, 0.0, 1.0)[1] > 0.053 && radii(&skin, -1.0, 0.0)[1] < 0.05 + 1e-9);
}

#[test]
fn divided_faces_keep_their_uvs() {
    let mut look = Look::default();
    look.uv_storage = UvStorage::PerWedge;
    let (limb, mut skin) = (limb(strap()), Skin::new(look));
    assert!(skin.rebuild(&limb).len() > 12 * limb.mesh().boundary().count());
    for vertex in skin
        .vertices()
        .iter()
        .filter(|vertex| vertex.rest[1].abs() < 0.12)
    {
        let ([x, y, z], [u, v]) = (vertex.rest, vertex.uv);
        let turn = u - 0.5 - x.atan2(z) / TAU as f32;
        assert!(
            (turn - turn.round()).abs() < 1e-3 && (v - 0.5 - y / 0.3).abs() < 1e-3,
            "{vertex:?}"
        );
    }
}

#[test]
fn only_the_smoothing_volume_moves_and_only_bounds_reach_another_shell() {
    let mut random = Random(1);
    let noise: Vec<_> = (0..9999).map(|_| random.between(-1e-3, 1e-3)).collect();
    let rough = |angle: f64, y: f64| noise[(angle * 1013.0 + y.abs() * 7919.0) as usize];
    let leg = tube(96, 100, |angle, y| 0.05 + rough(angle, y));
    let pouch = tube(24, 100, |angle, y| 0.01 + rough(angle, y))
        .into_iter()
        .map(|t| t.map(|p| p + DVec3::X * 0.07));
    let model: Vec<_> = leg.iter().copied().chain(pouch).collect();
    // The ring reaches 70 mm along the leg, whose rows are 3 mm apart.
    for (volume, reach, smooths_pouch) in [
        (Volume::Depth, 0.069 + 9.0 * 0.003, false),
        (Volume::Bounds, 0.078, true),
        (Volume::Off, 0.069, false),
    ] {
        let mut ring = strap();
        (ring.detail, ring.refine.volume) = (0.0, volume);
        let after = ringed(&ring, &model);
        let farthest = moves(&model, &after)
            .filter(|moved| moved.1 > 0.0)
            .map(|moved| moved.0.y.abs())
            .fold(0.0, f64::max);
        assert_close(farthest, reach, 1e-6);
        let roughness = |all: &Triangles| {
            let middle = all[leg.len()..]
                .as_flattened()
                .iter()
                .filter(|p| p.y.abs() < 0.05);
            middle
                .map(|&p| (radius(p - DVec3::X * 0.07) - 0.01).powi(2))
                .sum::<f64>()
        };
        assert_eq!(roughness(&after) < 0.5 * roughness(&model), smooths_pouch);
        assert_eq!(after[leg.len()..] == model[leg.len()..], !smooths_pouch);
    }
}

#[test]
fn weight_falls_with_the_hops_by_each_curve() {
    // The ring moves only the middle row of a mesh whose rows are 15 mm apart.
    type Formula = fn(f32) -> f32;
    let curves: [(_, Formula); 3] = [
        (Curve::Linear, |t| t),
        (Curve::Quadratic, |t| t * t),
        (Curve::Hermite, |t| t * t * (3.0 - 2.0 * t)),
    ];
    for (curve, formula) in curves {
        let mut limb = body(
            CylinderBuilder::new(0.05, 0.3)
                .cells(4, 20)
                .build()
                .unwrap(),
        );
        limb.add_ring(bare(|ring| {
            (
                ring.height,
                ring.falloff,
                ring.bulge,
                ring.refine.depth,
                ring.refine.curve,
            ) = (0.01, 0.0, 0.0, 5, curve)
        }))
        .unwrap();
        let mut skin = Skin::default();
        skin.look.overlay = Some(Overlay::SmoothingVolume);
        for vertex in skin.rebuild(&limb) {
            let expected = Overlay::color(formula(
                (1.0 - (vertex.rest[1].abs() / 0.015).round() / 5.0).max(0.0),
            ));
            assert!(
                Vec3::from_slice(&vertex.color).distance(expected.into()) < 1e-4,
                "{curve:?}: {vertex:?}"
            );
        }
    }
}

#[test]
fn spread_falls_with_the_hops() {
    let (tube, sharp) = (fine_tube(), |ring: &mut Ring| {
        (ring.falloff, ring.bulge) = (0.0, 0.0)
    });
    let by_hop = |spread: bool| {
        let after = ringed(
            &bare(|ring| (_, ring.refine.spread) = (sharp(ring), spread)),
            &tube,
        );
        let at = |hop: u32| {
            moves(&tube, &after)
                .find(|(p, _)| (p.y - 0.009 - 0.003 * f64::from(hop)).abs() < 1e-6)
                .unwrap()
                .1
        };
        (0..=10).map(at).collect::<Vec<_>>()
    };
    let (without, with) = (by_hop(false), by_hop(true));
    assert!(without[1..].iter().all(|&moved| moved == 0.0) && with[0] == without[0]);
    assert!(
        with[..7].is_sorted_by(|a, b| a > b) && with[1] > 0.3 * with[0] && with[10] == 0.0,
        "{with:?}"
    );
}

#[test]
fn radial_smoothing_evens_out_the_radii_at_each_height() {
    let ribbed = tube(96, 100, |angle, _| 0.05 + 0.003 * (5.0 * angle).sin());
    let [without, with] = [false, true].map(|radial| {
        let [least, most] = radii(
            &ringed(&bare(|ring| ring.refine.radial = radial), &ribbed),
            0.0205,
            0.0215,
        );
        most - least
    });
    assert!(with < 0.35 * without, "{with} of {without}");
}

#[test]
fn taubin_removes_spikes_and_loses_less_volume_than_laplacian() {
    let is_spike = |angle: f64, y: f64| {
        (y - 0.045).abs() < 1e-6 && ((angle / TAU * 96.0).round() as u32).is_multiple_of(12)
    };
    let spiky = tube(96, 100, |angle, y| {
        0.05 + 0.006 * f64::from(is_spike(angle, y))
    });
    let [raw, taubin, laplacian] = [Smoothing::Off, Smoothing::Taubin, Smoothing::Laplacian]
        .map(|smoothing| ringed(&bare(|ring| ring.refine.smoothing = smoothing), &spiky));
    let spike = |skin: &Triangles| radii(skin, 0.0442, 0.0458)[1] - radii(skin, 0.0442, 0.0458)[0];
    let losses = [&taubin, &laplacian].map(|skin| 1.0 - volume(skin) / volume(&raw));
    println!(
        "spike {:.5} to {:.5}; Taubin and Laplacian lose {losses:.5?}",
        spike(&raw),
        spike(&taubin)
    );
    assert!(spike(&taubin) < 0.25 * spike(&raw) && losses[0].abs() < 0.2 * losses[1]);
}

#[test]
fn edges_end_nearer_their_lengths_while_the_groove_is_held() {
    let tube = fine_tube();
    let [without, with] = [false, true].map(|edges| {
        ringed(
            &bare(|ring| (ring.falloff, ring.refine.edge_length) = (0.012, edges)),
            &tube,
        )
    });
    let lengths = |[a, b, c]: [DVec3; 3]| [a.distance(b), b.distance(c), c.distance(a)];
    let excess = |skin: &Triangles| {
        let pairs = skin
            .iter()
            .flat_map(|&t| lengths(t))
            .zip(tube.iter().flat_map(|&t| lengths(t)));
        pairs
            .map(|(now, was)| ((now / was - 1.0).abs() - 0.2).max(0.0).powi(2))
            .sum::<f64>()
    };
    assert!(
        excess(&with) < 0.7 * excess(&without),
        "{} of {}",
        excess(&with),
        excess(&without)
    );
    radii(&with, -0.0095, 0.0095)
        .into_iter()
        .for_each(|waist| assert_close(waist, 0.04, 1e-5));
}

#[test]
fn the_master_switch_leaves_the_raw_groove() {
    let (tube, mut ring) = (
        fine_tube(),
        bare(|ring| ring.refine = Refinement::default()),
    );
    (ring.refine.spread, ring.refine.enabled, ring.bulge) = (true, false, 0.0);
    for (before, after) in tube
        .as_flattened()
        .iter()
        .zip(ringed(&ring, &tube).as_flattened())
    {
        let share = ((before.y.abs() - 0.01) / 0.028).clamp(0.0, 1.0);
        let expected = 0.05 - 0.01 * (1.0 - share).powi(3);
        assert!(
            (radius(*after) - expected).abs() < 1e-7 && (after.y - before.y).abs() < 1e-9,
            "{before} went to {after}"
        );
    }
}

#[test]
fn a_ring_leaves_the_other_leg_alone_and_keeps_layers_in_order() {
    let (leg, stocking) = (fine_tube(), tube(96, 100, |_, _| 0.051));
    let other: Vec<_> = leg
        .iter()
        .map(|t| t.map(|p| p + DVec3::X * 0.105))
        .collect();
    let after = ringed(&bare(|_| {}), &[&leg[..], &stocking, &other].concat());
    assert_eq!(after[2 * leg.len()..], other);
    let (inner, outer) = (
        after[..leg.len()].as_flattened(),
        after[leg.len()..].as_flattened(),
    );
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
    let skin = ringed(
        &bare(|ring| (ring.height, ring.shape) = (mesh.height(), RingShape::Mesh(mesh))),
        &fine_tube(),
    );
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
    let (still, body) = (drawn(world.body(id), Look::default()), world.body_mut(id));
    radii(&still, -0.002, 0.002)[1..]
        .iter()
        .for_each(|&waist| assert_close(waist, 0.04, 0.05));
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
    for (mode, cut) in [RingMode::Surface, RingMode::Physical]
        .into_iter()
        .flat_map(|mode| [CutMode::Exact, CutMode::Split, CutMode::Remove].map(|cut| (mode, cut)))
    {
        let mut ring = strap();
        (ring.mode, ring.detail) = (mode, 0.6);
        let ((mut world, id), mut skin) = (in_air(limb(ring), DVec3::ZERO), Skin::default());
        for _ in 0..4 {
            run(&mut world, 3);
            world.cut(&plane(random.vector() * 0.03, random.vector()), cut);
            assert_sound(world.body(id));
            let is_sound = |vertex: &tetskin::Vertex| {
                Vec3::from(vertex.position).length() < 0.5
                    && Vec3::from(vertex.normal).is_normalized()
            };
            assert!(
                skin.rebuild(world.body(id)).iter().all(is_sound),
                "{mode:?} {cut:?}"
            );
        }
    }
}

#[test]
fn a_click_finds_the_limbs_axis() {
    let (mut mesh, turn) = (
        CylinderBuilder::new(0.05, 0.3).build().unwrap(),
        DQuat::from_rotation_z(0.6),
    );
    mesh.transform(tetskin::glam::DAffine3::from_rotation_translation(
        turn,
        DVec3::Y,
    ))
    .unwrap();
    let limb = body(mesh);
    let ring = limb
        .ring_around(
            &limb
                .raycast(Ray {
                    origin: dvec3(0.02, 1.01, 1.0),
                    direction: DVec3::NEG_Z,
                })
                .unwrap(),
        )
        .unwrap();
    assert!(
        ring.axis.angle_between(turn * DVec3::Y) < 0.04
            && radius(turn.inverse() * (ring.position - DVec3::Y)) < 1e-3
    );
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
    assert!(
        call("run cylinder --frames 0 --export can.obj")
            .status
            .success()
    );
    assert!(
        call("ring can.obj --at 0.02,0.18,0 --fit --squeeze 0.3 --refine smoothing=off -o pinched.obj")
            .status
            .success()
    );
    let (models, materials) =
        tobj::load_obj(folder.path().join("pinched.obj"), &Default::default()).unwrap();
    assert!(
        folder
            .path()
            .join(materials.unwrap()[0].diffuse_texture.as_ref().unwrap())
            .is_file()
    );
    let mesh = &models[0].mesh;
    assert_eq!(mesh.texcoord_indices.len(), mesh.indices.len());
    let corner = |&i: &u32| Vec3::from_slice(&mesh.positions[3 * i as usize..]).as_dvec3();
    let skin: Vec<_> = mesh
        .indices
        .chunks(3)
        .map(|face| [0, 1, 2].map(|i| corner(&face[i])))
        .collect();
    sharpest_crease(&skin);
    radii(&skin, 0.175, 0.185)
        .into_iter()
        .for_each(|waist| assert_close(waist, 0.07, 0.02));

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
