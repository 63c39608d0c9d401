//! What frames allocate, and what a long session holds. This is a program of its own, since it counts for all threads.

use std::alloc::System;
use std::sync::Mutex;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tetskin::glam::{DVec3, Vec3};
use tetskin::ring::{Ring, RingMode, RingShape};
use tetskin::{
    Body, BodyId, CutMode, GrabId, History, IndexedSkin, Overlay, Scene, UvStorage, World,
};

#[expect(dead_code, reason = "the suite uses the rest")]
#[path = "suite/common.rs"]
mod common;

#[global_allocator]
static COUNTED: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Each test holds this, so that it does not count another's allocations.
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

/// Runs and skins so many frames, and counts their allocations.
fn allocations_in(scene: &mut Scene, indexed: &mut [IndexedSkin], frames: u32) -> usize {
    let before = COUNTED.stats();
    for _ in 0..frames {
        scene.step();
        for ((_, skin), indexed) in scene.rebuild_skins().zip(&mut *indexed) {
            indexed.update(skin);
        }
    }
    let change = COUNTED.stats() - before;
    change.allocations + change.reallocations
}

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
    common::pool(2).install(|| {
        let mut indexed = [IndexedSkin::default(), IndexedSkin::default()];
        // Lists grow until they have held the most contacts that there will be.
        assert!(allocations_in(&mut scene, &mut indexed, 60) > 0);
        assert_eq!(allocations_in(&mut scene, &mut indexed, 60), 0);
    });
    assert!(
        scene
            .world
            .colliders()
            .all(|(_, collider)| collider.force().length() > 100.0)
    );
}

#[test]
fn nor_does_one_of_a_cut_model_on_a_collider() {
    let _alone = ALONE.lock();
    let text = "
        [world]
        sleep = false
        [[body]]
        mesh = 'builtin:peach'
        parts = ['Flesh']
        skin = 'model'
        tets = 200
        position = [0, 0.1, 0]
        [[ring]]
        [[cut]]
        blade = [[-1, 0.17, -1], [-1, 0.17, 1], [1, 0.17, 1], [1, 0.17, -1]]
        [[collider]]
        shape = 'box'
        size = [0.5, 0.2, 0.5]";
    let mut scene = Scene::from_toml(text, "").unwrap();
    common::pool(2).install(|| {
        let mut indexed = [IndexedSkin::default()];
        assert!(allocations_in(&mut scene, &mut indexed, 60) > 0);
        assert_eq!(allocations_in(&mut scene, &mut indexed, 20), 0);
    });
}

#[test]
fn nor_does_one_of_a_rig_or_of_a_body_that_keeps_its_shape() {
    let _alone = ALONE.lock();
    let rabbit = "[[body]]\nmesh = 'builtin:rabbit'\nskin = 'model'\ntets = 300\nhold = 0.5";
    let text = format!(
        "[world]\nsleep = false\n{rabbit}\nanimation = 'Hop'\n{rabbit}\nposition = [1, 0, 0]"
    );
    let mut scene = Scene::from_toml(&text, "").unwrap();
    common::pool(2).install(|| {
        assert!(allocations_in(&mut scene, &mut [], 100) > 0);
        assert_eq!(allocations_in(&mut scene, &mut [], 50), 0);
    });
}

#[test]
fn a_usd_holds_no_more_after_many_frames_than_after_a_few() {
    let _alone = ALONE.lock();
    let folder = tempfile::tempdir().unwrap();
    let text = "[[body]]\nmesh = 'builtin:rabbit'\ntets = 300\nanimation = 'Hop'";
    let mut scene = Scene::from_toml(text, "").unwrap();
    let mut export = tetskin::AnimationExport::start(folder.path().join("a.usda"), &scene).unwrap();
    let mut held_after = |frames: u32| {
        for _ in 0..frames {
            export.add(&mut scene).unwrap();
            scene.step();
        }
        let stats = COUNTED.stats();
        stats.bytes_allocated as isize - stats.bytes_deallocated as isize
    };
    let early = held_after(90);
    // A frame's text is about 20 kB.
    assert!(held_after(360) - early < 20_000);
}

/// Something that a user may do between two frames.
#[derive(Clone, Copy)]
enum Action {
    Grab,
    Slice,
    Incise,
    Undo,
    Redo,
    AddOrRemoveRing,
    SetRingMode,
    PinOrRelease,
    SetSelfCollision,
    SetOverlay,
    SetShading,
}

/// Each frame draws a number below `ROLLS`, and does nothing if that is past the end of this list.
const ACTIONS: [Action; 12] = [
    Action::Grab,
    Action::Grab,
    Action::Slice,
    Action::Incise,
    Action::Undo,
    Action::Redo,
    Action::AddOrRemoveRing,
    Action::SetRingMode,
    Action::PinOrRelease,
    Action::SetSelfCollision,
    Action::SetOverlay,
    Action::SetShading,
];
const ROLLS: usize = 60;

/// A scene that is handled at random.
struct Session {
    scene: Scene,
    history: History,
    random: common::Random,
    grab: Option<(BodyId, GrabId)>,
}

impl Session {
    /// A random number below `count`.
    fn pick(&mut self, count: usize) -> usize {
        self.random.between(0.0, count as f64) as usize
    }

    /// Acts on a body near `point`. `choice` is below 3, and picks among the action's variants.
    fn act(&mut self, action: Action, id: BodyId, point: DVec3, choice: usize) {
        let Self {
            scene,
            history,
            random,
            grab,
        } = self;
        if matches!(
            action,
            Action::Slice | Action::Incise | Action::AddOrRemoveRing | Action::PinOrRelease
        ) {
            history.record(scene.world.clone());
        }
        let body = scene.world.body_mut(id);
        match action {
            Action::Grab => {
                let new = body.grab(point, 0.04);
                body.move_grab(new, point + random.vector() * 0.4);
                if let Some((id, old)) = grab.replace((id, new)) {
                    scene.world.body_mut(id).release_grab(old);
                }
            }
            Action::Slice => {
                let mode = [CutMode::Exact, CutMode::Split, CutMode::Remove][choice];
                let blade = common::plane(point + random.vector() * 0.02, random.vector());
                scene.world.cut(&blade, mode);
            }
            Action::Incise => {
                let blade = random.incision(point, 0.1, 0.04);
                scene.world.cut(&blade, CutMode::Exact);
            }
            Action::Undo => {
                history.undo(&mut scene.world);
            }
            Action::Redo => {
                history.redo(&mut scene.world);
            }
            Action::AddOrRemoveRing => add_or_remove_ring(body, random, choice),
            Action::SetRingMode => {
                let mode = [RingMode::Surface, RingMode::Physical][choice.min(1)];
                let first = body.rings().next().map(|(ring, _)| ring);
                if let Some(ring) = first {
                    body.configure_ring(ring, |ring| ring.mode = mode).unwrap();
                }
            }
            Action::PinOrRelease => pin_or_release(body, point),
            Action::SetSelfCollision => body.set_self_collision(choice == 0),
            Action::SetOverlay => {
                let overlays = [None, Some(Overlay::Strain), Some(Overlay::Displacement)];
                scene.look_mut(id).overlay = overlays[choice];
            }
            Action::SetShading => {
                let look = scene.look_mut(id);
                look.uv_storage = [UvStorage::PerParticle, UvStorage::PerWedge][choice % 2];
                look.smooth = choice > 0;
            }
        }
    }
}

/// Adds a ring, or removes the first if there are two already.
fn add_or_remove_ring(body: &mut Body, random: &mut common::Random, choice: usize) {
    if body.rings().count() >= 2 {
        let (first, _) = body.rings().next().unwrap();
        body.remove_ring(first);
    } else {
        let center = body.mesh().bounds().center() + random.vector() * 0.02;
        let mut ring = Ring::new(center, random.vector(), random.between(0.03, 0.07));
        ring.detail = 0.4;
        ring.shape = [RingShape::Band, RingShape::Torus][choice % 2].clone();
        body.add_ring(ring).unwrap();
    }
}

/// Releases every pin, or pins the flesh around `point` if there is none.
fn pin_or_release(body: &mut Body, point: DVec3) {
    let pins: Vec<_> = body.pins().collect();
    if pins.is_empty() {
        body.pin_where(|at| at.distance(point) < 0.04);
    }
    for pin in pins {
        body.release_pin(pin);
    }
}

/// Cuts only add tets, so the session starts again once a body has this many.
fn is_too_finely_cut(world: &World) -> bool {
    world
        .bodies()
        .any(|(_, body)| body.mesh().tet_count() > 4000)
}

fn assert_skins_are_finite(scene: &mut Scene, frame: usize) {
    for vertex in scene.rebuild_skins().flat_map(|(_, skin)| skin.vertices()) {
        let sum = Vec3::from(vertex.position)
            + Vec3::from(vertex.normal)
            + Vec3::from_slice(&vertex.color);
        assert!(sum.is_finite(), "frame {frame}: {vertex:?}");
    }
}

/// `TETSKIN_SOAK_FRAMES` makes it longer.
#[test]
fn random_handling_leaves_bodies_sound_and_memory_bounded() {
    let _alone = ALONE.lock();
    let frames = std::env::var("TETSKIN_SOAK_FRAMES").map_or(600, |frames| frames.parse().unwrap());
    let text = "[[body]]\nmesh = 'builtin:cube'\nsize = 0.15\nposition = [0, 0.08, 0]\ntear_strain = 0.5\n\
                [[body]]\nmesh = 'builtin:cube'\nsize = 0.1\nposition = [0.03, 0.25, 0]\nmaterial = 'jelly'\n\
                [[collider]]\nshape = 'sphere'\nradius = 0.05\nposition = [0.15, 0, 0]";
    let mut session = Session {
        scene: Scene::from_toml(text, "").unwrap(),
        history: History::with_max_bytes(8 << 20),
        random: common::Random(11),
        grab: None,
    };
    let start = session.scene.world.clone();
    let held = || COUNTED.stats().bytes_allocated - COUNTED.stats().bytes_deallocated;
    let before = held();
    let mut peaks = [0; 4];
    let mut done = [0; ACTIONS.len()];
    let mut tears = 0;
    for frame in 0..frames {
        let which = session.pick(2);
        let roll = session.pick(ROLLS);
        let choice = session.pick(3);
        let (id, body) = session.scene.world.bodies().nth(which).unwrap();
        let particles: Vec<_> = body.mesh().particles().collect();
        let place = session.pick(particles.len());
        if particles.is_empty() || is_too_finely_cut(&session.scene.world) {
            let spent = std::mem::replace(&mut session.scene.world, start.clone());
            session.history.record(spent);
            continue;
        }
        let point = session.scene.world.body(id).positions()[particles[place]];
        let action = ACTIONS.get(roll).copied();
        if let Some(action) = action {
            session.act(action, id, point, choice);
            done[roll] += 1;
        }

        let scene = &mut session.scene;
        let torn = scene.world.tears();
        scene.step();
        tears += scene.world.tears() - torn;
        assert_skins_are_finite(scene, frame);
        if action.is_some() {
            for (_, body) in scene.world.bodies() {
                common::assert_sound(body);
            }
        }
        let quarter = 4 * frame / frames;
        peaks[quarter] = peaks[quarter].max(held().saturating_sub(before) >> 20);
    }
    println!("{done:?} of each action, {tears} tears, and at most {peaks:?} MiB in each quarter");
    // The peaks are contacts while a grab crushes a body, and a longer run meets rarer ones.
    let most = if frames <= 600 { 64 } else { 128 };
    assert!(tears > 0);
    assert!(!done.contains(&0));
    assert!(peaks.iter().all(|&peak| peak < most));
}
