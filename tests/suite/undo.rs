//! The history of whole scenes.

use tetskin::glam::DVec3;
use tetskin::{
    Body, BodyId, Collider, ColliderScript, CutMode, Look, Material, Motion, Object, Scene,
    SceneHistory, ScheduledCut, Shape, Texture,
};

use crate::common::{block, guillotine, run_scene};

/// The size of [`texture`], which is far more than that of the rest of a state.
const TEXTURE_BYTES: usize = 4 << 20;

fn scene_with_block() -> (Scene, BodyId) {
    let mut scene = Scene::default();
    let body = Body::new(block([0.2; 3], [3; 3]), Material::default()).unwrap();
    let id = scene.add(body, Look::default());
    (scene, id)
}

fn texture() -> Texture {
    Texture::from_rgba(1024, 1024, vec![128; TEXTURE_BYTES]).unwrap()
}

/// The bytes of all the vertices that would be drawn.
fn drawn(scene: &mut Scene) -> Vec<u8> {
    let skins = scene.rebuild_skins();
    skins
        .flat_map(|(_, skin)| bytemuck::cast_slice(skin.vertices()))
        .copied()
        .collect()
}

#[test]
fn looks_names_and_the_timeline_are_undone_and_redone() {
    let (mut scene, id) = scene_with_block();
    let ball = scene
        .world
        .add_collider(Collider::new(Shape::Sphere(0.1)).unwrap());
    let mut history = SceneHistory::default();
    assert!(!history.undo(&mut scene));

    history.record(scene.clone());
    let albedo = texture();
    scene.look_mut(id).albedo = Some(albedo.clone());
    scene.set_name(Object::Collider(ball), "ball").unwrap();
    scene
        .script_collider(ball, ColliderScript::new(Motion::Steady(DVec3::X)))
        .unwrap();
    scene
        .schedule_cut(ScheduledCut::new(guillotine(0.09), 5))
        .unwrap();

    assert!(history.undo(&mut scene));
    assert_eq!(*scene.look_mut(id), Look::default());
    assert_eq!(scene.names().count(), 0);
    assert_eq!(scene.timeline().colliders().count(), 0);
    assert_eq!(scene.timeline().cuts().count(), 0);
    assert!(!history.can_undo());

    assert!(history.redo(&mut scene));
    // Textures are equal only if they share their memory.
    assert_eq!(scene.look_mut(id).albedo, Some(albedo));
    assert_eq!(scene.name(Object::Collider(ball)), Some("ball"));
    assert_eq!(scene.timeline().colliders().count(), 1);
    assert_eq!(scene.timeline().cuts().count(), 1);
    assert!(!history.can_redo());
}

/// The depths of the exposed faces are those below the uncut skin, which the mesh no longer tells.
#[test]
fn a_cut_scene_is_drawn_and_steps_on_as_it_would_have() {
    let (mut scene, id) = scene_with_block();
    drawn(&mut scene);
    scene.world.cut(&guillotine(0.09), CutMode::Exact);
    run_scene(&mut scene, 5);
    let mut untouched = scene.clone();

    let mut history = SceneHistory::default();
    history.record(scene.clone());
    scene.world.remove(id);
    drawn(&mut scene);
    history.undo(&mut scene);

    let folder = tempfile::tempdir().unwrap();
    let exported = |scene: &mut Scene| {
        let path = folder.path().join("pieces.glb");
        scene.export(&path).unwrap();
        std::fs::read(path).unwrap()
    };
    assert!(exported(&mut scene) == exported(&mut untouched));
    run_scene(&mut scene, 10);
    run_scene(&mut untouched, 10);
    assert!(drawn(&mut scene) == drawn(&mut untouched));
}

#[test]
fn a_texture_that_stays_takes_no_room() {
    let (mut scene, id) = scene_with_block();
    scene.look_mut(id).albedo = Some(texture());
    let mut history = SceneHistory::with_max_bytes(TEXTURE_BYTES / 2);
    for _ in 0..5 {
        history.record(scene.clone());
    }
    for _ in 0..5 {
        assert!(history.undo(&mut scene));
    }
}

#[test]
fn textures_that_were_replaced_count_and_the_oldest_states_are_forgotten() {
    let (mut scene, id) = scene_with_block();
    let max_bytes = 5 * TEXTURE_BYTES / 2;
    let mut history = SceneHistory::with_max_bytes(max_bytes);
    for _ in 0..8 {
        history.record(scene.clone());
        scene.look_mut(id).albedo = Some(texture());
        assert!(history.bytes() <= max_bytes);
    }
    assert!(history.bytes() > 2 * TEXTURE_BYTES);
    let mut steps = 0;
    while history.undo(&mut scene) {
        assert!(history.bytes() <= max_bytes);
        steps += 1;
    }
    assert_eq!(steps, 3);
}
