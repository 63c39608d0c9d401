//! The scene keys that size, dress, name and hide a body, and those that alter a saved one.

use std::f64::consts::PI;
use std::fs;

use tetskin::glam::{DVec3, Vec2, dvec3};
use tetskin::uv::WedgeCoords;
use tetskin::{Interior, Ray, Scene, io};

use crate::cli::folder_with;
use crate::common::*;
use crate::formats::MEDIT;
use crate::resuming::reopened;
use crate::scene_keys::{assert_refused, scene_of};

const BOX: &str = "[[body]]\nmesh = 'builtin:box'\ntets = 162\n";

#[test]
fn shapes_are_made_to_their_sides_with_about_the_tets_asked_for() {
    let sides = dvec3(0.06, 0.2, 0.08);
    for (shape, share_of_box) in [("box", 1.0), ("ball", PI / 6.0), ("rod", PI / 4.0)] {
        let keys = format!("[[body]]\nmesh = 'builtin:{shape}'\nsides = {sides}\ntets = 3000");
        let scene = scene_of(&[&keys]);
        let body = first_body(&scene.world);
        assert_sound(body);
        assert!(body.bounds().size().abs_diff_eq(sides, 1e-6), "{shape}");
        assert!(body.bounds().min.y.abs() < 1e-9, "{shape}");
        assert_close(body.volume(), share_of_box * sides.element_product(), 0.04);
        assert_close(body.mesh().tet_count() as f64, 3000.0, 0.2);
    }
}

#[test]
fn mistakes_in_a_bodys_keys_are_named() {
    assert_refused(&[BOX, "sides = [1, 0, 1]"], &["`sides`", "above 0"]);
    assert_refused(&[BOX, "look = 'livre'"], &["`look`", "liver"]);
    assert_refused(&[BOX, "scatter = -1"], &["scatter"]);
    assert_refused(&[BOX, "interior = 'mussel'"], &["muscle"]);
    let cube = "[[body]]\nmesh = 'builtin:cube'\nsides = [1, 1, 1]";
    assert_refused(&[cube], &["`sides`", "`size`"]);
}

#[test]
fn a_look_sets_the_skin_and_the_inside_and_other_keys_override_it() {
    let look_of = |keys: &str| {
        let mut scene = reopened(&mut scene_of(&[BOX, keys]));
        let (id, _) = scene.world.bodies().next().unwrap();
        scene.look_mut(id).clone()
    };
    let plain = look_of("");
    assert_eq!(plain.interior, Interior::flesh());
    let liver = look_of("look = 'liver'");
    assert_eq!(liver.interior, look_of("interior = 'liver'").interior);
    assert_ne!(liver.interior, plain.interior);
    assert!(liver.albedo.unwrap().rgba() != plain.albedo.unwrap().rgba());

    let painted = look_of("look = 'liver'\ncolor = '#2080c0'\nscatter = 0.01");
    assert_eq!(painted.albedo.unwrap().rgba(), [0x20, 0x80, 0xc0, 0xff]);
    assert_eq!(painted.interior.scatter, 0.01);
    assert_eq!(painted.interior.layers, liver.interior.layers);
}

#[test]
fn names_and_hiding_are_saved_and_a_ray_passes_through_what_is_hidden() {
    let keys = "name = 'upper'\nvisible = false\nposition = [0, 0.2, 0]
        region = [{ name = 'peel', depth = 0.02, young = 2e4 }]
        force = [{ name = 'wind', at = [0, 0.3, 0], radius = 0.05, force = [1, 0, 0] }]
        [[noise]]\nname = 'current'
        [[collider]]\nname = 'guard'\nshape = 'sphere'\nradius = 0.1\nvisible = false";
    let mut scene = reopened(&mut scene_of(&[BOX, BOX, keys]));
    for name in ["peel", "wind", "current"] {
        assert!(scene.is_visible(scene.find(name).unwrap()), "{name}");
    }
    assert!(!scene.is_visible(scene.find("guard").unwrap()));

    let down = Ray {
        origin: dvec3(0.001, 1.0, 0.002),
        direction: DVec3::NEG_Y,
    };
    assert_close(scene.raycast(down).unwrap().1.point.y, 0.1, 1e-9);
    scene.set_visible(scene.find("upper").unwrap(), true);
    assert_close(scene.raycast(down).unwrap().1.point.y, 0.3, 1e-9);
}

#[test]
fn a_saved_body_can_be_moved_turned_and_given_a_region() {
    let mut scene = scene_of(&[BOX, "sides = [0.2, 0.1, 0.1]\npin = [{ tag = 4 }]"]);
    let folder = folder_with(&[]);
    let path = folder.path().join("s.toml");
    scene.save(&path).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let with = |keys: &str, tables: &str| {
        let edited = text.replace("[[body]]\n", &format!("[[body]]\n{keys}\n")) + tables;
        Scene::from_toml(&edited, folder.path())
    };

    let mut moved = with("position = [1, 2, 3]\nrotation = [0, 0, 90]", "").unwrap();
    let body = first_body(&moved.world);
    assert!(
        body.center_of_mass()
            .abs_diff_eq(dvec3(1.0, 2.05, 3.0), 1e-9)
    );
    assert!(body.bounds().size().abs_diff_eq(dvec3(0.1, 0.2, 0.1), 1e-9));
    // Its pin holds it in its new place.
    run_scene(&mut moved, 20);
    assert_close(first_body(&moved.world).center_of_mass().y, 2.05, 0.01);

    let half =
        "[[body.region]]\nshape = 'box'\nsize = [1, 1, 1]\nposition = [0.51, 0, 0]\ndensity = 2000";
    let heavier = with("", half).unwrap();
    assert_close(first_body(&heavier.world).mass(), 1.1 + 2.0 * 0.9, 0.01);
    assert_mentions(with("size = 1", "").unwrap_err(), &["takes no `size`"]);
}

#[test]
fn empty_wedge_coords_leave_out_the_file_beside_the_mesh() {
    let folder = folder_with(&[("two.mesh", MEDIT)]);
    let mut mesh = io::load_tets(folder.path().join("two.mesh")).unwrap();
    for face in mesh.boundary().collect::<Vec<_>>() {
        mesh.set_wedge_uvs(face, [Vec2::ZERO, Vec2::X, Vec2::Y]);
    }
    let coords = WedgeCoords::of(&mesh);
    coords.save(folder.path().join("two.tetuv")).unwrap();
    let has_wedges = |keys: &str| {
        let text = format!("[[body]]\nmesh = 'two.mesh'\n{keys}");
        let scene = Scene::from_toml(&text, folder.path()).unwrap();
        let mesh = first_body(&scene.world).mesh();
        mesh.boundary().any(|face| mesh.wedge_uvs(face).is_some())
    };
    assert!(has_wedges(""));
    assert!(!has_wedges("wedge_coords = ''"));
}
