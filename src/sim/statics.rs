//! Linear statics of one body that has not been deformed, by conjugate gradients. Settling needs it.
//!
//! It has the same tets and nodes as the solver, so a strain that balances the loads here does so there.

use glam::{DMat3, DVec3};

use super::body::Body;
use super::elements::{Moduli, weighted_gradients};
use super::rigid::outer;
use super::settings::Settings;
use super::solver::cavity_walls;
use crate::mesh::geometry::area_vector;
use crate::mesh::{ParticleId, Tag, TetId};

/// In edges: a particle that is no higher than this rests on the floor.
const FLOOR_MARGIN: f64 = 0.02;
/// The floor holds a particle sideways with this share of its own stiffness: enough to stop the body
/// from drifting, and too little to ask much of friction.
const FLOOR_GRIP: f64 = 0.01;
/// How many times the particles that the floor would have to pull are let go.
const LIFT_ROUNDS: usize = 4;
/// Rigid flesh counts as this many times stiffer. Any stiffness would balance the loads.
const RIGID_FACTOR: f64 = 10.0;
/// It stops once the residual is this share of the loads, or after so many iterations.
const TOLERANCE: f64 = 2e-3;
const MAX_ITERATIONS: usize = 4000;

pub(crate) struct Statics {
    tets: Vec<Tet>,
    nodes: Vec<Node>,
    supports: Vec<Support>,
    /// For each particle, about its stiffness against being moved alone.
    stiffnesses: Vec<f64>,
    /// The sum of the displacements whose strain bears the loads.
    displacements: Vec<DVec3>,
    tet_slots: usize,
}

struct Tet {
    id: TetId,
    corners: [ParticleId; 4],
    /// Its corners' shape gradients, times its volume.
    gradients: [DVec3; 4],
    volume: f64,
    /// How it has been turned from the mesh.
    rotation: DMat3,
    young: f64,
    moduli: Moduli<f64>,
    nodes: [usize; 4],
}

struct Node {
    /// Of its whole tets.
    volume: f64,
    moduli: Moduli<f64>,
}

/// One of a particle's nodes, with the tag of the first tet that was added to it.
#[derive(Clone, Copy)]
struct TaggedNode {
    tag: Tag,
    node: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Support {
    Free,
    Floor,
    /// It is held, or is in a piece that nothing bears.
    Fixed,
}

impl Tet {
    fn strain(&self, displacements: &[DVec3]) -> DMat3 {
        let terms = self.corners.iter().zip(self.gradients);
        let gradient: DMat3 = terms.map(|(&p, g)| outer(displacements[p], g)).sum();
        (gradient + gradient.transpose()) / (2.0 * self.volume)
    }
}

impl Statics {
    /// Finds the strain that bears a body's weight, its pressure and its prestretch. Gives `None` if no
    /// piece is on a pin or the floor.
    pub fn solve(body: &Body, settings: &Settings) -> Option<Self> {
        let mut statics = Self::unloaded(body, supports_of(body, settings)?);
        let loads = statics.loads(body, settings);
        for round in 1..=LIFT_ROUNDS {
            statics.displacements = statics.response(&loads);
            if round == LIFT_ROUNDS || !statics.lift_off_floor(&loads) {
                break;
            }
        }
        Some(statics)
    }

    /// Has the strain bear these forces too, and take up these displacements.
    pub fn add(&mut self, forces: &[DVec3], displacements: &[DVec3]) {
        for (particle, response) in self.response(forces).into_iter().enumerate() {
            let taken_up = displacements[particle] * self.freedom(particle);
            self.displacements[particle] += response + taken_up;
        }
    }

    /// For each tet's slot, its strain along the mesh's axes, times its Young's modulus.
    pub fn strains(&self) -> Vec<DMat3> {
        let mut strains = vec![DMat3::ZERO; self.tet_slots];
        for tet in &self.tets {
            let strain = tet.rotation.transpose() * tet.strain(&self.displacements) * tet.rotation;
            strains[tet.id] = strain * tet.young;
        }
        strains
    }

    fn unloaded(body: &Body, supports: Vec<Support>) -> Self {
        let mesh = body.mesh();
        let count = supports.len();
        let mut statics = Self {
            tets: Vec::new(),
            nodes: Vec::new(),
            supports,
            stiffnesses: vec![f64::MIN_POSITIVE; count],
            displacements: vec![DVec3::ZERO; count],
            tet_slots: mesh.tet_slots(),
        };
        let mut nodes_at: Vec<Vec<TaggedNode>> = vec![Vec::new(); count];
        for id in mesh.tets().filter(|&tet| !mesh.is_flat(tet)) {
            let tag = mesh.tet_tag(id);
            let mut material = body.materials.of(tag);
            if material.rigid {
                material.young *= RIGID_FACTOR;
            }
            let mut tet = Tet {
                id,
                corners: mesh.corners(id),
                gradients: weighted_gradients(body.tet_points(id)),
                rotation: body.deformation(id).unwrap_or_default(),
                volume: mesh.tet_volume(id),
                young: material.young,
                moduli: Moduli::of_tets(&material),
                nodes: [0; 4],
            };
            for (place, corner) in tet.corners.into_iter().enumerate() {
                let is_own = |other: &&TaggedNode| {
                    other.tag == tag || material.is_continuous_with(&body.materials.of(other.tag))
                };
                let known = nodes_at[corner].iter().find(is_own).map(|own| own.node);
                tet.nodes[place] = known.unwrap_or(statics.nodes.len());
                if known.is_none() {
                    nodes_at[corner].push(TaggedNode {
                        tag,
                        node: statics.nodes.len(),
                    });
                    statics.nodes.push(Node {
                        volume: 0.0,
                        moduli: Moduli::of_nodes(&material),
                    });
                }
                statics.nodes[tet.nodes[place]].volume += tet.volume;
                statics.stiffnesses[corner] +=
                    material.young * tet.gradients[place].length_squared() / tet.volume;
            }
            statics.tets.push(tet);
        }
        statics
    }

    fn loads(&self, body: &Body, settings: &Settings) -> Vec<DVec3> {
        let mesh = body.mesh();
        let weights = body.masses().iter().map(|&mass| settings.gravity * mass);
        let mut loads: Vec<_> = weights.collect();
        for corners in cavity_walls(mesh) {
            let area = area_vector(corners.map(|corner| body.positions()[corner])) / 2.0;
            for corner in corners {
                loads[corner] -= area * body.material().pressure / 3.0;
            }
        }
        for tet in &self.tets {
            let material = body.materials.of(mesh.tet_tag(tet.id));
            if !material.rigid {
                let prestretch = tet.rotation * body.materials.strains.prestretch(&material);
                let stress = tet.moduli.stress(prestretch)
                    + self.nodes[tet.nodes[0]].moduli.stress(prestretch);
                for (corner, gradient) in tet.corners.into_iter().zip(tet.gradients) {
                    loads[corner] -= stress * gradient;
                }
            }
        }
        loads
    }

    /// The forces that it takes to hold the particles at these displacements.
    fn forces(&self, displacements: &[DVec3]) -> Vec<DVec3> {
        let strains: Vec<_> = self
            .tets
            .iter()
            .map(|tet| tet.strain(displacements))
            .collect();
        let mut of_nodes = vec![DMat3::ZERO; self.nodes.len()];
        for (tet, &strain) in self.tets.iter().zip(&strains) {
            for node in tet.nodes {
                of_nodes[node] += strain * tet.volume;
            }
        }
        for (sum, node) in of_nodes.iter_mut().zip(&self.nodes) {
            *sum = node.moduli.linear_stress(*sum / node.volume) / 4.0;
        }
        let mut forces = vec![DVec3::ZERO; displacements.len()];
        for (tet, &strain) in self.tets.iter().zip(&strains) {
            let shares = tet.nodes.iter().map(|&node| of_nodes[node]);
            let stress = tet.moduli.linear_stress(strain) + shares.sum::<DMat3>();
            for (corner, gradient) in tet.corners.into_iter().zip(tet.gradients) {
                forces[corner] += stress * gradient;
            }
        }
        for (particle, force) in forces.iter_mut().enumerate() {
            if self.supports[particle] == Support::Floor {
                *force += displacements[particle] * FLOOR_GRIP * self.stiffnesses[particle];
            }
        }
        forces
    }

    /// 1 along each axis that a particle may move on, and 0 along the others.
    fn freedom(&self, particle: usize) -> DVec3 {
        match self.supports[particle] {
            Support::Free => DVec3::ONE,
            Support::Floor => DVec3::ONE.with_y(0.0),
            Support::Fixed => DVec3::ZERO,
        }
    }

    /// The displacements that these loads would give.
    fn response(&self, loads: &[DVec3]) -> Vec<DVec3> {
        let precondition = |forces: &[DVec3]| -> Vec<DVec3> {
            let scaled = |(index, &force)| self.freedom(index) * force / self.stiffnesses[index];
            forces.iter().enumerate().map(scaled).collect()
        };
        let mut solution = vec![DVec3::ZERO; loads.len()];
        let mut residual = loads.to_vec();
        let mut direction = precondition(&residual);
        let mut error = dot(&residual, &direction);
        let goal = error * TOLERANCE * TOLERANCE;
        for _ in 0..MAX_ITERATIONS {
            let forces = self.forces(&direction);
            let step = error / dot(&direction, &forces);
            if error <= goal || !step.is_finite() {
                break;
            }
            for particle in 0..loads.len() {
                solution[particle] += direction[particle] * step;
                residual[particle] -= forces[particle] * step;
            }
            let descent = precondition(&residual);
            let next_error = dot(&residual, &descent);
            for (direction, descent) in direction.iter_mut().zip(descent) {
                *direction = descent + *direction * (next_error / error);
            }
            error = next_error;
        }
        solution
    }

    /// Frees the particles that the floor pulls down, and says whether there are any.
    fn lift_off_floor(&mut self, loads: &[DVec3]) -> bool {
        let forces = self.forces(&self.displacements);
        let mut has_lifted = false;
        for (particle, support) in self.supports.iter_mut().enumerate() {
            if *support == Support::Floor && forces[particle].y < loads[particle].y {
                *support = Support::Free;
                has_lifted = true;
            }
        }
        has_lifted
    }
}

/// `None` if nothing bears any piece.
fn supports_of(body: &Body, settings: &Settings) -> Option<Vec<Support>> {
    let mut particles = body.particles.clone();
    if particles.has_insets() {
        particles.measure_ways_to_skin(body.mesh());
    }
    let ground = settings.ground.unwrap_or(f64::NEG_INFINITY);
    let mut supports = vec![Support::Fixed; body.positions().len()];
    let mut is_borne = vec![false; body.piece_count()];
    for particle in body.mesh().particles() {
        supports[particle] = if particles.is_held(particle) {
            Support::Fixed
        } else if particles.on_skin(particle).y < ground + FLOOR_MARGIN * body.rest.edge {
            Support::Floor
        } else {
            Support::Free
        };
        is_borne[body.piece_of(particle)] |= supports[particle] != Support::Free;
    }
    for particle in body.mesh().particles() {
        if !is_borne[body.piece_of(particle)] {
            supports[particle] = Support::Fixed;
        }
    }
    is_borne.contains(&true).then_some(supports)
}

fn dot(first: &[DVec3], second: &[DVec3]) -> f64 {
    first.iter().zip(second).map(|(a, &b)| a.dot(b)).sum()
}
