//! Sixteen pairs of tets that share no particle, laid out for SIMD.
//!
//! Getting particles into lanes and out again costs as much as the arithmetic. The two tets of a pair share a
//! face, so five particles serve for eight.

use glam::{DMat3, DVec3};

use super::Model;
use super::scratch::Slot;
use crate::mesh::ParticleId;
use crate::mesh::geometry::{edge_matrix, largest_eigenvalue, rms_edge};

/// Narrower instruction sets take a batch in parts, so all see the same order.
pub(super) const LANES: usize = 16;
/// The shared face's three, and then each tet's tip.
pub(super) const CORNERS: usize = 5;
/// Each tet's corners among those, positively oriented.
pub(super) const TETS: [[usize; 4]; 2] = [[0, 1, 2, 3], [0, 2, 1, 4]];
/// A sweep softens shear more than volume. Fitted to beams with Poisson's ratios from 0 to 0.49.
const SHEAR_DEMAND: f64 = 4.5;

pub(super) type Lanes = [f32; LANES];

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Batch {
    pub slots: [[Slot; LANES]; CORNERS],
    /// For each corner, a bit for each lane.
    pub pinned: [u16; CORNERS],
    pub has_pinned: bool,
    /// From corner 0 to the others as the frame began. The scratch array then needs only
    /// displacements, whose rounding is too small to heat a body at rest.
    pub start_edges: Aligned<[[Lanes; 3]; CORNERS - 1]>,
    pub tets: [Elements; 2],
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Aligned<T>(pub T);

/// With shape gradients g, inverse masses w, rest volume V, and Lamé's μ and λ. All zeros do nothing.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Elements {
    /// μ V gᵢ·gⱼ, for ij = 11, 22, 33, 12, 13, 23.
    pub metric: [Lanes; 6],
    /// μ V times the largest eigenvalue of sum(w g gᵀ), and times its trace.
    pub shear_rate: Lanes,
    pub shrink_rate: Lanes,
    /// The triple product of the edges at rest, 6 V. Pressures below are per unit of it.
    pub rest_triple: Lanes,
    /// -μ / 6, which balances the shear term at rest.
    pub rest_pressure: Lanes,
    /// (λ + μ) / 36 V.
    pub pressure_slope: Lanes,
    /// How fast a unit of pressure turns the tet's faces, about the mean of w times an edge.
    pub twist_rate: Lanes,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            slots: [[Slot::EMPTY; LANES]; CORNERS],
            pinned: [0; CORNERS],
            has_pinned: false,
            start_edges: Aligned(Default::default()),
            tets: Default::default(),
        }
    }
}

impl Batch {
    pub fn clear_lane(&mut self, lane: usize) {
        self.slots
            .iter_mut()
            .for_each(|slots| slots[lane] = Slot::EMPTY);
        self.pinned
            .iter_mut()
            .for_each(|lanes| *lanes &= !(1 << lane));
        self.has_pinned = self.pinned != [0; CORNERS];
        for Elements {
            metric,
            shear_rate,
            shrink_rate,
            rest_triple,
            rest_pressure,
            pressure_slope,
            twist_rate,
        } in &mut self.tets
        {
            let others = [
                shear_rate,
                shrink_rate,
                rest_triple,
                rest_pressure,
                pressure_slope,
                twist_rate,
            ];
            metric
                .iter_mut()
                .chain(others)
                .for_each(|lanes| lanes[lane] = 0.0);
        }
    }

    pub fn set_corner(&mut self, lane: usize, corner: usize, slot: usize, is_pinned: bool) {
        self.slots[corner][lane] = Slot::new(slot);
        self.pinned[corner] |= u16::from(is_pinned) << lane;
        self.has_pinned |= is_pinned;
    }
}

impl Elements {
    /// Gives the tet's volume, and its natural frequency.
    pub fn fill_lane(
        &mut self,
        lane: usize,
        corners: [ParticleId; 4],
        material: &crate::Material,
        model: &Model,
    ) -> [f64; 2] {
        let (shear, bulk) = (material.shear_modulus(), material.volume_modulus());
        let points = corners.map(|particle| model.mesh.positions()[particle]);
        let (volume, gradients) = (
            edge_matrix(points).determinant() / 6.0,
            edge_matrix(points).inverse().transpose(),
        );
        let DMat3 {
            x_axis: g1,
            y_axis: g2,
            z_axis: g3,
        } = gradients;

        // How readily the corners give way, direction by direction: sum(w g gᵀ).
        let (mut mobility, mut free_mobility, mut inverse_masses) = (DMat3::ZERO, 0.0, 0.0);
        for (particle, g) in corners.into_iter().zip([-g1 - g2 - g3, g1, g2, g3]) {
            let weighted: DVec3 = g / model.masses[particle];
            free_mobility += weighted.dot(g);
            if !model.pins.holds(particle) {
                inverse_masses += model.masses[particle].recip();
                mobility += DMat3::from_cols(weighted * g.x, weighted * g.y, weighted * g.z);
            }
        }
        for (entry, (a, b)) in [(g1, g1), (g2, g2), (g3, g3), (g1, g2), (g1, g3), (g2, g3)]
            .into_iter()
            .enumerate()
        {
            self.metric[entry][lane] = (shear * volume * a.dot(b)) as f32;
        }
        self.shear_rate[lane] = (shear * volume * largest_eigenvalue(mobility)) as f32;
        self.shrink_rate[lane] =
            (shear * volume * (mobility.x_axis.x + mobility.y_axis.y + mobility.z_axis.z)) as f32;
        self.twist_rate[lane] = (rms_edge(points) * inverse_masses / 4.0) as f32;
        self.pressure_slope[lane] = (bulk / (36.0 * volume)) as f32;
        self.rest_pressure[lane] = (-shear / 6.0) as f32;
        self.rest_triple[lane] = (6.0 * volume) as f32;
        [
            volume,
            ((bulk + SHEAR_DEMAND * shear) * volume * free_mobility).sqrt(),
        ]
    }
}
