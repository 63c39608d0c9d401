//! A softbody: a mesh at rest, its material, and where its particles are now.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use super::rest::RestMetrics;
use crate::error::{Result, ensure};
use crate::mesh::geometry::{edge_matrix, signed_volume};
use crate::mesh::{Bounds, Changes, ParticleId, Revision, Tag, TetId, TetMesh, distinct};
use crate::sim::constraints::{Anchor, Constraint, Constraints};
use crate::sim::contact::{Collision, CollisionGroups};
use crate::sim::elements::{Elements, Model};
use crate::sim::ids::{ConstraintId, next_constraint_id};
use crate::sim::material::{Element, Material, Materials, Region};
use crate::sim::particles::Particles;
use crate::sim::piece_state::PieceSet;
use crate::sim::rest_strain::RestStrains;
use crate::sim::reuse::Transient;
use crate::sim::rigged::BodyRig;
use crate::sim::solver::Integrator;

/// A particle whose mass changes by less than this share has only been summed in another order.
const MASS_TOLERANCE: f64 = 1e-9;

/// A softbody. It starts where its mesh is, and moves once it is in a [`World`](crate::World).
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut body = Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?;
/// let top = body.pin_where(|at| at.y > 0.099);
/// let mut world = World::default();
/// world.configure(|settings| settings.ground = None)?;
/// let id = world.add(body);
/// for _ in 0..120 {
///     world.step();
/// }
///
/// let weight = 9.81 * world.body(id).mass();
/// assert!((world.body(id).pin_force(top).y + weight).abs() < 0.01 * weight);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Body {
    // What it is.
    pub(in crate::sim) mesh: TetMesh,
    pub(in crate::sim) rest: RestMetrics,
    pub(in crate::sim) materials: Materials,
    pub(in crate::sim) rig: Option<Box<BodyRig>>,
    mask: u32,

    // Where it is, and what has become of it.
    pub(in crate::sim) particles: Particles,
    pub(in crate::sim) pieces: PieceSet,
    pub(super) edits: EditRecord,
    pose: Revision,
    /// Whether anything but a step has changed it since the last step.
    pub(in crate::sim) is_changed: bool,

    // Its part in each stage of a substep.
    pub(in crate::sim) integrator: Transient<Integrator>,
    pub(in crate::sim) elements: Elements,
    pub(in crate::sim) constraints: Constraints,
    pub(in crate::sim) collision: Collision,
}

/// What edits have done to a body.
#[derive(Clone, Debug)]
pub(super) struct EditRecord {
    pub crumbs: Crumbs,
    /// The edits that its world has yet to hear of.
    pub log: Vec<LoggedEdit>,
    /// It is new each time the world takes the log. A world that finds another stamp than the one
    /// it left knows that the body has been replaced.
    pub log_stamp: Revision,
}

#[derive(Clone, Debug)]
pub(crate) struct LoggedEdit {
    pub changes: Changes,
    /// Whether it only divided and merged tets, for a region.
    pub is_remesh: bool,
    /// The first particle of each piece that it freed.
    pub new_pieces: Vec<ParticleId>,
    /// For each piece, the number of the one that it was, or was part of.
    pub origins: Vec<usize>,
    pub renamed_pieces: Vec<Renaming>,
    pub crumbs: Crumbs,
}

/// The first particle of a piece before an edit removed it, and now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Renaming {
    pub old: ParticleId,
    pub new: ParticleId,
}

/// Pieces that were too small to simulate well, and were dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Crumbs {
    /// How many.
    pub count: usize,
    /// Their mass in all, in kilograms.
    pub mass: f64,
}

/// Which tets are packed again when particles are weighed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repack {
    All,
    WhereMassChanged,
}

/// Its mesh and its settings.
impl Body {
    /// A body at rest. Fails if a value of the material is out of range.
    pub fn new(mut mesh: TetMesh, material: Material) -> Result<Self> {
        material.check()?;
        mesh.fill_particle_uvs();
        let mut body = Self {
            rest: RestMetrics::of(&mesh),
            materials: Materials {
                base: material,
                regions: BTreeMap::new(),
                fill: 1.0,
                strains: RestStrains::default(),
            },
            rig: None,
            mask: 1,
            particles: Particles::of(&mesh),
            pieces: PieceSet::of(&mesh),
            edits: EditRecord {
                crumbs: Crumbs::default(),
                log: Vec::new(),
                log_stamp: Revision::next(),
            },
            pose: Revision::next(),
            is_changed: true,
            integrator: Transient::default(),
            elements: Elements::unpacked(&mesh),
            constraints: Constraints::default(),
            collision: Collision::default(),
            mesh,
        };
        body.reweigh_all();
        Ok(body)
    }

    /// The rest shape, with every cut so far.
    pub fn mesh(&self) -> &TetMesh {
        &self.mesh
    }

    /// The material outside any [`Region`].
    pub fn material(&self) -> Material {
        self.materials.base
    }

    /// Changes the material. If a value is out of range, nothing changes.
    pub fn set_material(&mut self, material: Material) -> Result<()> {
        material.check()?;
        self.materials.base = material;
        self.reweigh_all();
        Ok(())
    }

    /// Gives the tets with this tag another material. Fails if there are none.
    pub fn set_region(&mut self, tag: Tag, region: Region) -> Result<()> {
        region.over(self.materials.base).check()?;
        ensure!(
            self.mesh.tets().any(|tet| self.mesh.tet_tag(tet) == tag),
            "no tet has the `tag` {tag}"
        );
        self.materials.regions.insert(tag, region);
        self.reweigh_all();
        Ok(())
    }

    /// Lets the tets with this tag follow the body's material again.
    pub(crate) fn clear_region(&mut self, tag: Tag) {
        self.materials.regions.remove(&tag);
        self.reweigh_all();
    }

    /// Whether each piece also touches itself. Separate pieces and bodies touch as their groups say.
    pub fn self_collision(&self) -> bool {
        self.collision.self_collision
    }

    /// It is off at first.
    pub fn set_self_collision(&mut self, self_collision: bool) {
        if self.collision.self_collision != self_collision {
            self.collision.self_collision = self_collision;
            self.mark_changed();
        }
    }

    /// Which bodies and colliders it touches.
    pub fn collision_groups(&self) -> CollisionGroups {
        self.collision.groups
    }

    /// At first it touches all.
    pub fn set_collision_groups(&mut self, groups: CollisionGroups) {
        if self.collision.groups != groups {
            self.collision.groups = groups;
            self.mark_changed();
        }
    }

    /// A noise field acts on it only if their masks share a bit.
    pub fn mask(&self) -> u32 {
        self.mask
    }

    /// It is 1 at first.
    pub fn set_mask(&mut self, mask: u32) {
        if self.mask != mask {
            self.mask = mask;
            self.mark_moved();
        }
    }

    /// Runs something that changes the mesh's UVs or colours, and nothing that the simulation uses.
    pub(crate) fn edit_attributes<T>(&mut self, edit: impl FnOnce(&mut TetMesh) -> T) -> T {
        let result = edit(&mut self.mesh);
        self.mesh.refill_particle_uvs();
        result
    }

    pub(crate) fn rest_metrics(&self) -> RestMetrics {
        self.rest
    }

    /// How long edges are meant to be at a particle.
    pub(crate) fn spacing_at(&self, particle: ParticleId) -> f64 {
        self.particles.spacings[particle].into()
    }

    pub(crate) fn regions(&self) -> &BTreeMap<Tag, Region> {
        &self.materials.regions
    }

    pub(crate) fn can_tear(&self) -> bool {
        self.materials.can_tear()
    }

    pub(crate) fn tear_strain(&self, tet: TetId) -> Option<f64> {
        let material = self.materials.of(self.mesh.tet_tag(tet));
        material
            .tear_strain
            .filter(|strain| strain.is_finite() && !material.rigid)
    }

    pub(in crate::sim) fn has_nodes(&self) -> bool {
        self.materials.base.element == Element::Smoothed
    }

    pub(in crate::sim) fn model(&self) -> Model<'_> {
        Model {
            mesh: &self.mesh,
            materials: &self.materials,
            particles: &self.particles,
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let piece_labels = self.particles.positions.len() * size_of::<u32>();
        self.mesh.heap_bytes()
            + self.elements.heap_bytes()
            + self.particles.heap_bytes()
            + self.materials.strains.heap_bytes()
            + piece_labels
    }

    pub(super) fn reweigh_all(&mut self) {
        let materials: Vec<_> = self.materials.all().collect();
        self.materials.strains.fit(&materials, &self.mesh);
        self.reweigh(self.mesh.particles().collect(), Repack::All);
    }

    /// Weighs these particles again, and packs the tets around them again.
    pub(super) fn reweigh(&mut self, changed: Vec<ParticleId>, repack: Repack) {
        self.mark_changed();
        self.integrator.forget_topology();
        let Self {
            mesh,
            materials,
            particles,
            elements,
            ..
        } = self;
        let changed = distinct(changed);
        for &particle in &changed {
            let earlier = particles.masses[particle];
            let quarters = mesh
                .tets_around(particle)
                .map(|tet| materials.tet_mass(mesh, tet) / 4.0);
            let mass = quarters.fold(0.0, |sum, quarter| sum + quarter);
            particles.masses[particle] = mass;
            // Most particles near a cut weigh what they did, and their tets can stay as they are.
            if repack == Repack::All || (mass - earlier).abs() > MASS_TOLERANCE * earlier {
                for tet in mesh.tets_around(particle) {
                    elements.invalidate(tet);
                }
            }
        }
        elements.repack(
            changed,
            &Model {
                mesh,
                materials,
                particles,
            },
        );
    }
}

/// Its motion.
impl Body {
    /// Where the particles are, indexed by [`ParticleId`]. [`TetMesh::particles`] lists the live ones.
    pub fn positions(&self) -> &[DVec3] {
        &self.particles.positions
    }

    /// The particles' velocities, indexed by [`ParticleId`].
    pub fn velocities(&self) -> &[DVec3] {
        &self.particles.velocities
    }

    /// The particles' masses, indexed by [`ParticleId`].
    pub fn masses(&self) -> &[f64] {
        &self.particles.masses
    }

    /// Moves one particle and sets its velocity. Values that are not finite are ignored.
    pub fn set_particle(&mut self, particle: ParticleId, position: DVec3, velocity: DVec3) {
        if position.is_finite() && velocity.is_finite() {
            self.particles.travel += self.positions()[particle].distance(position);
            self.particles.positions[particle] = position;
            self.particles.velocities[particle] = velocity;
            self.mark_changed();
        }
    }

    /// Sets a rigid motion: a velocity, and a spin about the centre of mass in degrees a second.
    pub fn set_motion(&mut self, velocity: DVec3, spin: DVec3) {
        let center = self.center_of_mass();
        let spin = spin.map(f64::to_radians);
        for particle in (0..self.positions().len()).map(ParticleId::new) {
            let position = self.positions()[particle];
            self.set_particle(particle, position, velocity + spin.cross(position - center));
        }
    }

    /// Adds momentum, in newton seconds, to the flesh within `radius` of the particle nearest `point`.
    pub fn apply_impulse(&mut self, point: DVec3, radius: f64, impulse: DVec3) {
        let anchor = self.anchor_around(point, radius);
        let mass = anchor.weighted_mass(self.masses());
        for (particle, grip) in anchor.grips() {
            let velocity = self.velocities()[particle] + impulse * grip.weight / mass;
            self.set_particle(particle, self.positions()[particle], velocity);
        }
    }

    /// In kilograms.
    pub fn mass(&self) -> f64 {
        self.masses().iter().sum()
    }

    /// The centre of mass, or the origin if no tet is left.
    pub fn center_of_mass(&self) -> DVec3 {
        let particles = self.positions().iter().zip(self.masses());
        let moment: DVec3 = particles.map(|(&position, &mass)| position * mass).sum();
        moment / self.mass().max(f64::MIN_POSITIVE)
    }

    /// The volume now. [`TetMesh::volume`] is the volume at rest.
    pub fn volume(&self) -> f64 {
        self.mesh
            .tets()
            .fold(0.0, |sum, tet| sum + signed_volume(self.tet_points(tet)))
    }

    /// The speed of the fastest particle.
    pub fn max_speed(&self) -> f64 {
        let speeds = self
            .mesh
            .particles()
            .map(|particle| self.velocities()[particle].length());
        speeds.fold(0.0, f64::max)
    }

    /// The box around the particles now.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(
            self.mesh
                .particles()
                .map(|particle| self.positions()[particle]),
        )
    }

    /// Whether all its pieces are asleep. They wake when they are touched, cut, grabbed, moved or pushed by a field.
    pub fn is_asleep(&self) -> bool {
        !self.is_changed && self.pieces.states.iter().all(|piece| piece.is_asleep)
    }

    /// It grows by at least as much as any particle moves.
    pub(crate) fn travel(&self) -> f64 {
        self.particles.travel
    }

    /// Groups of tets. They include every tet whose box, grown by the margin, would pass the test.
    pub(crate) fn tets_that_may_pass(
        &self,
        margin: f64,
        test: impl Fn(Bounds) -> bool,
    ) -> impl Iterator<Item = &[TetId]> {
        self.elements.tets_by_block(&self.particles, margin, test)
    }

    pub(crate) fn tet_points(&self, tet: TetId) -> [DVec3; 4] {
        self.mesh
            .corners(tet)
            .map(|particle| self.positions()[particle])
    }

    /// A tet's deformation gradient, from rest to now. A flat tet has none.
    pub(crate) fn deformation(&self, tet: TetId) -> Option<DMat3> {
        if self.mesh.is_flat(tet) {
            return None;
        }
        let rest = edge_matrix(self.mesh.tet_points(tet));
        Some(edge_matrix(self.tet_points(tet)) * rest.inverse())
    }

    /// It stays the same only while the body has neither moved nor changed. Skins and undo go by it.
    pub(crate) fn pose(&self) -> Revision {
        self.pose
    }

    /// Follows a move, or a change that need wake nothing.
    pub(in crate::sim) fn mark_moved(&mut self) {
        self.pose = Revision::next();
    }

    /// Follows any change from outside a step. The next step wakes the body, and what rests on it.
    pub(crate) fn mark_changed(&mut self) {
        self.is_changed = true;
        self.mark_moved();
    }
}

/// Its constraints. Each kind has its public calls in its own file.
impl Body {
    pub(crate) fn add_constraint(&mut self, constraint: impl Constraint) -> ConstraintId {
        let id = next_constraint_id();
        self.insert_constraint(id, constraint);
        id
    }

    /// Puts a constraint under an id that this body, or a copy of it, gave out.
    pub(crate) fn insert_constraint(&mut self, id: ConstraintId, constraint: impl Constraint) {
        let held = held_by(&constraint);
        self.constraints.insert(id, constraint);
        if let Some(held) = held {
            self.update_holders(held);
        }
    }

    pub(crate) fn remove_constraint<T: Constraint>(&mut self, id: ConstraintId) -> Option<T> {
        let constraint: T = self.constraints.remove(id)?;
        if let Some(held) = held_by(&constraint) {
            self.update_holders(held);
        }
        Some(constraint)
    }

    pub(crate) fn constraint<T: Constraint>(&self, id: ConstraintId) -> Option<&T> {
        self.constraints.get(id)
    }

    pub(crate) fn constraint_mut<T: Constraint>(&mut self, id: ConstraintId) -> Option<&mut T> {
        self.constraints.get_mut(id)
    }

    /// In the order that they were added.
    pub(crate) fn constraints_of_kind<T: Constraint>(
        &self,
    ) -> impl Iterator<Item = (ConstraintId, &T)> {
        self.constraints.of_kind()
    }

    /// Lets go of the other bodies of a world that it is leaving, or was copied from.
    pub(crate) fn release_other_bodies(&mut self) {
        self.constraints.release_other_bodies();
    }

    /// The flesh about the particle nearest `point`, in its piece, fading to nothing at `radius`.
    pub(crate) fn anchor_around(&self, point: DVec3, radius: f64) -> Anchor {
        let particles: Vec<_> = self.mesh.particles().collect();
        self.anchor_among(&particles, point, radius)
    }

    /// The same, of only these particles, which must be sorted and distinct.
    pub(crate) fn anchor_among(
        &self,
        particles: &[ParticleId],
        point: DVec3,
        radius: f64,
    ) -> Anchor {
        let positions = self.positions();
        let distance = |particle: &ParticleId| positions[*particle].distance_squared(point);
        let nearest = particles
            .iter()
            .copied()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));

        let mut weights = Vec::new();
        if point.is_finite()
            && let Some(nearest) = nearest
        {
            let labels = &self.pieces.labels;
            let radius_squared = (radius * radius).max(f64::MIN_POSITIVE);
            for &particle in particles {
                let falloff =
                    1.0 - positions[particle].distance_squared(positions[nearest]) / radius_squared;
                if falloff > 0.0 && labels.of_particle(particle) == labels.of_particle(nearest) {
                    weights.push((particle, falloff * falloff));
                }
            }
        }
        Anchor::fading(point, &weights, positions)
    }

    /// The packed tets depend on which of their corners are held.
    fn update_holders(&mut self, changed: Vec<ParticleId>) {
        self.constraints.index_holders(&mut self.particles.holders);
        self.reweigh(changed, Repack::All);
    }
}

/// The particles of a constraint, if it holds them rigidly.
fn held_by(constraint: &impl Constraint) -> Option<Vec<ParticleId>> {
    constraint.kinematic_stride()?;
    Some(
        constraint
            .anchors()
            .iter()
            .flat_map(Anchor::particles)
            .copied()
            .collect(),
    )
}
