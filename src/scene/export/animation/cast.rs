//! The things that are seen in a scene, each as triangles, followed from frame to frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, Vec3};

use crate::io::Numbering;
use crate::io::usd::MeshCorner;
use crate::scene::contents::Scene;
use crate::scene::export::model_skin::ExportedSkin;
use crate::scene::export::skins::of_boundary;
use crate::scene::object::Object;
use crate::scene::prop::Prop;
use crate::sim::Body;
use crate::skin::{DepthGrid, Interior, Skin, SkinChange, SkinRevision, Vertex};
use crate::surface::{Adjacency, Surface};
use crate::world::BodyId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ActorId {
    Body(BodyId),
    StandIn(Object),
    Prop(usize),
}

/// An actor's triangles between one cut and the next.
pub(super) struct Shape {
    /// As it was when it was first seen. The numbers of its points have no gaps.
    pub skin: ExportedSkin,
    /// Where each point is in the rest shape.
    pub rest: Vec<Vec3>,
    /// What paints the triangles that cuts exposed. Only a body has it.
    pub flesh: Option<Flesh>,
}

#[derive(Clone)]
pub(super) struct Flesh {
    pub interior: Interior,
    pub depths: Arc<DepthGrid>,
}

pub(super) struct Actor {
    pub name: String,
    pub shape: Arc<Shape>,
    /// Three for each triangle, before the placement.
    pub corners: Vec<MeshCorner>,
    pub placement: DAffine3,
    /// Since the frame before. A new shape is a change of layout.
    pub change: SkinChange,
    source: Source,
}

/// What an actor was last made from.
enum Source {
    Skin(SkinRevision),
    Model(Arc<Surface>),
}

#[derive(Default)]
pub(super) struct Cast {
    /// Those of the latest frame.
    pub actors: BTreeMap<ActorId, Actor>,
    /// How many of each kind there have been, by which they are named.
    counts: BTreeMap<&'static str, usize>,
}

impl Shape {
    /// `rest` has each corner's place in the rest shape.
    fn new(mut skin: ExportedSkin, rest: impl Iterator<Item = Vec3>, flesh: Option<Flesh>) -> Self {
        let mut numbering = Numbering::default();
        let mut points = Vec::new();
        for (point, at) in skin.points.as_flattened_mut().iter_mut().zip(rest) {
            let (number, is_new) = numbering.number(*point);
            *point = number;
            if is_new {
                points.push(at);
            }
        }
        Self {
            skin,
            rest: points,
            flesh,
        }
    }

    /// The triangles that cuts exposed are from this one on.
    pub fn first_exposed(&self) -> usize {
        self.skin.points.len() - self.skin.exposed.len()
    }
}

impl Actor {
    /// Where each of its shape's points is, before the placement.
    pub fn points(&self) -> Vec<Vec3> {
        let mut points = vec![Vec3::ZERO; self.shape.rest.len()];
        for (&point, corner) in self
            .shape
            .skin
            .points
            .as_flattened()
            .iter()
            .zip(&self.corners)
        {
            points[point as usize] = corner.position;
        }
        points
    }
}

impl Cast {
    /// Takes in the scene as it is now. Its skins must have been rebuilt.
    pub fn follow(&mut self, scene: &Scene) {
        let mut earlier = std::mem::take(&mut self.actors);
        for (number, (id, skin)) in scene.skins().enumerate() {
            let earlier = earlier.remove(&ActorId::Body(id));
            let name = self.name(earlier.as_ref(), None, "body");
            let actor = of_body(name, earlier, scene.world.body(id), skin, number);
            self.actors.insert(ActorId::Body(id), actor);
        }
        let stand_ins = scene
            .stand_ins
            .all()
            .map(|(object, prop)| (ActorId::StandIn(object), prop));
        let props = scene
            .props
            .iter()
            .enumerate()
            .filter(|(_, prop)| prop.is_saved);
        for (id, prop) in stand_ins.chain(props.map(|(place, prop)| (ActorId::Prop(place), prop))) {
            let earlier = earlier.remove(&id);
            let name = match id {
                ActorId::StandIn(object) => {
                    self.name(earlier.as_ref(), scene.name(object), kind_of(object))
                }
                _ => self.name(earlier.as_ref(), None, "prop"),
            };
            self.actors.insert(id, of_prop(name, earlier, prop));
        }
    }

    fn name(&mut self, earlier: Option<&Actor>, given: Option<&str>, kind: &'static str) -> String {
        if let Some(earlier) = earlier {
            return earlier.name.clone();
        }
        let count = self.counts.entry(kind).or_default();
        *count += 1;
        given.map_or_else(|| format!("{kind}{}", *count - 1), str::to_owned)
    }
}

fn kind_of(object: Object) -> &'static str {
    match object {
        Object::Ring(..) => "ring",
        Object::Tie(_) => "tie",
        _ => "collider",
    }
}

fn of_body(name: String, earlier: Option<Actor>, body: &Body, skin: &Skin, number: usize) -> Actor {
    let model = skin.shown_model();
    let revision = model.map_or(skin.revision(), |model| model.revision());
    let change = match earlier.as_ref().map(|earlier| &earlier.source) {
        Some(&Source::Skin(seen)) => revision.change_since(seen),
        _ => SkinChange::Layout,
    };
    let vertices: Vec<&Vertex> = match model {
        Some(model) => (model
            .indices()
            .iter()
            .map(|&index| &model.vertices()[index as usize]))
        .collect(),
        None => skin.vertices().iter().collect(),
    };
    let new_shape = || {
        let exported = match model {
            Some(model) => ExportedSkin::of_divided_model(model, body),
            None => of_boundary(body, skin, number),
        };
        let flesh = skin.depth_grid().map(|depths| Flesh {
            interior: skin.look.interior.clone(),
            depths: depths.clone(),
        });
        let rest = vertices.iter().map(|vertex| vertex.rest.into());
        Arc::new(Shape::new(exported, rest, flesh))
    };
    let kept = earlier.filter(|_| change != SkinChange::Layout);
    let corner = |vertex: &&Vertex| MeshCorner {
        position: vertex.position.into(),
        normal: vertex.normal.into(),
    };
    Actor {
        name,
        shape: kept.map_or_else(new_shape, |kept| kept.shape),
        corners: vertices.iter().map(corner).collect(),
        placement: DAffine3::IDENTITY,
        change,
        source: Source::Skin(revision),
    }
}

fn of_prop(name: String, earlier: Option<Actor>, prop: &Prop) -> Actor {
    let is_of =
        |source: &Source| matches!(source, Source::Model(model) if Arc::ptr_eq(model, &prop.model));
    let earlier = match earlier {
        Some(earlier) if is_of(&earlier.source) => {
            return Actor {
                placement: prop.placement,
                change: SkinChange::Nothing,
                ..earlier
            };
        }
        other => other.map(|earlier| earlier.shape),
    };

    let mut surface = Surface::clone(&prop.model);
    let mut corners = Vec::new();
    for (triangle, normals) in prop.model.normals().into_iter().enumerate() {
        surface.shading[triangle].normals = Some(normals);
        corners.extend([0, 1, 2].map(|i| MeshCorner {
            position: surface.triangles[triangle][i].as_vec3(),
            normal: normals[i],
        }));
    }
    let skin = ExportedSkin {
        points: Adjacency::of(&surface.triangles).vertices,
        pieces: vec![0; surface.triangles.len()],
        exposed: Vec::new(),
        surface,
    };
    let shape = Shape::new(skin, corners.iter().map(|corner| corner.position), None);
    // A thread or a closing ring is made again in every frame, with the same triangles.
    let kept = earlier.filter(|earlier| {
        earlier.skin.points == shape.skin.points
            && earlier.skin.surface.materials == shape.skin.surface.materials
    });
    Actor {
        name,
        change: kept
            .as_ref()
            .map_or(SkinChange::Layout, |_| SkinChange::Vertices),
        shape: kept.unwrap_or_else(|| Arc::new(shape)),
        corners,
        placement: prop.placement,
        source: Source::Model(prop.model.clone()),
    }
}
