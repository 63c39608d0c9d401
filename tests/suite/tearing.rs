//! Flesh pulled until it parts.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{Blade, Body, BodyId, CutMode, History, Material, Region, TetMesh, World};

use crate::common::*;

fn tearable(mesh: TetMesh, strain: f64) -> Body {
    let mut material = Material::new(1e5, 0.4, 1000.0);
    material.tear_strain = Some(strain);
    Body::new(mesh, material).unwrap()
}

/// Pulls the ends apart along X, by this share of the length. Gives the share at the first tear.
fn pull(world: &mut World, id: BodyId, strain: f64, frames: u32) -> Option<f64> {
    let body = world.body_mut(id);
    let bounds = body.bounds();
    let mut first_tear = None;
    let grip = 0.02 * bounds.size().x;
    let left = body.pin_where(|p| p.x < bounds.min.x + grip);
    let right = body.pin_where(|p| p.x > bounds.max.x - grip);
    for frame in 1..=frames {
        let strain = strain * f64::from(frame) / f64::from(frames);
        for (pin, side) in [(left, -0.5), (right, 0.5)] {
            let offset = DVec3::X * side * strain * bounds.size().x;
            world.body_mut(id).move_pin(pin, offset);
        }
        world.step();
        // Flesh that snaps back moves at about the speed of sound, which is 10 m/s.
        assert!(world.body(id).max_speed() < 40.0);
        if first_tear.is_none() && world.tears() > 0 {
            first_tear = Some(strain);
        }
    }
    first_tear
}

/// A bar 0.3 m long whose inner particles are off the lattice.
fn rough_bar(seed: u64) -> TetMesh {
    let bar = block([0.3, 0.05, 0.05], [24, 4, 4]);
    let mut random = Random(seed);
    let points: Vec<_> = bar
        .positions()
        .iter()
        .map(|&p| p + random.vector() * 0.002)
        .collect();
    TetMesh::new(&points, &tet_indices(&bar)).unwrap()
}

#[test]
fn a_notched_sheet_tears_from_the_notch_into_two() {
    for notch in [0.15, 0.107, 0.143] {
        let (mut world, id) = in_air(
            tearable(block([0.3, 0.2, 0.02], [21, 14, 2]), 0.6),
            DVec3::ZERO,
        );
        world.cut(
            &Blade::sweep(
                [[notch, 0.3, -1.0], [notch, 0.3, 1.0]],
                [[notch, 0.15, -1.0], [notch, 0.15, 1.0]],
            ),
            CutMode::Exact,
        );
        pull(&mut world, id, 0.8, 120);
        let body = world.body(id);
        let shares = mass_shares(world.body(id), 1.2);
        println!(
            "the sheet's pieces hold {shares:.4?}, with {:?}",
            body.crumbs()
        );
        assert_sound(body);
        assert!(shares.len() >= 2);
        assert!(shares[0] + shares[1] >= 0.98);
        assert!(shares[1] > 0.25);
        let stray = exposed_triangles(body.mesh())
            .iter()
            .flatten()
            .map(|p| (p.x - notch).abs())
            .fold(0.0, f64::max);
        assert!(stray < 0.025, "the tear strays {stray} m from the notch");
    }
}

#[test]
fn a_plain_bar_breaks_near_its_tear_strain_and_does_not_shatter() {
    for (mesh, frames) in [
        (block([0.3, 0.05, 0.05], [24, 4, 4]), 120),
        (rough_bar(1), 120),
        (rough_bar(2), 30),
    ] {
        let (mut world, id) = in_air(tearable(mesh, 0.8), DVec3::ZERO);
        let mass = world.body(id).mass();
        let first_tear = pull(&mut world, id, 1.5, frames).unwrap();
        let body = world.body(id);
        let shares = mass_shares(world.body(id), mass);
        println!(
            "the bar tears at {first_tear:.2}, and its pieces hold {shares:.4?}, with {:?}",
            body.crumbs()
        );
        assert_sound(body);
        assert!((0.55..0.9).contains(&first_tear));
        assert!((2..=3).contains(&shares.len()));
        assert!(shares.iter().sum::<f64>() >= 0.95);
        assert_close(body.mass() + body.crumbs().mass, mass, 1e-9);
    }
}

#[test]
fn only_a_region_with_a_tear_strain_tears_and_it_can_be_undone() {
    let mut mesh = block([0.3, 0.05, 0.05], [18, 3, 3]);
    for tet in mesh.tets().collect::<Vec<_>>() {
        let is_in_band = mesh
            .corners(tet)
            .iter()
            .all(|&p| (0.16..0.24).contains(&mesh.positions()[p].x));
        mesh.set_tet_tag(tet, is_in_band.into());
    }
    let (mut world, id) = in_air(body(mesh), DVec3::ZERO);
    assert_eq!(pull(&mut world.clone(), id, 1.0, 30), None);

    let mut weak = Region::default();
    let mut history = History::default();
    weak.tear_strain = Some(0.3);
    world.body_mut(id).set_region(1, weak).unwrap();
    history.record(world.clone());
    pull(&mut world, id, 1.0, 90).unwrap();
    assert_eq!(world.body(id).piece_count(), 2);
    assert!(
        exposed_triangles(world.body(id).mesh())
            .iter()
            .flatten()
            .all(|p| (0.16..0.24).contains(&p.x))
    );
    history.undo(&mut world);
    assert_eq!(world.body(id).piece_count(), 1);
    assert_eq!(world.tears(), 0);
}

#[test]
fn a_speck_that_a_blade_shaves_off_is_dropped_and_counted() {
    let (mut world, id) = on_floor(body(block([0.1; 3], [2; 3])));
    world.cut(&plane(dvec3(0.012, 0.0, 0.0), DVec3::ONE), CutMode::Exact);
    let body = world.body(id);
    assert_eq!(body.piece_count(), 1);
    assert_eq!(body.crumbs().count, 1);
    assert_close(body.crumbs().mass, 1000.0 * 0.012f64.powi(3) / 6.0, 1e-6);
    assert_sound(body);
}
