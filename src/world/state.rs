//! What a world holds, and the calls that add to it, change it and ask about it.

use super::events::EventQueue;
use super::registry::Registry;
use super::watch::Watch;
use crate::cut::Wounds;
use crate::error::Result;
use crate::mesh::Revision;
use crate::sim::constraints;
use crate::sim::contact::{BroadPhase, ContactCache, Removed};
use crate::sim::islands::Islands;
use crate::sim::sleep::WakeList;
use crate::sim::{
    Body, BodyId, Collider, ColliderId, FieldId, Hit, IdSource, NoiseField, Ray, Settings,
    SoftPart, Stress, Transient,
};

/// Bodies, colliders, noise fields, gravity and a floor. The same calls give the same results on any number of threads.
///
/// A clone is a complete snapshot, which never gives out the same id as the original. Work runs on the current rayon pool.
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
    body_ids: IdSource,
    other_ids: IdSource,

    // What one step leaves for the next.
    pub(super) frame: u64,
    /// Seconds given to [`advance`](Self::advance) that are not yet a whole step.
    pub(super) unspent_time: f64,
    pub(super) tears: u64,
    /// One for each body.
    pub(super) records: Vec<Record>,
    pub(super) events: EventQueue,
    pub(super) contact_cache: ContactCache,
    pub(super) wake_list: WakeList,
    pub(super) workspace: Transient<Workspace>,
}

/// What a world keeps of one of its bodies.
#[derive(Clone, Debug)]
pub(super) struct Record {
    /// The stamp that the world left on the body's log of edits.
    pub log_stamp: Revision,
    pub wounds: Wounds,
    pub watch: Watch,
}

impl Record {
    /// Takes a body in as it now is, with no past.
    pub fn begin(body: &mut Body) -> Self {
        body.mark_changed();
        body.take_log();
        Self {
            log_stamp: body.log_stamp(),
            wounds: Wounds::default(),
            watch: Watch::default(),
        }
    }
}

/// What the phases of a step hand to each other.
#[derive(Default)]
pub(super) struct Workspace {
    pub broad_phase: BroadPhase,
    pub islands: Islands,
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
            self.wake_list.add_everywhere();
        }
        if settings.time_step != self.settings.time_step {
            // What was left over of a long step would be many short ones.
            self.unspent_time = 0.0;
        }
        self.settings = settings;
        Ok(())
    }

    /// Adds a body.
    pub fn add(&mut self, mut body: Body) -> BodyId {
        let id = BodyId(self.body_ids.next());
        body.release_other_bodies();
        self.records.push(Record::begin(&mut body));
        self.bodies.push(id, body);
        id
    }

    /// Takes a body out, if it is there.
    pub fn remove(&mut self, id: BodyId) -> Option<Body> {
        let index = self.bodies.index_of(id)?;
        self.follow_outside_edits();
        let mut body = self.bodies.remove(index);
        self.records.remove(index);
        self.contact_cache.remove(Removed::Body(index));
        self.wake_list.add_last_place_of(&body);
        constraints::release_anchors_in(&mut self.bodies.items, id);
        body.release_other_bodies();
        Some(body)
    }

    /// A body. Panics if it has been removed.
    pub fn body(&self, id: BodyId) -> &Body {
        self.get(id).expect("the body is not in this world")
    }

    /// A body, to change. Panics if it has been removed.
    ///
    /// Another may be put in its place. The world then forgets the strokes and cracks of the old one.
    pub fn body_mut(&mut self, id: BodyId) -> &mut Body {
        self.get_mut(id).expect("the body is not in this world")
    }

    /// A body, if it is there.
    pub fn get(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id)
    }

    /// A body to change, if it is there.
    pub fn get_mut(&mut self, id: BodyId) -> Option<&mut Body> {
        let index = self.bodies.index_of(id)?;
        let body = &mut self.bodies.items[index];
        self.records[index].wounds.remember_flesh(body);
        Some(body)
    }

    /// The bodies, in the order that they were added.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        self.bodies.iter()
    }

    /// How many steps have been taken. Scenes call each step a frame, whatever its length.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Sets the count of steps, for a scene that was saved part way through.
    pub(crate) fn set_frame(&mut self, frame: u64) {
        self.frame = frame;
    }

    /// The most substeps that any island takes in a step: those set, or what the most demanding body needs.
    pub fn substeps(&self) -> u32 {
        self.settings.substeps_for(self.wanted_substeps())
    }

    /// The substeps that a body takes while it is near no other that needs more. `None` if it has been removed.
    pub fn substeps_of(&self, id: BodyId) -> Option<u32> {
        Some(self.settings.substeps_for(self.get(id)?.wanted_substeps()))
    }

    /// The stress in each of a body's tets, indexed by [`TetId`](crate::mesh::TetId). `None` if it has been removed.
    pub fn stresses(&self, id: BodyId) -> Option<Vec<Stress>> {
        Some(self.get(id)?.stresses(&self.settings))
    }

    /// The parts of a body that need more substeps than they get, as it is now. Linear tets report none.
    pub fn soft_parts(&self, id: BodyId) -> Vec<SoftPart> {
        self.get(id)
            .map_or(Vec::new(), |body| body.soft_parts(&self.settings))
    }

    /// The substeps in a [`FRAME`](crate::FRAME) that the most demanding body needs, before any limit.
    pub(crate) fn wanted_substeps(&self) -> f64 {
        self.bodies
            .items
            .iter()
            .map(Body::wanted_substeps)
            .fold(0.0, f64::max)
    }

    /// A count that goes up whenever a body tears.
    pub fn tears(&self) -> u64 {
        self.tears
    }

    /// The first body that a ray meets, and where.
    pub fn raycast(&self, ray: Ray) -> Option<(BodyId, Hit)> {
        self.raycast_where(ray, |_| true)
    }

    /// As [`raycast`](Self::raycast), among only the bodies that pass a test.
    pub fn raycast_where(
        &self,
        ray: Ray,
        mut test: impl FnMut(BodyId) -> bool,
    ) -> Option<(BodyId, Hit)> {
        let chosen = self.bodies().filter(|&(id, _)| test(id));
        let hits = chosen.filter_map(|(id, body)| Some((id, body.raycast(ray)?)));
        hits.min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance))
    }

    /// About how much memory a clone takes.
    pub(crate) fn bytes(&self) -> usize {
        let bodies: usize = self.bodies.items.iter().map(Body::heap_bytes).sum();
        let wounds: usize = self
            .records
            .iter()
            .map(|record| record.wounds.heap_bytes())
            .sum();
        size_of::<Self>() + bodies + wounds
    }
}

/// Its colliders and noise fields.
impl World {
    /// Adds a collider.
    pub fn add_collider(&mut self, collider: Collider) -> ColliderId {
        let id = self.reserve_collider_id();
        self.insert_collider(id, collider);
        id
    }

    pub(crate) fn reserve_collider_id(&self) -> ColliderId {
        ColliderId(self.other_ids.next())
    }

    /// Adds a collider under an id that has been set aside for it.
    pub(crate) fn insert_collider(&mut self, id: ColliderId, collider: Collider) {
        // Contacts name colliders by their places, so those that come after it are added afresh.
        let mut queue = vec![(id, collider)];
        let place = self.colliders.ids.partition_point(|&other| other < id);
        while let Some(&later) = self.colliders.ids.get(place) {
            queue.extend(
                self.remove_collider(later)
                    .map(|collider| (later, collider)),
            );
        }
        for (id, collider) in queue {
            self.wake_list.add_collider(&collider);
            self.colliders.push(id, collider);
        }
    }

    /// Takes a collider out, if it is there.
    pub fn remove_collider(&mut self, id: ColliderId) -> Option<Collider> {
        let index = self.colliders.index_of(id)?;
        self.contact_cache.remove(Removed::Collider(index));
        self.wake_list.remove_collider(index);
        Some(self.colliders.remove(index))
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
        let id = FieldId(self.other_ids.next());
        self.fields.push(id, field);
        id
    }

    /// Takes a field out, if it is there.
    pub fn remove_field(&mut self, id: FieldId) -> Option<NoiseField> {
        let index = self.fields.index_of(id)?;
        Some(self.fields.remove(index))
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
