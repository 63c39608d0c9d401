//! A frame with no edit allocates nothing. This is a program of its own, since it counts for all threads.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tetskin::Scene;
use tetskin::glam::DVec3;

#[global_allocator]
static COUNTED: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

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
    let mut scene = Scene::from_toml(SCENE, "").unwrap();
    let hung = scene.world.bodies().last().unwrap().0;
    scene.world.body_mut(hung).grab(DVec3::new(1.0, 0.06, 0.0), 0.05);
    // From outside a pool, rayon's own queue takes a block for every 63 calls.
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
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
    assert!(scene.world.colliders().all(|(_, collider)| collider.force().length() > 100.0));
}
