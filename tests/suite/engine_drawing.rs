//! What an engine needs: an indexed skin, drawing on its own device, and the sources of errors.

use std::collections::HashSet;
use std::error::Error as _;
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};

use tetskin::glam::{DVec3, Vec3};
use tetskin::mesh::{BoxBuilder, CylinderBuilder};
use tetskin::ring::Ring;
use tetskin::uv::UvMap;
use tetskin::{
    Body, CutMode, Error, ErrorKind, History, IndexedSkin, Look, Overlay, Scene, Skin, SkinChange,
    SkinRevision, Texture, UvStorage, Vertex,
};

use crate::common::*;

/// The vertex without the direction of its tangent, which is all that sharing changes.
fn shared_part(mut vertex: Vertex) -> Vertex {
    vertex.tangent[..3].fill(0.0);
    vertex
}

fn assert_same_triangles(indexed: &IndexedSkin, skin: &Skin) {
    assert_eq!(indexed.indices().len(), skin.vertices().len());
    assert_eq!(indexed.exposed(), skin.exposed());
    assert_eq!(indexed.blends().len(), indexed.vertices().len());
    for (&index, &expected) in indexed.indices().iter().zip(skin.vertices()) {
        let found = indexed.vertices()[index as usize];
        assert_eq!(shared_part(found), shared_part(expected));
        assert!(Vec3::from_slice(&found.tangent).is_normalized());
        if !skin.look.smooth {
            assert_eq!(found.tangent, expected.tangent);
        }
    }
    let used: HashSet<_> = indexed.indices().iter().collect();
    assert_eq!(used.len(), indexed.vertices().len());
}

/// Updates the indexed skin, and checks it and what it says has changed.
fn follow(indexed: &mut IndexedSkin, skin: &Skin) -> SkinChange {
    let before = indexed.clone();
    let vertices_address = indexed.vertices().as_ptr();
    let change = indexed.update(skin);
    assert_same_triangles(indexed, skin);
    if change < SkinChange::Layout {
        assert_eq!(indexed.indices(), before.indices());
        assert_eq!(indexed.blends(), before.blends());
        assert_eq!(indexed.vertices().as_ptr(), vertices_address);
    }
    if change == SkinChange::Nothing {
        assert_eq!(indexed.vertices(), before.vertices());
    }
    change
}

fn indexed_of(body: &Body, look: Look) -> IndexedSkin {
    let mut skin = Skin::new(look);
    skin.rebuild(body);
    let mut indexed = IndexedSkin::default();
    assert_eq!(follow(&mut indexed, &skin), SkinChange::Layout);
    indexed
}

/// Each storage with each shading and each overlay.
fn looks() -> Vec<Look> {
    let mut looks = Vec::new();
    for uv_storage in [UvStorage::PerParticle, UvStorage::PerWedge] {
        for smooth in [true, false] {
            for overlay in [None, Some(Overlay::Strain), Some(Overlay::Displacement)] {
                let mut look = Look::default();
                look.uv_storage = uv_storage;
                look.smooth = smooth;
                look.overlay = overlay;
                looks.push(look);
            }
        }
    }
    looks
}

/// A box whose six sides have six colours.
fn painted_box() -> Body {
    let colors = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6].map(|red| [red, 0.5, 0.5, 1.0]);
    let builder = BoxBuilder::new([0.2; 3]).cells([3; 3]).face_colors(colors);
    body(moved(builder.build().unwrap(), DVec3::Y * 0.11))
}

fn ringed_limb() -> Body {
    let mesh = CylinderBuilder::new(0.05, 0.3).cells(4, 8).build().unwrap();
    let mut limb = body(moved(mesh, DVec3::Y * 0.16));
    let mut ring = Ring::new([0.0, 0.16, 0.0], [0.1, 1.0, 0.0], 0.04);
    ring.detail = 0.4;
    limb.add_ring(ring).unwrap();
    limb
}

#[test]
fn the_indexed_skin_equals_the_plain_one_through_motion_and_cuts() {
    for look in looks() {
        for mut body in [painted_box(), ringed_limb()] {
            body.set_motion(DVec3::NEG_Y, DVec3::new(2.0, 1.0, 3.0));
            let (mut world, id) = on_floor(body);
            let mut skin = Skin::new(look.clone());
            let mut indexed = IndexedSkin::default();
            for frame in 0..8 {
                if frame == 4 {
                    world.cut(&guillotine(0.013), CutMode::Exact);
                }
                world.step();
                skin.rebuild(world.body(id));
                let change = follow(&mut indexed, &skin);
                match frame {
                    0 | 4 => assert_eq!(change, SkinChange::Layout),
                    1..4 => assert_eq!(change, SkinChange::Vertices),
                    // The clean-up after a cut may edit the mesh again.
                    _ => assert!(change >= SkinChange::Vertices),
                }
            }
            assert!(!indexed.exposed().is_empty());
        }
    }
}

#[test]
fn the_indexed_skin_follows_a_scene_through_tears_and_skipped_frames() {
    let mut scene = Scene::open("tearing").unwrap();
    let mut indexed = IndexedSkin::default();
    for _ in 0..50 {
        run_scene(&mut scene, 3);
        let (_, skin) = scene.rebuild_skins().next().unwrap();
        follow(&mut indexed, skin);
    }
    assert!(scene.world.tears() > 0);
}

#[test]
fn no_two_vertices_of_a_smooth_skin_are_alike() {
    for look in looks().into_iter().filter(|look| look.smooth) {
        for body in [painted_box(), ringed_limb()] {
            let indexed = indexed_of(&body, look.clone());
            // Adding 0 makes -0 into 0, which it equals.
            let bits = |&vertex: &Vertex| {
                let floats: [f32; 20] = bytemuck::cast(shared_part(vertex));
                floats.map(|float| (float + 0.0).to_bits())
            };
            let distinct: HashSet<_> = indexed.vertices().iter().map(bits).collect();
            assert_eq!(distinct.len(), indexed.vertices().len());
        }
    }
}

#[test]
fn a_box_shares_vertices_within_its_sides_and_has_their_tangents() {
    let body = painted_box();
    let mut look = Look::default();
    look.uv_storage = UvStorage::PerWedge;
    look.crease_angle = 60.0;
    let indexed = indexed_of(&body, look.clone());
    assert_eq!(indexed.vertices().len(), 6 * 4 * 4);

    // At rest, the triangles of a side have one tangent, so that is their mean.
    let mut skin = Skin::new(look);
    for (&index, expected) in indexed.indices().iter().zip(skin.rebuild(&body)) {
        let found = Vec3::from_slice(&indexed.vertices()[index as usize].tangent);
        assert!(found.distance(Vec3::from_slice(&expected.tangent)) < 1e-4);
    }
}

#[test]
fn flat_triangles_share_nothing_even_while_they_lie_in_one_plane() {
    let mut look = Look::default();
    look.smooth = false;
    let indexed = indexed_of(&painted_box(), look);
    assert_eq!(indexed.vertices().len(), indexed.indices().len());
}

#[test]
fn blends_name_the_particles_under_each_vertex() {
    let (mut world, id) = on_floor(painted_box());
    world.cut(&guillotine(0.013), CutMode::Exact);
    run(&mut world, 3);
    let indexed = indexed_of(world.body(id), Look::default());
    for (vertex, blend) in indexed.vertices().iter().zip(indexed.blends()) {
        let [(particle, 1.0)] = blend.parents() else {
            panic!("{blend:?}");
        };
        let position = world.body(id).positions()[particle.index()];
        assert_eq!(vertex.position, position.as_vec3().to_array());
    }

    // A ring lifts its new points off their faces, onto the curve of the limb. No face is 10 mm from that.
    let limb = ringed_limb();
    let rest = limb.mesh().positions();
    let indexed = indexed_of(&limb, Look::default());
    assert!(
        indexed
            .blends()
            .iter()
            .any(|blend| blend.parents().len() > 1)
    );
    for (vertex, blend) in indexed.vertices().iter().zip(indexed.blends()) {
        let parents = blend.parents().iter();
        let on_face: DVec3 = parents
            .map(|(particle, share)| rest[particle.index()] * share)
            .sum();
        assert!(on_face.as_vec3().distance(vertex.rest.into()) < 0.01);
    }
}

#[test]
fn revisions_hold_through_undo_and_new_looks() {
    let (mut world, id) = on_floor(painted_box());
    let mut skin = Skin::default();
    let mut indexed = IndexedSkin::default();
    assert_eq!(follow(&mut indexed, &skin), SkinChange::Nothing);
    skin.rebuild(world.body(id));
    assert_eq!(
        skin.change_since(SkinRevision::default()),
        SkinChange::Layout
    );
    follow(&mut indexed, &skin);
    skin.rebuild(world.body(id));
    assert_eq!(follow(&mut indexed, &skin), SkinChange::Nothing);

    let mut history = History::default();
    history.record(world.clone());
    world.cut(&guillotine(0.013), CutMode::Exact);
    skin.rebuild(world.body(id));
    assert_eq!(follow(&mut indexed, &skin), SkinChange::Layout);

    // The undo is missed, and the rebuild after it only moves vertices.
    history.undo(&mut world);
    skin.rebuild(world.body(id));
    world.step();
    skin.rebuild(world.body(id));
    assert_eq!(follow(&mut indexed, &skin), SkinChange::Layout);
    assert!(indexed.exposed().is_empty());

    // A new look counts from the rebuild that shows it.
    skin.look.overlay = Some(Overlay::Strain);
    assert_eq!(follow(&mut indexed, &skin), SkinChange::Nothing);
    follow(&mut IndexedSkin::default(), &skin);
    skin.rebuild(world.body(id));
    assert_eq!(follow(&mut indexed, &skin), SkinChange::Layout);
}

#[test]
fn revisions_tell_clones_apart() {
    let (mut world, id) = on_floor(painted_box());
    let mut skin = Skin::default();
    skin.rebuild(world.body(id));
    let mut other_world = world.clone();
    let mut other = skin.clone();
    assert_eq!(other.change_since(skin.revision()), SkinChange::Nothing);

    // Each goes through as many rebuilds as the other, which a count of them would not tell apart.
    other_world.body_mut(id).set_motion(DVec3::X, DVec3::ZERO);
    world.step();
    other_world.step();
    skin.rebuild(world.body(id));
    other.rebuild(other_world.body(id));
    assert_eq!(other.change_since(skin.revision()), SkinChange::Vertices);

    world.cut(&guillotine(0.013), CutMode::Exact);
    other_world.cut(&guillotine(-0.05), CutMode::Exact);
    skin.rebuild(world.body(id));
    other.rebuild(other_world.body(id));
    let mut indexed = IndexedSkin::default();
    follow(&mut indexed, &skin);
    assert_eq!(follow(&mut indexed, &other), SkinChange::Layout);
}

fn source_of<T: std::error::Error + 'static>(error: &Error) -> &T {
    let source = error.source().and_then(|source| source.downcast_ref());
    source.unwrap_or_else(|| panic!("{error:?}"))
}

#[test]
fn an_error_keeps_the_io_error_through_places_files_and_clones() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing.png");
    let expected = std::fs::read(&path).unwrap_err();
    let error = Texture::load(&path).unwrap_err();
    assert_eq!(
        source_of::<io::Error>(&error).raw_os_error(),
        expected.raw_os_error()
    );
    assert_eq!(
        error.to_string(),
        format!("{}: cannot read it: {expected}", path.display())
    );

    let scene_file = folder.path().join("scene.toml");
    std::fs::write(
        &scene_file,
        "[[body]]\nmesh = 'builtin:cube'\nalbedo = 'missing.png'",
    )
    .unwrap();
    let error = Scene::open(&scene_file).err().unwrap();
    assert_mentions(&error, &["scene.toml", "line 3", "missing.png"]);
    assert_eq!(error.file(), Some(scene_file.as_path()));
    let copy = error.clone();
    drop(error);
    assert_eq!(
        source_of::<io::Error>(&copy).kind(),
        io::ErrorKind::NotFound
    );
}

#[test]
fn an_error_keeps_a_parsers_error() {
    let error = Texture::from_bytes(b"\x89PNG\r\n\x1a\n").unwrap_err();
    assert_mentions(
        &error,
        &[&source_of::<image::ImageError>(&error).to_string()],
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut_short.uvmap");
    std::fs::write(&path, "{\"format\":").unwrap();
    let error = UvMap::load(&path).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidPayload);
    assert!(source_of::<serde_json::Error>(&error).is_eof());
}

#[test]
fn a_refusal_of_our_own_has_no_source() {
    let error = Texture::from_rgba(2, 2, vec![0; 4]).unwrap_err();
    assert!(error.source().is_none());
}

#[test]
fn an_error_can_cross_threads_and_panics() {
    fn assert_traits<T: Clone + std::fmt::Debug + Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    assert_traits::<Error>();
}

/// These need an adapter, and fail without one.
#[cfg(feature = "render")]
mod own_device {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use tetskin::render::wgpu::{TextureFormat, TextureUsages};
    use tetskin::render::{Renderer, wgpu};

    use super::*;

    const USAGE: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::COPY_SRC);

    /// Stands for an engine, which opened the device.
    struct Engine {
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    }

    impl Engine {
        fn open(describe: impl Fn(&wgpu::Adapter) -> wgpu::DeviceDescriptor<'static>) -> Self {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
            let instance = wgpu::Instance::new(descriptor);
            // This is the adapter that `Renderer::new` takes.
            let options = wgpu::RequestAdapterOptions {
                power_preference: wgpu::PowerPreference::HighPerformance,
                ..Default::default()
            };
            let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
            let request = adapter.request_device(&describe(&adapter));
            let (device, queue) = pollster::block_on(request).unwrap();
            Self {
                adapter,
                device,
                queue,
            }
        }

        fn renderer(&self) -> tetskin::Result<Renderer> {
            Renderer::with_device(&self.adapter, &self.device, &self.queue)
        }

        /// The texture's bytes. Its rows must be a multiple of 256 bytes long.
        fn read(&self, texture: &wgpu::Texture) -> Vec<u8> {
            let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap();
            let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: u64::from(row_bytes * texture.height()),
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            let destination = wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(row_bytes),
                    ..Default::default()
                },
            };
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
            self.queue.submit([encoder.finish()]);
            buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
            self.device
                .poll(wgpu::PollType::wait_indefinitely())
                .unwrap();
            buffer.get_mapped_range(..).unwrap().to_vec()
        }
    }

    fn flat(width: u32, height: u32, format: TextureFormat) -> wgpu::TextureDescriptor<'static> {
        wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: USAGE,
            view_formats: &[],
        }
    }

    fn draw(
        renderer: &mut Renderer,
        scene: &mut Scene,
        texture: &wgpu::Texture,
    ) -> tetskin::Result<()> {
        let view = texture.create_view(&Default::default());
        renderer.render_to(scene, &view, texture.format())
    }

    fn cut_cube() -> Scene {
        let mut scene = Scene::open("cube").unwrap();
        scene.world.cut(&guillotine(0.013), CutMode::Remove);
        scene
    }

    /// A pixel's red, green and blue, sRGB-encoded, from 0 to 255.
    fn decode(pixel: &[u8], format: TextureFormat) -> [f32; 3] {
        let channel = |c: usize| match format {
            TextureFormat::Rgba8Unorm | TextureFormat::Rgba8UnormSrgb => f32::from(pixel[c]),
            TextureFormat::Bgra8Unorm | TextureFormat::Bgra8UnormSrgb => f32::from(pixel[2 - c]),
            TextureFormat::Rgb10a2Unorm => {
                let word = u32::from_le_bytes(pixel.try_into().unwrap());
                (word >> (10 * c) & 1023) as f32 * 255.0 / 1023.0
            }
            _ => {
                let linear = half::f16::from_le_bytes([pixel[2 * c], pixel[2 * c + 1]]).to_f32();
                if linear <= 0.003_130_8 {
                    255.0 * 12.92 * linear
                } else {
                    255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055)
                }
            }
        };
        [0, 1, 2].map(channel)
    }

    #[test]
    fn every_format_gets_the_pixels_of_render() {
        let engine = Engine::open(Renderer::device_descriptor);
        let mut renderer = engine.renderer().unwrap();
        let mut reference = Renderer::new().unwrap();
        let mut scene = cut_cube();
        // A software adapter supersamples the first size. The second is too wide for that.
        for (width, height) in [(128, 96), (2624, 24)] {
            let expected = reference.render(&mut scene, width, height).unwrap();
            for format in [
                TextureFormat::Rgba8Unorm,
                TextureFormat::Bgra8Unorm,
                TextureFormat::Rgb10a2Unorm,
                TextureFormat::Rgba8UnormSrgb,
                TextureFormat::Bgra8UnormSrgb,
                TextureFormat::Rgba16Float,
            ] {
                let texture = engine.device.create_texture(&flat(width, height, format));
                draw(&mut renderer, &mut scene, &texture).unwrap();
                let bytes = engine.read(&texture);
                if format == TextureFormat::Rgba8Unorm && width == 2624 {
                    assert!(bytes == expected.rgba(), "a plain copy is exact");
                }
                // Otherwise the adapter and the processor each round once.
                let pixels = bytes.chunks(bytes.len() / (width * height) as usize);
                for (pixel, expected) in pixels.zip(expected.rgba().chunks(4)) {
                    let found = Vec3::from(decode(pixel, format));
                    let expected = Vec3::from(decode(expected, TextureFormat::Rgba8Unorm));
                    assert!(
                        found.abs_diff_eq(expected, 1.5),
                        "{format:?}: {found} for {expected}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_bad_texture_is_an_error_and_the_engines_handler_stays() {
        let engine = Engine::open(|_| Default::default());
        let uncaptured = Arc::new(AtomicUsize::new(0));
        let count = uncaptured.clone();
        engine
            .device
            .on_uncaptured_error(Arc::new(move |_: wgpu::Error| {
                count.fetch_add(1, Ordering::Relaxed);
            }));
        let mut renderer = engine.renderer().unwrap();
        let mut scene = cut_cube();
        let good = flat(64, 16, TextureFormat::Rgba8Unorm);

        let unfit = [
            ("format", flat(64, 16, TextureFormat::R8Unorm)),
            (
                "RENDER_ATTACHMENT",
                wgpu::TextureDescriptor {
                    usage: TextureUsages::TEXTURE_BINDING,
                    ..good
                },
            ),
            (
                "mip level",
                wgpu::TextureDescriptor {
                    mip_level_count: 2,
                    ..good
                },
            ),
            (
                "sample",
                wgpu::TextureDescriptor {
                    sample_count: 4,
                    usage: TextureUsages::RENDER_ATTACHMENT,
                    ..good
                },
            ),
        ];
        for (fault, descriptor) in unfit {
            let texture = engine.device.create_texture(&descriptor);
            let error = draw(&mut renderer, &mut scene, &texture).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Invalid);
            assert_mentions(error, &[fault]);
        }

        // Only wgpu knows a view's own format, so it is the one to find this fault.
        let texture = engine.device.create_texture(&good);
        let view = texture.create_view(&Default::default());
        let error = renderer
            .render_to(&mut scene, &view, TextureFormat::Rgba8UnormSrgb)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Graphics);
        assert!(matches!(source_of(&error), wgpu::Error::Validation { .. }));

        draw(&mut renderer, &mut scene, &texture).unwrap();
        assert!(engine.read(&texture).iter().any(|&byte| byte > 0));
        assert_eq!(uncaptured.load(Ordering::Relaxed), 0);

        // The engine's own mistake still goes to its handler.
        let _invalid = engine.device.create_sampler(&wgpu::SamplerDescriptor {
            anisotropy_clamp: 0,
            ..Default::default()
        });
        assert_eq!(uncaptured.load(Ordering::Relaxed), 1);
    }

    #[test]
    fn a_device_with_too_low_limits_is_an_error() {
        let engine = Engine::open(|_| wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits {
                max_vertex_attributes: 2,
                ..Default::default()
            },
            ..Default::default()
        });
        assert_eq!(engine.renderer().err().unwrap().kind(), ErrorKind::Graphics);
    }
}
