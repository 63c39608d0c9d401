//! Meshing models that have one surface inside another.

use tetskin::glam::{DQuat, DVec3, dvec3};
use tetskin::meshing::{Options, tetrahedralize};
use tetskin::{Surface, TetMesh};

use crate::common::*;
use crate::models::*;

const BUDGET: usize = 400;

/// A cube about the origin. A negative side makes it face inward.
fn cube(side: f64) -> Vec<Triangle> {
    let triangles = brick(DVec3::ZERO, [1.0; 3]).into_iter();
    triangles
        .map(|corners| corners.map(|at| at * side))
        .collect()
}

fn cubes(sides: &[f64]) -> Vec<Triangle> {
    sides.iter().copied().flat_map(cube).collect()
}

#[track_caller]
fn meshed(triangles: Vec<Triangle>) -> TetMesh {
    let model = Surface::new(triangles).unwrap();
    let mesh = tetrahedralize(&model, &Options::with_tets(BUDGET))
        .unwrap()
        .mesh;
    mesh.validate().unwrap();
    mesh
}

#[test]
fn a_coated_model_gives_the_very_mesh_of_its_coat() {
    let alone = meshed(cube(1.0));
    for sides in [
        &[0.99, 1.0][..],
        &[1.0, 0.95],
        &[0.98, 1.0, 0.99, 0.5],
        &[0.99, 0.99, 1.0, 1.0],
    ] {
        assert_eq!(
            meshed(cubes(sides)).positions(),
            alone.positions(),
            "{sides:?}"
        );
    }
}

#[test]
fn cavities_and_what_is_in_them_stay() {
    let hollow = 1.0 - 0.6f64.powi(3);
    for (sides, volume, pieces) in [
        (&[-0.99, -1.0][..], 1.0, 1),
        (&[0.99, 1.0, -0.6], hollow, 1),
        (&[-0.99, -1.0, 0.6], hollow, 1),
        (&[1.0, 0.8, -0.6], hollow, 1),
        (&[1.0, -0.59, -0.6], hollow, 1),
        (&[0.99, 1.0, -0.59, -0.6], hollow, 1),
        (
            &[0.99, 1.0, -0.7, 0.3],
            1.0 - 0.7f64.powi(3) + 0.3f64.powi(3),
            2,
        ),
    ] {
        println!("{sides:?}");
        let mesh = meshed(cubes(sides));
        assert_close(mesh.volume(), volume, 0.02);
        assert_eq!(mesh.piece_count(), pieces);
    }
}

#[test]
fn a_body_may_be_open_or_poke_through_its_coat() {
    let turn = DQuat::from_scaled_axis(dvec3(0.3, 0.5, 0.1));
    let open = cube(0.99).split_off(1);
    let poking = brick(DVec3::ZERO, [0.99, 1.4, 0.99]);
    for (body, volume) in [(open, 1.0), (poking, 1.0 + 0.4 * 0.99 * 0.99)] {
        let model = [body, cube(1.0)].concat();
        let turned = model
            .iter()
            .map(|corners| corners.map(|at| turn * at))
            .collect();
        for model in [model, turned] {
            let mesh = meshed(model);
            assert_well_meshed(&mesh, BUDGET);
            assert_close(mesh.volume(), volume, 0.02);
        }
    }
}
