//! What a world holds, and the calls that add to it, change it and ask about it.

use std::collections::BTreeMap;

use super::registry::Registry;
use crate::cut::{Blade, CutMode, Wounds};
use crate::error::Result;
use crate::mesh::Changes;
use crate::sim::contact::{BroadPhase, ContactCache};
use crate::sim::islands::Islands;
use crate::sim::sleep::Disturbances;
use crate::sim::{
    Body, BodyId, Collider, ColliderId, FieldId, Hit, NoiseField, Ray, Settings, Transient,
};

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
/// for _ in 0..60 {
///     world.step();
/// }
/// assert!((world.body(id).center_of_mass().y + 9.81 / 2.0).abs() < 0.01);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct World {
    pub(super) settings: Settings,
    pub(super) bodies: Registry<BodyId, Body>,
    pub(super) colliders: Registry<ColliderId, Collider>,
    pub(super) fields: Registry<FieldId, NoiseField>,
    ids_given: u64,
    #[cfg(feature = "app")]
    pub(super) placements: BTreeMap<BodyId, Placement>,

    // What one step leaves for the next.
    pub(super) frame: u64,
    /// Seconds given to [`advance`](Self::advance) that are not yet a whole step.
    pub(super) unspent_time: f64,
    pub(super) tears: u64,
    pub(super) wounds: BTreeMap<BodyId, Wounds>,
    pub(super) contact_cache: ContactCache,
    pub(super) disturbances: Disturbances,
    pub(super) workspace: Transient<Workspace>,
}

/// What the phases of a step hand to each other.
#[derive(Default)]
pub(super) struct Workspace {
    pub broad_phase: BroadPhase,
    pub islands: Islands,
}

/// All that a body has been moved and turned by hand.
#[cfg(feature = "app")]
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placement {
    pub shift: glam::DVec3,
    pub turn: glam::DQuat,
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
        if settings != self.settings {
            self.disturbances.add_everywhere();
        }
        self.settings = settings;
        Ok(())
    }

    /// Adds a body.
    pub fn add(&mut self, mut body: Body) -> BodyId {
        body.mark_changed();
        let id = BodyId(self.next_id());
        self.bodies.insert(id, body);
        id
    }

    /// Takes a body out, if it is there.
    pub fn remove(&mut self, id: BodyId) -> Option<Body> {
        self.wounds.remove(&id);
        self.disturbances.add_everywhere();
        self.bodies.remove(id)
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

    /// Sets the count of steps, for a scene that was saved part way through.
    pub(crate) fn set_frame(&mut self, frame: u64) {
        self.frame = frame;
    }

    /// The substeps of the next step: those set, or what the most demanding body needs.
    pub fn substeps(&self) -> u32 {
        self.settings.substeps_for(self.wanted_substeps())
    }

    pub(crate) fn wanted_substeps(&self) -> f64 {
        self.bodies
            .items
            .iter()
            .map(Body::wanted_substeps)
            .fold(0.0, f64::max)
    }

    /// Cuts every body that the blade meets, at once, and says what changed in each.
    ///
    /// A blade that sweeps no area, or is not finite, cuts nothing.
    pub fn cut(&mut self, blade: &Blade, mode: CutMode) -> Vec<(BodyId, Changes)> {
        let mut cuts = Vec::new();
        if !blade.is_finite() {
            return cuts;
        }
        for (id, body) in self.bodies.iter_mut() {
            let changes = self.wounds.entry(id).or_default().cut(body, blade, mode);
            if !changes.is_empty() {
                cuts.push((id, changes));
            }
        }
        cuts
    }

    /// A count that goes up whenever a body tears.
    pub fn tears(&self) -> u64 {
        self.tears
    }

    /// The first body that a ray meets, and where.
    pub fn raycast(&self, ray: Ray) -> Option<(BodyId, Hit)> {
        let hits = self
            .bodies()
            .filter_map(|(id, body)| Some((id, body.raycast(ray)?)));
        hits.min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance))
    }

    /// About how much memory a clone takes.
    pub(crate) fn bytes(&self) -> usize {
        let bodies: usize = self.bodies.items.iter().map(Body::heap_bytes).sum();
        let wounds: usize = self.wounds.values().map(Wounds::heap_bytes).sum();
        size_of::<Self>() + bodies + wounds
    }

    fn next_id(&mut self) -> u64 {
        self.ids_given += 1;
        self.ids_given - 1
    }
}

/// Its colliders and noise fields.
impl World {
    /// Adds a collider.
    pub fn add_collider(&mut self, collider: Collider) -> ColliderId {
        let id = ColliderId(self.next_id());
        self.disturbances.add_everywhere();
        self.colliders.insert(id, collider);
        id
    }

    /// Takes a collider out, if it is there.
    pub fn remove_collider(&mut self, id: ColliderId) -> Option<Collider> {
        self.disturbances.add_everywhere();
        self.colliders.remove(id)
    }

    /// A collider, if it is there.
    pub fn collider(&self, id: ColliderId) -> Option<&Collider> {
        self.colliders.get(id)
    }

    /// A collider to change, if it is there.
    pub fn collider_mut(&mut self, id: ColliderId) -> Option<&mut Collider> {
        self.colliders.get_mut(id)
    }

    /// The colliders, in the order that they were added.
    pub fn colliders(&self) -> impl Iterator<Item = (ColliderId, &Collider)> {
        self.colliders.iter()
    }

    /// Adds a field.
    pub fn add_field(&mut self, field: NoiseField) -> FieldId {
        let id = FieldId(self.next_id());
        self.fields.insert(id, field);
        id
    }

    /// Takes a field out, if it is there.
    pub fn remove_field(&mut self, id: FieldId) -> Option<NoiseField> {
        self.fields.remove(id)
    }

    /// A field, if it is there.
    pub fn field(&self, id: FieldId) -> Option<&NoiseField> {
        self.fields.get(id)
    }

    /// A field to change, if it is there.
    pub fn field_mut(&mut self, id: FieldId) -> Option<&mut NoiseField> {
        self.fields.get_mut(id)
    }

    /// The fields, in the order that they were added.
    pub fn fields(&self) -> impl Iterator<Item = (FieldId, &NoiseField)> {
        self.fields.iter()
    }
}
