//! What each stage of a surface ring's refinement is for.

use std::f64::consts::TAU;

use tetskin::glam::{DVec3, Vec3};
use tetskin::mesh::CylinderBuilder;
use tetskin::ring::{Curve, Refinement, Smoothing, Volume};
use tetskin::{Overlay, Skin};

use crate::common::*;
use crate::rings::{Triangles, bare, fine_tube, radii, radius, ringed, strap, tube};

/// Where each corner was, and how far it has moved.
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

/// The volume inside a surface that goes around Y, by the divergence theorem in the radial direction.
fn volume(triangles: &Triangles) -> f64 {
    triangles
        .iter()
        .map(|&[a, b, c]| (a + b + c).with_y(0.0).dot((b - a).cross(c - a)) / 12.0)
        .sum()
}

#[test]
fn only_the_smoothing_volume_moves_and_only_bounds_reach_a_separate_part() {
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
        ring.detail = 0.0;
        ring.refine.volume = volume;
        let after = ringed(&ring, &model);
        let farthest = moves(&model, &after)
            .filter(|&(_, distance)| distance > 0.0)
            .map(|(start, _)| start.y.abs())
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
            ring.height = 0.01;
            ring.falloff = 0.0;
            ring.bulge = 0.0;
            ring.refine.depth = 5;
            ring.refine.curve = curve;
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
    let tube = fine_tube();
    let by_hop = |spread: bool| {
        let ring = bare(|ring| {
            ring.falloff = 0.0;
            ring.bulge = 0.0;
            ring.refine.spread = spread;
        });
        let after = ringed(&ring, &tube);
        let at = |hop: u32| {
            let is_in_row = |p: DVec3| (p.y - 0.009 - 0.003 * f64::from(hop)).abs() < 1e-6;
            let (_, distance) = moves(&tube, &after).find(|&(p, _)| is_in_row(p)).unwrap();
            distance
        };
        (0..=10).map(at).collect::<Vec<_>>()
    };
    let without = by_hop(false);
    let with = by_hop(true);
    assert!(without[1..].iter().all(|&moved| moved == 0.0));
    assert_eq!(with[0], without[0]);
    assert!(with[..7].is_sorted_by(|a, b| a > b), "{with:?}");
    assert!(with[1] > 0.3 * with[0], "{with:?}");
    assert_eq!(with[10], 0.0, "{with:?}");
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
    assert!(spike(&taubin) < 0.25 * spike(&raw));
    assert!(losses[0].abs() < 0.2 * losses[1]);
}

#[test]
fn edges_end_nearer_their_lengths_while_the_groove_is_held() {
    let tube = fine_tube();
    let [without, with] = [false, true].map(|edges| {
        let ring = bare(|ring| {
            ring.falloff = 0.012;
            ring.refine.edge_length = edges;
        });
        ringed(&ring, &tube)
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
    for waist in radii(&with, -0.0095, 0.0095) {
        assert_close(waist, 0.04, 1e-5);
    }
}

#[test]
fn the_master_switch_leaves_the_raw_groove() {
    let tube = fine_tube();
    let mut ring = bare(|ring| ring.refine = Refinement::default());
    ring.refine.spread = true;
    ring.refine.enabled = false;
    ring.bulge = 0.0;
    for (before, after) in tube
        .as_flattened()
        .iter()
        .zip(ringed(&ring, &tube).as_flattened())
    {
        let share = ((before.y.abs() - 0.01) / 0.028).clamp(0.0, 1.0);
        let expected = 0.05 - 0.01 * (1.0 - share).powi(3);
        assert!(
            (radius(*after) - expected).abs() < 1e-7,
            "{before} went to {after}"
        );
        assert!(
            (after.y - before.y).abs() < 1e-9,
            "{before} went to {after}"
        );
    }
}
