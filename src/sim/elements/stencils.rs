//! Explicit elements of any shape, and their forces. `docs/solver.md` derives them.
//!
//! A stencil is a volume of flesh whose deformation gradient is a weighted sum over some particles:
//! F = sum(x cᵀ). A node of the smoothed element is one, and so is a tet that is subcycled.
//!
//! The sums go a particle at a time, since no two stencils have the same number. Only the stress
//! between them has a stencil in each lane.

use fearless_simd::{f32x4, prelude::*};
use glam::{Mat3A, Vec3, Vec3A};

use super::batch::{LANES, Lanes};
use super::element::Moduli;
use super::lanes::{Floats, Vectors};
use super::scratch::{Transpose, deinterleave, interleave};
use super::simd::{Kernel, Simd};
use crate::mesh::geometry::largest_eigenvalue;
use crate::sim::substep::LOOKAHEAD;

/// An explicit step is stable while (ω dt)² is under this. Looking ahead lowers it from 4.
pub(crate) const STABILITY_LIMIT: f32 = 4.0 / (1.0 + 2.0 * LOOKAHEAD);
/// Easing leaves the volume term at least this many times the shear modulus, and then softens both.
pub(super) const LEAST_BULK: f32 = 2.0;
/// Below this |F|², flesh is being crushed to a line or a point. The shear term would finish the
/// job, so it fades, and at 0 it pushes outward as hard as it pulls at rest.
const COLLAPSE_NORM: f32 = 1.8;

/// A particle's position or the force on it, padded to fill a register.
pub(crate) type Padded = [f32; 4];

/// One particle's part in a stencil.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct Term {
    pub gradient: Vec3,
    /// The particle's place in the list that the stencils are solved on.
    pub slot: u32,
}

/// What a stencil is, besides its terms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stencil {
    pub volume: f32,
    pub moduli: Moduli,
    pub mobility: Mobility,
    /// The deformation gradient as the step began.
    pub start: Mat3A,
}

/// How readily a stencil's particles give way to its stress, if each were shared out among all the
/// stencils that have it. It bounds how fast the stencil can vibrate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mobility {
    /// A symmetric matrix, by its entries 11, 22, 33, 12, 13, 23.
    entries: [f32; 6],
    largest: f32,
}

/// A list of stencils, laid out for the kernel.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stencils {
    terms: Vec<Term>,
    groups: Vec<Group>,
    count: usize,
}

/// Sixteen stencils. A lane that is all zeros does nothing.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Group {
    /// By column, and then by row.
    start: [[Lanes; 3]; 3],
    volume: Lanes,
    shear: Lanes,
    bulk: Lanes,
    mobility: [Lanes; 6],
    largest_mobility: Lanes,
    /// Where each one's terms end. They begin where those of the one before end.
    ends: [u32; LANES],
}

impl Mobility {
    /// `reach_of` gives a particle's inverse mass, times the sum of V |c| over all its stencils.
    pub fn of(terms: &[Term], reach_of: impl Fn(u32) -> f32) -> Self {
        let mut sum = Mat3A::ZERO;
        for &Term { gradient, slot } in terms {
            let c = Vec3A::from(gradient);
            let weighted = c.normalize_or_zero() * reach_of(slot);
            sum += Mat3A::from_cols(weighted * c.x, weighted * c.y, weighted * c.z);
        }
        let [x, y, z] = [sum.x_axis, sum.y_axis, sum.z_axis];
        Self {
            entries: [x.x, y.y, z.z, x.y, x.z, y.z],
            largest: largest_eigenvalue(glam::Mat3::from(sum).as_dmat3()) as f32,
        }
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self {
            entries: self.entries.map(|entry| entry * factor),
            largest: self.largest * factor,
        }
    }

    pub fn largest(&self) -> f32 {
        self.largest
    }

    /// The mobility that a pressure meets: trace(cof F K cof Fᵀ).
    pub fn under_pressure(&self, cofactor: &Mat3A) -> f32 {
        let [k11, k22, k33, k12, k13, k23] = self.entries;
        let [a, b, c] = [cofactor.x_axis, cofactor.y_axis, cofactor.z_axis];
        let diagonal = a * a * k11 + b * b * k22 + c * c * k33;
        let mixed = a * b * k12 + a * c * k13 + b * c * k23;
        (diagonal + 2.0 * mixed).element_sum()
    }
}

impl Stencils {
    pub fn clear(&mut self) {
        self.terms.clear();
        self.groups.clear();
        self.count = 0;
    }

    pub fn reserve_exact(&mut self, stencils: usize, terms: usize) {
        self.groups.reserve_exact(stencils.div_ceil(LANES));
        self.terms.reserve_exact(terms);
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn push(&mut self, stencil: &Stencil, terms: impl IntoIterator<Item = Term>) {
        if self.count.is_multiple_of(LANES) {
            self.groups.push(Group::default());
        }
        self.terms.extend(terms);
        // The lanes after it are empty so far, so they end where it does.
        self.groups[self.count / LANES].ends[self.count % LANES..].fill(self.terms.len() as u32);
        self.count += 1;
        self.set(self.count - 1, stencil);
    }

    pub fn set(&mut self, index: usize, stencil: &Stencil) {
        let lane = index % LANES;
        let group = &mut self.groups[index / LANES];
        group.shear[lane] = stencil.moduli.shear;
        group.bulk[lane] = stencil.moduli.bulk;
        self.set_volume(index, stencil.volume);
        self.set_mobility(index, stencil.mobility);
        self.set_start(index, &stencil.start);
    }

    /// With no volume, a stencil exerts no force.
    #[inline]
    pub fn set_volume(&mut self, index: usize, volume: f32) {
        self.groups[index / LANES].volume[index % LANES] = volume;
    }

    pub fn set_mobility(&mut self, index: usize, mobility: Mobility) {
        let group = &mut self.groups[index / LANES];
        for (lanes, entry) in group.mobility.iter_mut().zip(mobility.entries) {
            lanes[index % LANES] = entry;
        }
        group.largest_mobility[index % LANES] = mobility.largest;
    }

    #[inline]
    pub fn set_start(&mut self, index: usize, start: &Mat3A) {
        let lanes = self.groups[index / LANES].start.as_flattened_mut();
        for (lanes, entry) in lanes.iter_mut().zip(start.to_cols_array()) {
            lanes[index % LANES] = entry;
        }
    }

    pub fn volume(&self, index: usize) -> f32 {
        self.groups[index / LANES].volume[index % LANES]
    }

    #[inline]
    pub fn start(&self, index: usize) -> Mat3A {
        let lanes = self.groups[index / LANES].start.as_flattened();
        Mat3A::from_cols_array(&std::array::from_fn(|entry| lanes[entry][index % LANES]))
    }

    #[inline]
    pub fn moduli(&self, index: usize) -> Moduli {
        let group = &self.groups[index / LANES];
        Moduli {
            shear: group.shear[index % LANES],
            bulk: group.bulk[index % LANES],
        }
    }

    #[inline]
    pub fn mobility(&self, index: usize) -> Mobility {
        let group = &self.groups[index / LANES];
        Mobility {
            entries: std::array::from_fn(|entry| group.mobility[entry][index % LANES]),
            largest: group.largest_mobility[index % LANES],
        }
    }

    #[inline]
    pub fn terms(&self, index: usize) -> &[Term] {
        let end_of = |index: usize| self.groups[index / LANES].ends[index % LANES] as usize;
        &self.terms[index.checked_sub(1).map_or(0, end_of)..end_of(index)]
    }

    /// Adds each stencil's forces, where the particles have moved so far since the step began.
    /// A stencil that is too stiff for a substep of `dt` acts softer.
    pub fn add_forces(&self, displacements: &[Padded], forces: &mut [Padded], dt: f32, simd: Simd) {
        simd.run(AddForces {
            stencils: self,
            forces: &mut forces[..displacements.len()],
            displacements,
            dt2: dt * dt,
        });
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.terms[..]) + size_of_val(&self.groups[..])
    }
}

/// The cofactor matrix, which is the gradient of the determinant.
#[inline]
pub(crate) fn cofactor(f: &Mat3A) -> Mat3A {
    Mat3A::from_cols(
        f.y_axis.cross(f.z_axis),
        f.z_axis.cross(f.x_axis),
        f.x_axis.cross(f.y_axis),
    )
}

/// The square of the Frobenius norm.
#[inline]
pub(crate) fn norm_squared(f: &Mat3A) -> f32 {
    (f.x_axis * f.x_axis + f.y_axis * f.y_axis + f.z_axis * f.z_axis).element_sum()
}

struct AddForces<'a> {
    stencils: &'a Stencils,
    displacements: &'a [Padded],
    forces: &'a mut [Padded],
    dt2: f32,
}

/// A matrix for each stencil of a group: by column, and then by stencil.
#[repr(align(64))]
struct Matrices([[Padded; LANES]; 3]);

impl Kernel for AddForces<'_> {
    #[inline(always)]
    fn run<S: fearless_simd::Simd, F: Transpose<S>, const PARTS: usize>(self, simd: S) {
        let Stencils { terms, groups, .. } = self.stencils;
        let mut matrices = Matrices([[[0.0; 4]; LANES]; 3]);
        let mut first_term = 0;
        for group in groups {
            // Sum the change of each one's deformation gradient.
            let mut start = first_term;
            for (lane, &end) in group.ends.iter().enumerate() {
                let mut columns = [f32x4::splat(simd, 0.0); 3];
                for term in &terms[start..end as usize] {
                    let moved = f32x4::load_array(simd, self.displacements[term.slot as usize]);
                    columns[0] = moved.mul_add(term.gradient.x, columns[0]);
                    columns[1] = moved.mul_add(term.gradient.y, columns[1]);
                    columns[2] = moved.mul_add(term.gradient.z, columns[2]);
                }
                for (all, column) in matrices.0.iter_mut().zip(columns) {
                    all[lane] = column.to_array();
                }
                start = end as usize;
            }

            for part in 0..PARTS {
                respond::<S, F>(simd, group, &mut matrices, part * F::LEN, self.dt2);
            }

            // Share each one's stress out among its particles.
            for (lane, &end) in group.ends.iter().enumerate() {
                let x = f32x4::load_array(simd, matrices.0[0][lane]);
                let y = f32x4::load_array(simd, matrices.0[1][lane]);
                let z = f32x4::load_array(simd, matrices.0[2][lane]);
                for term in &terms[first_term..end as usize] {
                    let c = term.gradient;
                    let force = &mut self.forces[term.slot as usize];
                    let own = x.mul_add(c.x, y.mul_add(c.y, z * c.z));
                    *force = (f32x4::load_array(simd, *force) - own).to_array();
                }
                first_term = end as usize;
            }
        }
    }
}

/// Replaces the changes of F with the volumes times the stresses, for one register of lanes.
#[inline(always)]
fn respond<S: fearless_simd::Simd, F: Floats<S>>(
    simd: S,
    group: &Group,
    matrices: &mut Matrices,
    first: usize,
    dt2: f32,
) {
    macro_rules! load {
        ($lanes:expr) => {
            F::from_slice(simd, &$lanes[first..][..F::LEN])
        };
    }
    let splat = |value: f32| F::splat(simd, value);
    let mut f = [Vectors([splat(0.0); 3]); 3];
    for ((column, changes), start) in f.iter_mut().zip(&matrices.0).zip(&group.start) {
        let floats = changes[first..].as_flattened();
        let [x, y, z, _] = deinterleave([
            F::from_slice(simd, &floats[..F::LEN]),
            F::from_slice(simd, &floats[F::LEN..][..F::LEN]),
            F::from_slice(simd, &floats[2 * F::LEN..][..F::LEN]),
            F::from_slice(simd, &floats[3 * F::LEN..][..F::LEN]),
        ]);
        *column = Vectors([
            x + load!(start[0]),
            y + load!(start[1]),
            z + load!(start[2]),
        ]);
    }
    let cof = [f[1].cross(f[2]), f[2].cross(f[0]), f[0].cross(f[1])];
    let determinant = f[0].dot(cof[0]);
    let norm_squared = f[0].dot(f[0]) + f[1].dot(f[1]) + f[2].dot(f[2]);

    // What (ω dt)² a unit of each modulus would give.
    let [k11, k22, k33, k12, k13, k23] = &group.mobility;
    let diagonal = cof[0].dot(cof[0]) * load!(k11)
        + cof[1].dot(cof[1]) * load!(k22)
        + cof[2].dot(cof[2]) * load!(k33);
    let mixed = cof[0].dot(cof[1]) * load!(k12)
        + cof[0].dot(cof[2]) * load!(k13)
        + cof[1].dot(cof[2]) * load!(k23);
    let per_bulk = (mixed.mul_add(2.0, diagonal) * dt2).max(splat(f32::MIN_POSITIVE));
    let per_shear = load!(group.largest_mobility) * dt2;

    // Short of substeps, give up stiffness in volume first, which bending hardly feels.
    let shear = load!(group.shear);
    let room = splat(STABILITY_LIMIT) - shear * per_shear * 2.0;
    let bulk = load!(group.bulk).min((room / per_bulk).max(shear * LEAST_BULK));
    let pressure = bulk.mul_sub(determinant - 1.0, shear);
    let twist = pressure.abs() * (norm_squared * (1.0 / 3.0)).sqrt();
    let stiffness = bulk.mul_add(per_bulk, (shear + twist) * per_shear);
    let weight = load!(group.volume) * STABILITY_LIMIT / stiffness.max(splat(STABILITY_LIMIT));

    let pull = norm_squared
        .mul_sub(2.0 / COLLAPSE_NORM, splat(1.0))
        .min(splat(1.0));
    let shear = shear * pull * weight;
    let pressure = pressure * weight;
    for ((stresses, f), cof) in matrices.0.iter_mut().zip(f).zip(cof) {
        let Vectors([x, y, z]) = f.mul_add(shear, cof * pressure);
        let floats = stresses[first..].as_flattened_mut();
        for (row, place) in interleave([x, y, z, splat(0.0)])
            .into_iter()
            .zip(floats.chunks_exact_mut(F::LEN))
        {
            row.store_slice(place);
        }
    }
}
