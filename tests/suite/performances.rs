//! What a recorded performance is made of: grabs, pins and colliders that come and go, and strokes with
//! their own timing. It must be the same when it is saved half way, and when it is scrubbed.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{
    Collider, ColliderScript, Item, Object, Patch, PinScript, Playback, Scene, ScheduledGrab, Shape,
};

use crate::cli::{folder_with, json_of};
use crate::common::*;
use crate::resuming::{assert_same, reopened};
use crate::scene_keys::{WEIGHTLESS, assert_refused, scene_of};

/// It spans 0.12 x 0.04 x 0.08 m, stands on the origin, and has cells of 20 mm.
const BLOCK: &str = "[[body]]\nmesh = 'builtin:box'\nsides = [0.12, 0.04, 0.08]\ntets = 288\n";
const BASE: &str = "[[body.pin]]\nname = 'base'\nmin = [-1, -1, -1]\nmax = [1, 0, 1]\n";

/// One of each kind of event, which overlap in time.
const EVENTS: &str = "
[[body.pin]]
name = 'forceps'
rest = [[-0.06, 0.04, -0.04], [-0.06, 0.04, -0.02]]
radius = 0.005
frame = 4
until = 22
path = [[4, 0, 0, 0], [14, -0.01, 0.005, 0]]

[[collider]]
name = 'probe'
shape = 'sphere'
radius = 0.015
position = [-0.02, 0.056, 0.02]
frame = 9
until = 20
path = [[9, 0, 0, 0], [15, 0, -0.006, 0]]

[[collider]]
name = 'weight'
shape = 'sphere'
radius = 0.015
position = [-0.02, 0.054, -0.02]

[[cut]]
frame = 6
edges = [
    [[0.013, 0.05, -1], [0.013, 0.05, 1]],
    [[0.013, 0.03, -1], [0.013, 0.03, 1]],
    [[0.015, 0.012, -1], [0.015, 0.012, 1]],
]
arrivals = [1, 6]

[[grab]]
name = 'hand'
at = [0.03, 0.04, 0]
radius = 0.035
frame = 2
until = 24
path = [[2, 0, 0, 0], [20, 0.015, 0.01, 0]]

[[grab]]
rest = [0.06, 0.04, 0.04]
radius = 0.025
frame = 15
velocity = [0, 0.02, 0]
";
const LAST_FRAME: u64 = 27;

/// The performance at each of its frames, in an unbroken run.
fn every_frame() -> Vec<Scene> {
    let mut scene = scene_of(&[BLOCK, BASE, EVENTS]);
    assert_eq!(scene.warnings(), [""; 0]);
    let mut frames = vec![scene.clone()];
    for _ in 0..LAST_FRAME {
        scene.step();
        frames.push(scene.clone());
    }
    frames
}

#[track_caller]
fn assert_same_flesh(found: &Scene, expected: &Scene, label: &str) {
    assert_eq!(found.world.frame(), expected.world.frame(), "{label}");
    let [found, expected] = [found, expected].map(|scene| first_body(&scene.world));
    assert!(found.positions() == expected.positions(), "{label}");
    assert!(found.velocities() == expected.velocities(), "{label}");
}

#[test]
fn each_event_acts_from_its_frame_until_it_lets_go() {
    let frames = every_frame();
    let frames_when = |test: &dyn Fn(&Scene) -> bool| {
        let first = frames.iter().position(test).unwrap();
        first..=frames.iter().rposition(test).unwrap()
    };
    let [hand, forceps, probe] = ["hand", "forceps", "probe"].map(|name| frames[0].find(name));
    let (Ok(Item::Grab(body, hand)), Ok(Item::Pin(_, forceps)), Ok(Item::Collider(probe))) =
        (hand, forceps, probe)
    else {
        panic!("what is yet to come can be found by its name");
    };
    let is_held = |scene: &Scene| scene.world.body(body).grabs().any(|own| own == hand);
    assert_eq!(frames_when(&is_held), 3..=24);
    let is_pinned = |scene: &Scene| !scene.world.body(body).pinned_particles(forceps).is_empty();
    assert_eq!(frames_when(&is_pinned), 5..=22);
    let is_probed = |scene: &Scene| scene.world.collider(probe).is_some();
    assert_eq!(frames_when(&is_probed), 10..=20);

    let pressed = frames[18].world.collider(probe).unwrap();
    assert_close(pressed.position().y, 0.05, 1e-9);
    assert!(pressed.force().y > 0.0);
    let [before, after] = [4, 18].map(|frame| frames[frame].world.body(body));
    for &particle in after.pinned_particles(forceps) {
        let shift = after.positions()[particle] - before.positions()[particle];
        assert!(shift.abs_diff_eq(dvec3(-0.01, 0.005, 0.0), 1e-6), "{shift}");
    }
}

#[test]
fn a_performance_that_is_saved_part_way_ends_with_the_same_bytes() {
    let frames = every_frame();
    let last = frames.last().unwrap();
    // These are before, at and after the frames where an event begins or ends.
    for scene in [0, 2, 3, 4, 5, 8, 9, 10, 12, 15, 16, 20, 21, 22, 24, 25].map(|at| &frames[at]) {
        let label = format!("saved at frame {}", scene.world.frame());
        let mut copy = reopened(&mut scene.clone());
        while copy.world.frame() < LAST_FRAME {
            copy.step();
        }
        assert_same_flesh(&copy, last, &label);
        for name in ["base", "weight"] {
            assert_eq!(copy.forces()[name], last.forces()[name], "{label}");
        }
    }
}

#[test]
fn scrubbing_gives_the_bytes_of_an_unbroken_run() {
    let frames = every_frame();
    let mut scene = frames[0].clone();
    let mut playback = Playback::new(&scene);
    for frame in [20, 3, 27, 10, 10, 11, 0, 23, 7, 16] {
        playback.seek(&mut scene, frame);
        assert_same(&scene, &frames[frame as usize], &format!("at {frame}"));
    }
}

/// Snapshots are spaced by the time that stepping takes, so this plays until there are enough.
#[test]
fn snapshots_are_thinned_to_stay_under_the_cap_and_still_give_the_same_bytes() {
    let mut scene = scene_of(&[BLOCK, BASE, EVENTS]);
    let mut playback = Playback::new(&scene);
    while playback.bytes() == 0 {
        playback.step(&mut scene);
    }
    let cap = 3 * playback.bytes();
    while playback.bytes() <= 2 * cap {
        playback.step(&mut scene);
    }
    let middle = scene.clone();
    playback.set_max_bytes(cap);
    while scene.world.frame() < 2 * middle.world.frame() {
        assert!((1..=cap).contains(&playback.bytes()));
        playback.step(&mut scene);
    }
    let last = scene.clone();
    for expected in [&middle, &last] {
        playback.seek(&mut scene, expected.world.frame());
        assert_same(&scene, expected, "after thinning");
        assert!(playback.bytes() <= cap);
    }
    playback.set_max_bytes(0);
    assert_eq!(playback.bytes(), 0);
}

#[test]
fn an_edit_of_the_past_plays_as_if_it_had_always_been_there() {
    let mut scene = scene_of(&[BLOCK, BASE, EVENTS]);
    let mut expected = scene.clone();
    let hand = scene.find("hand").unwrap();
    let (cut, _) = scene.timeline().cuts().next().unwrap();
    expected.remove_cut(cut);
    run_scene(&mut expected, 20);

    let mut playback = Playback::new(&scene);
    playback.seek(&mut scene, 20);
    scene.remove_cut(cut);
    playback.forget_after(&mut scene, 6);
    assert!(scene.world.frame() <= 6);
    playback.seek(&mut scene, 20);
    assert_same(&scene, &expected, "with no cut");
    assert!(scene.has(hand));
}

#[test]
fn a_grab_carries_a_body_along_its_path_and_then_drops_it() {
    let grab = "[[grab]]\nrest = [0, 0.04, 0]\nradius = 0.05\nframe = 5\nuntil = 70\n\
        path = [[5, 0, 0, 0], [25, 0, 0.2, 0]]";
    let mut scene = scene_of(&[BLOCK, grab]);
    run_scene(&mut scene, 70);
    let height = first_body(&scene.world).center_of_mass().y;
    // It hangs from a spring, which stretches by up to 4 mm.
    assert!((0.214..0.22).contains(&height), "{height}");
    run_scene(&mut scene, 6);
    let fall = height - first_body(&scene.world).center_of_mass().y;
    assert_close(fall, G * 0.1 * 0.1 / 2.0, 0.05);
}

/// A slit at x = 0.01, from the top down to this height.
fn slit(frame: u64, bottom: f64) -> String {
    format!(
        "[[cut]]\nframe = {frame}\n\
         blade = [[0.01, 1, -1], [0.01, 1, 1], [0.01, {bottom}, 1], [0.01, {bottom}, -1]]\n"
    )
}

/// How far the two lips of that slit have gone along X, at the middle of the top.
fn lip_shifts(scene: &Scene) -> [f64; 2] {
    let body = first_body(&scene.world);
    let rest = body.mesh().positions();
    let mut shifts: Vec<_> = (body.mesh().particles())
        .filter(|&p| rest[p].distance(dvec3(0.01, 0.04, 0.0)) < 1e-6)
        .map(|p| body.positions()[p].x - rest[p].x)
        .collect();
    shifts.sort_by(f64::total_cmp);
    shifts.try_into().unwrap()
}

#[test]
fn a_grab_or_a_pin_beside_an_incision_retracts_only_its_own_lip() {
    for table in ["[[grab]]", "[[body.pin]]"] {
        for key in ["at", "rest"] {
            let hold = format!(
                "{table}\n{key} = [0.014, 0.039, 0]\nradius = 0.022\nframe = 2\n\
                 path = [[2, 0, 0, 0], [12, 0.012, 0, 0]]\n"
            );
            let mut scene = scene_of(&[WEIGHTLESS, BLOCK, BASE, &hold, &slit(0, 0.005)]);
            run_scene(&mut scene, 25);
            assert_eq!(first_body(&scene.world).piece_count(), 1);
            let [far, near] = lip_shifts(&scene);
            assert!(near > 0.006, "{table} {key}: {near}");
            assert!(far.abs() < 0.002, "{table} {key}: {far}");
        }
    }
}

#[test]
fn a_grab_keeps_its_flesh_through_a_cut_and_takes_only_the_pieces_that_it_holds() {
    let shifts_when_held_at = |x: f64| {
        let grab = format!(
            "[[grab]]\nat = [{x}, 0.02, 0]\nradius = 0.035\n\
             path = [[5, 0, 0, 0], [25, 0.1, 0, 0]]\n"
        );
        let mut scene = scene_of(&[WEIGHTLESS, BLOCK, &grab, &slit(3, -1.0)]);
        run_scene(&mut scene, 45);
        let mut pieces = first_body(&scene.world).pieces();
        pieces.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        [pieces[0].center.x + 0.025, pieces[1].center.x - 0.035]
    };
    let [left, taken] = shifts_when_held_at(0.06);
    assert!(left.abs() < 0.001, "{left}");
    assert_close(taken, 0.1, 0.05);
    for taken in shifts_when_held_at(0.02) {
        assert_close(taken, 0.1, 0.05);
    }
}

#[test]
fn a_strokes_moves_are_made_at_their_arrivals() {
    let cut = "[[cut]]\nframe = 3\narrivals = [0, 4, 4]\nedges = [
        [[0.01, 0.05, -1], [0.01, 0.05, 1]], [[0.01, 0.02, -1], [0.01, 0.02, 1]],
        [[0.01, 0.01, -1], [0.01, 0.01, 1]], [[0.01, -0.01, -1], [0.01, -0.01, 1]]]";
    let mut scene = scene_of(&[WEIGHTLESS, BLOCK, cut]);
    for frame in 0..10 {
        scene.step();
        let faces = exposed_triangles(first_body(&scene.world).mesh());
        let depth = faces.into_iter().map(area).sum::<f64>() / (2.0 * 0.08);
        let expected = match frame {
            0..3 => 0.0..=0.0,
            3..7 => 0.005..=0.0201,
            _ => 0.0399..=0.0401,
        };
        assert!(expected.contains(&depth), "{depth} after step {frame}");
    }
}

#[test]
fn tough_flesh_holds_a_stroke_back_unless_it_is_not_resisted() {
    // The edge goes 15 mm into flesh that takes 8 kN to cut.
    let cut = "[[cut]]\nname = 'knife'\nframe = 0\nframes = 20
        blade = [[0.01, 0.045, -1], [0.01, 0.045, 1], [0.01, 0.025, 1], [0.01, 0.025, -1]]\n";
    for is_resisted in [true, false] {
        let keys = format!("{cut}resisted = {is_resisted}");
        let mut scene = scene_of(&[WEIGHTLESS, BLOCK, "toughness = 1e5\n", BASE, &keys]);
        let mut scene = reopened(&mut scene);
        run_scene(&mut scene, 18);
        assert_eq!(scene.forces()["knife"].y > 0.0, is_resisted);
        run_scene(&mut scene, 3);
        let faces = exposed_triangles(first_body(&scene.world).mesh());
        assert_eq!(faces.is_empty(), is_resisted);
    }
}

#[test]
fn mistakes_in_events_are_named() {
    let point = "at = [0, 0, 0]\nradius = 0.1\n";
    for (keys, mention) in [
        ("frame = 1", "`at` or a `rest`"),
        ("at = [0, 0, 0]", "`radius` is missing"),
        ("at = [0, 0, 0]\nradius = 0", "`radius` must be above 0"),
        ("at = [0, 0, 0]\nradius = nan", "`radius` must be above 0"),
        ("at = []\nradius = 1", "`at` needs a finite point"),
        ("at = [[0, 0, 0], [1, 0, 0]]\nradius = 1", "one point"),
        (&format!("{point}rest = [0, 0, 0]"), "not both"),
        (&format!("{point}body = 1"), "`body`"),
        (
            &format!("{point}path = [[2, 0, 0, 0], [1, 0, 0, 0]]"),
            "rise",
        ),
    ] {
        assert_refused(&[BLOCK, "[[grab]]\n", keys], &["line", mention]);
    }
    assert_refused(&[BLOCK, BASE, "radius = 0.1"], &["`radius` needs"]);
    let cut = slit(0, 0.0);
    assert_refused(
        &[BLOCK, &cut, "arrivals = [1, 2]"],
        &["`arrivals`", "has 2"],
    );
    assert_refused(&[BLOCK, &cut, "arrivals = [1]\nframes = 2"], &["not both"]);
    assert_refused(
        &[BLOCK, BASE, &EVENTS.replace("[1, 6]", "[6, 1]")],
        &["must not fall"],
    );
    assert_refused(&[BLOCK, "[timeline]\nstart = 5\nend = 5"], &["`end`", "5"]);

    for table in ["[[grab]]\n", "[[body.pin]]\n"] {
        let scene = scene_of(&[BLOCK, table, point, "frame = 5\nuntil = 5"]);
        assert_mentions(scene.warnings().concat(), &["lets go before"]);
    }
}

#[test]
fn a_program_can_schedule_events_but_not_in_the_past_or_on_a_body_that_has_gone() {
    let mut scene = scene_of(&[BLOCK]);
    let (body, _) = scene.world.bodies().next().unwrap();
    run_scene(&mut scene, 3);
    let patch = Patch::at_rest(DVec3::Y * 0.04, 0.03);
    let ball = Collider::new(Shape::Sphere(0.01)).unwrap().at(DVec3::Y);
    let mut pin = PinScript::default();
    let mut visit = ColliderScript::default();
    assert_mentions(
        scene.schedule_pin(body, pin.clone()).unwrap_err(),
        &["patch"],
    );
    pin.patch = Some(patch.clone());
    assert_mentions(
        scene.schedule_pin(body, pin.clone()).unwrap_err(),
        &["3 already"],
    );
    let error = scene
        .schedule_collider(ball.clone(), visit.clone())
        .unwrap_err();
    assert_mentions(error, &["3 already"]);

    pin.frame = 4;
    visit.frame = 4;
    let pin = scene.schedule_pin(body, pin).unwrap();
    let ball = scene.schedule_collider(ball, visit).unwrap();
    scene.set_name(Object::Collider(ball), "ball").unwrap();
    let grab = ScheduledGrab::new(body, patch, 0);
    let hand = scene.schedule_grab(grab.clone()).unwrap();
    assert!(scene.world.body(body).grabs().eq([hand]));

    scene.remove(Item::Grab(body, hand));
    scene.remove(Item::Collider(ball));
    run_scene(&mut scene, 3);
    assert!(scene.items() == [Item::Body(body), Item::Pin(body, pin)]);
    scene.remove(Item::Body(body));
    assert_mentions(scene.schedule_grab(grab).unwrap_err(), &["body"]);
}

#[test]
fn a_grab_that_a_program_has_released_does_not_come_back_with_a_save() {
    let mut scene = scene_of(&[BLOCK, BASE, EVENTS]);
    run_scene(&mut scene, 5);
    let Ok(Item::Grab(body, hand)) = scene.find("hand") else {
        panic!("the hand is a grab");
    };
    scene.world.body_mut(body).release_grab(hand);
    assert_eq!(first_body(&reopened(&mut scene).world).grabs().count(), 0);
}

#[test]
fn the_command_runs_to_the_end_of_the_timeline_even_from_a_saved_middle() {
    let text = [BLOCK, BASE, EVENTS, "[timeline]\nstart = 2\nend = 27"].concat();
    let folder = folder_with(&[("whole.toml", &text)]);
    let report = |arguments: &str| json_of(&folder, &format!("run {arguments} --report -"));
    let open = |name: &str| Scene::open(folder.path().join(name)).unwrap();
    report("whole.toml --export end.toml");
    report("whole.toml --frames 10 --export middle.toml");
    report("middle.toml --export resumed.toml");
    assert_eq!(open("middle.toml").range, Some(2..27));
    assert_eq!(open("end.toml").range, None);
    let frames = every_frame();
    for name in ["end.toml", "resumed.toml"] {
        assert_same_flesh(&open(name), frames.last().unwrap(), name);
    }
}
