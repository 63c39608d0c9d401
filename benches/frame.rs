//! The cost of a whole frame, and its memory. Words after `--` choose among `sizes`, `scaling`, `simd`, `meshes`,
//! `crowded`, `sleep`, `islands`, `haptics` and `elements`. `TETSKIN_MESHES` names a folder of tet meshes.

use std::alloc::System;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tetskin::glam::{DAffine3, DVec3};
use tetskin::mesh::BoxBuilder;
use tetskin::{
    Blade, Body, BodyId, Collider, CutMode, Element, Material, Scene, Shape, Simd, Skin, TetMesh,
    World, io,
};

#[global_allocator]
static COUNTED: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SUBSTEPS: u32 = 20;

fn main() {
    let chosen: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let parts: [(_, fn()); 9] = [
        ("sizes", sizes),
        ("scaling", scaling),
        ("simd", simd),
        ("meshes", meshes),
        ("crowded", crowded),
        ("sleep", sleep),
        ("islands", islands),
        ("haptics", haptics),
        ("elements", elements),
    ];
    for (name, run) in parts {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            println!("\n{name}");
            run();
        }
    }
}

fn beam(across: u32) -> TetMesh {
    BoxBuilder::new([0.4, 0.1, 0.1])
        .cells([4 * across, across, across])
        .build()
        .unwrap()
}

/// A world in which the mesh is held by its left end, and never sleeps.
fn clamped(mesh: TetMesh) -> (World, BodyId) {
    let mut world = World::default();
    let bounds = mesh.bounds();
    let mut body = Body::new(mesh, Material::default()).unwrap();
    body.pin_where(|p| p.x < bounds.min.x + 0.01 * bounds.size().x);
    world
        .configure(|s| {
            s.ground = Some(bounds.min.y - 0.1);
            s.substeps = Some(SUBSTEPS);
            s.sleep = false;
        })
        .unwrap();
    let id = world.add(body);
    (world, id)
}

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The second of two steps, since the first finds another turn's data in the caches.
fn warm_step(world: &mut World) -> f64 {
    world.step();
    milliseconds(|| world.step())
}

/// The median of each of several things. They take turns, so that other load on the machine falls on all alike.
fn medians<const N: usize>(mut turn: impl FnMut() -> [f64; N]) -> [f64; N] {
    let start = Instant::now();
    let mut samples = Vec::new();
    while samples.len() < 9 || start.elapsed().as_secs_f64() < 2.0 {
        samples.push(turn());
    }
    std::array::from_fn(|i| {
        samples.sort_by(|a, b| a[i].total_cmp(&b[i]));
        samples[samples.len() / 2][i]
    })
}

fn held_bytes() -> isize {
    COUNTED.stats().bytes_allocated as isize - COUNTED.stats().bytes_deallocated as isize
}

/// Prints a row of costs for each named mesh.
fn table(meshes: impl Iterator<Item = (String, TetMesh)>) {
    println!(
        "| Mesh | Tets | ns a tet and substep | Step, ms | On two threads | Skin | Upload | Contact adds | A cut | Bytes a tet |"
    );
    let one_thread = pool(1);
    let two_threads = pool(2);
    let upload = uploader();
    for (name, mesh) in meshes {
        let tets = mesh.tet_count() as f64;
        let bounds = mesh.bounds();
        let before = held_bytes();
        let (mut world, id) = clamped(mesh.clone());
        let mut skin = Skin::default();
        world.step();
        let bytes = (held_bytes() - before) as f64 / tets;
        let mut pressed = world.clone();
        let slab = Collider::new(Shape::Box(2.0 * bounds.size())).unwrap();
        pressed.add_collider(slab.at(bounds.center() - DVec3::Y * 1.5 * bounds.size().y));
        let [step, rebuild, sent, two, contact] = medians(|| {
            let [step, rebuild] = one_thread.install(|| {
                let step = warm_step(&mut world);
                let rebuild = milliseconds(|| {
                    skin.rebuild(world.body(id));
                });
                [step, rebuild]
            });
            let sent = upload.as_ref().map_or(f64::NAN, |upload| {
                upload(bytemuck::cast_slice(skin.vertices()))
            });
            let two = two_threads.install(|| warm_step(&mut world));
            let contact = one_thread.install(|| warm_step(&mut pressed));
            [step, rebuild, sent, two, contact]
        });
        let x = world.body(id).center_of_mass().x + 1e-3 * bounds.size().x;
        let blade = Blade::sweep(
            [[x, 9.0, -9.0], [x, 9.0, 9.0]],
            [[x, -9.0, -9.0], [x, -9.0, 9.0]],
        );
        let cut = one_thread.install(|| {
            milliseconds(|| {
                world.cut(&blade, CutMode::Exact);
            })
        });
        println!(
            "| {name} | {tets} | {:.1} | {step:.2} | {:.2}× | {:.1}% | {sent:.2} ms | {:.0}% | {cut:.1} ms | {bytes:.0} |",
            step * 1e6 / tets / f64::from(SUBSTEPS),
            step / two,
            100.0 * rebuild / step,
            100.0 * (contact / step - 1.0),
        );
    }
}

fn sizes() {
    table(
        [4, 8, 16, 35]
            .into_iter()
            .map(|across| ("beam".to_owned(), beam(across))),
    );
}

/// Two worlds that share nothing show what the machine's second core is worth at that moment.
fn scaling() {
    let (mut large, id) = clamped(beam(16));
    let (mut huge, huge_id) = clamped(beam(35));
    let one_thread = pool(1);
    let other_thread = pool(1);
    let two_threads = pool(2);
    let growth =
        huge.body(huge_id).mesh().tet_count() as f64 / large.body(id).mesh().tet_count() as f64;
    let mut twin = large.clone();
    let [together, apart] = medians(|| {
        let one = one_thread.install(|| warm_step(&mut large));
        let two = two_threads.install(|| warm_step(&mut large));
        let both = std::thread::scope(|scope| {
            let other = scope.spawn(|| other_thread.install(|| warm_step(&mut twin)));
            let own = one_thread.install(|| warm_step(&mut large));
            own.max(other.join().unwrap())
        });
        [one / two, 2.0 * one / both]
    });
    println!(
        "two threads are {together:.2} times as fast as one, and {apart:.2} times on a world each"
    );
    let [dearer] = medians(|| {
        one_thread.install(|| {
            // Both worlds are timed for about as long, so that a burst of other load is as likely in either.
            let small = (0..10).map(|_| warm_step(&mut large)).sum::<f64>() / 10.0;
            [warm_step(&mut huge) / small / growth]
        })
    });
    println!("among {growth:.1} times the tets, a tet costs {dearer:.2} times as much");
}

/// Loads a mesh and scales it to 0.3 m, unless it cannot be read or is too small to time.
fn load_scaled(path: &Path) -> Option<TetMesh> {
    let mut mesh = io::load_tets(path).ok()?;
    if mesh.tet_count() < 4000 {
        return None;
    }
    let scale = 0.3 / mesh.bounds().size().max_element();
    mesh.transform(DAffine3::from_scale(DVec3::splat(scale)))
        .ok()?;
    Some(mesh)
}

fn meshes() {
    let Some(folder) = std::env::var_os("TETSKIN_MESHES") else {
        println!("skipped: TETSKIN_MESHES is not set");
        return;
    };
    let mut paths: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    // An `.ele` file is the same mesh as the `.node` file beside it.
    paths.retain(|path| !path.to_string_lossy().ends_with(".ele"));
    table(paths.iter().filter_map(|path| {
        let name = path.file_stem()?.to_string_lossy().into_owned();
        Some((name, load_scaled(path)?))
    }));
}

fn simd() {
    let (mut world, id) = clamped(beam(16));
    let pools = [pool(1), pool(2)];
    let per_tet = 1e6 / world.body(id).mesh().tet_count() as f64 / f64::from(SUBSTEPS);
    for simd in Simd::available() {
        world.configure(|settings| settings.simd = simd).unwrap();
        let [one, two] = medians(|| {
            pools
                .each_ref()
                .map(|pool| pool.install(|| warm_step(&mut world)) * per_tet)
        });
        println!(
            "{}: {one:.1} ns a tet and substep on one thread, {two:.1} on two",
            simd.name()
        );
    }
}

/// The mean time of a hundred steps. A median would hide the stalls.
fn mean_step(world: &mut World) -> f64 {
    let total = milliseconds(|| {
        for _ in 0..100 {
            world.step();
        }
    });
    total / 100.0
}

/// What a step costs while other threads keep some of the cores busy.
fn crowded() {
    let (mut world, _) = clamped(beam(16));
    let cores = std::thread::available_parallelism().unwrap().get();
    let pools = [1, cores, 4 * cores].map(pool);
    for hogs in [0, 1, cores] {
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            for _ in 0..hogs {
                scope.spawn(|| {
                    while !is_over.load(Relaxed) {
                        std::hint::black_box(());
                    }
                });
            }
            let [one, each, many] = pools
                .each_ref()
                .map(|pool| pool.install(|| mean_step(&mut world)));
            println!(
                "{hogs} cores kept busy: {one:.1} ms on one thread, {each:.1} on {cores}, {many:.1} on {}",
                4 * cores
            );
            is_over.store(true, Relaxed);
        });
    }
}

fn sleep() {
    for name in ["cube", "beam", "limb", "slices", "bowl"] {
        let mut asleep = Scene::open(name).unwrap();
        let is_asleep = |scene: &Scene| scene.world.bodies().all(|(_, body)| body.is_asleep());
        while asleep.world.frame() < 120 || (asleep.world.frame() < 2400 && !is_asleep(&asleep)) {
            asleep.step();
        }
        let mut awake = asleep.clone();
        let frames = asleep.world.frame();
        awake
            .world
            .configure(|settings| settings.sleep = false)
            .unwrap();
        let frame = |scene: &mut Scene| {
            milliseconds(|| {
                scene.step();
                _ = scene.rebuild_skins();
            })
        };
        let [awake, asleep] = medians(|| [frame(&mut awake), frame(&mut asleep)]);
        println!(
            "{name}, after {frames} frames: {asleep:.4} ms, or {:.2}% of {awake:.2} ms",
            100.0 * asleep / awake
        );
    }
}

/// A melon alone, and with a small rubber cube two metres away.
fn islands() {
    const MELON: &str =
        "[[body]]\nmesh = 'builtin:watermelon'\nyoung = 5000\nposition = [0, 0.2, 0]\n";
    const CUBE: &str = "[[body]]\nmesh = 'builtin:cube'\nsize = 0.02\nmaterial = 'rubber'\nposition = [2, 0.01, 0]";
    let mut worlds = [MELON.to_owned(), format!("{MELON}{CUBE}")]
        .map(|text| Scene::from_toml(&text, "").unwrap().world);
    let is_cube_asleep = |world: &World| world.bodies().skip(1).all(|(_, cube)| cube.is_asleep());
    pool(1).install(|| {
        for state in ["awake", "asleep"] {
            let [alone, beside] = medians(|| worlds.clone().map(|mut world| warm_step(&mut world)));
            let frame = worlds[0].frame();
            println!(
                "frame {frame}, the cube {state}: {beside:.2} ms, or {:.2} times the melon alone",
                beside / alone
            );
            while !is_cube_asleep(&worlds[1]) {
                for world in &mut worlds {
                    world.step();
                }
            }
        }
    });
}

/// Steps of a millisecond, with a probe pressed 8 mm into a block of liver and sliding over it.
fn haptics() {
    const STEPS: usize = 2000;
    let mesh = BoxBuilder::new([0.12, 0.05, 0.1])
        .cells([16, 7, 12])
        .build()
        .unwrap();
    let tets = mesh.tet_count();
    let mut liver = Body::new(mesh, Material::new(1.2e4, 0.48, 1060.0)).unwrap();
    liver.pin_where(|at| at.y < -0.0249);
    let mut world = World::default();
    world
        .configure(|settings| {
            settings.time_step = 0.001;
            settings.ground = None;
        })
        .unwrap();
    world.add(liver);
    let probe = world.add_collider(
        Collider::new(Shape::Sphere(0.01))
            .unwrap()
            .at([0.0, 0.035, 0.0]),
    );

    let mut times = Vec::new();
    pool(1).install(|| {
        for step in 0..STEPS {
            let seconds = step as f64 * 0.001;
            let depth = (0.04 * seconds).min(0.008);
            let target = DVec3::new(0.01 * seconds, 0.035 - depth, 0.0);
            world.collider_mut(probe).unwrap().move_to(target);
            times.push(milliseconds(|| world.step()));
        }
    });
    times.sort_by(f64::total_cmp);
    println!(
        "{tets} tets, {} substeps, {:.2} N on the probe: a median step of {:.3} ms, and {:.3} ms at the 99th percentile",
        world.substeps(),
        world.collider(probe).unwrap().force().length(),
        times[STEPS / 2],
        times[STEPS * 99 / 100],
    );
}

/// Times the sending of vertices to an adapter.
#[cfg(feature = "render")]
fn uploader() -> Option<impl Fn(&[u8]) -> f64> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).ok()?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).ok()?;
    let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 128 << 20,
        usage,
        mapped_at_creation: false,
    });
    Some(move |bytes: &[u8]| {
        milliseconds(|| {
            queue.write_buffer(&buffer, 0, bytes);
            queue.submit([]);
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        })
    })
}

#[cfg(not(feature = "render"))]
fn uploader() -> Option<fn(&[u8]) -> f64> {
    None
}

/// The smoothed element against the linear one, with the same substeps.
fn elements() {
    println!("| Tets | Linear, ns a tet and substep | Smoothed | Two threads | Bytes a tet |");
    let one_thread = pool(1);
    let two_threads = pool(2);
    for across in [4, 8, 16] {
        let before = held_bytes();
        let (mut smoothed, id) = clamped(beam(across));
        smoothed.step();
        let tets = smoothed.body(id).mesh().tet_count() as f64;
        let bytes = (held_bytes() - before) as f64 / tets;
        let mut linear = smoothed.clone();
        let mut material = Material::default();
        material.element = Element::Linear;
        linear.body_mut(id).set_material(material).unwrap();
        let [plain, one, two] = medians(|| {
            [
                one_thread.install(|| warm_step(&mut linear)),
                one_thread.install(|| warm_step(&mut smoothed)),
                two_threads.install(|| warm_step(&mut smoothed)),
            ]
        });
        let per_tet = 1e6 / (tets * f64::from(SUBSTEPS));
        println!(
            "| {tets} | {:.1} | {:.1} | {:.2}x | {bytes:.0} |",
            plain * per_tet,
            one * per_tet,
            one / two
        );
    }
}
