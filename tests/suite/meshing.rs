//! From surface models to tets.

use std::f64::consts::PI;

use proptest::prelude::*;
use tetskin::glam::{DQuat, DVec3, dvec3};
use tetskin::meshing::{Meshed, Options, tetrahedralize};
use tetskin::{ErrorKind, Surface};

use crate::common::*;
use crate::models::*;

#[track_caller]
fn meshed(triangles: &[Triangle], budget: usize) -> Meshed {
    let meshed = tetrahedralize(
        &Surface::new(triangles.to_vec()).unwrap(),
        &Options::with_tets(budget),
    )
    .unwrap();
    assert_well_meshed(&meshed.mesh, budget);
    meshed
}

#[test]
fn a_ball_and_a_ring_keep_their_volumes_and_the_report_is_true() {
    for (model, volume) in [
        (ball(dvec3(900.0, 0.0, 0.0), 2.0), 32.0 / 3.0 * PI),
        (ring(0.4), 2.0 * PI * PI * 0.16),
    ] {
        let Meshed { mesh, report, .. } = meshed(&model, 6000);
        assert_close(mesh.volume(), volume, 0.02);
        let there = distances(&skin_of(&mesh), &model, 1000);
        let back = distances(&model, &skin_of(&mesh), 1000);
        let most = there[990].max(back[990]);
        let worst = there[999].max(back[999]);
        assert!(most < 0.005 * report.diagonal, "{report}");
        assert!(worst < 0.02 * report.diagonal, "{report}");
        assert_close(report.distance_99, most, 0.5);
        assert_close(report.min_dihedral, mesh.min_dihedral(), 1e-6);
        assert_eq!(report.warnings, [""; 0]);
    }
}

#[test]
fn a_box_keeps_its_corners_and_edges_however_it_is_turned() {
    for turn in
        [DVec3::ZERO, dvec3(0.3, 0.5, 0.1), dvec3(-1.0, 0.2, 2.0)].map(DQuat::from_scaled_axis)
    {
        let model: Vec<_> = brick(DVec3::ZERO, [1.0, 0.6, 0.8])
            .into_iter()
            .map(|corners| corners.map(|at| turn * at))
            .collect();
        let mesh = meshed(&model, 3000).mesh;
        assert!(model.as_flattened().iter().all(|corner| {
            mesh.positions()
                .iter()
                .any(|at| at.distance(*corner) < 1e-6)
        }));
        assert_close(mesh.volume(), 0.48, 2e-4);
    }
}

#[test]
fn untidy_models_give_the_solid_that_was_meant() {
    let whole = ball(DVec3::ZERO, 1.0);
    let flipped = |[a, b, c]: Triangle| [a, c, b];
    let volume = 4.0 / 3.0 * PI;
    let open = whole
        .iter()
        .copied()
        .filter(|corners| corners[0].y < 0.95)
        .collect();
    let inside_out = whole.iter().copied().map(flipped).collect();
    let mut mixed = whole.clone();
    for corners in mixed.iter_mut().step_by(5) {
        *corners = flipped(*corners);
    }
    let two_sided = whole
        .iter()
        .flat_map(|&corners| [corners, flipped(corners)])
        .collect();
    let overlapping = [whole.clone(), ball(DVec3::X, 1.0)].concat();
    // Two unit balls that are a radius apart share a lens of this volume.
    let lens = 5.0 * PI / 12.0;
    let mut hollow = whole;
    hollow.extend(ball(DVec3::ZERO, 0.5).into_iter().map(flipped));

    let cases: [(&str, Vec<Triangle>, f64); 6] = [
        ("open", open, volume),
        ("inside out", inside_out, volume),
        ("mixed", mixed, volume),
        ("two-sided", two_sided, volume),
        ("overlapping", overlapping, 2.0 * volume - lens),
        ("hollow", hollow, volume * 7.0 / 8.0),
    ];
    for (name, model, volume) in cases {
        println!("{name}");
        let mesh = meshed(&model, 2000).mesh;
        assert_close(mesh.volume(), volume, 0.02);
        assert_eq!(mesh.piece_count(), 1);
    }
}

#[test]
fn a_thin_limb_stays_whole_and_a_separate_part_stays_apart() {
    let limb = brick(DVec3::X * 1.5, [2.0, 0.04, 0.04]);
    let model = [ball(DVec3::ZERO, 1.0), limb, ball(DVec3::Y * 1.5, 0.3)].concat();
    let mesh = meshed(&model, 5000).mesh;
    assert_eq!(mesh.piece_count(), 2);
    assert_close(mesh.bounds().max.x, 2.5, 0.005);
}

#[test]
fn a_plate_that_is_too_thin_for_the_budget_is_thickened_with_a_warning() {
    let Meshed { mesh, report, .. } = meshed(&brick(DVec3::ZERO, [1.0, 0.001, 1.0]), 1000);
    assert_mentions(report.warnings.join("\n"), &["too thin", "thickened"]);
    assert_eq!(mesh.piece_count(), 1);
    assert!(mesh.bounds().size().x > 0.95);
}

#[test]
fn the_mesh_is_the_same_on_any_number_of_threads() {
    let [one, three] =
        [1, 3].map(|threads| pool(threads).install(|| meshed(&ring(0.3), 1500).mesh));
    assert!(one.positions() == three.positions());
    assert!(one.tets().all(|tet| one.corners(tet) == three.corners(tet)));
}

#[test]
fn no_volume_a_wild_budget_and_a_cancel_are_errors() {
    let attempt = |triangles: Vec<Triangle>, options: &Options| {
        tetrahedralize(&Surface::new(triangles).unwrap(), options).unwrap_err()
    };
    let flat: Vec<_> = sheet(4, 4)
        .into_iter()
        .map(|uvs| uvs.map(|uv| uv.extend(0.3 * uv.x)))
        .collect();
    for model in [
        flat,
        vec![[DVec3::ONE; 3]],
        vec![[DVec3::ZERO, DVec3::X, DVec3::X * 2.0]],
    ] {
        assert_mentions(attempt(model, &Options::default()), &["no volume"]);
    }
    assert_mentions(
        attempt(ring(0.3), &Options::with_tets(3)),
        &["budget", "100", "not 3"],
    );
    let cancelled = Options::default();
    cancelled.progress.cancel();
    assert_eq!(attempt(ring(0.3), &cancelled).kind(), ErrorKind::Cancelled);
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_heap_of_broken_bricks_is_well_meshed(seed: u64) {
        let mut random = Random(seed);
let mut model = Vec::new();
        for _ in 0..4 {
            let center = random.vector() * 0.3;
let size = (random.vector() * 0.45 + 0.5).to_array();
            let turn = DQuat::from_scaled_axis(random.vector() * 2.0);
            let kept = brick(center, size).into_iter().filter(|_| random.between(0.0, 1.0) > 0.05);
            model.extend(kept.map(|corners| corners.map(|at| turn * at)));
        }
        meshed(&model, 1000);
    }
}
