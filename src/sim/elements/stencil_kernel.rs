//! The forces of a group of stencils, with one in each lane. `docs/solver.md` derives them.

use fearless_simd::prelude::*;

use super::batch::{LANES, Lanes};
use super::kernel::{CACHE_LINE, load};
use super::lanes::{Floats, Vectors};
use super::scratch::{Points, Transpose};
use super::simd::Kernel;
use super::stencils::{Group, Row};
use crate::sim::substep::LOOKAHEAD;

/// An explicit step is stable while (ω dt)² is under this. Looking ahead lowers it from 4.
pub(super) const STABILITY_LIMIT: f32 = 4.0 / (1.0 + 2.0 * LOOKAHEAD);
/// Easing leaves the volume term at least this many times the shear modulus, and then softens both.
pub(super) const LEAST_BULK: f32 = 2.0;
/// Below this |F|², flesh is being crushed to a line or a point. The shear term would finish the
/// job, so it fades, and at 0 it pushes outward as hard as it pulls at rest.
const COLLAPSE_NORM: f32 = 1.8;
/// Beyond this |F|², a stencil that is eased turns into a tether: a plain spring on F. Easing grows with
/// the fourth power of the stretch, and would leave forces that can feed a vibration but not draw a sliver back.
const TETHER_NORM: f32 = 10.0;
/// The share of the limit of stability that a tether takes. Up to 0.6 is stable around any level.
const TETHER_SHARE: f32 = 0.5;

/// A large body outgrows the cache. So the work on each row asks for the row this far ahead, and for two
/// lines of the next group.
const ROWS_AHEAD: usize = 32;

type TwoLines = [u8; 2 * CACHE_LINE];

/// A matrix in each lane, by column.
type Matrices<F> = [Vectors<F>; 3];

pub(super) struct AddForces<'a, P: ?Sized> {
    pub groups: &'a [Group],
    pub rows: &'a [Row],
    pub displacements: &'a P,
    pub forces: &'a mut P,
    pub dt2: f32,
}

pub(super) struct MeasureStarts<'a, P: ?Sized> {
    pub groups: &'a mut [Group],
    pub rows: &'a [Row],
    pub positions: &'a P,
    pub remainders: &'a P,
}

impl<P: Points + ?Sized> Kernel for AddForces<'_, P> {
    /// Each phase is done for every part of a group before the next, so that the processor overlaps them.
    #[inline(always)]
    fn run<S: Simd, F: Transpose<S>, const PARTS: usize>(self, simd: S) {
        let mut parts = [[Vectors([F::splat(simd, 0.0); 3]); 3]; PARTS];
        for group in self.groups {
            let rows = &self.rows[group.rows.clone()];

            // Sum each one's deformation gradient. Its change is small, and so is summed apart.
            for (part, f) in parts.iter_mut().enumerate() {
                let first = part * F::LEN;
                let mut change = [Vectors([F::splat(simd, 0.0); 3]); 3];
                for row in rows {
                    let moved = gather(simd, self.displacements, &row.offsets, first);
                    add_term(simd, &mut change, moved, row, first);
                }
                for column in 0..3 {
                    f[column] = change[column] + load_vectors(simd, &group.start[column], first);
                }
            }

            for (part, f) in parts.iter_mut().enumerate() {
                *f = respond(simd, group, *f, part * F::LEN, self.dt2);
            }

            // Share each one's stress out among its particles.
            let next_group = std::ptr::from_ref(group).wrapping_add(1).cast::<TwoLines>();
            for (part, &[x, y, z]) in parts.iter().enumerate() {
                let first = part * F::LEN;
                for (number, row) in rows.iter().enumerate() {
                    if part == 0 {
                        prefetch::<S, F, _>(simd, std::ptr::from_ref(row).wrapping_add(ROWS_AHEAD));
                        prefetch::<S, F, _>(simd, next_group.wrapping_add(number));
                    }
                    let Vectors([cx, cy, cz]) = load_vectors::<S, F>(simd, &row.gradients, first);
                    let share = x.mul_add(cx, y.mul_add(cy, z * cz));
                    subtract(simd, self.forces, &row.offsets, first, share);
                }
            }
        }
    }
}

impl<P: Points + ?Sized> Kernel for MeasureStarts<'_, P> {
    #[inline(always)]
    fn run<S: Simd, F: Transpose<S>, const PARTS: usize>(self, simd: S) {
        for group in self.groups {
            // The gradients sum to nothing, so the first particle can be the origin.
            let Some((origin, rows)) = self.rows[group.rows.clone()].split_first() else {
                continue;
            };
            for first in (0..PARTS).map(|part| part * F::LEN) {
                let mut f = [Vectors([F::splat(simd, 0.0); 3]); 3];
                for points in [self.positions, self.remainders] {
                    let origin = gather::<S, F>(simd, points, &origin.offsets, first);
                    for row in rows {
                        let arm = gather(simd, points, &row.offsets, first) - origin;
                        add_term(simd, &mut f, arm, row, first);
                    }
                }
                for (start, Vectors(column)) in group.start.iter_mut().zip(f) {
                    for (lanes, entry) in start.iter_mut().zip(column) {
                        entry.store_slice(&mut lanes[first..][..F::LEN]);
                    }
                }
            }
        }
    }
}

/// Asks for an item's cache lines. It is never read, so the pointer may be past the end of its list.
#[inline(always)]
fn prefetch<S: Simd, F: Transpose<S>, T>(simd: S, item: *const T) {
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
        F::prefetch(simd, item.cast::<i8>().wrapping_add(CACHE_LINE * line));
    }
}

#[inline(always)]
fn load_vectors<S: Simd, F: Floats<S>>(
    simd: S,
    [x, y, z]: &[Lanes; 3],
    first: usize,
) -> Vectors<F> {
    Vectors([
        load(simd, x, first),
        load(simd, y, first),
        load(simd, z, first),
    ])
}

#[inline(always)]
fn gather<S: Simd, F: Transpose<S>>(
    simd: S,
    points: &(impl Points + ?Sized),
    offsets: &[u32; LANES],
    first: usize,
) -> Vectors<F> {
    let offsets = &offsets[first..][..F::LEN];
    let [x, y, z, _] = F::from_rows(
        simd,
        #[inline(always)]
        |lane| points.read(simd, offsets[lane]),
    );
    Vectors([x, y, z])
}

/// The lanes go one at a time, so several may have the same slot.
#[inline(always)]
fn subtract<S: Simd, F: Transpose<S>>(
    simd: S,
    sums: &mut (impl Points + ?Sized),
    offsets: &[u32; LANES],
    first: usize,
    Vectors([x, y, z]): Vectors<F>,
) {
    let offsets = &offsets[first..][..F::LEN];
    F::to_rows(
        [x, y, z, F::splat(simd, 0.0)],
        #[inline(always)]
        |lane, share| {
            let sum = sums.read(simd, offsets[lane]);
            sums.write(offsets[lane], sum - share);
        },
    );
}

/// Adds x cᵀ.
#[inline(always)]
fn add_term<S: Simd, F: Floats<S>>(
    simd: S,
    sum: &mut Matrices<F>,
    x: Vectors<F>,
    row: &Row,
    first: usize,
) {
    let Vectors(c) = load_vectors::<S, F>(simd, &row.gradients, first);
    for (column, entry) in sum.iter_mut().zip(c) {
        *column = x.mul_add(entry, *column);
    }
}

/// The volumes times the stresses, for one register of lanes.
#[inline(always)]
fn respond<S: Simd, F: Floats<S>>(
    simd: S,
    group: &Group,
    f: Matrices<F>,
    first: usize,
    dt2: f32,
) -> Matrices<F> {
    macro_rules! load {
        ($lanes:expr) => {
            load::<S, F>(simd, &$lanes, first)
        };
    }
    let splat = |value: f32| F::splat(simd, value);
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
    let mut shear_weight = pull * weight;
    let mut pressure_weight = weight;
    if norm_squared.simd_gt(TETHER_NORM).any_true() {
        let limit = splat(TETHER_SHARE * STABILITY_LIMIT);
        let tether_weight = load!(group.volume) * limit / (shear * per_shear).max(limit);
        let tautness = splat(1.0) - splat(TETHER_NORM) / norm_squared.max(splat(TETHER_NORM));
        let added = (tether_weight - weight).max(splat(0.0)) * tautness;
        shear_weight += added;
        pressure_weight *= splat(1.0) - added / tether_weight.max(splat(f32::MIN_POSITIVE));
    }
    let shear = shear * shear_weight;
    let pressure = pressure * pressure_weight;
    [
        f[0].mul_add(shear, cof[0] * pressure),
        f[1].mul_add(shear, cof[1] * pressure),
        f[2].mul_add(shear, cof[2] * pressure),
    ]
}
