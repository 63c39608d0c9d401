//! The least that the renderer needs of an adapter, and what it does when its device is lost.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use tempfile::TempDir;
use tetskin::render::{Renderer, wgpu};
use tetskin::{ErrorKind, Scene, Texture};

use crate::cli::folder_with;
use crate::common::*;

const SIZE: u32 = 96;

/// It has a surface ring, a collider and a translucent prop, so it uses most pipelines.
const SCENE: &str = r#"
    [[body]]
    mesh = "builtin:cylinder"
    center = [0, 0.2, 0]
    [[ring]]
    squeeze = 0.4
    [[collider]]
    shape = "sphere"
    radius = 0.05
    position = [0.15, 0.1, 0]
    [[prop]]
    mesh = "pane.obj"
"#;
const PANE: &str =
    "mtllib pane.mtl\nusemtl glass\nv -0.2 0 0.15\nv 0.2 0 0.15\nv 0 0.4 0.15\nf 1 2 3\n";
const GLASS: &str = "newmtl glass\nKd 0 0.5 1\nd 0.5\n";

fn folder() -> TempDir {
    folder_with(&[("s.toml", SCENE), ("pane.obj", PANE), ("pane.mtl", GLASS)])
}

fn scene() -> Scene {
    Scene::open(folder().path().join("s.toml")).unwrap()
}

/// A renderer on a device of the caller's with these limits, and that device.
fn renderer_with(required_limits: wgpu::Limits) -> (Renderer, wgpu::Device) {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let request = adapter.request_device(&wgpu::DeviceDescriptor {
        required_limits,
        ..Default::default()
    });
    let (device, queue) = pollster::block_on(request).unwrap();
    let renderer = Renderer::with_device(&adapter, &device, &queue).unwrap();
    (renderer, device)
}

/// Checks a picture of the scene against the one from the best adapter there is.
#[track_caller]
fn assert_is_the_usual_picture(picture: &Texture) {
    static USUAL: LazyLock<Texture> = LazyLock::new(|| {
        let mut renderer = Renderer::new().unwrap();
        renderer.render(&mut scene(), SIZE, SIZE).unwrap()
    });
    let usual = &*USUAL;
    let bytes = usual.rgba().iter().zip(picture.rgba());
    let total: usize = bytes.map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    let mean = total as f64 / usual.rgba().len() as f64;
    println!("the mean difference is {mean}");
    assert!(mean < 1.0, "{mean}");
}

#[test]
fn the_limits_of_webgl_2_are_enough() {
    let (mut renderer, _) = renderer_with(wgpu::Limits::downlevel_webgl2_defaults());
    assert_is_the_usual_picture(&renderer.render(&mut scene(), SIZE, SIZE).unwrap());
}

/// Draws `gl.png` with Mesa's software OpenGL, which poses as version 3.3 of the driver with this name.
#[cfg(target_os = "linux")]
fn draw_with_opengl_3_3(folder: &TempDir, name: &str, extensions: &str) -> std::process::Output {
    crate::cli::tetskin(folder.path())
        .args(["run", "s.toml", "--frames", "0", "--render", "gl.png"])
        .args(["--size", &format!("{SIZE}x{SIZE}")])
        .env("WGPU_BACKEND", "gl")
        .env("LIBGL_ALWAYS_SOFTWARE", "1")
        .env("MESA_GL_VERSION_OVERRIDE", "3.3")
        .env("MESA_GLSL_VERSION_OVERRIDE", "330")
        .env("MESA_EXTENSION_OVERRIDE", extensions)
        .env("force_gl_renderer", name)
        .output()
        .unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn opengl_3_3_without_compute_shaders_or_storage_buffers_is_enough() {
    let folder = folder();
    let without = "-GL_ARB_compute_shader -GL_ARB_shader_storage_buffer_object";
    // The second passes for hardware, and so gets MSAA.
    for name in ["llvmpipe", "Intel"] {
        let output = draw_with_opengl_3_3(&folder, name, without);
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{messages}");
        assert_is_the_usual_picture(&Texture::load(folder.path().join("gl.png")).unwrap());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_driver_that_would_draw_wrongly_is_refused_with_advice_that_works() {
    let folder = folder();
    let advice = "-GL_ARB_compute_shader";
    let output = draw_with_opengl_3_3(&folder, "llvmpipe", "");
    assert!(!output.status.success());
    assert_mentions(
        String::from_utf8_lossy(&output.stderr),
        &["GLSL 4.20", advice],
    );

    assert!(
        draw_with_opengl_3_3(&folder, "llvmpipe", advice)
            .status
            .success()
    );
    assert_is_the_usual_picture(&Texture::load(folder.path().join("gl.png")).unwrap());
}

#[test]
fn a_lost_device_is_an_error_from_every_call_and_its_owner_is_told_too() {
    let (mut renderer, device) = renderer_with(Default::default());
    let losses = Arc::new(AtomicUsize::new(0));
    let count = losses.clone();
    device.set_device_lost_callback(move |_, _| {
        count.fetch_add(1, Ordering::Relaxed);
    });
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: Default::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let view = texture.create_view(&Default::default());
    let mut scene = scene();
    renderer.render_to(&mut scene, &view, format).unwrap();

    device.destroy();
    for error in [
        renderer.render_to(&mut scene, &view, format).unwrap_err(),
        renderer.render(&mut scene, SIZE, SIZE).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Graphics);
        assert_mentions(error, &["device was lost"]);
    }
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(losses.load(Ordering::Relaxed), 1);
}

#[test]
fn a_device_that_is_lost_in_the_middle_of_a_picture_is_an_error() {
    let (mut renderer, device) = renderer_with(Default::default());
    let mut scene = Scene::open("cube").unwrap();
    renderer.render(&mut scene, SIZE, SIZE).unwrap();

    // wgpu calls this from within the renderer's next submission.
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: wgpu::MAP_ALIGNMENT,
        usage: wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    buffer.map_async(wgpu::MapMode::Read, .., move |_| device.destroy());
    let error = renderer.render(&mut scene, SIZE, SIZE).unwrap_err();
    assert_mentions(error, &["device was lost"]);
}

#[test]
fn a_renderer_outlives_a_body_that_is_too_large_for_its_device() {
    let (mut renderer, _) = renderer_with(wgpu::Limits {
        max_buffer_size: 1 << 16,
        ..Default::default()
    });
    let mut scene = Scene::default();
    let large = scene.add(body(block([1.0; 3], [8; 3])), Default::default());
    let error = renderer.render(&mut scene, 16, 16).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Graphics);

    scene.world.remove(large);
    scene.add(body(block([1.0; 3], [1; 3])), Default::default());
    renderer.render(&mut scene, 16, 16).unwrap();
}
