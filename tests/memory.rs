//! What frames allocate, and what a long session holds. This is a program of its own, since it counts for all threads.

use std::alloc::System;
use std::sync::Mutex;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tetskin::glam::{DVec3, Vec3};
use tetskin::ring::{Ring, RingMode, RingShape};
use tetskin::{CutMode, History, Overlay, Scene, UvStorage};

#[expect(dead_code, reason = "the suite uses the rest")]
#[path = "suite/common.rs"]
mod common;

#[global_allocator]
static COUNTED: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

static ALONE: Mutex<()> = Mutex::new(());

/// A pile with a collider, a self-colliding piece that could tear, a pin, a field, and rings of both kinds.
const SCENE: &str = "
[world]
sleep = false
[[body]]
mesh = 'builtin:cube'
young = 2e5
position = [0, 0.25, 0]
tear_strain = 2
self_collision = true
overlay = 'strain'
[[cut]]
blade = [[-1, 0.27, -1], [-1, 0.27, 1], [1, 0.27, 1], [1, 0.27, -1]]
[[collider]]
shape = 'box'
size = [0.5, 0.1, 0.5]
position = [0, 0.05, 0]
[[body]]
mesh = 'builtin:cylinder'
position = [1, 0.2, 0]
[[body.pin]]
tag = 2
velocity = [0, 0.01, 0]
[[ring]]
body = 1
detail = 0.5
[[ring]]
body = 1
mode = 'physical'
position = [1, 0.1, 0]
squeeze = 0.05
[[noise]]
position = [1, 0.2, 0]
size = [0.5, 0.5, 0.5]
image_size = 4
";

#[test]
fn a_frame_with_no_edit_allocates_nothing() {
    let _alone = ALONE.lock();
    let mut scene = Scene::from_toml(SCENE, "").unwrap();
    let hung = scene.world.bodies().last().unwrap().0;
    scene
        .world
        .body_mut(hung)
        .grab(DVec3::new(1.0, 0.06, 0.0), 0.05);
    // From outside a pool, rayon's own queue takes a block for every 63 calls.
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap()
        .install(|| {
            let mut allocations_in = |frames: u32| {
                let before = COUNTED.stats();
                for _ in 0..frames {
                    scene.step();
                    scene.rebuild_skins().for_each(drop);
                }
                let change = COUNTED.stats() - before;
                change.allocations + change.reallocations
            };
            // Lists grow until they have held the most contacts that there will be.
            assert!(allocations_in(60) > 0);
            assert_eq!(allocations_in(60), 0);
        });
    assert!(
        scene
            .world
            .colliders()
            .all(|(_, collider)| collider.force().length() > 100.0)
    );
}

/// `TETSKIN_SOAK_FRAMES` makes it longer.
#[test]
fn random_handling_leaves_bodies_sound_and_memory_bounded() {
    let _alone = ALONE.lock();
    let frames = std::env::var("TETSKIN_SOAK_FRAMES").map_or(600, |frames| frames.parse().unwrap());
    let text = "[[body]]\nmesh = 'builtin:cube'\nsize = 0.15\nposition = [0, 0.08, 0]\ntear_strain = 0.5\n\
                [[body]]\nmesh = 'builtin:cube'\nsize = 0.1\nposition = [0.03, 0.25, 0]\nmaterial = 'jelly'\n\
                [[collider]]\nshape = 'sphere'\nradius = 0.05\nposition = [0.15, 0, 0]";
    let (mut scene, mut random) = (Scene::from_toml(text, "").unwrap(), common::Random(11));
    let (start, mut history, mut grab) =
        (scene.world.clone(), History::with_max_bytes(8 << 20), None);
    let held = || COUNTED.stats().bytes_allocated - COUNTED.stats().bytes_deallocated;
    let (before, mut peaks, mut done, mut tears) = (held(), [0; 4], [0; 12], 0);
    for frame in 0..frames {
        let mut pick = |count: usize| random.between(0.0, count as f64) as usize;
        let (id, action, choice) = (
            scene.world.bodies().nth(pick(2)).unwrap().0,
            pick(60),
            pick(3),
        );
        let particles: Vec<_> = scene.world.body(id).mesh().particles().collect();
        let particle = particles.get(pick(particles.len())).copied();
        let is_worn_out = scene
            .world
            .bodies()
            .any(|(_, body)| body.mesh().tet_count() > 4000);
        let Some(particle) = particle.filter(|_| !is_worn_out) else {
            history.record(std::mem::replace(&mut scene.world, start.clone()));
            continue;
        };
        if matches!(action, 2 | 3 | 6 | 8) {
            history.record(scene.world.clone());
        }
        let body = scene.world.body_mut(id);
        let (point, first_ring) = (
            body.positions()[particle],
            body.rings().next().map(|ring| ring.0),
        );
        match action {
            0 | 1 => {
                let own = body.grab(point, 0.04);
                body.move_grab(own, point + random.vector() * 0.4);
                grab.replace((id, own))
                    .into_iter()
                    .for_each(|(id, old)| scene.world.body_mut(id).release_grab(old));
            }
            2 => {
                let mode = [CutMode::Exact, CutMode::Split, CutMode::Remove][choice];
                scene.world.cut(
                    &common::plane(point + random.vector() * 0.02, random.vector()),
                    mode,
                );
            }
            3 => drop(
                scene
                    .world
                    .cut(&random.incision(point, 0.1, 0.04), CutMode::Exact),
            ),
            4 => _ = history.undo(&mut scene.world),
            5 => _ = history.redo(&mut scene.world),
            6 if body.rings().count() >= 2 => drop(first_ring.map(|ring| body.remove_ring(ring))),
            6 => {
                let center = body.mesh().bounds().center() + random.vector() * 0.02;
                let mut ring = Ring::new(center, random.vector(), random.between(0.03, 0.07));
                (ring.detail, ring.shape) =
                    (0.4, [RingShape::Band, RingShape::Torus][choice % 2].clone());
                body.add_ring(ring).unwrap();
            }
            7 => first_ring.into_iter().for_each(|ring| {
                body.configure_ring(ring, |ring| {
                    ring.mode = [RingMode::Surface, RingMode::Physical][choice.min(1)]
                })
                .unwrap();
            }),
            8 if body.pins().count() > 0 => body
                .pins()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|pin| body.release_pin(pin)),
            8 => _ = body.pin_where(|at| at.distance(point) < 0.04),
            9 => body.set_self_collision(choice == 0),
            10 => {
                scene.look_mut(id).overlay =
                    [None, Some(Overlay::Strain), Some(Overlay::Displacement)][choice]
            }
            11 => {
                let look = scene.look_mut(id);
                (look.uv_storage, look.smooth) = (
                    [UvStorage::PerParticle, UvStorage::PerWedge][choice % 2],
                    choice > 0,
                );
            }
            _ => {}
        }
        done.get_mut(action)
            .into_iter()
            .for_each(|count| *count += 1);
        let torn = scene.world.tears();
        scene.step();
        tears += scene.world.tears() - torn;
        for vertex in scene.rebuild_skins().flat_map(|(_, skin)| skin.vertices()) {
            let sum = Vec3::from(vertex.position)
                + Vec3::from(vertex.normal)
                + Vec3::from_slice(&vertex.color);
            assert!(sum.is_finite(), "frame {frame}: {vertex:?}");
        }
        scene
            .world
            .bodies()
            .filter(|_| action < 12)
            .for_each(|(_, body)| common::assert_sound(body));
        peaks[4 * frame / frames] =
            peaks[4 * frame / frames].max(held().saturating_sub(before) >> 20);
    }
    println!("{done:?} of each action, {tears} tears, and at most {peaks:?} MiB in each quarter");
    // The peaks are contacts while a grab crushes a body, and a longer run meets rarer ones.
    let most = if frames <= 600 { 64 } else { 128 };
    assert!(tears > 0 && !done.contains(&0) && peaks.iter().all(|&peak| peak < most));
}
