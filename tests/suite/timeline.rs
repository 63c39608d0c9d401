//! Scripts, cuts and names that are made in code.

use std::mem::{Discriminant, discriminant};

use tetskin::glam::{DVec3, dvec3};
use tetskin::ring::{Ring, RingMode};
use tetskin::{
    Blade, BodyId, Collider, ColliderId, ColliderScript, CutMode, Motion, Object, PinId, PinScript,
    RingId, RingScript, Scene, ScheduledCut, Shape,
};

use crate::cli::folder_with;
use crate::common::{assert_mentions, exposed_triangles, guillotine};

const BODY: &str = "
[world]
ground = false
substeps = 20
[[body]]
mesh = 'builtin:cube'
";

/// With `BODY`, the file for what `Rig::scripted` builds.
const SCRIPTS: &str = "
[[body.pin]]
name = 'clamp'
tag = 5
path = [[2, 0, 0, 0], [6, 0, 0.02, 0]]
until = 9
[[collider]]
name = 'probe'
shape = 'sphere'
radius = 0.05
velocity = [0.3, 0, 0]
position = [-0.2, 0.1, 0]
[[ring]]
mode = 'physical'
position = [0, 0, 0]
radius = 0.14
frame = 1
frames = 4
until = 20
[[cut]]
frame = 5
frames = 2
mode = 'split'
blade = [[-1, -0.08, -1], [-1, -0.08, 1], [1, -0.08, 1], [1, -0.08, -1]]
";

/// A cube with a pin on its top, a ring around it and a ball beside it.
struct Rig {
    scene: Scene,
    body: BodyId,
    pin: PinId,
    ball: ColliderId,
    ring: RingId,
}

impl Rig {
    /// With no scripts and no names.
    fn new() -> Self {
        let mut scene = Scene::from_toml(BODY, "").unwrap();
        let (body, cube) = scene.world.bodies().next().unwrap();
        let top = cube.mesh().particles_tagged(5);
        let pin = scene.world.body_mut(body).pin(top);
        let ring = add_physical_ring(&mut scene, body, 0.0);
        let mut ball = Collider::new(Shape::Sphere(0.05)).unwrap();
        ball.set_pose(dvec3(-0.2, 0.1, 0.0), ball.rotation());
        let ball = scene.world.add_collider(ball);
        Self {
            scene,
            body,
            pin,
            ball,
            ring,
        }
    }

    fn scripted() -> Self {
        let mut rig = Self::new();
        let scene = &mut rig.scene;

        let mut lift = PinScript::new(Motion::path([(2.0, [0.0; 3]), (6.0, [0.0, 0.02, 0.0])]));
        lift.until = Some(9);
        scene.script_pin(rig.body, rig.pin, lift).unwrap();
        scene
            .set_name(Object::Pin(rig.body, rig.pin), "clamp")
            .unwrap();

        let push = ColliderScript::new(Motion::steady([0.3, 0.0, 0.0]));
        scene.script_collider(rig.ball, push).unwrap();
        scene.set_name(Object::Collider(rig.ball), "probe").unwrap();

        let mut tighten = RingScript::new(1, 4);
        tighten.until = Some(20);
        scene.script_ring(rig.body, rig.ring, tighten).unwrap();

        let edge = |x: f64| [[x, -0.08, -1.0], [x, -0.08, 1.0]];
        let mut cut = ScheduledCut::new(Blade::sweep(edge(-1.0), edge(1.0)), 5);
        cut.frames = 2;
        cut.mode = CutMode::Split;
        scene.schedule_cut(cut).unwrap();
        rig
    }

    fn pinned_point(&self) -> DVec3 {
        let body = self.scene.world.body(self.body);
        body.positions()[body.pinned_particles(self.pin)[0].index()]
    }
}

fn add_physical_ring(scene: &mut Scene, body: BodyId, height: f64) -> RingId {
    let mut ring = Ring::new(DVec3::Y * height, DVec3::Y, 0.14);
    ring.mode = RingMode::Physical;
    scene.world.body_mut(body).add_ring(ring).unwrap()
}

fn step(scene: &mut Scene, frames: u32) {
    for _ in 0..frames {
        scene.step();
    }
}

fn reopened(scene: &mut Scene) -> Scene {
    let folder = folder_with(&[]);
    let path = folder.path().join("scene.toml");
    scene.save(&path).unwrap();
    Scene::open(&path).unwrap()
}

/// Each name, with the kind of thing that has it. The ids of two scenes differ, so they are left out.
fn names_by_kind(scene: &Scene) -> Vec<(Discriminant<Object>, &str)> {
    scene
        .names()
        .map(|(object, name)| (discriminant(&object), name))
        .collect()
}

fn assert_same_scripts_and_names(ours: &Scene, theirs: &Scene) {
    assert_eq!(names_by_kind(ours), names_by_kind(theirs));
    let ours = ours.timeline();
    let theirs = theirs.timeline();
    assert!(
        ours.pins()
            .map(|(.., script)| script)
            .eq(theirs.pins().map(|(.., script)| script))
    );
    assert!(ours.colliders().eq(theirs.colliders()));
    assert!(
        ours.rings()
            .map(|(.., script)| script)
            .eq(theirs.rings().map(|(.., script)| script))
    );
    assert!(ours.cuts().eq(theirs.cuts()));
}

fn tension_names(scene: &Scene) -> Vec<String> {
    scene.tensions().into_keys().collect()
}

#[test]
fn a_scene_built_in_code_runs_as_its_file_does() {
    let mut built = Rig::scripted();
    let mut read = Scene::from_toml(&format!("{BODY}{SCRIPTS}"), "").unwrap();
    assert_same_scripts_and_names(&built.scene, &read);
    for _ in 0..10 {
        built.scene.step();
        read.step();
        assert_eq!(built.scene.forces(), read.forces());
        assert_eq!(built.scene.tensions(), read.tensions());
    }
    let body = built.scene.world.body(built.body);
    assert_eq!(body.positions(), read.world.body(built.body).positions());
    assert!(!exposed_triangles(body.mesh()).is_empty());
    assert_eq!(body.pins().count(), 0);
}

#[test]
fn what_is_built_in_code_saves_and_reopens() {
    let mut scene = Rig::scripted().scene;
    step(&mut scene, 3);
    let again = reopened(&mut scene);
    assert_same_scripts_and_names(&scene, &again);

    // By now the cut is over, and the pin has let go. Only the pin's name keeps it in the file.
    step(&mut scene, 7);
    let again = reopened(&mut scene);
    assert_eq!(again.timeline().cuts().count(), 0);
    assert!(again.forces().into_keys().eq(["clamp", "probe"]));
}

#[test]
fn names_need_no_script_and_can_be_shared_changed_and_removed() {
    let mut rig = Rig::new();
    let scene = &mut rig.scene;
    let pin = Object::Pin(rig.body, rig.pin);
    let ball = Object::Collider(rig.ball);
    let ring = Object::Ring(rig.body, rig.ring);
    assert!(scene.forces().is_empty());
    assert!(scene.tensions().is_empty());

    scene.set_name(pin, "tools").unwrap();
    scene.set_name(ball, "tools").unwrap();
    scene.set_name(ring, "cuff").unwrap();
    step(scene, 2);
    assert!(scene.named("tools").eq([pin, ball]));
    let on_pin = scene.world.body(rig.body).pin_force(rig.pin);
    let on_ball = scene.world.collider(rig.ball).unwrap().force();
    assert_ne!(on_pin, DVec3::ZERO);
    assert_eq!(scene.forces()["tools"], on_pin + on_ball);
    assert_eq!(tension_names(scene), ["cuff"]);
    assert_eq!(scene.timeline().pins().count(), 0);

    scene.set_name(pin, "clamp").unwrap();
    assert_eq!(scene.name(pin), Some("clamp"));
    assert_eq!(scene.remove_name(ball).as_deref(), Some("tools"));
    assert_eq!(scene.named("tools").next(), None);
    assert_eq!(
        names_by_kind(&reopened(scene)),
        [(discriminant(&pin), "clamp"), (discriminant(&ring), "cuff")]
    );
}

#[test]
fn rings_with_no_name_are_numbered_in_the_order_that_they_were_scripted() {
    let mut rig = Rig::new();
    let scene = &mut rig.scene;
    let upper = add_physical_ring(scene, rig.body, 0.08);
    for ring in [upper, rig.ring, upper] {
        scene
            .script_ring(rig.body, ring, RingScript::new(0, 1))
            .unwrap();
    }
    assert_eq!(tension_names(scene), ["ring0", "ring1"]);
    scene
        .set_name(Object::Ring(rig.body, upper), "cuff")
        .unwrap();
    assert_eq!(tension_names(scene), ["cuff", "ring1"]);
}

#[test]
fn a_pin_that_is_scripted_part_way_carries_on_from_where_it_is() {
    let mut rig = Rig::new();
    step(&mut rig.scene, 5);
    let start = rig.pinned_point();
    let slide = PinScript::new(Motion::steady([0.6, 0.0, 0.0]));
    rig.scene.script_pin(rig.body, rig.pin, slide).unwrap();
    step(&mut rig.scene, 2);
    assert!(
        rig.pinned_point()
            .abs_diff_eq(start + DVec3::X * 0.02, 1e-9)
    );
}

#[test]
fn what_is_taken_off_the_timeline_does_not_happen() {
    let mut rig = Rig::scripted();
    let start = rig.pinned_point();
    let scene = &mut rig.scene;
    for object in [
        Object::Pin(rig.body, rig.pin),
        Object::Collider(rig.ball),
        Object::Ring(rig.body, rig.ring),
    ] {
        assert!(scene.remove_script(object));
        assert!(!scene.remove_script(object));
    }
    let (cut, _) = scene.timeline().cuts().next().unwrap();
    assert_eq!(scene.remove_cut(cut).unwrap().frame, 5);
    assert_eq!(scene.remove_cut(cut), None);
    let later = scene.schedule_cut(ScheduledCut::new(guillotine(0.01), 100));
    assert_ne!(later.unwrap(), cut);

    step(scene, 10);
    assert_eq!(scene.world.body(rig.body).piece_count(), 1);
    assert_eq!(scene.world.collider(rig.ball).unwrap().position().x, -0.2);
    assert!(scene.forces().into_keys().eq(["clamp", "probe"]));
    assert!(rig.pinned_point().abs_diff_eq(start, 1e-9));
}

#[test]
fn invalid_scripts_are_refused_and_change_nothing() {
    let mut rig = Rig::scripted();
    let scene = &mut rig.scene;
    let before = scene.clone();
    let still = DVec3::ZERO;
    for (motion, complaint) in [
        (Motion::path([(5.0, still), (5.0, still)]), "must rise"),
        (Motion::path([(5.0, still), (4.0, still)]), "must rise"),
        (Motion::path([(-1.0, still)]), "must rise"),
        (Motion::path([(f64::INFINITY, still)]), "finite"),
        (Motion::path([(1.0, DVec3::NAN)]), "finite"),
        (Motion::steady(DVec3::INFINITY), "finite"),
    ] {
        let refused = scene.script_pin(rig.body, rig.pin, PinScript::new(motion.clone()));
        assert_mentions(refused.unwrap_err(), &[complaint]);
        let refused = scene.script_collider(rig.ball, ColliderScript::new(motion));
        assert_mentions(refused.unwrap_err(), &[complaint]);
    }

    let refused = scene.script_ring(rig.body, rig.ring, RingScript::new(0, 0));
    assert_mentions(refused.unwrap_err(), &["`frames`"]);

    let mut instant = ScheduledCut::new(guillotine(0.0), 0);
    instant.frames = 0;
    for (cut, complaint) in [
        (instant, "`frames`"),
        (ScheduledCut::new(guillotine(f64::NAN), 0), "finite"),
        (
            ScheduledCut::new(guillotine(0.0).unfinished(), 0),
            "unfinished",
        ),
    ] {
        assert_mentions(scene.schedule_cut(cut).unwrap_err(), &[complaint]);
    }
    assert_same_scripts_and_names(scene, &before);
}

#[test]
fn an_object_that_is_not_there_takes_no_script_or_name() {
    let rig = Rig::new();
    let mut empty = Scene::default();
    for refused in [
        empty.script_pin(rig.body, rig.pin, PinScript::default()),
        empty.script_collider(rig.ball, ColliderScript::default()),
        empty.script_ring(rig.body, rig.ring, RingScript::new(0, 1)),
        empty.set_name(Object::Collider(rig.ball), "probe"),
    ] {
        assert_mentions(refused.unwrap_err(), &["not in the scene"]);
    }
}

#[test]
fn the_largest_frames_run_and_save() {
    let text = BODY.replace(
        "[world]",
        &format!("[world]\nframe = {}", (1_u64 << 53) - 2),
    );
    let mut scene = Scene::from_toml(&format!("{text}{SCRIPTS}"), "").unwrap();
    let (body, ring, _) = scene.timeline().rings().next().unwrap();
    let mut tighten = RingScript::new(u64::MAX, u32::MAX);
    tighten.until = Some(u64::MAX);
    scene.script_ring(body, ring, tighten.clone()).unwrap();
    let mut cut = ScheduledCut::new(guillotine(0.01), u64::MAX);
    cut.frames = u32::MAX;
    scene.schedule_cut(cut.clone()).unwrap();

    step(&mut scene, 2);
    let again = reopened(&mut scene);
    assert_eq!(again.world.frame(), 1 << 53);
    assert!(
        again
            .timeline()
            .rings()
            .map(|(.., script)| script)
            .eq([&tighten])
    );
    assert!(again.timeline().cuts().map(|(_, cut)| cut).eq([&cut]));
}
