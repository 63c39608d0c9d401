//! Damping takes vibrations, and leaves falls and swings.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{Body, BodyId, CutMode, FRAME, Material, World};

use crate::common::*;

fn cord(length: f64, damping: f64) -> Body {
    let mut foam = Material::new(3e4, 0.2, 100.0);
    foam.damping = damping;
    let cells = (length / 0.02).round() as u32;
    Body::new(block([length, 0.02, 0.02], [cells, 1, 1]), foam).unwrap()
}

fn far_end(world: &World, id: BodyId, x: f64) -> DVec3 {
    let body = world.body(id);
    let rest = body.mesh().positions();
    let end: Vec<_> = body
        .mesh()
        .particles()
        .filter(|&p| (rest[p].x - x).abs() < 1e-6)
        .collect();
    end.iter().map(|&p| body.positions()[p]).sum::<DVec3>() / end.len() as f64
}

#[test]
fn the_far_end_of_a_clamped_cord_falls_freely() {
    for damping in [0.1, 0.3] {
        let mut cord = cord(2.0, damping);
        cord.pin_where(|at| at.x < 0.021);
        let (mut world, id) = in_air(cord, DVec3::NEG_Y * G);
        run(&mut world, 24);
        assert_close(0.01 - far_end(&world, id, 2.0).y, G * 0.4 * 0.4 / 2.0, 0.05);
    }
}

#[test]
fn so_it_does_if_it_is_pinned_and_cut_after_it_has_begun_to_move() {
    let (mut world, id) = in_air(cord(2.5, 0.3), DVec3::ZERO);
    world.step();
    world.body_mut(id).pin_where(|at| at.x > 2.479);
    world.cut(&guillotine(0.499), CutMode::Exact);
    world
        .configure(|settings| settings.gravity = DVec3::NEG_Y * G)
        .unwrap();
    run(&mut world, 24);
    assert_eq!(world.body(id).piece_count(), 2);
    assert_close(
        0.01 - far_end(&world, id, 0.52).y,
        G * 0.4 * 0.4 / 2.0,
        0.06,
    );
}

#[test]
fn a_clamped_cord_swings_on() {
    let swing_after_a_period = |damping| {
        let mut cord = cord(2.0, damping);
        cord.pin_where(|at| at.x < 0.021);
        for p in cord.mesh().particles().collect::<Vec<_>>() {
            let at = cord.positions()[p];
            cord.set_particle(p, at, DVec3::Y * 0.3 * at.x);
        }
        let (mut world, id) = in_air(cord, DVec3::X * G);
        run(&mut world, 140);
        run_for_peak(&mut world, 75, |world| far_end(world, id, 2.0).y)
    };
    // With the same rate on all that is not rigid, the swing would be under a thousandth of this.
    assert_close(swing_after_a_period(0.1), swing_after_a_period(0.0), 0.25);
}

/// A share d of the velocity in each frame shrinks a vibration by sqrt(1 - d), since half its energy is strain.
#[test]
fn a_clamped_beam_rings_down_at_the_rate_of_its_damping() {
    let mut beam = Body::new(beam(3), Material::new(5e5, 0.3, 1000.0)).unwrap();
    beam.pin_where(|at| at.x < 1e-6);
    let (mut world, id) = in_air(beam, DVec3::NEG_Y);
    let period = 27;
    let mut peak_speed =
        || run_for_peak(&mut world, period, |world| momentum(world.body(id)).y.abs());
    let [_, first, _, later] = [(); 4].map(|()| peak_speed());
    let rate = (first / later).ln() / (2.0 * f64::from(period) * FRAME);
    assert_close(rate, -0.9f64.ln() / 2.0 / FRAME, 0.15);
}

#[test]
fn a_writhing_cord_keeps_its_momentum_and_gains_no_energy() {
    let mut cord = cord(1.0, 1.0);
    let mut random = Random(3);
    for p in cord.mesh().particles().collect::<Vec<_>>() {
        let at = cord.positions()[p];
        let wave = dvec3(0.1, (5.0 * at.x).sin(), 0.0);
        cord.set_particle(p, at, wave + 0.2 * random.vector());
    }
    let energy = |body: &Body| -> f64 {
        let particles = body.velocities().iter().zip(body.masses());
        particles
            .map(|(velocity, mass)| mass * velocity.length_squared() / 2.0)
            .sum()
    };
    let momentum_before = momentum(&cord);
    let energy_before = energy(&cord);
    let (mut world, id) = in_air(cord, DVec3::ZERO);
    assert!(run_for_peak(&mut world, 60, |world| energy(world.body(id))) < energy_before);
    assert!(momentum(world.body(id)).distance(momentum_before) < 1e-4 * momentum_before.length());
}

/// The stool's foot gives, so it twists to and fro almost as a rigid body.
#[test]
fn a_body_that_twists_on_its_foot_comes_to_rest() {
    let mesh = block([0.1; 3], [5; 3]);
    let is_cut_away = |at: DVec3| at.y < 0.02 && (at - 0.05).with_y(0.0).abs().max_element() > 0.03;
    let middle = |tet| {
        mesh.corners(tet)
            .iter()
            .map(|&p| mesh.positions()[p])
            .sum::<DVec3>()
            / 4.0
    };
    let mut stool = body(mesh.clone());
    stool.remove_tets(mesh.tets().filter(|&tet| is_cut_away(middle(tet))));
    let (mut world, id) = on_floor(stool);
    run(&mut world, 60);
    world.body_mut(id).set_motion(DVec3::ZERO, DVec3::Y * 5.0);
    let speed = world.body(id).max_speed();
    run(&mut world, 60);
    // Damping of 0.1 leaves 4% of a vibration after a second.
    let left = run_for_peak(&mut world, 10, |world| world.body(id).max_speed());
    assert!(left < 0.06 * speed, "{left} of {speed}");
}
