//! Undo and redo, from snapshots of the whole scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::contents::Scene;
use super::motion::Motion;
use super::stand_ins::StandIns;
use super::timeline::Timeline;
use crate::sim::Shape;
use crate::skin::{DepthGrid, Look, Skin, maps_of};
use crate::surface::{Surface, Texture};
use crate::world::{BodyId, Shared, Snapshot, Snapshots};

/// Earlier and later states of a whole [`Scene`]: its world, looks, UVs, textures, props, names,
/// timeline and camera. Stepping on from one gives what it would have given then.
///
/// The states share their textures and models, and keep no vertices. After an undo or a redo the
/// skins are empty until [`Scene::rebuild_skins`], which drawing and exporting do by themselves.
///
/// ```
/// use tetskin::{Scene, SceneHistory};
///
/// let mut scene = Scene::open("beam")?;
/// let (beam, _) = scene.world.bodies().next().unwrap();
/// let roughness = scene.look_mut(beam).roughness;
///
/// let mut history = SceneHistory::default();
/// history.record(scene.clone());
/// scene.look_mut(beam).roughness = 0.125;
///
/// assert!(history.undo(&mut scene));
/// assert_eq!(scene.look_mut(beam).roughness, roughness);
/// assert!(history.redo(&mut scene));
/// assert_eq!(scene.look_mut(beam).roughness, 0.125);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SceneHistory {
    scenes: Snapshots<SceneSnapshot>,
}

impl Default for SceneHistory {
    /// Keeps up to 512 MiB.
    fn default() -> Self {
        Self {
            scenes: Snapshots::default(),
        }
    }
}

impl SceneHistory {
    /// Forgets the oldest states to keep [`bytes`](Self::bytes) within this.
    pub fn with_max_bytes(max_bytes: usize) -> Self {
        Self {
            scenes: Snapshots::with_max_bytes(max_bytes),
        }
    }

    /// Keeps the state from before a change, and forgets what could be redone.
    pub fn record(&mut self, mut before: Scene) {
        update_depth_grids(&mut before);
        self.scenes.record(SceneSnapshot::of(&before));
    }

    /// Goes back one state, and says whether there was one.
    pub fn undo(&mut self, scene: &mut Scene) -> bool {
        self.scenes.undo(|earlier| swap(scene, earlier))
    }

    /// Goes forward to where an undo left off, and says whether there was one.
    pub fn redo(&mut self, scene: &mut Scene) -> bool {
        self.scenes.redo(|later| swap(scene, later))
    }

    /// Whether there is a state to go back to.
    pub fn can_undo(&self) -> bool {
        self.scenes.can_undo()
    }

    /// Whether there is a state to go forward to.
    pub fn can_redo(&self) -> bool {
        self.scenes.can_redo()
    }

    /// About how much memory the states take. A texture or a model counts once, however many states
    /// hold it. Those of the nearest state do not count, since the scene itself usually holds them.
    pub fn bytes(&self) -> usize {
        self.scenes.bytes()
    }
}

/// Puts a snapshot in the scene's place, and gives a snapshot of what was there.
fn swap(scene: &mut Scene, snapshot: SceneSnapshot) -> SceneSnapshot {
    update_depth_grids(scene);
    let replaced = SceneSnapshot::of(scene);
    snapshot.restore(scene);
    replaced
}

/// A caller may have put another body under an id since the last rebuild, and only a rebuild drops
/// the old body's depth grid.
fn update_depth_grids(scene: &mut Scene) {
    for (id, skin) in &mut scene.skins {
        if let Some(body) = scene.world.get(*id)
            && skin.depth_grid().is_some()
        {
            skin.rebuild_for(body, usize::MAX);
        }
    }
}

/// A scene, less all that a rebuild makes again.
#[derive(Clone, Debug)]
struct SceneSnapshot {
    /// Its skins have only their looks and their models' bindings, and it has no stand-ins.
    scene: Scene,
    /// These are of the uncut bodies, so they cannot be made again after a cut.
    depth_grids: BTreeMap<BodyId, Arc<DepthGrid>>,
}

impl SceneSnapshot {
    fn of(scene: &Scene) -> Self {
        let bare_skins = scene.skins.iter().map(|(&id, skin)| (id, skin.bare()));
        let depth_grids = scene
            .skins()
            .filter_map(|(id, skin)| Some((id, Arc::clone(skin.depth_grid()?))));
        Self {
            scene: Scene {
                world: scene.world.clone(),
                camera: scene.camera,
                lighting: scene.lighting.clone(),
                range: scene.range.clone(),
                skins: bare_skins.collect(),
                origins: scene.origins.clone(),
                zones: scene.zones.clone(),
                props: scene.props.clone(),
                stand_ins: StandIns::default(),
                inputs: scene.inputs.clone(),
                timeline: scene.timeline.clone(),
                names: scene.names.clone(),
                labels: scene.labels.clone(),
                hidden: scene.hidden.clone(),
                warnings: scene.warnings.clone(),
            },
            depth_grids: depth_grids.collect(),
        }
    }

    /// Makes `scene` what this was taken of.
    fn restore(self, scene: &mut Scene) {
        // The next rebuild keeps those stand-ins that still fit.
        let stand_ins = std::mem::take(&mut scene.stand_ins);
        *scene = Scene {
            stand_ins,
            ..self.scene
        };
        for (id, grid) in self.depth_grids {
            let grid = DepthGrid {
                depths: grid.depths.clone(),
                ..*grid
            };
            let skin = scene.skins.entry(id).or_default();
            skin.set_depth_grid(scene.world.body(id), grid);
        }
    }
}

impl Snapshot for SceneSnapshot {
    fn own_bytes(&self) -> usize {
        let scene = &self.scene;
        let names: usize = scene.names.values().map(String::len).sum();
        let skins = scene.skins.len() * size_of::<Skin>();
        scene.world.bytes() + skins + names + timeline_bytes(&scene.timeline)
    }

    fn shared(&self) -> Vec<Shared> {
        let scene = &self.scene;
        let mut shared = Vec::new();
        for grid in self.depth_grids.values() {
            shared.push(Shared::new(grid, size_of_val(&grid.depths[..])));
        }
        for skin in scene.skins.values() {
            shared.extend(textures_of(&skin.look));
            if let Some(model) = skin.model() {
                shared.push(Shared::new(model.binding(), model.binding().heap_bytes()));
                shared.extend(textures_of_model(model.model()));
            }
        }
        for model in scene.props.iter().map(|prop| &prop.model) {
            shared.push(Shared::new(model, triangle_bytes(model)));
            shared.extend(textures_of_model(model));
        }
        for part in scene.props.iter().flat_map(|prop| &prop.parts) {
            shared.push(Shared::new(&part.vertices, size_of_val(&part.vertices[..])));
        }
        for (_, collider) in scene.world.colliders() {
            if let Shape::Mesh(model) = collider.shape() {
                shared.push(Shared::new(&collider.shape, triangle_bytes(model)));
                shared.extend(textures_of_model(model));
            }
        }
        shared
    }
}

fn timeline_bytes(timeline: &Timeline) -> usize {
    let of_pins = timeline
        .pins()
        .flat_map(|(_, _, script)| [&script.motion, &script.turning]);
    let of_colliders = timeline
        .colliders()
        .flat_map(|(_, script)| [&script.motion, &script.turning]);
    let of_grabs = timeline.grabs().map(|(_, grab)| &grab.motion);
    let motions = of_pins.chain(of_colliders).chain(of_grabs);
    let motions: usize = motions.map(motion_bytes).sum();
    let cuts: usize = timeline.cuts().map(|(_, cut)| size_of_val(cut)).sum();
    let ties: usize = timeline.ties().map(|(_, tie)| size_of_val(tie)).sum();
    motions + cuts + ties
}

fn motion_bytes(motion: &Motion) -> usize {
    match motion {
        Motion::Steady(_) => size_of::<Motion>(),
        Motion::Path(keyframes) => size_of::<Motion>() + size_of_val(&keyframes[..]),
    }
}

fn triangle_bytes(model: &Surface) -> usize {
    size_of_val(&model.triangles[..]) + size_of_val(&model.shading[..])
}

fn textures_of(look: &Look) -> impl Iterator<Item = Shared> {
    let maps = [&look.albedo, &look.normal_map, &look.orm_map];
    maps.into_iter().flatten().map(shared_texture)
}

fn textures_of_model(model: &Surface) -> impl Iterator<Item = Shared> {
    let maps = model.materials.iter().flat_map(maps_of);
    maps.flatten().map(|map| shared_texture(&map.texture))
}

fn shared_texture(texture: &Texture) -> Shared {
    Shared::new(&texture.0, texture.rgba().len())
}
