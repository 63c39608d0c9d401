//! Taking a model's look: by baking it, or by keeping or importing its UVs.

use std::fs;

use tetskin::bake::{Baked, Options, Texturing, bake, keep_own_uvs};
use tetskin::glam::{DAffine3, DVec2, DVec3, Vec2, dvec3};
use tetskin::mesh::{EllipsoidBuilder, FaceId, ParticleId};
use tetskin::uv::{Mapping, ParticleImport, import_particle_uvs};
use tetskin::{ErrorKind, Progress, Surface, TetMesh, Texture, io, meshing};

use crate::cli::folder_with;
use crate::common::*;
use crate::layouts::MAPPINGS;
use crate::models::*;

pub fn at_resolution(resolution: u32) -> Options {
    let mut options = Options::default();
    options.layout.resolution = resolution;
    options
}

pub fn coarse_ball() -> TetMesh {
    EllipsoidBuilder::new([0.1; 3]).cells(6).build().unwrap()
}

/// A copy of the mesh with the texturing's wedge coords on it.
pub fn textured(mesh: &TetMesh, texturing: &Texturing) -> TetMesh {
    let mut mesh = mesh.clone();
    texturing
        .wedge_coords
        .as_ref()
        .unwrap()
        .apply(&mut mesh)
        .unwrap();
    mesh
}

/// A baked texture's value at the point of the skin nearest this one.
pub fn value_near(mesh: &TetMesh, baked: &Baked, texture: &Option<Texture>, point: DVec3) -> DVec3 {
    let nearest = closest(&skin_of(mesh), point);
    let uv = blended_uv(baked.layout.uvs[nearest.triangle], nearest.weights);
    color_at(texture.as_ref().unwrap(), uv)
}

#[test]
fn a_bake_has_the_originals_colours_in_both_layouts() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = coarse_ball();
    let original = globe(folder.path(), 0.0);
    for mapping in MAPPINGS {
        let mut options = Options::default();
        options.layout.mapping = mapping;
        let Baked {
            texturing,
            missed,
            warnings,
            ..
        } = bake(&mesh, &original, &options).unwrap();
        let share = true_share(
            &textured(&mesh, &texturing),
            texturing.albedo.as_ref().unwrap(),
            &original,
        );
        assert!(share > 0.9, "{share}");
        assert!(missed.is_empty());
        assert!(warnings.is_empty(), "{warnings:?}");
        assert!(texturing.orm_map.is_none());
    }
}

#[test]
fn fine_stripes_average_in_linear_light_and_gutters_hold_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let mut original = globe(folder.path(), 0.0);
    let stripes = (0..2048 * 2048).flat_map(|i| [[0, 0, 0, 255], [255; 4]][i % 2]);
    original
        .set_albedo(Texture::from_rgba(2048, 2048, stripes.collect()).unwrap())
        .unwrap();
    let albedo = bake(&coarse_ball(), &original, &at_resolution(256))
        .unwrap()
        .texturing
        .albedo
        .unwrap();
    // Half of white is 188 in sRGB, not 128.
    assert!(
        albedo
            .rgba()
            .chunks(4)
            .all(|texel| texel[0].abs_diff(188) <= 2)
    );
}

#[test]
fn each_material_vertex_colour_and_roughness_lands_in_its_place() {
    let faces = |center| {
        obj_text(
            brick(center, [1.0; 3])
                .into_iter()
                .map(|corners| (corners, [DVec2::ZERO; 3])),
        )
    };
    // The green one is within the rays' reach of the red one's side, and must not be painted onto it.
    let obj = format!(
        "mtllib two.mtl\nusemtl red\n{}usemtl green\n{}",
        faces(DVec3::splat(0.5)),
        faces(dvec3(1.51, 0.5, 0.5))
    );
    let mtl = "newmtl red\nKd 1 0 0\nPr 0.2\nPm 1\nnewmtl green\nKd 0 1 0\nPr 0.8\n";
    let folder = folder_with(&[("two.obj", &obj), ("two.mtl", mtl)]);
    let mesh = block([1.0; 3], [2; 3]);
    let mut options = at_resolution(256);
    options.extrusion = Some(1.2);
    let two = io::load_surface(folder.path().join("two.obj")).unwrap();
    let baked = bake(&mesh, &two, &options).unwrap();
    let albedo = value_near(&mesh, &baked, &baked.texturing.albedo, dvec3(1.0, 0.4, 0.6));
    assert_eq!(albedo, dvec3(255.0, 0.0, 0.0));
    let orm = value_near(
        &mesh,
        &baked,
        &baked.texturing.orm_map,
        dvec3(0.4, 1.0, 0.6),
    );
    assert!(orm.abs_diff_eq(dvec3(255.0, 51.0, 255.0), 0.1));

    let mesh = block([1.0, 2.0, 3.0], [2; 3]);
    let colored = io::load_surface(fixture("models/colored.ply")).unwrap();
    let baked = bake(&mesh, &colored, &at_resolution(256)).unwrap();
    let albedo = value_near(&mesh, &baked, &baked.texturing.albedo, dvec3(1.0, 1.0, 0.0));
    assert!(albedo.abs_diff_eq(dvec3(255.0, 188.0, 12.0), 13.0));
}

#[test]
fn rays_that_miss_take_the_closest_point_and_are_counted() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = coarse_ball();
    let mut original = globe(folder.path(), 0.0);
    original
        .transform(DAffine3::from_scale(DVec3::splat(0.9)))
        .unwrap();
    let mut options = at_resolution(512);
    let baked = bake(&mesh, &original, &options).unwrap();
    assert_eq!(baked.missed.len(), baked.texels);
    assert_mentions(baked.warnings.join("\n"), &["100% of the rays missed"]);
    let albedo = baked.texturing.albedo.as_ref().unwrap();
    assert!(true_share(&textured(&mesh, &baked.texturing), albedo, &original) > 0.85);
    options.max_ray_distance = Some(0.1);
    assert!(bake(&mesh, &original, &options).unwrap().missed.is_empty());
    original
        .transform(DAffine3::from_translation(DVec3::X * 0.1))
        .unwrap();
    let baked = bake(&mesh, &original, &at_resolution(256)).unwrap();
    assert_mentions(baked.warnings.join("\n"), &["far apart"]);
}

#[test]
fn a_bake_that_cannot_be_done_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = coarse_ball();
    let original = globe(folder.path(), 0.0);
    let error = |original: &Surface, options: &Options| bake(&mesh, original, options).unwrap_err();
    assert_mentions(
        error(&original, &at_resolution(100)),
        &["resolution", "256 to 4096", "100"],
    );
    let mut keep = Options::default();
    keep.layout.mapping = Mapping::Keep;
    assert_mentions(
        bake(&potato(2), &original, &keep).unwrap_err(),
        &["no wedge UVs to keep", "unwrap"],
    );
    let cancelled = Options::default();
    cancelled.progress.cancel();
    assert_eq!(error(&original, &cancelled).kind(), ErrorKind::Cancelled);
}

#[test]
fn saving_writes_all_or_nothing_and_spares_the_originals_images() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = coarse_ball();
    let at = |name: &str| folder.path().join(name);
    let original = globe(folder.path(), 0.0);
    let texturing = bake(&mesh, &original, &at_resolution(256))
        .unwrap()
        .texturing;
    for name in ["ball.tetuv", "ball_Albedo.png", "ball_ORM.png"] {
        fs::write(at(name), "earlier").unwrap();
    }
    fs::create_dir(at("ball_Normal.png")).unwrap();
    assert_mentions(
        texturing.save_beside(at("ball.vtu")).unwrap_err(),
        &["ball_Normal.png"],
    );
    for name in ["ball.tetuv", "ball_Albedo.png", "ball_ORM.png"] {
        assert_eq!(fs::read(at(name)).unwrap(), b"earlier", "{name}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 7);

    fs::remove_dir(at("ball_Normal.png")).unwrap();
    texturing.save_beside(at("ball.vtu")).unwrap();
    let read = Texturing::beside(at("ball.vtu")).unwrap();
    assert!(read.wedge_coords == texturing.wedge_coords);
    assert!(read.orm_map.is_none());
    assert_eq!(
        read.normal_map.unwrap().rgba(),
        texturing.normal_map.unwrap().rgba()
    );

    fs::rename(at("squares.png"), at("globe_albedo.png")).unwrap();
    fs::write(at("globe.mtl"), "newmtl squares\nmap_Kd globe_albedo.png\n").unwrap();
    let baked = bake(
        &mesh,
        &io::load_surface(at("globe.obj")).unwrap(),
        &at_resolution(256),
    )
    .unwrap();
    assert_mentions(
        baked.texturing.save_beside(at("globe.vtu")).unwrap_err(),
        &["globe_albedo.png", "would be lost"],
    );
}

#[test]
fn a_models_own_uvs_are_kept_with_their_seam() {
    let folder = tempfile::tempdir().unwrap();
    let model = globe(folder.path(), 0.0);
    let mesh = meshing::tetrahedralize(&model, &meshing::Options::with_tets(6000))
        .unwrap()
        .mesh;
    let (texturing, note) = keep_own_uvs(&mesh, &model, &Progress::default()).unwrap();
    let mesh = textured(&mesh, &texturing);
    let albedo = texturing.albedo.unwrap();
    assert!(note.is_none());
    assert!(albedo.rgba() == checker().rgba());
    assert!(true_share(&mesh, &albedo, &model) > 0.85);
    let is_away_from_poles = |&face: &FaceId| {
        rest_triangle(&mesh, face)
            .iter()
            .all(|at| at.y.abs() < 0.09)
    };
    // A face with corners from both sides of the seam would span the texture.
    for face in mesh.boundary().filter(is_away_from_poles) {
        let [a, b, c] = mesh.wedge_uvs(face).unwrap();
        assert!(a.max(b).max(c).x - a.min(b).min(c).x < 0.2);
    }
}

#[test]
fn the_barycentric_import_is_exact_where_the_nearest_vertex_is_not() {
    let model = io::load_surface(fixture("models/textured.glb")).unwrap();
    let mut mesh = block([1.0, 2.0, 3.0], [4; 3]);
    let [nearest, barycentric] =
        [ParticleImport::NearestVertex, ParticleImport::Barycentric].map(|method| {
            import_particle_uvs(&mut mesh, &model, method).unwrap();
            let on_skin = mesh.boundary().flat_map(|face| mesh.face_corners(face));
            let error = |p| {
                mesh.particle_uvs().unwrap()[p]
                    - (DVec3::truncate(mesh.positions()[p]).as_vec2() / Vec2::new(1.0, 2.0))
            };
            on_skin
                .map(|p: ParticleId| error(p).abs().max_element())
                .fold(0.0, f32::max)
        });
    assert!(barycentric < 1e-6, "{barycentric}");
    assert_eq!(nearest, 0.5);
    let plain = io::load_surface(fixture("models/plain.stl")).unwrap();
    assert_mentions(
        import_particle_uvs(&mut mesh, &plain, ParticleImport::Barycentric).unwrap_err(),
        &["no UVs"],
    );
}
