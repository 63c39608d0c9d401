//! A softbody: a mesh at rest, its material, and where its particles are now.

use std::collections::BTreeMap;

use glam::DVec3;

use super::grab::Grabs;
use super::material::{Material, Materials, Region};
use super::pin::Pins;
use super::solver::{Model, Solver};
use crate::Result;
use crate::error::ensure;
use crate::mesh::geometry::signed_volume;
use crate::mesh::{Bounds, Changes, ParticleId, Pieces, Tag, TetId, TetMesh};

/// A softbody. It starts where its mesh is, and moves once it is in a [`World`](crate::World).
#[derive(Clone, Debug)]
pub struct Body {
    pub(super) mesh: TetMesh,
    pub(super) materials: Materials,
    pub(super) positions: Vec<DVec3>,
    pub(super) velocities: Vec<DVec3>,
    /// A quarter of each tet around the particle, so 0 once it is removed.
    pub(super) masses: Vec<f64>,
    pub(super) pieces: Pieces,
    pub(super) pins: Pins,
    pub(super) grabs: Grabs,
    pub(super) solver: Solver,
}

impl Body {
    /// A body at rest. Fails if a value of the material is out of range.
    pub fn new(mut mesh: TetMesh, material: Material) -> Result<Self> {
        material.check()?;
        mesh.fill_particle_uvs();
        let slots = mesh.positions().len();
        let mut body = Self {
            materials: Materials { base: material, regions: BTreeMap::new() },
            positions: mesh.positions().to_vec(),
            velocities: vec![DVec3::ZERO; slots],
            masses: vec![0.0; slots],
            pieces: Pieces::of(&mesh),
            pins: Pins::default(),
            grabs: Grabs::default(),
            solver: Solver::new(&mesh),
            mesh,
        };
        body.refresh_all();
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
        self.refresh_all();
        Ok(())
    }

    /// Gives the tets with this tag another material. Fails if there are none.
    pub fn set_region(&mut self, tag: Tag, region: Region) -> Result<()> {
        region.over(self.materials.base).check()?;
        ensure!(self.mesh.tets().any(|tet| self.mesh.tet_tag(tet) == tag), "no tet has the `tag` {tag}");
        self.materials.regions.insert(tag, region);
        self.refresh_all();
        Ok(())
    }

    /// Where the particles are, indexed by [`ParticleId`]. [`TetMesh::particles`] lists the live ones.
    pub fn positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// The particles' velocities, indexed by [`ParticleId`].
    pub fn velocities(&self) -> &[DVec3] {
        &self.velocities
    }

    /// The particles' masses, indexed by [`ParticleId`].
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    /// Moves one particle and sets its velocity. Values that are not finite are ignored.
    pub fn set_particle(&mut self, particle: ParticleId, position: DVec3, velocity: DVec3) {
        if position.is_finite() && velocity.is_finite() {
            self.positions[particle] = position;
            self.velocities[particle] = velocity;
        }
    }

    /// Sets a rigid motion: a velocity, and a spin about the centre of mass in degrees a second.
    pub fn set_motion(&mut self, velocity: DVec3, spin: DVec3) {
        let (center, spin) = (self.center_of_mass(), spin.map(f64::to_radians));
        for particle in (0..self.positions.len()).map(ParticleId::new) {
            let position = self.positions[particle];
            self.set_particle(particle, position, velocity + spin.cross(position - center));
        }
    }

    /// Adds momentum, in newton seconds, to the flesh within `radius` of the particle nearest `point`.
    pub fn apply_impulse(&mut self, point: DVec3, radius: f64, impulse: DVec3) {
        for (particle, share) in self.patch(point, radius) {
            let velocity = self.velocities[particle] + impulse * share / self.masses[particle];
            self.set_particle(particle, self.positions[particle], velocity);
        }
    }

    /// In kilograms.
    pub fn mass(&self) -> f64 {
        self.masses.iter().sum()
    }

    /// The centre of mass, or the origin if no tet is left.
    pub fn center_of_mass(&self) -> DVec3 {
        let moment: DVec3 = self.positions.iter().zip(&self.masses).map(|(&x, &m)| x * m).sum();
        moment / self.mass().max(f64::MIN_POSITIVE)
    }

    /// The volume now. [`TetMesh::volume`] is the volume at rest.
    pub fn volume(&self) -> f64 {
        self.mesh.tets().fold(0.0, |sum, tet| sum + signed_volume(self.tet_points(tet)))
    }

    /// The speed of the fastest particle.
    pub fn max_speed(&self) -> f64 {
        self.mesh.particles().map(|p| self.velocities[p].length()).fold(0.0, f64::max)
    }

    /// The box around the particles now.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.mesh.particles().map(|p| self.positions[p]))
    }

    /// How many sets of tets there are that share no particle with each other.
    pub fn piece_count(&self) -> usize {
        self.pieces.count()
    }

    /// Removes tets, and their mass with them.
    pub fn remove_tets(&mut self, tets: impl IntoIterator<Item = TetId>) -> Changes {
        let changes = self.mesh.remove_tets(tets);
        self.follow(&changes);
        changes
    }

    pub(crate) fn tet_points(&self, tet: TetId) -> [DVec3; 4] {
        self.mesh.corners(tet).map(|p| self.positions[p])
    }

    /// The particles about the one nearest `point`, in its piece, with shares that sum to 1.
    pub(super) fn patch(&self, point: DVec3, radius: f64) -> Vec<(ParticleId, f64)> {
        let distance = |p: &ParticleId| self.positions[*p].distance_squared(point);
        let nearest = self.mesh.particles().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let Some(nearest) = nearest.filter(|_| point.is_finite()) else { return Vec::new() };
        let reach = (radius * radius).max(f64::MIN_POSITIVE);
        let same_piece = |&p: &ParticleId| self.pieces.of_particle(p) == self.pieces.of_particle(nearest);
        let weigh = |p: ParticleId| {
            let falloff = 1.0 - self.positions[p].distance_squared(self.positions[nearest]) / reach;
            (falloff > 0.0).then(|| (p, self.masses[p] * falloff * falloff))
        };
        let mut patch: Vec<_> = self.mesh.particles().filter(same_piece).filter_map(weigh).collect();
        let total: f64 = patch.iter().map(|&(_, weight)| weight).sum();
        patch.iter_mut().for_each(|(_, weight)| *weight /= total);
        patch
    }

    /// Brings everything that depends on the mesh up to date with an edit.
    fn follow(&mut self, changes: &Changes) {
        if changes.tets_removed.is_empty() {
            return;
        }
        self.pins.follow(changes, &self.mesh);
        self.grabs.follow(changes, &self.mesh);
        self.solver.follow(changes);
        self.pieces = Pieces::of(&self.mesh);
        self.refresh(changes.tets_removed.iter().flat_map(|&tet| self.mesh.corners(tet)).collect());
    }

    fn refresh_all(&mut self) {
        self.refresh(self.mesh.particles().collect());
    }

    /// Weighs these particles again, and has the solver pack the tets around them again.
    pub(super) fn refresh(&mut self, mut particles: Vec<ParticleId>) {
        particles.sort_unstable();
        particles.dedup();
        let Self { mesh, materials, masses, pins, solver, .. } = self;
        for particle in particles {
            masses[particle] = 0.0;
            for tet in mesh.tets_around(particle) {
                masses[particle] += materials.of(mesh.tet_tag(tet)).density * mesh.tet_volume(tet) / 4.0;
                solver.invalidate(tet);
            }
        }
        solver.rebuild(&Model { mesh, materials, masses, pins });
    }
}
