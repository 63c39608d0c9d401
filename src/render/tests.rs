//! What only the crate can ask for: MSAA on a software adapter, and the styles of the app's props.

use glam::{DVec3, Vec2, Vec3, dvec3};

use super::frame::View;
use super::gpu::Gpu;
use super::renderer::Renderer;
use crate::mesh::{BoxBuilder, EllipsoidBuilder, TetMesh};
use crate::scene::{Camera, Prop, Scene, Style};
use crate::sim::{Body, Material};
use crate::skin::{Look, UvStorage};
use crate::surface::{AlphaMode, Filter, Map, Surface, Texture};

/// Two linear greys, and their sRGB bytes.
const DARK: f32 = 0.2;
const LIGHT: f32 = 0.4;
const DARK_BYTE: u8 = 124;
const LIGHT_BYTE: u8 = 170;

fn renderer(samples: u32, anisotropy: u16) -> Renderer {
    Renderer::on(Gpu {
        samples,
        anisotropy,
        ..Gpu::headless().unwrap()
    })
}

/// A dark wall that fills the picture, behind the origin.
fn before_a_wall() -> Scene {
    let corners = [[-9.0, -9.0], [9.0, -9.0], [0.0, 9.0]].map(|[x, y]| dvec3(x, y, -1.0));
    let mut wall = Surface::new([corners]).unwrap();
    wall.materials[0].color = Some(Vec3::splat(DARK));
    let mut scene = Scene::default();
    scene.show(&wall);
    scene.camera = Some(Camera::new(dvec3(0.9, 0.7, 2.5), DVec3::ZERO));
    scene
}

/// How many pixels are outside the two greys, with the mesh as a body and with the model as a prop.
fn stray_pixels(mesh: TetMesh, look: Look, model: &Surface) -> [usize; 2] {
    let mut with_body = before_a_wall();
    with_body.add(Body::new(mesh, Material::default()).unwrap(), look);
    let mut with_prop = before_a_wall();
    with_prop.show(model);

    let mut renderer = renderer(4, 16);
    renderer.view = View::Albedo;
    [with_body, with_prop].map(|mut scene| {
        let picture = renderer.render(&mut scene, 96, 96).unwrap();
        let greens = picture.pixels().iter().map(|pixel| pixel[1]);
        assert!(greens.clone().any(|green| green > DARK_BYTE + 20));
        let allowed = DARK_BYTE - 1..=LIGHT_BYTE + 1;
        greens.filter(|green| !allowed.contains(green)).count()
    })
}

#[test]
fn msaa_extrapolates_no_vertex_colours() {
    let colors = [DARK, LIGHT, LIGHT].map(Vec3::splat);
    let mut mesh = EllipsoidBuilder::new([0.5; 3]).cells(10).build().unwrap();
    for face in mesh.boundary().collect::<Vec<_>>() {
        mesh.set_wedge_colors(face, colors.map(|color| color.extend(1.0)));
    }
    let mut model = Surface::of_boundary(&mesh);
    for shading in &mut model.shading {
        shading.colors = Some(colors);
    }
    assert_eq!(stray_pixels(mesh, Look::default(), &model), [0, 0]);
}

#[test]
fn msaa_reads_no_texels_beyond_a_triangles_uvs() {
    // Every triangle lies just within the image's left half. Its right half is black.
    let texels = [[LIGHT_BYTE; 4], [0; 4]];
    let image = Texture::from_rgba(2, 1, texels.concat()).unwrap();
    let uvs = [[0.001, 0.0], [0.499, 0.0], [0.001, 1.0]].map(Vec2::from);
    let mut mesh = BoxBuilder::new([0.8; 3]).cells([1; 3]).build().unwrap();
    for face in mesh.boundary().collect::<Vec<_>>() {
        mesh.set_wedge_uvs(face, uvs);
    }
    let mut model = Surface::of_boundary(&mesh);
    model.materials[0].albedo = Some(Map {
        filter: Filter::Nearest,
        ..Map::new(image.clone())
    });
    let look = Look {
        albedo: Some(image),
        filter: Filter::Nearest,
        uv_storage: UvStorage::PerWedge,
        ..Look::default()
    };
    assert_eq!(stray_pixels(mesh, look, &model), [0, 0]);
}

#[test]
fn msaa_draws_the_same_picture_as_supersampling() {
    let mut scene = Scene::open("cube").unwrap();
    let plain = renderer(1, 1).render(&mut scene, 160, 120).unwrap();
    let multisampled = renderer(4, 16).render(&mut scene, 160, 120).unwrap();
    let errors = plain
        .rgba()
        .iter()
        .zip(multisampled.rgba())
        .map(|(a, b)| usize::from(a.abs_diff(*b)));
    let total: usize = errors.sum();
    assert!(total > 0, "the two took the same path");
    assert!(total < plain.rgba().len(), "{total}");
}

#[test]
fn a_ghost_is_as_faint_as_its_material_is_clear() {
    let mut renderer = renderer(4, 16);
    renderer.view = View::Albedo;
    let mut middle_with = |style, alpha| {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]].map(|[x, y]| dvec3(x, y, 0.0));
        let mut pane = Surface::new([corners]).unwrap();
        pane.materials[0].color = Some(Vec3::ONE);
        pane.materials[0].alpha.mode = AlphaMode::Blend;
        pane.materials[0].alpha.factor = alpha;
        let mut scene = before_a_wall();
        scene.props.push(Prop::of(&pane, style));
        let picture = renderer.render(&mut scene, 31, 31).unwrap();
        let pixel = picture.pixels()[31 * 31 / 2];
        assert_eq!(pixel[3], 255, "a picture is opaque");
        f32::from(pixel[1])
    };
    let wall = f32::from(DARK_BYTE);
    let whole = middle_with(Style::Ghost, 1.0);
    assert!(whole > wall + 40.0, "{whole}");
    assert!((middle_with(Style::Ghost, 0.5) - wall.midpoint(whole)).abs() <= 1.5);
    assert!((middle_with(Style::Ghost, 0.0) - wall).abs() <= 1.0);

    // The layer of translucent parts has MSAA too. Half way from the wall to white is 0.6, linear.
    assert!((middle_with(Style::Solid, 0.5) - 203.4).abs() <= 1.5);
}
