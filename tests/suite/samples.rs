//! Other people's meshes, from `$TETSKIN_SAMPLES/tets`. Without that variable these are skipped.

use std::io::Write;
use std::path::PathBuf;

use tetskin::glam::{DAffine3, DVec3, dvec3};
use tetskin::{CutMode, TetMesh, io};

use crate::common::*;

/// With the particles, tets and volume that meshio finds.
const SAMPLES: [(&str, usize, usize, f64); 8] = [
    ("beam.node", 1225, 5184, 0.004),
    ("caribou_liver_zlib.vtu", 537, 1923, 3119922.0),
    ("mmg_cube.mesh", 152, 373, 1.0),
    ("mmg_cube.vtu", 152, 373, 1.0),
    ("raptorTetra_8418.vtu", 2993, 8418, 27.25177),
    ("sphere.mesh", 4505, 24013, 0.10038),
    ("spot_ftetwild.mesh", 3422, 12582, 0.716836),
    ("spot_tetgen.node", 10902, 38766, 0.7182589),
];

fn sample(name: &str) -> Option<TetMesh> {
    let Some(folder) = std::env::var_os("TETSKIN_SAMPLES") else {
        // Straight to the stream, which the harness does not capture.
        _ = writeln!(std::io::stderr(), "skipped {name}: TETSKIN_SAMPLES is not set");
        return None;
    };
    Some(io::load_tets(PathBuf::from(folder).join("tets").join(name)).unwrap())
}

#[test]
fn samples_load_whole_and_come_to_rest_when_dropped() {
    for (name, particles, tets, volume) in SAMPLES {
        let Some(mut mesh) = sample(name) else { continue };
        mesh.validate().unwrap();
        assert_eq!((mesh.particle_count(), mesh.tet_count()), (particles, tets), "{name}");
        assert_close(mesh.volume(), volume, 1e-5);

        mesh.transform(DAffine3::from_scale(DVec3::splat(0.5 / mesh.bounds().size().max_element()))).unwrap();
        let lift = DVec3::Y * (0.2 - mesh.bounds().min.y);
        let (mut world, id) = on_floor(body(moved(mesh, lift)));
        run(&mut world, 600);
        let (body, substeps) = (world.body(id), world.substeps());
        let change = body.volume() / body.mesh().volume() - 1.0;
        println!("{name}: {substeps} substeps, volume {:+.2}%, {:.2} mm/s", 100.0 * change, 1e3 * body.max_speed());
        assert!(change.abs() < 0.03 && body.max_speed() < 0.01);
    }
}

#[test]
fn spot_is_cut_in_two_with_nothing_lost() {
    let Some(spot) = sample("spot_ftetwild.mesh") else { return };
    for mode in [CutMode::Exact, CutMode::Split] {
        for (point, normal) in [(dvec3(0.0, 0.0, 0.35), dvec3(0.1, 0.05, 1.0)), (DVec3::ZERO, DVec3::X)] {
            let (mut world, id) = on_floor(body(spot.clone()));
            world.cut(&plane(point, normal), mode);
            let (body, on_blade) = (world.body(id), share_on_plane(&spot, world.body(id).mesh(), point, normal));
            println!(
                "{mode:?}: volume {:+.1e}, {on_blade:.4} on the blade",
                body.mesh().volume() / spot.volume() - 1.0
            );
            assert_sound(body);
            assert_eq!(body.piece_count(), 2);
            assert_close(body.mass(), 1000.0 * spot.volume(), 1e-3);
            assert!(mode == CutMode::Split || on_blade >= 0.99);
        }
    }
}
