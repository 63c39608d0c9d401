//! MikkTSpace tangents, against Blender's, and normal maps that were baked for each face's own.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use tetskin::bake::{Options, Texturing, bake};
use tetskin::glam::{DQuat, DVec3, Vec2, Vec3, Vec4, dvec3};
use tetskin::mesh::CylinderBuilder;
use tetskin::ring::Ring;
use tetskin::uv::{Mapping, WedgeCoords};
use tetskin::{
    BodyId, CutMode, IndexedSkin, Look, Scene, SceneHistory, Skin, Surface, Tangents, TetMesh,
    Texture, UvStorage, Vertex, io,
};

use crate::baking::at_resolution;
use crate::cli::{call, folder_with};
use crate::common::*;
use crate::exports::Glb;
use crate::models::*;

const LEAN: DVec3 = dvec3(0.6, 0.0, 0.0);

/// What Blender wrote of a coarse lump about the origin. Half of its UVs are mirrored.
#[derive(Deserialize)]
struct Lump {
    points: Vec<[f64; 3]>,
    corners: Vec<LumpCorner>,
}

#[derive(Deserialize)]
struct LumpCorner {
    point: u32,
    uv: [f32; 2],
    normal: [f32; 3],
    tangent: [f32; 4],
}

impl Lump {
    fn load() -> Self {
        serde_json::from_slice(&fs::read(fixture("tangents/lump.json")).unwrap()).unwrap()
    }

    /// A tet from each triangle to the origin, with the triangle's UVs.
    fn mesh(&self) -> TetMesh {
        let mut points: Vec<_> = self.points.iter().copied().map(DVec3::from).collect();
        points.push(DVec3::ZERO);
        let middle = self.points.len() as u32;
        let (triangles, _) = self.corners.as_chunks::<3>();
        let tet = |[a, b, c]: &[LumpCorner; 3]| [middle, a.point, b.point, c.point];
        let mut mesh = TetMesh::new(&points, &Vec::from_iter(triangles.iter().map(tet))).unwrap();
        for face in mesh.boundary().collect::<Vec<_>>() {
            let uvs = mesh.face_corners(face).map(|particle| {
                let mut corners = triangles[face.tet().index()].iter();
                let corner = corners.find(|corner| corner.point as usize == particle.index());
                Vec2::from(corner.unwrap().uv)
            });
            mesh.set_wedge_uvs(face, uvs);
        }
        mesh
    }

    /// Checks a vertex against Blender's at the same place and UV.
    #[track_caller]
    fn assert_has(&self, position: Vec3, uv: Vec2, normal: Vec3, tangent: Vec4) {
        let is_same = |corner: &&LumpCorner| {
            let point = DVec3::from(self.points[corner.point as usize]);
            point.distance(position.into()) < 1e-4 && uv.distance(corner.uv.into()) < 1e-4
        };
        let theirs = self.corners.iter().find(is_same).unwrap();
        assert!(normal.distance(theirs.normal.into()) < 1e-3);
        assert!(tangent.distance(theirs.tangent.into()) < 1e-3, "{tangent}");
    }
}

fn unit_sphere() -> Surface {
    Surface::new(ball(DVec3::ZERO, 1.0)).unwrap()
}

fn blenders_map() -> Texture {
    Texture::load(fixture("tangents/blender_normals.png")).unwrap()
}

/// For the lump, which lies well inside the sphere in places.
fn far_reaching(mapping: Mapping) -> Options {
    let mut options = at_resolution(256);
    options.layout.mapping = mapping;
    options.extrusion = Some(0.3);
    options.occlusion = Some(false);
    options
}

pub fn dressed(mesh: TetMesh, texturing: &Texturing) -> (Scene, BodyId) {
    let mut scene = Scene::default();
    let id = scene.add(body(mesh), Look::default());
    scene.assign(id, texturing).unwrap();
    (scene, id)
}

pub fn first_skin(scene: &mut Scene) -> Skin {
    scene.rebuild_skins().next().unwrap().1.clone()
}

fn mixed<const N: usize>(values: [[f32; N]; 3], weights: DVec3) -> [f32; N] {
    std::array::from_fn(|i| weights.as_vec3().dot(values.map(|value| value[i]).into()))
}

/// The normal that a pixel shader gives a point of a triangle, with or without a map.
fn drawn_normal(
    corners: &[Vertex; 3],
    weights: DVec3,
    map: Option<&Texture>,
    tangents: Tangents,
) -> DVec3 {
    let mut normal = Vec3::from(mixed(corners.map(|vertex| vertex.normal), weights));
    let Some(map) = map else {
        return normal.normalize().into();
    };
    let mut tangent = Vec3::from_slice(&mixed(corners.map(|vertex| vertex.tangent), weights));
    if tangents == Tangents::PerFace {
        normal = normal.normalize();
        tangent = tangent.reject_from(normal).normalize();
    }
    let bitangent = normal.cross(tangent) * corners[0].tangent[3];
    let uv = mixed(corners.map(|vertex| vertex.uv), weights);
    let tilt = (color_at(map, uv.into()) / 127.5 - 1.0).as_vec3();
    let tilted = tangent * tilt.x + bitangent * tilt.y + normal * tilt.z;
    tilted.normalize().into()
}

/// The mean angle in degrees, by area, between the drawn normal and what `truth` gives for a point
/// of the skin and the skin's own normal there.
pub fn mean_error(
    vertices: &[Vertex],
    map: Option<&Texture>,
    tangents: Tangents,
    truth: impl Fn(DVec3, DVec3) -> DVec3,
) -> f64 {
    let probes = [[4.0, 1.0, 1.0], [1.0, 4.0, 1.0], [1.0, 1.0, 4.0], [2.0; 3]];
    let mut sum = 0.0;
    let mut whole = 0.0;
    for corners in vertices.as_chunks::<3>().0 {
        let triangle = corners.map(|vertex| Vec3::from(vertex.position).as_dvec3());
        for weights in probes.map(|probe| DVec3::from(probe) / 6.0) {
            let smooth = drawn_normal(corners, weights, None, tangents);
            let wanted = truth(blended(triangle, weights), smooth);
            let drawn = drawn_normal(corners, weights, map, tangents);
            sum += area(triangle) * drawn.angle_between(wanted).to_degrees();
            whole += area(triangle);
        }
    }
    sum / whole
}

/// Where the line through a point meets the unit sphere, which is also the sphere's normal there.
fn on_unit_sphere(point: DVec3, direction: DVec3) -> DVec3 {
    let along = point.dot(direction);
    point + direction * ((along * along + 1.0 - point.length_squared()).sqrt() - along)
}

/// How far a skin is from looking like the unit sphere, in degrees.
fn error_as_sphere(skin: &Skin) -> f64 {
    let vertices = &skin.vertices()[..skin.exposed().start];
    let map = skin.look.normal_map.as_ref();
    mean_error(vertices, map, skin.tangents(), on_unit_sphere)
}

/// The triangles of a scene's first primitive, as a glTF holds them.
fn exported_vertices(scene: &mut Scene) -> Vec<Vertex> {
    let glb = Glb::of(scene);
    let primitive = &glb.json["meshes"][0]["primitives"][0];
    let attributes = &primitive["attributes"];
    let positions = glb.values(&attributes["POSITION"]);
    let normals = glb.values(&attributes["NORMAL"]);
    let tangents = glb.values(&attributes["TANGENT"]);
    let uvs = glb.values::<[f32; 2]>(&attributes["TEXCOORD_0"]);
    let vertex = |index: u32| {
        let index = index as usize;
        let mut vertex = Vertex::default();
        vertex.position = positions[index];
        vertex.normal = normals[index];
        vertex.tangent = tangents[index];
        vertex.uv = [uvs[index][0], 1.0 - uvs[index][1]];
        vertex
    };
    let indices = glb.values::<u32>(&primitive["indices"]);
    indices.into_iter().map(vertex).collect()
}

/// The lump, wearing the map that Blender baked for it.
fn lump_from_blender() -> (Scene, BodyId) {
    let mut look = Look::default();
    look.uv_storage = UvStorage::PerWedge;
    look.normal_map = Some(blenders_map());
    look.tangents = Tangents::MikkTSpace;
    let mut scene = Scene::default();
    let id = scene.add(body(Lump::load().mesh()), look);
    (scene, id)
}

fn baked_lump(mapping: Mapping) -> (Scene, BodyId) {
    let mesh = Lump::load().mesh();
    let baked = bake(&mesh, &unit_sphere(), &far_reaching(mapping)).unwrap();
    dressed(mesh, &baked.texturing)
}

#[test]
fn skins_indexed_skins_and_exports_have_blenders_tangents() {
    let lump = Lump::load();
    for (mut scene, _) in [lump_from_blender(), baked_lump(Mapping::Keep)] {
        let skin = first_skin(&mut scene);
        assert_eq!(skin.tangents(), Tangents::MikkTSpace);
        let mut indexed = IndexedSkin::default();
        indexed.update(&skin);
        let exported = exported_vertices(&mut scene);
        for vertex in [skin.vertices(), indexed.vertices(), &exported].concat() {
            lump.assert_has(
                vertex.position.into(),
                vertex.uv.into(),
                vertex.normal.into(),
                vertex.tangent.into(),
            );
        }
    }
}

#[test]
fn our_map_is_blenders_map() {
    let (mut scene, _) = baked_lump(Mapping::Keep);
    let skin = first_skin(&mut scene);
    let ours = skin.look.normal_map.as_ref().unwrap();
    let theirs = blenders_map();
    let (triangles, _) = skin.vertices().as_chunks::<3>();
    for corners in triangles {
        for weights in [dvec3(0.7, 0.2, 0.1), dvec3(0.2, 0.4, 0.4)] {
            let uv = mixed(corners.map(|vertex| vertex.uv), weights).into();
            let apart = color_at(ours, uv) - color_at(&theirs, uv);
            assert!(apart.abs().max_element() < 3.0, "{apart} at {uv}");
        }
    }
}

#[test]
fn an_originals_own_map_is_read_with_mikktspace() {
    let folder = folder_with(&[]);
    let file = folder.path().join("lump.glb");
    lump_from_blender().0.export(&file).unwrap();
    let mesh = Lump::load().mesh();
    let original = io::load_surface(file).unwrap();
    let baked = bake(&mesh, &original, &at_resolution(256)).unwrap();
    let error = error_as_sphere(&first_skin(&mut dressed(mesh, &baked.texturing).0));
    assert!(error < 0.5, "{error}");
}

/// The worst angle in degrees by which the drawn normal at a vertex of `after` differs from that at
/// the same UV of `before`.
fn worst_change(before: &Skin, after: &Skin) -> f64 {
    let in_image =
        |corners: &[Vertex; 3]| corners.map(|at| Vec2::from(at.uv).as_dvec2().extend(0.0));
    let (old, _) = before.vertices().as_chunks::<3>();
    let images: Vec<_> = old.iter().map(in_image).collect();
    let map = before.look.normal_map.as_ref();
    let mut worst = 0.0f64;
    for corners in after.vertices()[..after.exposed().start].as_chunks::<3>().0 {
        for weights in [
            dvec3(0.9, 0.05, 0.05),
            dvec3(0.05, 0.9, 0.05),
            dvec3(0.05, 0.05, 0.9),
        ] {
            let same = closest(&images, blended(in_image(corners), weights));
            let was = drawn_normal(&old[same.triangle], same.weights, map, before.tangents());
            let is = drawn_normal(corners, weights, map, after.tangents());
            worst = worst.max(was.angle_between(is).to_degrees());
        }
    }
    worst
}

#[test]
fn a_cut_changes_no_drawn_normal_and_saving_and_undoing_keep_them() {
    let (mut scene, _) = baked_lump(Mapping::BoxProjection);
    let whole = first_skin(&mut scene);
    let mut history = SceneHistory::default();
    history.record(scene.clone());
    for normal in [dvec3(1.0, 0.3, 0.2), dvec3(0.1, 1.0, -0.4)] {
        scene
            .world
            .cut(&plane(DVec3::splat(0.1), normal), CutMode::Exact);
    }
    let cut = first_skin(&mut scene);
    assert!(cut.exposed().start > whole.vertices().len());
    let change = worst_change(&whole, &cut);
    println!("the cuts turn a normal by {change:.2} degrees at most");
    assert!(change < 1.0, "{change}");

    let folder = folder_with(&[]);
    let file = folder.path().join("cut.toml");
    scene.save(&file).unwrap();
    assert!(first_skin(&mut Scene::open(&file).unwrap()).vertices() == cut.vertices());
    history.undo(&mut scene);
    assert!(first_skin(&mut scene).vertices() == whole.vertices());
}

#[test]
fn frames_turn_with_the_body() {
    let (mut scene, id) = baked_lump(Mapping::BoxProjection);
    let before = first_skin(&mut scene);
    let turn = DQuat::from_scaled_axis(dvec3(0.4, 1.1, -0.7));
    let turned = scene.world.body_mut(id);
    for particle in turned.mesh().particles().collect::<Vec<_>>() {
        turned.set_particle(particle, turn * turned.positions()[particle], DVec3::ZERO);
    }
    for (was, is) in before
        .vertices()
        .iter()
        .zip(first_skin(&mut scene).vertices())
    {
        let expected = |direction: &[f32]| turn.as_quat() * Vec3::from_slice(direction);
        assert!(expected(&was.normal).distance(is.normal.into()) < 1e-4);
        assert!(expected(&was.tangent).distance(Vec3::from_slice(&is.tangent)) < 1e-4);
    }
}

#[test]
fn the_finer_triangles_near_a_slack_ring_keep_the_drawn_normals() {
    let mesh = CylinderBuilder::new(0.05, 0.3).cells(3, 6).build().unwrap();
    let original = Surface::of_boundary(
        &CylinderBuilder::new(0.05, 0.3)
            .cells(12, 1)
            .build()
            .unwrap(),
    );
    let mut options = at_resolution(256);
    options.occlusion = Some(false);
    let baked = bake(&mesh, &original, &options).unwrap();
    let (mut scene, id) = dressed(mesh, &baked.texturing);
    let bare = first_skin(&mut scene);
    let mut ring = Ring::new([0.0; 3], [0.0, 1.0, 0.0], 0.04);
    ring.tightness = 1e-4;
    ring.refine.enabled = false;
    scene.world.body_mut(id).add_ring(ring).unwrap();
    let ringed = first_skin(&mut scene);
    assert!(ringed.vertices().len() > bare.vertices().len());
    let change = worst_change(&bare, &ringed);
    assert!(change < 1.0, "{change}");
}

#[test]
fn a_skin_has_each_faces_own_tangent_without_a_map_or_when_asked() {
    let (mut scene, id) = baked_lump(Mapping::BoxProjection);
    scene.look_mut(id).tangents = Tangents::PerFace;
    let folder = folder_with(&[]);
    let file = folder.path().join("a.toml");
    scene.save(&file).unwrap();
    assert_eq!(
        first_skin(&mut Scene::open(&file).unwrap()).tangents(),
        Tangents::PerFace
    );

    scene.look_mut(id).tangents = Tangents::Auto;
    scene.look_mut(id).normal_map = None;
    let skin = first_skin(&mut scene);
    assert_eq!(skin.tangents(), Tangents::PerFace);
    let (triangles, _) = skin.vertices().as_chunks::<3>();
    assert!(triangles.iter().all(|[a, b, _]| a.tangent == b.tangent));
}

/// The lump as version 0.1 baked it: beside its mesh, and as a saved scene. The original was the unit
/// sphere, with [`LEAN`] added to its normals so that the map tilts them far.
fn released_lumps() -> [Scene; 2] {
    ["lump.mesh", "saved.toml"].map(|name| Scene::open(fixture("per_face").join(name)).unwrap())
}

#[test]
fn a_released_bake_is_drawn_with_its_own_tangents_and_exported_for_mikktspace() {
    for mut scene in released_lumps() {
        let skin = first_skin(&mut scene);
        assert_eq!(skin.tangents(), Tangents::PerFace);
        // Opening a mesh moves it, so the sphere is found from the tets' common corner.
        let middle = *first_body(&scene.world).positions().last().unwrap();
        let truth = |point, direction| on_unit_sphere(point - middle, direction) + LEAN;
        let old_map = skin.look.normal_map.as_ref();
        let drawn = mean_error(skin.vertices(), old_map, Tangents::PerFace, truth);

        let folder = folder_with(&[]);
        scene.export(folder.path().join("a.obj")).unwrap();
        let new_map = Texture::load(folder.path().join("a_skin0_normal.png")).unwrap();
        let vertices = exported_vertices(&mut scene);
        let exported = mean_error(&vertices, Some(&new_map), Tangents::MikkTSpace, truth);
        let unconverted = mean_error(&vertices, old_map, Tangents::MikkTSpace, truth);
        println!(
            "{drawn:.2} degrees as drawn, {exported:.2} exported, {unconverted:.2} unconverted"
        );
        assert!(drawn < 0.4, "{drawn}");
        assert!(exported < 0.4, "{exported}");
        assert!(unconverted > 3.0 * exported, "{unconverted}");
    }
}

#[test]
fn keeping_released_uvs_leaves_their_file_and_bakes_for_their_tangents() {
    let folder = folder_with(&[]);
    let at = |name: &str| folder.path().join(name);
    for name in ["lump.mesh", "lump.tetuv"] {
        fs::copy(fixture("per_face").join(name), at(name)).unwrap();
    }
    io::save_surface(&unit_sphere(), at("sphere.stl")).unwrap();
    let command = "bake lump.mesh --original sphere.stl --mapping keep --resolution 256 --extrusion 0.3 --no-occlusion";
    let skin_beside = |mesh: &Path| {
        let texturing = Texturing::beside(mesh).unwrap();
        first_skin(&mut dressed(io::load_tets(at("lump.mesh")).unwrap(), &texturing).0)
    };

    assert!(call(&folder, command).status.success());
    assert!(
        fs::read(at("lump.tetuv")).unwrap() == fs::read(fixture("per_face/lump.tetuv")).unwrap()
    );
    let in_place = skin_beside(&at("lump.mesh"));
    assert_eq!(in_place.tangents(), Tangents::PerFace);
    assert!(error_as_sphere(&in_place) < 0.4);

    assert!(
        call(&folder, &format!("{command} --out-dir new"))
            .status
            .success()
    );
    let elsewhere = skin_beside(&at("new/lump.mesh"));
    assert_eq!(elsewhere.tangents(), Tangents::MikkTSpace);
    assert!(error_as_sphere(&elsewhere) < 0.4);
}

#[test]
fn coords_that_are_taken_from_a_mesh_keep_their_mark() {
    let mut mesh = Lump::load().mesh();
    let baked = bake(&mesh, &unit_sphere(), &far_reaching(Mapping::BoxProjection)).unwrap();
    let coords = baked.texturing.wedge_coords.unwrap();
    coords.apply(&mut mesh).unwrap();
    let bytes = WedgeCoords::of(&mesh).to_bytes();
    assert!(bytes[..bytes.len() - 4].ends_with(b"MIKK\0\0\0\0"));
    assert!(WedgeCoords::from_bytes(&bytes).unwrap() == coords);
}

/// The mean angle in degrees between the normals that the renderer draws, and those that a skin's
/// vertices and map give.
#[cfg(feature = "render")]
fn rendered_error(scene: &mut Scene, skin: &Skin) -> f64 {
    use crate::pixels::{pixel, render};

    let eye = dvec3(1.5, 1.0, 3.0);
    scene.camera = Some(tetskin::Camera::new(eye, DVec3::ZERO));
    scene
        .world
        .configure(|settings| settings.ground = None)
        .unwrap();
    let picture = render(scene, tetskin::render::View::Normals);
    let map = skin.look.normal_map.as_ref();
    let mut errors = Vec::new();
    for corners in skin.vertices().as_chunks::<3>().0 {
        let triangle = corners.map(|vertex| Vec3::from(vertex.position).as_dvec3());
        for weights in [
            dvec3(0.6, 0.2, 0.2),
            dvec3(0.2, 0.6, 0.2),
            dvec3(0.2, 0.2, 0.6),
        ] {
            let point = blended(triangle, weights);
            let smooth = drawn_normal(corners, weights, None, skin.tangents());
            if smooth.dot((eye - point).normalize()) > 0.6 {
                let drawn = DVec3::from(pixel(&picture, scene, point).map(f64::from)) / 127.5 - 1.0;
                let expected = drawn_normal(corners, weights, map, skin.tangents());
                errors.push(drawn.angle_between(expected).to_degrees());
            }
        }
    }
    errors.iter().sum::<f64>() / errors.len() as f64
}

#[test]
#[cfg(feature = "render")]
fn the_renderer_decodes_a_map_for_each_kind_of_tangents_on_bodies_and_props() {
    let (mut scene, id) = lump_from_blender();
    // A steep tilt makes the most of any difference between tangents.
    scene.look_mut(id).normal_map = Texture::from_rgba(1, 1, vec![215, 170, 210, 255]).ok();
    let smooth = first_skin(&mut scene);
    let as_body = rendered_error(&mut scene, &smooth);

    let folder = folder_with(&[]);
    scene.export(folder.path().join("lump.glb")).unwrap();
    let mut shown = Scene::default();
    shown.show(&io::load_surface(folder.path().join("lump.glb")).unwrap());
    let as_prop = rendered_error(&mut shown, &smooth);

    scene.look_mut(id).tangents = Tangents::PerFace;
    let flat = first_skin(&mut scene);
    let per_face = rendered_error(&mut scene, &flat);
    let between = rendered_error(&mut scene, &smooth);
    println!(
        "{as_body:.2}, {as_prop:.2} and {per_face:.2} degrees; the kinds are {between:.2} apart"
    );
    for error in [as_body, as_prop, per_face] {
        assert!(error < 1.0, "{error}");
    }
    assert!(between > 3.0, "{between}");
}
