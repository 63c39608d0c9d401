//! Adding objects to the setup, each at a size and a place that suit the scene. Each is left selected.

use glam::DVec3;
use toml::Value;

use super::state::Session;
use crate::app::widgets::color_value;
use crate::error::{Error, Result};
use crate::mesh::Bounds;
use crate::mesh::geometry::mean;
use crate::scene::builtin_model;
use crate::scene::setup::{self, Entry, EntryId, Keys, Kind, Setup, number, point, rounded};
use crate::sim::{Body, Ray};
use crate::skin::Layer;

/// A new shape's sides, in metres, and its budget.
const NEW_BOX: DVec3 = DVec3::new(0.12, 0.05, 0.08);
const NEW_BALL: DVec3 = DVec3::splat(0.1);
const NEW_ROD: DVec3 = DVec3::new(0.05, 0.15, 0.05);
const NEW_TETS: i64 = 6000;
/// For sizing what is added, an empty scene counts as this long, in metres.
const EMPTY_LENGTH: f64 = 0.2;
/// The gap beside a new object, as a share of its width.
const GAP: f64 = 0.2;
/// A new sphere's radius, and a new layer's depth, as shares of the cube root of its body's volume.
const NEW_RADIUS: f64 = 0.15;
const NEW_DEPTH: f64 = 0.05;
/// A pin's box reaches this many edges into its body, and as far out of it.
const PIN_REACH: f64 = 0.45;
/// A new field is this many times as long as the scene, so that the bodies are well inside it.
const FIELD_MARGIN: f64 = 1.2;
/// A new field's threshold, as a share of its size, and the speed at which its noise drifts along X.
const FIELD_THRESHOLD: f64 = 0.125;
const FIELD_DRIFT: f64 = 0.1;
/// A new region is this many times as stiff as its body, so that it can be felt.
const LUMP_STIFFENING: f64 = 10.0;

/// A built-in mesh that is made to measure.
#[derive(Clone, Copy, Debug)]
pub(in crate::app) enum Form {
    Box,
    Ball,
    Rod,
}

/// The shape of a collider or a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::app) enum Solid {
    Sphere,
    Capsule,
    Box,
}

/// A side of a body's bounds.
#[derive(Clone, Copy, Debug)]
pub(in crate::app) enum Face {
    Bottom,
    Top,
    Left,
    Right,
    Front,
    Back,
}

impl Face {
    pub const ALL: [Self; 6] = [
        Self::Bottom,
        Self::Top,
        Self::Left,
        Self::Right,
        Self::Front,
        Self::Back,
    ];

    fn normal(self) -> DVec3 {
        match self {
            Self::Bottom => DVec3::NEG_Y,
            Self::Top => DVec3::Y,
            Self::Left => DVec3::NEG_X,
            Self::Right => DVec3::X,
            Self::Front => DVec3::Z,
            Self::Back => DVec3::NEG_Z,
        }
    }
}

impl Solid {
    pub const ALL: [Self; 3] = [Self::Sphere, Self::Capsule, Self::Box];

    /// It reaches `radius` down from its middle.
    fn keys(self, radius: f64) -> Keys {
        let keys = Keys::default().with("shape", word(self));
        match self {
            Self::Sphere => keys.with("radius", number(radius)),
            Self::Capsule => keys
                .with("radius", number(radius / 2.0))
                .with("height", number(2.0 * radius)),
            Self::Box => keys.with("size", point(DVec3::splat(2.0 * radius))),
        }
    }
}

/// A variant's name in lower case, as a scene file has it.
fn word(of: impl std::fmt::Debug) -> String {
    format!("{of:?}").to_lowercase()
}

/// To two digits, as a person would choose a size.
fn round_size(size: f64) -> f64 {
    format!("{size:.1e}").parse().unwrap_or(size)
}

/// Moves a new body or collider along X, clear of something that is so wide.
pub(super) fn put_beside(setup: &mut Setup, id: EntryId, width: f64) {
    setup.change(id, |entry| {
        if matches!(entry.kind, Kind::Body | Kind::Collider) {
            let name = entry.keys.position_key();
            let place = entry.keys.vector(name).unwrap_or_default();
            let shift = DVec3::X * round_size((1.0 + GAP) * width);
            entry.keys.set(name, point(place + shift));
        }
    });
}

impl Session {
    /// Adds a table under a new name, and goes to the start, where it can be placed.
    pub fn add(&mut self, kind: Kind, word: &str, keys: Keys) -> EntryId {
        let parent = self
            .body_entry()
            .filter(|_| Kind::OF_BODIES.contains(&kind));
        let name = self.setup().fresh_name(word);
        let entry = self.command(&format!("Add {name}"), |setup| {
            setup.add(kind, parent, keys.with("name", name))
        });
        self.selection = Some(entry);
        self.pause_at(0);
        entry
    }

    pub fn add_form(&mut self, form: Form) {
        let sides = match form {
            Form::Box => NEW_BOX,
            Form::Ball => NEW_BALL,
            Form::Rod => NEW_ROD,
        };
        let keys = Keys::default().with("mesh", format!("builtin:{}", word(form)));
        let keys = keys.with("sides", point(sides)).with("tets", NEW_TETS);
        let half = sides.with_y(0.0) / 2.0;
        self.add_body(
            &word(form),
            keys,
            Bounds::around([-half, half.with_y(sides.y)]),
        );
    }

    /// Adds a body beside whatever is there. `bounds` are those that its keys give it.
    pub fn add_body(&mut self, word: &str, mut keys: Keys, bounds: Bounds) {
        let shift = self.shift_beside(bounds);
        let position = keys.vector("position").unwrap_or_default() + shift;
        keys.set("position", point(rounded(position, bounds.size().length())));
        self.show_too(bounds, shift);
        self.add(Kind::Body, word, keys);
    }

    /// Adds a collider or a prop beside whatever is there.
    pub fn add_model(&mut self, kind: Kind, word: &str, mesh: String, bounds: Bounds) {
        let shift = self.shift_beside(bounds);
        let mut keys = Keys::default().with("mesh", mesh);
        keys.set("position", point(rounded(shift, bounds.size().length())));
        if kind == Kind::Collider {
            keys.set("shape", "mesh");
        }
        self.show_too(bounds, shift);
        self.add(kind, word, keys);
    }

    pub fn add_bowl(&mut self) -> Result<()> {
        let bounds = builtin_model("bowl")?.bounds();
        self.add_model(Kind::Collider, "bowl", "builtin:bowl".to_owned(), bounds);
        Ok(())
    }

    /// The shift that puts a box on the floor, to the right of all else.
    fn shift_beside(&self, bounds: Bounds) -> DVec3 {
        let floor = self.stage.start().settings().ground.unwrap_or(0.0);
        let x = self.start_bounds().map_or(-bounds.center().x, |all| {
            all.max.x - bounds.min.x + GAP * bounds.size().x
        });
        DVec3::new(x, floor - bounds.min.y, -bounds.center().z)
    }

    /// Frames the scene with something that is about to be in it.
    fn show_too(&mut self, bounds: Bounds, shift: DVec3) {
        let others = self
            .start_bounds()
            .into_iter()
            .flat_map(|all| [all.min, all.max]);
        self.frame(Bounds::around(
            others.chain([bounds.min + shift, bounds.max + shift]),
        ));
    }

    fn start_bounds(&self) -> Option<Bounds> {
        let start = self.stage.start();
        let bodies = start.bodies().map(|(_, body)| body.bounds());
        let all = bodies.chain(start.colliders().map(|(_, collider)| collider.bounds()));
        let around = Bounds::around(all.flat_map(|bounds| [bounds.min, bounds.max]));
        around.min.is_finite().then_some(around)
    }

    fn start_body(&self) -> Result<&Body> {
        let body = self.body_id().and_then(|id| self.stage.start().get(id));
        body.ok_or_else(|| Error::invalid("that needs a body: add one first"))
    }

    /// Puts a collider just over the middle of the body, as a probe would start.
    pub fn add_collider(&mut self, solid: Solid) {
        let body = self.start_body().ok();
        let size = body.map_or(EMPTY_LENGTH, |body| body.mesh().volume().cbrt());
        let top = body.map_or(DVec3::ZERO, |body| {
            body.bounds().center().with_y(body.bounds().max.y)
        });
        let radius = round_size(NEW_RADIUS * size);
        let position = rounded(top + DVec3::Y * (1.0 + GAP) * radius, size);
        self.add(
            Kind::Collider,
            &word(solid),
            solid.keys(radius).with("position", point(position)),
        );
    }

    /// Puts a stiffer lump in the middle of the body or, with no shape, a layer under its skin.
    pub fn add_region(&mut self, solid: Option<Solid>) -> Result<()> {
        let body = self.start_body()?;
        let size = body.mesh().volume().cbrt();
        let keys = match solid {
            Some(solid) => solid
                .keys(round_size(NEW_RADIUS * size))
                .with("position", point(rounded(middle_of(body), size))),
            None => Keys::default().with("depth", number(round_size(NEW_DEPTH * size))),
        };
        let young = number(LUMP_STIFFENING * body.material().young);
        self.add(Kind::Region, "region", keys.with("young", young));
        Ok(())
    }

    /// Pins one side of the body, by a box.
    pub fn add_pin(&mut self, face: Face) -> Result<()> {
        let body = self.start_body()?;
        let reach = round_size(PIN_REACH * body.rest_metrics().edge);
        let bounds = body.mesh().bounds();
        let half = bounds.size() / 2.0;
        let middle = bounds.center() + face.normal() * half;
        let extent = half * (1.0 - face.normal().abs()) + reach;
        let corner = |at| point(rounded(at, half.length()));
        let keys = Keys::default().with("min", corner(middle - extent));
        self.add(Kind::Pin, "pin", keys.with("max", corner(middle + extent)));
        Ok(())
    }

    /// It pushes nothing at first.
    pub fn add_force(&mut self) -> Result<()> {
        let middle = middle_of(self.start_body()?);
        let keys = Keys::default().with("force", point(DVec3::ZERO));
        self.add(
            Kind::Force,
            "force",
            keys.with("at", point(middle)).with("radius", f64::INFINITY),
        );
        Ok(())
    }

    /// Puts a noise field around the bodies.
    pub fn add_field(&mut self) {
        let bounds = self.start_bounds();
        let length = bounds.map_or(EMPTY_LENGTH, |bounds| bounds.size().max_element());
        let size = DVec3::splat(round_size(FIELD_MARGIN * length));
        let center = bounds.map_or(DVec3::ZERO, |bounds| bounds.center());
        let keys = Keys::default()
            .with("position", point(rounded(center, length)))
            .with("size", point(size))
            .with("threshold", point(size * FIELD_THRESHOLD))
            .with("offset_speed", point(DVec3::X * FIELD_DRIFT));
        self.add(Kind::Noise, "noise", keys);
    }

    /// Puts a ring around the limb that the ray meets, and says whether there was one.
    pub fn add_ring(&mut self, ray: Ray) -> Result<bool> {
        let Some((id, hit)) = self.stage.scene.raycast(ray) else {
            return Ok(false);
        };
        let ring = self.scene().world.body(id).ring_around(&hit)?;
        let keys = Keys::default()
            .with("body", self.number_of(id))
            .with("position", point(rounded(ring.position, ring.radius)))
            .with("axis", point(rounded(ring.axis, 1.0)))
            .with("radius", setup::length(ring.radius, ring.radius));
        let name = self.setup().fresh_name("ring");
        let entry = self.command(&format!("Add {name}"), |setup| {
            setup.add(Kind::Ring, None, keys.with("name", name))
        });
        self.selection = Some(entry);
        Ok(true)
    }

    /// Gives each of the body's layers a table, so that it can be edited. If they have those, adds one more.
    pub fn add_layer(&mut self) -> Result<()> {
        self.start_body()?;
        let body = self.body_entry();
        let layers = self.skin().map_or(Vec::new(), |skin| {
            skin.look.interior.drawn_layers().to_vec()
        });
        let is_own = |(_, layer): &(_, &Entry)| layer.parent == body;
        let own = self.setup().of_kind(Kind::Layer).filter(is_own).count();
        let (name, added) = match own {
            0 => ("List the layers", &layers[..]),
            _ => ("Add a layer", &layers[layers.len().saturating_sub(1)..]),
        };
        self.selection = self.command(name, |setup| {
            let mut last = None;
            for layer in added {
                last = Some(setup.add(Kind::Layer, body, layer_keys(layer)));
            }
            last
        });
        Ok(())
    }
}

fn layer_keys(layer: &Layer) -> Keys {
    let length = |metres: f32| metres.to_string().parse().unwrap_or(f64::from(metres));
    Keys::default()
        .with("color", color_value(layer.color))
        .with("vein_color", color_value(layer.vein_color))
        .with("thickness", length(layer.thickness))
        .with("grain", Value::from(layer.grain.map(length).to_vec()))
}

/// The middle of the rest shape or, if that is in a hole, the centre of the nearest tet.
fn middle_of(body: &Body) -> DVec3 {
    let mesh = body.mesh();
    let middle = mesh.bounds().center();
    let centers = mesh.tets().map(|tet| mean(mesh.tet_points(tet)));
    let nearest = centers.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)));
    let is_far = |nearest: &DVec3| nearest.distance(middle) > body.rest_metrics().edge;
    nearest.filter(is_far).unwrap_or(middle)
}
