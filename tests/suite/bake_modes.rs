//! Baking onto UVs that are kept, and baking a sculpt's shape.

use std::fs;

use tetskin::bake::{Baked, Options, Texturing, bake};
use tetskin::glam::{DVec2, DVec3, Vec2, dvec2, dvec3};
use tetskin::uv::{self, Mapping};
use tetskin::{CutMode, Surface, TetMesh, io, meshing};

use crate::baking::{at_resolution, coarse_ball, textured, value_near};
use crate::cli::{call, folder_with};
use crate::common::*;
use crate::models::*;
use crate::tangents::{dressed, first_skin, mean_error};

fn keeping() -> Options {
    let mut options = at_resolution(512);
    options.layout.mapping = Mapping::Keep;
    options
}

/// The coarse ball, with the UVs of a box projection that `edit` has changed.
fn unwrapped_ball(edit: impl Fn(Vec2) -> Vec2) -> TetMesh {
    let mut mesh = coarse_ball();
    let triangles = skin_of(&mesh);
    let layout = uv::layout(&triangles, &at_resolution(512).layout).unwrap();
    let faces: Vec<_> = mesh.boundary().collect();
    for (index, face) in faces.into_iter().enumerate() {
        mesh.set_wedge_uvs(face, layout.uvs[index].map(&edit));
    }
    mesh
}

fn wedge_uvs(mesh: &TetMesh) -> Vec<Option<[Vec2; 3]>> {
    mesh.boundary().map(|face| mesh.wedge_uvs(face)).collect()
}

#[test]
fn export_unwrap_import_and_bake_end_with_a_textured_body() {
    let folder = folder_with(&[]);
    let at = |name: &str| folder.path().join(name);
    let run = |status: i32, arguments: &str| {
        let output = call(&folder, arguments);
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{said}");
        said
    };
    let original = globe(folder.path(), 0.0);
    io::save_tets(&coarse_ball(), at("ball.vtu")).unwrap();
    let keep = "bake ball.vtu --original globe.obj --mapping keep --resolution 512";
    assert_mentions(run(1, keep), &["ball.vtu", "no wedge UVs to keep"]);

    // The editor gives each triangle half a cell of a grid.
    run(0, "export ball.vtu -o skin.obj");
    let exported = io::load_surface(at("skin.obj")).unwrap();
    let side = (exported.triangles().len() as f64).sqrt().ceil();
    let unwrapped = exported
        .triangles()
        .iter()
        .zip(0..)
        .map(|(&corners, index)| {
            let cell = dvec2(f64::from(index) % side, (f64::from(index) / side).floor());
            let in_cell = [dvec2(0.1, 0.1), dvec2(0.9, 0.1), dvec2(0.1, 0.9)];
            (corners, in_cell.map(|uv| (cell + uv) / side))
        });
    fs::write(at("skin.obj"), obj_text(unwrapped)).unwrap();
    run(
        0,
        "import-uvs ball.vtu --from skin.obj --method wedge -o ball.tetuv",
    );
    let imported = fs::read(at("ball.tetuv")).unwrap();

    assert_eq!(run(0, keep), "");
    assert!(fs::read(at("ball.tetuv")).unwrap() == imported);
    let texturing = Texturing::beside(at("ball.vtu")).unwrap();
    let mesh = textured(&io::load_tets(at("ball.vtu")).unwrap(), &texturing);
    let share = true_share(&mesh, texturing.albedo.as_ref().unwrap(), &original);
    assert!(share > 0.85, "{share}");
}

#[test]
fn uvs_that_are_mirrored_and_straddle_tiles_are_kept_and_painted() {
    let folder = folder_with(&[]);
    let original = globe(folder.path(), 0.0);
    let mesh = unwrapped_ball(|uv| Vec2::new(-2.3 - uv.x, 4.6 + uv.y));
    let baked = bake(&mesh, &original, &keeping()).unwrap();
    assert!(baked.warnings.is_empty(), "{:?}", baked.warnings);
    assert_eq!(baked.layout.islands, 6);
    assert!(baked.layout.coverage() > 0.3);
    assert!(wedge_uvs(&textured(&mesh, &baked.texturing)) == wedge_uvs(&mesh));
    let share = true_share(&mesh, baked.texturing.albedo.as_ref().unwrap(), &original);
    assert!(share > 0.85, "{share}");
}

#[test]
fn where_islands_overlap_the_one_in_the_square_is_painted_with_a_warning() {
    let bricks = [(0.25, "left"), (0.75, "right")].map(|(x, material)| {
        let triangles = brick(dvec3(x, 0.5, 0.5), [0.5, 1.0, 1.0]).into_iter();
        let faces = obj_text(triangles.map(|corners| (corners, [DVec2::ZERO; 3])));
        format!("usemtl {material}\n{faces}")
    });
    let obj = format!("mtllib a.mtl\n{}", bricks.concat());
    let mtl = "newmtl left\nKd 1 0 0\nnewmtl right\nKd 0 1 0\n";
    let folder = folder_with(&[("a.obj", &obj), ("a.mtl", mtl)]);
    let original = io::load_surface(folder.path().join("a.obj")).unwrap();

    for (tile, expected) in [([0.0, 1.0], DVec3::X), ([1.0, 0.0], DVec3::Y)] {
        // Only the left and the right sides get UVs.
        let mut mesh = block([1.0; 3], [2; 3]);
        mesh.clear_wedge_uvs();
        for face in mesh.boundary().collect::<Vec<_>>() {
            let corners = rest_triangle(&mesh, face);
            if corners.iter().all(|at| at.x == corners[0].x) {
                let uv = |at: DVec3| dvec2(at.y + tile[at.x as usize], at.z).as_vec2();
                mesh.set_wedge_uvs(face, corners.map(uv));
            }
        }
        let baked = bake(&mesh, &original, &keeping()).unwrap();
        assert_mentions(
            baked.warnings.join("\n"),
            &[
                "32 of the skin's 48 faces have no UVs",
                "50% of the UVs' area",
            ],
        );
        let albedo = baked.texturing.albedo.unwrap();
        assert_eq!(color_at(&albedo, Vec2::new(0.4, 0.7)), expected * 255.0);
    }
}

#[test]
fn uvs_that_tile_many_times_are_refused_at_once() {
    let original = Surface::new(ball(DVec3::ZERO, 0.1)).unwrap();
    for (scale, cause) in [([1e4, 1e4], "times over"), ([1e9, 1e-9], "stretched")] {
        let mesh = unwrapped_ball(|uv| uv * Vec2::from(scale));
        assert_mentions(bake(&mesh, &original, &keeping()).unwrap_err(), &[cause]);
    }
}

#[test]
fn the_faces_that_a_cut_exposed_need_no_uvs() {
    let folder = folder_with(&[]);
    let original = globe(folder.path(), 0.0);
    let (mut world, id) = on_floor(body(unwrapped_ball(|uv| uv)));
    world.cut(&guillotine(0.013), CutMode::Exact);
    let mesh = world.body(id).mesh();
    let baked = bake(mesh, &original, &keeping()).unwrap();
    assert!(baked.warnings.is_empty(), "{:?}", baked.warnings);
    assert!(wedge_uvs(&textured(mesh, &baked.texturing)) == wedge_uvs(mesh));
}

/// The sculpt's radius in a direction.
fn sculpt_radius(direction: DVec3) -> f64 {
    0.1 + 0.003 * (direction * 14.0).map(f64::sin).element_product()
}

/// The sculpt's own normal under a point, from the gradient of its equation.
fn sculpt_normal(point: DVec3) -> DVec3 {
    let height = |at: DVec3| at.length() - sculpt_radius(at.normalize());
    let slope = |axis: DVec3| height(point + axis * 1e-6) - height(point - axis * 1e-6);
    DVec3::from(DVec3::AXES.map(slope)).normalize()
}

#[test]
fn a_sculpts_normal_map_halves_the_error_of_the_drawn_normal() {
    let point = |uv| on_sphere(uv) * sculpt_radius(on_sphere(uv));
    let sculpt = Surface::new(sheet(160, 80).into_iter().map(|uvs| uvs.map(point))).unwrap();
    let meshed = meshing::tetrahedralize(&sculpt, &meshing::Options::with_tets(2000));
    let mesh = meshed.unwrap().mesh;
    let baked = bake(&mesh, &sculpt, &at_resolution(256)).unwrap();
    assert!(baked.warnings.is_empty(), "{:?}", baked.warnings);
    assert!(baked.texturing.orm_map.is_some());

    let skin = first_skin(&mut dressed(mesh, &baked.texturing).0);
    let error = |map| {
        mean_error(skin.vertices(), map, skin.tangents(), |at, _| {
            sculpt_normal(at)
        })
    };
    let without = error(None);
    let with = error(skin.look.normal_map.as_ref());
    println!("{with:.2} degrees with the map, {without:.2} without");
    assert!(2.0 * with < without);
}

/// A unit cube with a ball of radius 0.05 whose centre is 0.1 over the middle of its top.
fn ball_over_cube() -> Surface {
    let cube = brick(DVec3::splat(0.5), [1.0; 3]);
    Surface::new([cube, ball(dvec3(0.5, 1.1, 0.5), 0.05)].concat()).unwrap()
}

#[test]
fn occlusion_is_the_form_factor_of_what_is_near() {
    let mesh = block([1.0; 3], [2; 3]);
    let baked = bake(&mesh, &ball_over_cube(), &at_resolution(512)).unwrap();
    let orm_at = |point| value_near(&mesh, &baked, &baked.texturing.orm_map, point) / 255.0;
    for step in 0..40 {
        let offset = DVec2::from_angle(f64::from(step)) * 0.006 * f64::from(step);
        // A sphere hides (r / d)^2 of the cosine-weighted sky, times the cosine to it.
        let distance = offset.extend(0.1).length();
        let hidden = (0.05 / distance).powi(2) * 0.1 / distance;
        let found = orm_at(dvec3(0.5 + offset.x, 1.0, 0.5 + offset.y)).x;
        assert!((found - (1.0 - hidden)).abs() < 0.03, "{found}, {hidden}");
    }
    // A side sees all of the sky, and has the usual roughness.
    assert!(orm_at(dvec3(0.3, 0.3, 1.0)).abs_diff_eq(dvec3(1.0, 0.45, 0.0), 0.003));
}

#[test]
fn occlusion_is_the_same_on_any_number_of_threads_and_can_be_chosen() {
    let mesh = block([1.0; 3], [1; 3]);
    let mut options = at_resolution(256);
    let orm_of = |baked: Baked| baked.texturing.orm_map.map(|map| map.rgba().to_vec());
    let [one, three] = [1, 3].map(|threads| {
        orm_of(pool(threads).install(|| bake(&mesh, &ball_over_cube(), &options).unwrap()))
    });
    assert!(one.is_some());
    assert!(one == three);

    options.occlusion = Some(false);
    assert!(orm_of(bake(&mesh, &ball_over_cube(), &options).unwrap()).is_none());
    options.occlusion = Some(true);
    let folder = folder_with(&[]);
    let original = globe(folder.path(), 0.0);
    assert!(orm_of(bake(&coarse_ball(), &original, &options).unwrap()).is_some());
}

#[test]
fn an_original_whose_texture_is_lost_is_baked_with_a_warning() {
    let folder = folder_with(&[]);
    globe(folder.path(), 0.0);
    fs::remove_file(folder.path().join("squares.png")).unwrap();
    let original = io::load_surface(folder.path().join("globe.obj")).unwrap();
    let baked = bake(&coarse_ball(), &original, &at_resolution(256)).unwrap();
    assert_mentions(baked.warnings.join("\n"), &["no texture"]);
}
