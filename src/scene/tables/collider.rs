//! The `[[collider]]` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::groups;
use super::motion::{self, PathRow};
use super::shape::{ShapeKeys, ShapeName};
use super::source::Source;
use super::values::{Color, Vector, unless};
use crate::error::Result;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::motion::MotionKeys;
use crate::scene::object::Object;
use crate::scene::placing::{degrees_of, turn};
use crate::scene::save::side_files::SideFiles;
use crate::scene::scripts::ColliderScript;
use crate::scene::up::Up;
use crate::sim::{Collider, Shape};
use crate::world::ColliderId;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[collider]] table")]
pub(super) struct ColliderTable {
    shape: ShapeName,
    radius: Option<f64>,
    height: Option<f64>,
    size: Option<Vector>,
    mesh: Option<String>,
    up: Option<Up>,
    scale: Option<f64>,
    #[serde(default)]
    position: Vector,
    #[serde(default)]
    rotation: Vector,
    velocity: Option<Vector>,
    path: Option<Vec<PathRow>>,
    spin: Option<Vector>,
    turns: Option<Vec<PathRow>>,
    pivot: Option<Vector>,
    frame: Option<u64>,
    until: Option<u64>,
    name: Option<String>,
    visible: Option<bool>,
    color: Option<Color>,
    friction: Option<f64>,
    bounce: Option<f64>,
    groups: Option<u32>,
    collides_with: Option<u32>,
}

impl ColliderTable {
    pub fn apply(&self, scene: &mut Scene, source: &Source) -> Result<Item> {
        let collider = self.collider(scene, source)?;
        let script = self.script()?;
        let id = if self.is_to_come(scene.world.frame()) {
            scene.schedule_collider(collider, script)?
        } else {
            let id = scene.world.add_collider(collider);
            scene.script_collider(id, script)?;
            id
        };
        let item = Item::Collider(id);
        scene.rename(item, self.name.as_deref());
        scene.set_visible(item, self.visible.unwrap_or(true));
        Ok(item)
    }

    /// Whether the timeline is to put it into the world.
    pub fn is_to_come(&self, now: u64) -> bool {
        self.frame.is_some_and(|frame| frame >= now)
    }

    pub fn collider(&self, scene: &mut Scene, source: &Source) -> Result<Collider> {
        let keys = ShapeKeys {
            shape: self.shape,
            radius: self.radius,
            height: self.height,
            size: self.size,
            mesh: self.mesh.as_deref(),
            up: self.up,
            scale: self.scale,
        };
        let mut collider = Collider::new(keys.shape(scene, source)?)?;
        collider.set_pose(self.position.into(), turn(self.rotation.into()));
        collider.set_friction(self.friction)?;
        collider.set_bounce(self.bounce)?;
        collider.set_collision_groups(groups::read(self.groups, self.collides_with));
        collider.set_color(self.color.map(|color| color.linear.into()));
        collider.set_pivot(self.pivot.unwrap_or(self.position).into());
        Ok(collider)
    }

    pub fn script(&self) -> Result<ColliderScript> {
        Ok(ColliderScript {
            motion: motion::read(self.velocity, self.path.as_deref(), MotionKeys::MOVING)?,
            turning: motion::read(self.spin, self.turns.as_deref(), MotionKeys::TURNING)?,
            frame: self.frame.unwrap_or(0),
            until: self.until,
        })
    }

    /// A table for each collider that is in the world or is to come, in the order that the world has them in.
    pub fn all_of(scene: &Scene, files: &mut SideFiles) -> Result<Vec<Self>> {
        let to_come = scene.items_to_come().filter_map(|item| match item {
            Item::Collider(id) => Some((id, scene.timeline.visitor(id)?)),
            _ => None,
        });
        let colliders: BTreeMap<_, _> = scene.world.colliders().chain(to_come).collect();
        colliders
            .into_iter()
            .enumerate()
            .map(|(number, (id, collider))| Self::of(scene, id, collider, number, files))
            .collect()
    }

    /// `number` is its place among the colliders, which names its model's file.
    fn of(
        scene: &Scene,
        id: ColliderId,
        collider: &Collider,
        number: usize,
        files: &mut SideFiles,
    ) -> Result<Self> {
        let ShapeKeys {
            shape,
            radius,
            height,
            size,
            ..
        } = ShapeKeys::of(collider.shape());
        let mesh = match collider.shape() {
            Shape::Mesh(model) => Some(files.model(model, &format!("_collider{number}.glb"))?),
            _ => None,
        };
        let script = scene.timeline.collider(id);
        let motion = script.map(|script| &script.motion);
        let turning = script.map(|script| &script.turning);
        let to_come = script.filter(|_| scene.world.collider(id).is_none());
        Ok(Self {
            shape,
            radius,
            height,
            size,
            mesh,
            // The saved model is upright and scaled already.
            up: None,
            scale: None,
            position: collider.position().into(),
            rotation: degrees_of(collider.rotation()).into(),
            velocity: motion.and_then(motion::velocity_of),
            path: motion.and_then(motion::path_of),
            spin: turning.and_then(motion::velocity_of),
            turns: turning.and_then(motion::path_of),
            pivot: (collider.pivot() != collider.position()).then(|| collider.pivot().into()),
            color: collider.color().map(|linear| Color {
                linear: linear.into(),
            }),
            frame: to_come.map(|script| script.frame),
            until: script.and_then(|script| script.until),
            visible: unless(true, scene.is_visible(Item::Collider(id))),
            name: scene.name(Object::Collider(id)).map(str::to_owned),
            friction: collider.friction(),
            bounce: collider.bounce(),
            groups: groups::groups_of(collider.collision_groups()),
            collides_with: groups::collides_with_of(collider.collision_groups()),
        })
    }
}
