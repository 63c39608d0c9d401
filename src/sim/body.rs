//! A softbody: a mesh at rest, its material, and where its particles are now.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3};

use super::contact::Shell;
use super::edit::Crumbs;
use super::grab::Grabs;
use super::material::{Material, Materials, Region};
use super::pin::Pins;
use super::rings::Rings;
use super::solver::{Model, Solver};
use super::tally::Tally;
use crate::Result;
use crate::error::ensure;
use crate::mesh::geometry::{TET_EDGES, edge_matrix, signed_volume};
use crate::mesh::{Bounds, ParticleId, Pieces, Revision, Tag, TetId, TetMesh, distinct};

/// A softbody. It starts where its mesh is, and moves once it is in a [`World`](crate::World).
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut body = Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?;
/// let top = body.pin_where(|at| at.y > 0.099);
/// let mut world = World::default();
/// world.configure(|settings| settings.ground = None)?;
/// let id = world.add(body);
/// (0..120).for_each(|_| world.step());
///
/// let weight = 9.81 * world.body(id).mass();
/// assert!((world.body(id).pin_force(top).y + weight).abs() < 0.01 * weight);
/// # Ok::<(), tetskin::Error>(())
/// ```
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
    pub(super) rings: Rings,
    pub(super) solver: Solver,
    pub(super) grain: RestMetrics,
    /// One for each piece, from the last step.
    pub(super) tallies: Vec<Tally>,
    /// How far each particle has gone while its piece was watched for stillness.
    pub(super) strays: Vec<Vec3>,
    /// Whether it has been changed since the last step.
    pub(super) is_stirred: bool,
    pub(super) pose: Revision,
    pub(super) crumbs: Crumbs,
    /// How many times more substeps the mesh calls for than it did uncut.
    pub(super) refinement: f64,
    pub(super) self_collision: bool,
    pub(super) mask: u32,
    /// All that [`carry`](Self::carry) has moved and turned it by.
    #[cfg(feature = "app")]
    pub(crate) carried: (DVec3, glam::DQuat),
    /// One for each piece, made when contact first needs them.
    pub(super) shells: (Option<Revision>, Vec<Arc<Shell>>),
}

/// The mesh as it was before any cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RestMetrics {
    pub revision: Revision,
    /// The mean of its tets' edges, and of their volumes.
    pub edge: f64,
    pub volume: f64,
    /// The diagonal of its box.
    pub size: f64,
}

impl RestMetrics {
    fn of(mesh: &TetMesh) -> Self {
        let edges = |points: [DVec3; 4]| TET_EDGES.map(|[i, j]| points[i].distance(points[j]));
        let length: f64 = mesh
            .tets()
            .flat_map(|tet| edges(mesh.tet_points(tet)))
            .sum();
        let tets = mesh.tet_count().max(1) as f64;
        Self {
            revision: mesh.revision(),
            edge: length / (6.0 * tets),
            volume: mesh.volume() / tets,
            size: mesh.bounds().size().length(),
        }
    }
}

impl Body {
    /// A body at rest. Fails if a value of the material is out of range.
    pub fn new(mut mesh: TetMesh, material: Material) -> Result<Self> {
        material.check()?;
        mesh.fill_particle_uvs();
        let slots = mesh.positions().len();
        let mut body = Self {
            materials: Materials {
                base: material,
                regions: BTreeMap::new(),
            },
            positions: mesh.positions().to_vec(),
            velocities: vec![DVec3::ZERO; slots],
            masses: vec![0.0; slots],
            pieces: Pieces::of(&mesh),
            pins: Pins::default(),
            grabs: Grabs::default(),
            rings: Rings::default(),
            solver: Solver::new(&mesh),
            grain: RestMetrics::of(&mesh),
            tallies: Vec::new(),
            strays: Vec::new(),
            is_stirred: true,
            pose: Revision::next(),
            crumbs: Crumbs::default(),
            refinement: 1.0,
            self_collision: false,
            mask: 1,
            #[cfg(feature = "app")]
            carried: Default::default(),
            shells: Default::default(),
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
        ensure!(
            self.mesh.tets().any(|tet| self.mesh.tet_tag(tet) == tag),
            "no tet has the `tag` {tag}"
        );
        self.materials.regions.insert(tag, region);
        self.refresh_all();
        Ok(())
    }

    /// Whether each piece also touches itself. Separate pieces and bodies always touch.
    pub fn self_collision(&self) -> bool {
        self.self_collision
    }

    /// It is off at first.
    pub fn set_self_collision(&mut self, self_collision: bool) {
        if std::mem::replace(&mut self.self_collision, self_collision) != self_collision {
            self.stir();
        }
    }

    /// A noise field acts on it only if their masks share a bit.
    pub fn mask(&self) -> u32 {
        self.mask
    }

    /// It is 1 at first.
    pub fn set_mask(&mut self, mask: u32) {
        self.mask = mask;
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
            self.stir();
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
        let patch = self.patch(point, radius);
        let mass: f64 = patch
            .iter()
            .map(|&(particle, weight)| self.masses[particle] * weight)
            .sum();
        for (particle, weight) in patch {
            let velocity = self.velocities[particle] + impulse * weight / mass;
            self.set_particle(particle, self.positions[particle], velocity);
        }
    }

    /// In kilograms.
    pub fn mass(&self) -> f64 {
        self.masses.iter().sum()
    }

    /// The centre of mass, or the origin if no tet is left.
    pub fn center_of_mass(&self) -> DVec3 {
        let moment: DVec3 = self
            .positions
            .iter()
            .zip(&self.masses)
            .map(|(&x, &m)| x * m)
            .sum();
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
        self.mesh
            .particles()
            .map(|p| self.velocities[p].length())
            .fold(0.0, f64::max)
    }

    /// The box around the particles now.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.mesh.particles().map(|p| self.positions[p]))
    }

    /// Moves it rigidly, with its pins, and turns it about its centre of mass.
    #[cfg(feature = "app")]
    pub(crate) fn carry(&mut self, shift: DVec3, turn: glam::DQuat) {
        let center = self.center_of_mass();
        self.positions
            .iter_mut()
            .for_each(|position| *position = center + shift + turn * (*position - center));
        self.stir();
        self.carried = (self.carried.0 + shift, (turn * self.carried.1).normalize());
    }

    /// Runs something that changes the mesh's UVs or colours, and nothing that the simulation uses.
    pub(crate) fn edit_attributes<T>(&mut self, edit: impl FnOnce(&mut TetMesh) -> T) -> T {
        let result = edit(&mut self.mesh);
        self.mesh.refill_particle_uvs();
        result
    }

    pub(crate) fn rest_metrics(&self) -> RestMetrics {
        self.grain
    }

    pub(crate) fn can_tear(&self) -> bool {
        let Materials { base, regions } = &self.materials;
        base.tear_strain.is_some() || regions.values().any(|region| region.tear_strain.is_some())
    }

    pub(crate) fn tear_strain(&self, tet: TetId) -> Option<f64> {
        self.materials
            .of(self.mesh.tet_tag(tet))
            .tear_strain
            .filter(|strain| strain.is_finite())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let per_particle = size_of::<(DVec3, DVec3, f64, Vec3, u32, Option<u32>)>();
        self.mesh.heap_bytes() + self.solver.heap_bytes() + self.positions.len() * per_particle
    }

    pub(crate) fn tet_points(&self, tet: TetId) -> [DVec3; 4] {
        self.mesh.corners(tet).map(|p| self.positions[p])
    }

    /// From rest to now. A flat tet has none.
    pub(crate) fn deformation(&self, tet: TetId) -> Option<DMat3> {
        let rest = (!self.mesh.is_flat(tet)).then(|| edge_matrix(self.mesh.tet_points(tet)))?;
        Some(edge_matrix(self.tet_points(tet)) * rest.inverse())
    }

    /// The particles about the one nearest `point`, in its piece, with weights that fall from 1 to 0.
    pub(super) fn patch(&self, point: DVec3, radius: f64) -> Vec<(ParticleId, f64)> {
        let distance = |p: &ParticleId| self.positions[*p].distance_squared(point);
        let nearest = self
            .mesh
            .particles()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let Some(nearest) = nearest.filter(|_| point.is_finite()) else {
            return Vec::new();
        };
        let reach = (radius * radius).max(f64::MIN_POSITIVE);
        let same_piece =
            |&p: &ParticleId| self.pieces.of_particle(p) == self.pieces.of_particle(nearest);
        let weigh = |p: ParticleId| {
            let falloff = 1.0 - self.positions[p].distance_squared(self.positions[nearest]) / reach;
            (falloff > 0.0).then_some((p, falloff * falloff))
        };
        self.mesh
            .particles()
            .filter(same_piece)
            .filter_map(weigh)
            .collect()
    }

    fn refresh_all(&mut self) {
        self.refresh(self.mesh.particles().collect(), true);
    }

    /// Weighs these particles again, and has the solver pack the tets around them again: where the
    /// mass has changed, or everywhere if `forced`.
    pub(super) fn refresh(&mut self, particles: Vec<ParticleId>, forced: bool) {
        self.stir();
        let Self {
            mesh,
            materials,
            masses,
            pins,
            solver,
            ..
        } = self;
        for particle in distinct(particles) {
            let earlier = std::mem::take(&mut masses[particle]);
            for tet in mesh.tets_around(particle) {
                masses[particle] += materials.tet_mass(mesh, tet) / 4.0;
            }
            // Most particles near a cut weigh what they did, and their tets can stay as they are.
            if forced || (masses[particle] - earlier).abs() > 1e-9 * earlier {
                mesh.tets_around(particle)
                    .for_each(|tet| solver.invalidate(tet));
            }
        }
        solver.rebuild(&Model {
            mesh,
            materials,
            masses,
            pins,
        });
    }
}
