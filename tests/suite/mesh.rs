//! The mesh, its repairs and its builders.

use std::f64::consts::PI;

use proptest::prelude::*;
use tetskin::TetMesh;
use tetskin::glam::{DVec3, Vec2, dvec3};
use tetskin::mesh::{BoxBuilder, CylinderBuilder, EllipsoidBuilder};

use crate::common::*;
use crate::models::skin_of;

/// The volume inside the boundary, which matches that of the tets only if it is closed and faces out.
fn enclosed_volume(mesh: &TetMesh) -> f64 {
    signed_volume(&skin_of(mesh))
}

#[test]
fn builders_make_sound_meshes_of_the_right_volume() {
    for (mesh, volume, tolerance) in [
        (BoxBuilder::new([0.4, 0.1, 0.2]).build(), 0.008, 1e-12),
        (CylinderBuilder::new(0.1, 0.3).build(), PI * 0.003, 0.01),
        (
            EllipsoidBuilder::new([0.1, 0.12, 0.15]).build(),
            PI * 0.0024,
            0.02,
        ),
    ] {
        let mesh = mesh.unwrap();
        mesh.validate().unwrap();
        assert_close(mesh.volume(), volume, tolerance);
        assert_close(enclosed_volume(&mesh), mesh.volume(), 1e-9);
        assert_eq!(mesh.repairs(), Default::default());
        assert_eq!(mesh.piece_count(), 1);
        assert!(mesh.min_dihedral() > 14.0, "{}", mesh.min_dihedral());
    }
    assert!(BoxBuilder::new([1.0, -1.0, 1.0]).build().is_err());
    assert!(CylinderBuilder::new(1.0, 1.0).cells(0, 1).build().is_err());
    assert!(
        EllipsoidBuilder::new([1.0; 3])
            .cells(u32::MAX)
            .build()
            .is_err()
    );
}

#[test]
fn a_box_gives_each_side_its_rectangle_and_colour_in_order() {
    let normals = [
        DVec3::Z,
        DVec3::NEG_Z,
        DVec3::X,
        DVec3::NEG_X,
        DVec3::Y,
        DVec3::NEG_Y,
    ];
    let face_uv = std::array::from_fn(|side| [side as f32, 2.0, side as f32 + 0.5, 3.0]);
    let colors = std::array::from_fn(|side| [side as f32, 0.0, 0.0, 1.0]);
    let mesh = BoxBuilder::new([1.0, 2.0, 3.0])
        .cells([2, 2, 2])
        .face_uv(face_uv)
        .face_colors(colors)
        .build()
        .unwrap();
    let mut uv_areas = [0.0; 6];
    for face in mesh.boundary() {
        let [a, b, c] = rest_triangle(&mesh, face);
        let side = normals
            .iter()
            .position(|normal| normal.dot((b - a).cross(c - a).normalize()) > 0.99)
            .unwrap();
        let uvs = mesh.wedge_uvs(face).unwrap();
        for uv in uvs {
            assert!((side as f32..=side as f32 + 0.5).contains(&uv.x));
            assert!((2.0..=3.0).contains(&uv.y));
        }
        assert_eq!(
            mesh.wedge_colors(face).unwrap().map(|color| color.x),
            [side as f32; 3]
        );
        // Signed, so that a mirrored side would show.
        uv_areas[side] += (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]) / 2.0;
    }
    assert_eq!(uv_areas, [0.5; 6]);
}

#[test]
fn a_cylinders_seam_has_both_ends_of_u_on_the_same_particles() {
    let mesh = CylinderBuilder::new(0.1, 0.3).cells(6, 4).build().unwrap();
    let mut at_zero = Vec::new();
    let mut at_one = Vec::new();
    let mut uv_area = 0.0;
    for face in mesh.boundary().filter(|&face| mesh.face_tag(face) == 1) {
        let uvs: [Vec2; 3] = mesh.wedge_uvs(face).unwrap();
        uv_area += (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]) / 2.0;
        for (particle, uv) in mesh.face_corners(face).into_iter().zip(uvs) {
            if uv.x.abs() < 1e-6 {
                at_zero.push(particle);
            }
            if (uv.x - 1.0).abs() < 1e-6 {
                at_one.push(particle);
            }
        }
    }
    for list in [&mut at_zero, &mut at_one] {
        list.sort();
        list.dedup();
    }
    assert_eq!(at_zero.len(), 5);
    assert_eq!(at_zero, at_one);
    assert_close(uv_area.into(), 1.0, 1e-5);
    assert_eq!(mesh.particle_count(), 7 * 7 * 5);
}

#[test]
fn untidy_input_is_mended_and_reported() {
    let points = [
        DVec3::splat(9.0),
        DVec3::ZERO,
        DVec3::X,
        DVec3::Y,
        DVec3::Z,
        DVec3::NEG_Z,
        DVec3::NEG_X,
        dvec3(1.0, 1.0, 0.0),
    ];
    let left_handed = [[1, 3, 2, 4], [1, 2, 3, 5]];
    let right_handed = [[1, 3, 6, 4], [1, 3, 6, 4]];
    let flat = [2, 4, 6, 5];
    let flat_and_loose = [1, 2, 3, 7];
    let repeated_corner = [1, 2, 2, 4];
    let tets = [
        &left_handed[..],
        &right_handed,
        &[flat, flat_and_loose, repeated_corner],
    ]
    .concat();
    let mesh = TetMesh::new(&points, &tets).unwrap();
    mesh.validate().unwrap();
    let repairs = mesh.repairs();
    assert_eq!(repairs.unused_points, 2);
    assert_eq!(repairs.inverted_tets, 1);
    assert_eq!(repairs.flat_tets, 1);
    assert_eq!(repairs.dropped_tets, 3);
    assert_eq!(mesh.positions(), &points[1..7]);
    assert_close(mesh.volume(), 0.5, 1e-12);
    assert_mentions(TetMesh::new(&points, &[flat]).unwrap_err(), &["no volume"]);
    assert_mentions(
        TetMesh::new(&points, &[[0, 1, 2, 8]]).unwrap_err(),
        &["index 8 is out of range"],
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn removing_tets_keeps_the_mesh_sound_and_logs_what_it_did(
        rounds in prop::collection::vec(prop::collection::vec(0..48usize, 1..20), 1..12),
    ) {
        let mut mesh = potato(2);
        let tets: Vec<_> = mesh.tets().collect();
        for round in rounds {
            let before = mesh.clone();
            let mut changes = mesh.remove_tets(round.iter().map(|&index| tets[index]));
            mesh.validate().unwrap();
            prop_assert!((enclosed_volume(&mesh) - mesh.volume()).abs() < 1e-12);
            prop_assert_eq!(before.tet_count() - mesh.tet_count(), changes.tets_removed.len());
            changes.particles_removed.sort();
            changes.faces_exposed.sort();
            let gone = before.particles().filter(|&p| !mesh.has_particle(p));
            prop_assert!(gone.eq(changes.particles_removed));
            let exposed = mesh.boundary().filter(|&face| before.neighbor(face).is_some());
            prop_assert!(exposed.eq(changes.faces_exposed));
        }
    }
}
