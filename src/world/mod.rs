//! The world owns the bodies and runs the frame.

mod history;
mod registry;
mod settings;
mod surroundings;

use std::collections::BTreeMap;

pub use history::History;
pub use settings::Settings;
pub use surroundings::{ColliderId, FieldId};

use crate::Result;
use crate::cut::{Blade, CutMode, Wounds};
use crate::mesh::Changes;
use crate::sim::{Body, Collider, Conditions, FRAME, Hit, NoiseField, Ray, Stepper};
use registry::Registry;

/// The range of the automatic choice. Below it, fast motion and contact suffer whatever the material.
const AUTOMATIC_SUBSTEPS: (f64, f64) = (16.0, 400.0);

/// Names a body in a [`World`]. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(u32);

/// Bodies, colliders, noise fields, gravity and a floor. The same calls give the same results on any number of threads.
///
/// A clone is a complete snapshot. Work runs on the current rayon pool.
///
/// ```
/// use tetskin::{Body, Material, World, mesh::BoxBuilder};
///
/// let mut world = World::default();
/// world.configure(|settings| settings.ground = None)?;
/// let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// (0..60).for_each(|_| world.step());
/// assert!((world.body(id).center_of_mass().y + 9.81 / 2.0).abs() < 0.01);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct World {
    settings: Settings,
    bodies: Registry<BodyId, Body>,
    wounds: BTreeMap<BodyId, Wounds>,
    colliders: Registry<ColliderId, Collider>,
    fields: Registry<FieldId, NoiseField>,
    stepper: Stepper,
    bodies_made: u32,
    others_made: u32,
    tears: u64,
    frame: u64,
    /// Time given to [`advance`](Self::advance) that is not yet a whole step.
    owed: f64,
}

impl World {
    /// Gravity, the floor and the substeps.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Edits the settings. If a value is out of range, nothing changes.
    ///
    /// ```
    /// let mut world = tetskin::World::default();
    /// world.configure(|settings| settings.ground = None)?;
    /// assert!(world.configure(|settings| settings.friction = -1.0).is_err());
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn configure(&mut self, edit: impl FnOnce(&mut Settings)) -> Result<()> {
        let mut settings = self.settings;
        edit(&mut settings);
        settings.check()?;
        self.stepper.wakes_all |= settings != self.settings;
        self.settings = settings;
        Ok(())
    }

    /// Adds a body.
    pub fn add(&mut self, mut body: Body) -> BodyId {
        body.stir();
        let id = BodyId(self.bodies_made);
        self.bodies_made += 1;
        self.bodies.insert(id, body);
        id
    }

    /// Takes a body out, if it is there.
    pub fn remove(&mut self, id: BodyId) -> Option<Body> {
        self.wounds.remove(&id);
        self.stepper.wakes_all = true;
        self.bodies.remove(id)
    }

    /// Puts a body under an id that a copy of this world gave out.
    #[cfg(feature = "app")]
    pub(crate) fn replace(&mut self, id: BodyId, body: Body) {
        self.bodies.insert(id, body);
    }

    /// Goes back to `start`. Each body takes its mesh and motion from it, and keeps its settings
    /// and the moves that it was given.
    #[cfg(feature = "app")]
    pub(crate) fn restart(&mut self, start: &Self) {
        for (id, body) in self.bodies.iter_mut() {
            let Some(mut fresh) = start.bodies.get(id).cloned() else {
                continue;
            };
            // It was accepted once, so it cannot be refused.
            _ = fresh.set_material(body.material());
            fresh.set_self_collision(body.self_collision());
            fresh.set_mask(body.mask());
            fresh.wear_rings_of(body);
            fresh.carry(body.carried.0, body.carried.1);
            fresh.stir();
            *body = fresh;
        }
        self.fields
            .items
            .iter_mut()
            .for_each(|field| field.drift(start.frame as f64 - self.frame as f64));
        (self.wounds, self.stepper, self.tears, self.owed) = Default::default();
        self.frame = start.frame;
    }

    /// A body. Panics if it has been removed.
    pub fn body(&self, id: BodyId) -> &Body {
        self.get(id).expect("the body is not in this world")
    }

    /// A body, to change. Panics if it has been removed.
    pub fn body_mut(&mut self, id: BodyId) -> &mut Body {
        self.get_mut(id).expect("the body is not in this world")
    }

    /// A body, if it is there.
    pub fn get(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id)
    }

    /// A body to change, if it is there.
    pub fn get_mut(&mut self, id: BodyId) -> Option<&mut Body> {
        self.bodies.get_mut(id)
    }

    /// The bodies, in the order that they were added.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        self.bodies.iter()
    }

    /// How many steps have been taken.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// For a scene that was saved part way through.
    pub(crate) fn set_frame(&mut self, frame: u64) {
        self.frame = frame;
    }

    /// The substeps of the next step: those set, or what the most demanding body needs.
    pub fn substeps(&self) -> u32 {
        let (fewest, most) = AUTOMATIC_SUBSTEPS;
        self.settings
            .substeps
            .unwrap_or_else(|| self.wanted_substeps().clamp(fewest, most).ceil() as u32)
    }

    pub(crate) fn wanted_substeps(&self) -> f64 {
        self.bodies
            .items
            .iter()
            .map(Body::wanted_substeps)
            .fold(0.0, f64::max)
    }

    /// Moves everything on by one [`FRAME`], and tears what is stretched too far.
    pub fn step(&mut self) {
        let Settings {
            gravity,
            ground,
            friction,
            simd,
            sleep,
            ..
        } = self.settings;
        let conditions = Conditions {
            gravity,
            ground,
            friction,
            substeps: self.substeps(),
            simd,
            sleep,
        };
        self.stepper.step(
            &mut self.bodies.items,
            &mut self.colliders.items,
            &self.fields.items,
            &conditions,
        );
        self.fields
            .items
            .iter_mut()
            .for_each(|field| field.drift(1.0));
        for (id, body) in self.bodies.iter_mut() {
            let wounds = self.wounds.entry(id).or_default();
            wounds.end_frame();
            self.tears += u64::from(wounds.tear(body));
        }
        self.frame += 1;
    }

    /// Cuts every body that the blade meets, at once, and says what changed in each.
    ///
    /// A blade that sweeps no area, or is not finite, cuts nothing.
    pub fn cut(&mut self, blade: &Blade, mode: CutMode) -> Vec<(BodyId, Changes)> {
        let bodies = self.bodies.iter_mut().filter(|_| blade.is_finite());
        let changes = bodies.map(|(id, body)| {
            (
                id,
                self.wounds.entry(id).or_default().cut(body, blade, mode),
            )
        });
        changes.filter(|(_, changes)| !changes.is_empty()).collect()
    }

    /// A count that goes up whenever a body tears.
    pub fn tears(&self) -> u64 {
        self.tears
    }

    /// About how much memory a clone takes.
    fn bytes(&self) -> usize {
        let bodies = self.bodies.items.iter().map(Body::heap_bytes);
        size_of::<Self>()
            + bodies
                .chain(self.wounds.values().map(Wounds::heap_bytes))
                .sum::<usize>()
    }

    /// Takes the whole steps that fit in `elapsed` seconds, and says how many. The remainder is
    /// kept for the next call. Time beyond [`Settings::max_steps`] is dropped, so a slow machine
    /// sees slow motion rather than ever longer frames.
    pub fn advance(&mut self, elapsed: f64) -> u32 {
        let steps = self.steps_due(elapsed);
        (0..steps).for_each(|_| self.step());
        steps
    }

    pub(crate) fn steps_due(&mut self, elapsed: f64) -> u32 {
        if elapsed > 0.0 && elapsed.is_finite() {
            self.owed += elapsed;
        }
        // The slack keeps a sum of exact frames from rounding to one too few.
        let due = (self.owed / FRAME + 1e-6).floor();
        self.owed = (self.owed - due * FRAME).clamp(0.0, FRAME);
        (due as u32).min(self.settings.max_steps)
    }

    /// The first body that a ray meets, and where.
    pub fn raycast(&self, ray: Ray) -> Option<(BodyId, Hit)> {
        let hits = self
            .bodies()
            .filter_map(|(id, body)| Some((id, body.raycast(ray)?)));
        hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
    }
}
