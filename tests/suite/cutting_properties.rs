//! Awkward blades, in any order, on a body that is pinned, grabbed and moving.

use proptest::prelude::*;
use tetskin::glam::{DVec3, dvec3};
use tetskin::{Blade, Body, BodyId, CutMode, Skin, TetMesh, World};

use crate::common::*;

#[derive(Clone, Copy, Debug)]
enum Aim {
    ThroughAParticle,
    AlongAnEdge,
    InAFace,
    EndingOnParticles,
    OfZeroArea,
    Outside,
    Twisted,
    AsBefore,
}

fn blade(aim: Aim, body: &Body, random: &mut Random, before: Blade) -> Blade {
    let tets: Vec<_> = body.mesh().tets().collect();
    let Some(&tet) = tets.get(random.between(0.0, tets.len() as f64) as usize) else {
        return before;
    };
    let [a, b, c, d] = body.mesh().corners(tet).map(|p| body.positions()[p]);
    let mut near = || a + random.vector() * 0.1;
    match aim {
        Aim::ThroughAParticle => plane(a, near() - a),
        Aim::AlongAnEdge => plane(a, (b - a).cross(near() - a)),
        Aim::InAFace => plane(a, (b - a).cross(c - a)),
        Aim::EndingOnParticles => Blade::sweep([a, b], [d, c]),
        Aim::OfZeroArea => Blade::sweep([a, b], [b, a.lerp(b, 3.0)]),
        Aim::Outside => plane(a + DVec3::Y * 50.0, near() - a),
        Aim::Twisted => Blade::sweep([near(), near()], [near(), near()]),
        Aim::AsBefore => before,
    }
}

#[derive(Clone, Copy, Debug)]
struct Stroke {
    aim: Aim,
    mode: CutMode,
    /// The number of sweeps that it is made in.
    parts: u32,
    /// Whether the world takes a step after each sweep.
    moving: bool,
}

fn strokes() -> impl Strategy<Value = Vec<Stroke>> {
    use Aim::*;
    let aims = vec![
        ThroughAParticle,
        AlongAnEdge,
        InAFace,
        EndingOnParticles,
        OfZeroArea,
        Outside,
        Twisted,
        AsBefore,
    ];
    let modes = vec![
        CutMode::Exact,
        CutMode::Exact,
        CutMode::Split,
        CutMode::Remove,
    ];
    let fields = (
        prop::sample::select(aims),
        prop::sample::select(modes),
        1..4u32,
        any::<bool>(),
    );
    let stroke = fields.prop_map(|(aim, mode, parts, moving)| Stroke {
        aim,
        mode,
        parts,
        moving,
    });
    prop::collection::vec(stroke, 1..7)
}

fn pinned_and_pulled(mesh: TetMesh) -> (World, BodyId) {
    let mut body = body(mesh);
    body.pin_where(|p| p.x < 0.02);
    let grab = body.grab(dvec3(0.15, 0.1, 0.08), 0.08);
    body.move_grab(grab, dvec3(0.17, 0.12, 0.08));
    on_floor(body)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_blade_breaks_a_body(strokes in strokes(), lattice in any::<bool>(), seed in any::<u64>()) {
        let mesh = if lattice {
            block([0.15; 3], [3; 3])
        } else {
            moved(potato(4), DVec3::splat(0.08))
        };
        let (mut world, id) = pinned_and_pulled(mesh);
        let mut random = Random(seed);
        let mut last = guillotine(0.05);
        let mut skin = Skin::default();
        for Stroke { aim, mode, parts, moving } in strokes {
            let held = |body: &Body| body.mass() + body.crumbs().mass;
            let mass = held(world.body(id));
            last = blade(aim, world.body(id), &mut random, last);
            for part in 0..parts {
                let changes = world.cut(&last.part(part, parts), mode);
                if matches!(aim, Aim::Outside) {
                    prop_assert!(changes.is_empty());
                }
                run(&mut world, moving.into());
                assert_sound(world.body(id));
            }
            if mode != CutMode::Remove {
                prop_assert!((held(world.body(id)) - mass).abs() < 1e-4);
            }
            for vertex in skin.rebuild(world.body(id)) {
                prop_assert!(vertex.normal.iter().all(|n| n.is_finite()));
            }
        }
        run(&mut world, 3);
        prop_assert!(world.body(id).max_speed() < 20.0);
    }
}

/// These strokes leave slivers of a tenth of a milligram, inside out, that need more substeps than they can have.
#[test]
fn slivers_beyond_the_budget_come_to_rest_in_the_body() {
    let (mut world, id) = pinned_and_pulled(moved(potato(4), DVec3::splat(0.08)));
    let mut random = Random(3963968095021640478);
    let stroke = |aim, mode, parts, moving| Stroke {
        aim,
        mode,
        parts,
        moving,
    };
    for Stroke {
        aim,
        mode,
        parts,
        moving,
    } in [
        stroke(Aim::EndingOnParticles, CutMode::Split, 2, true),
        stroke(Aim::Twisted, CutMode::Exact, 3, true),
        stroke(Aim::Twisted, CutMode::Split, 3, false),
        stroke(Aim::Outside, CutMode::Exact, 2, false),
        stroke(Aim::AlongAnEdge, CutMode::Exact, 3, true),
    ] {
        let whole = blade(aim, world.body(id), &mut random, guillotine(0.05));
        for part in 0..parts {
            world.cut(&whole.part(part, parts), mode);
            run(&mut world, moving.into());
        }
    }
    run(&mut world, 120);
    let body = world.body(id);
    assert!(body.max_speed() < 0.2, "{}", body.max_speed());
    let mesh = body.mesh();
    for face in mesh.boundary() {
        let [a, b, _] = mesh.face_corners(face);
        let rest = mesh.positions()[a].distance(mesh.positions()[b]);
        assert!(body.positions()[a].distance(body.positions()[b]) < 1.5 * rest + 0.01);
    }
}

#[test]
fn cutting_in_the_same_place_again_changes_no_piece() {
    for mode in [CutMode::Exact, CutMode::Split] {
        let (mut world, id) = on_floor(body(potato(6)));
        let blade = plane(dvec3(0.01, 0.0, 0.0), dvec3(1.0, 0.3, 0.2));
        world.cut(&blade, mode);
        let shares = mass_shares(world.body(id), 1.0);
        for _ in 0..3 {
            world.cut(&blade, mode);
        }
        assert_eq!(world.body(id).piece_count(), 2);
        assert_close(mass_shares(world.body(id), 1.0)[0], shares[0], 1e-3);
    }
}

#[test]
fn a_blade_with_no_area_or_no_number_cuts_nothing() {
    let (mut world, _) = on_floor(body(potato(4)));
    let edge = [DVec3::NEG_X, DVec3::X];
    for blade in [
        Blade::sweep(edge, edge),
        Blade::sweep([DVec3::ZERO; 2], [DVec3::Y; 2]),
        Blade::sweep(edge, [DVec3::NAN; 2]),
    ] {
        for mode in [CutMode::Exact, CutMode::Split, CutMode::Remove] {
            assert!(world.cut(&blade, mode).is_empty(), "{mode:?}");
        }
    }
}

#[test]
fn removing_the_last_tet_leaves_an_empty_body_that_still_works() {
    let mut body = body(block([0.1; 3], [1; 3]));
    let pin = body.pin_where(|p| p.y > 0.05);
    body.grab(DVec3::ZERO, 0.2);
    let (mut world, id) = on_floor(body);
    world.cut(&guillotine(0.05), CutMode::Remove);
    world.step();
    world.cut(&guillotine(0.05), CutMode::Exact);
    let body = world.body(id);
    assert_sound(body);
    assert_eq!(body.mesh().tet_count(), 0);
    assert_eq!(body.mesh().particle_count(), 0);
    assert_eq!(body.piece_count(), 0);
    assert_eq!(body.mass(), 0.0);
    assert_eq!(body.pin_force(pin), DVec3::ZERO);
    assert!(Skin::default().rebuild(body).is_empty());
}
