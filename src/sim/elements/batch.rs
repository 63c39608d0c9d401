//! Sixteen pairs of tets that share no particle, laid out for SIMD.
//!
//! Getting particles into lanes and out again costs as much as the arithmetic. The two tets of a
//! pair share a face, so five particles serve for eight.

use glam::{DMat3, DVec3};

use super::scratch::Slot;
use crate::mesh::geometry::{edge_matrix, largest_eigenvalue, rms_edge, trace};
use crate::mesh::{ParticleId, TetId, TetMesh};
use crate::sim::material::{Material, Materials};
use crate::sim::moduli::Moduli;
use crate::sim::particles::Particles;
use crate::sim::rigid::outer;

/// Narrower instruction sets take a batch in parts, so all see the same order.
pub(super) const LANES: usize = 16;
/// A pair's corners are the shared face's three, and then each tet's tip.
pub(super) const CORNERS: usize = 5;
/// Each tet's corners among those, positively oriented.
pub(super) const TETS: [[usize; 4]; 2] = [[0, 1, 2, 3], [0, 2, 1, 4]];

pub(super) type Lanes = [f32; LANES];

/// All that the packed tets are made from.
pub(crate) struct Model<'a> {
    pub mesh: &'a TetMesh,
    pub materials: &'a Materials,
    pub particles: &'a Particles,
}

impl Model<'_> {
    /// Whether a tet has a stiffness to solve.
    #[inline]
    pub fn is_elastic(&self, tet: TetId) -> bool {
        !self.materials.is_rigid(self.mesh.tet_tag(tet)) && !self.mesh.is_flat(tet)
    }

    /// The deformation from a tet's relaxed shape to its shape in the mesh, if any tet has one.
    #[inline]
    pub fn rest_deformation(&self, tet: TetId, material: &Material) -> Option<DMat3> {
        let strains = &self.materials.strains;
        strains.is_in_use().then(|| {
            strains.deformation(
                strains.of(tet, material),
                material,
                Moduli::of_tets(material),
            )
        })
    }

    /// Where these corners of a tet would be with no stress in it.
    #[inline]
    pub fn relaxed_points(
        &self,
        tet: TetId,
        corners: [ParticleId; 4],
        material: &Material,
    ) -> [DVec3; 4] {
        let points = corners.map(|particle| self.mesh.positions()[particle]);
        let Some(deformation) = self.rest_deformation(tet, material) else {
            return points;
        };
        let relax = deformation.inverse();
        points.map(|point| relax * (point - points[0]))
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Batch {
    pub slots: [[Slot; LANES]; CORNERS],
    /// For each corner, a bit for each lane whose particle a constraint holds.
    pub held: [u16; CORNERS],
    pub has_held: bool,
    /// From corner 0 to the others as the step began. The scratch array then needs only
    /// displacements, whose rounding is too small to heat a body at rest.
    pub start_edges: Aligned<[[Lanes; 3]; CORNERS - 1]>,
    pub tets: [TetConstants; 2],
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Aligned<T>(pub T);

/// What the kernel needs of a tet in each lane. A lane that is all zeros does nothing.
///
/// The shape gradients are g, the inverse masses w, the rest volume V, and Lamé's parameters μ and λ.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct TetConstants {
    /// μ V gᵢ·gⱼ, for ij = 11, 22, 33, 12, 13, 23.
    pub metric: [Lanes; 6],
    /// μ V times the largest eigenvalue of sum(w g gᵀ).
    pub shear_rate: Lanes,
    /// μ V times the trace of sum(w g gᵀ).
    pub shrink_rate: Lanes,
    /// The triple product of the edges at rest, 6 V. Pressures below are per unit of it.
    pub rest_triple: Lanes,
    /// -μ / 6, which balances the shear term at rest.
    pub rest_pressure: Lanes,
    /// (λ + μ) / 36 V.
    pub pressure_slope: Lanes,
    /// How fast a unit of pressure turns the tet's faces: about the mean of w times an edge.
    pub twist_rate: Lanes,
}

/// What a tet adds to its body's need for substeps.
pub(super) struct Vibration {
    pub volume: f64,
    /// Its natural frequency, in radians a second.
    pub frequency: f64,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            slots: [[Slot::EMPTY; LANES]; CORNERS],
            held: [0; CORNERS],
            has_held: false,
            start_edges: Aligned(Default::default()),
            tets: Default::default(),
        }
    }
}

impl Batch {
    pub fn clear_lane(&mut self, lane: usize) {
        for corner in 0..CORNERS {
            self.slots[corner][lane] = Slot::EMPTY;
            self.held[corner] &= !(1 << lane);
        }
        self.has_held = self.held != [0; CORNERS];
        for constants in &mut self.tets {
            constants.clear_lane(lane);
        }
    }

    pub fn set_corner(&mut self, lane: usize, corner: usize, slot: usize, is_held: bool) {
        self.slots[corner][lane] = Slot::new(slot);
        self.held[corner] |= u16::from(is_held) << lane;
        self.has_held |= is_held;
    }
}

impl TetConstants {
    fn clear_lane(&mut self, lane: usize) {
        for entry in &mut self.metric {
            entry[lane] = 0.0;
        }
        self.shear_rate[lane] = 0.0;
        self.shrink_rate[lane] = 0.0;
        self.rest_triple[lane] = 0.0;
        self.rest_pressure[lane] = 0.0;
        self.pressure_slope[lane] = 0.0;
        self.twist_rate[lane] = 0.0;
    }

    pub fn fill_lane(
        &mut self,
        lane: usize,
        tet: TetId,
        corners: [ParticleId; 4],
        model: &Model,
    ) -> Vibration {
        let material = model.materials.of(model.mesh.tet_tag(tet));
        let moduli = Moduli::of_tets(&material);
        let Moduli { shear, bulk } = moduli;
        let points = model.relaxed_points(tet, corners, &material);
        let edges = edge_matrix(points);
        let volume = edges.determinant() / 6.0;
        let DMat3 {
            x_axis: g1,
            y_axis: g2,
            z_axis: g3,
        } = edges.inverse().transpose();

        // How readily the corners give way, direction by direction: sum(w g gᵀ). The need for
        // substeps takes its trace as if no corner were held.
        let mut effective_inverse_mass = DMat3::ZERO;
        let mut unheld_trace = 0.0;
        let mut inverse_mass_sum = 0.0;
        for (particle, g) in corners.into_iter().zip([-g1 - g2 - g3, g1, g2, g3]) {
            let mass = model.particles.masses[particle];
            let weighted: DVec3 = g / mass;
            unheld_trace += weighted.dot(g);
            if !model.particles.is_held(particle) {
                inverse_mass_sum += mass.recip();
                effective_inverse_mass += outer(weighted, g);
            }
        }
        let trace = trace(effective_inverse_mass);

        let products = [
            g1.dot(g1),
            g2.dot(g2),
            g3.dot(g3),
            g1.dot(g2),
            g1.dot(g3),
            g2.dot(g3),
        ];
        for (entry, product) in self.metric.iter_mut().zip(products) {
            entry[lane] = (shear * volume * product) as f32;
        }
        self.shear_rate[lane] =
            (shear * volume * largest_eigenvalue(effective_inverse_mass)) as f32;
        self.shrink_rate[lane] = (shear * volume * trace) as f32;
        self.twist_rate[lane] = (rms_edge(points) * inverse_mass_sum / 4.0) as f32;
        self.pressure_slope[lane] = (bulk / (36.0 * volume)) as f32;
        self.rest_pressure[lane] = (-shear / 6.0) as f32;
        self.rest_triple[lane] = (6.0 * volume) as f32;
        Vibration {
            volume,
            frequency: (moduli.demand() * volume * unheld_trace).sqrt(),
        }
    }
}
