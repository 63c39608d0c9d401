//! The elastic update of a batch of tets. `docs/solver.md` derives it.

use std::marker::PhantomData;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::prelude::*;
use glam::Vec3;

use super::batch::{Batch, CORNERS, LANES, Lanes, TETS, TetConstants};
use super::lanes::{Floats, Vectors};
use super::scratch::{Scratch, Transpose};
use super::simd::Kernel;

// An implicit step divides a force by 1 + z, where z is stiffness times dt² over mass. Within a
// Gauss-Seidel sweep, a tet sees its corners displaced by about half its own correction, so
// 1 + z / 2 is what leaves no first-order error. Shear takes less than half, since its z is that of
// the tet's stiffest direction.
const SHEAR_IMPLICITNESS: f32 = 0.3;
const VOLUME_IMPLICITNESS: f32 = 0.5;
/// The divisor is at least this many times z, which keeps a stiff tet from overshooting.
const SHEAR_LIMIT: f32 = 2.0;
/// Makes the stiffness that pressure adds equal that of the shear term, in a cubic lattice at rest.
const TWIST_LIMIT: f32 = 2.6;
/// The inverse of the greatest pressure that a tet whose corners cannot move is given.
const INVERSE_MAX_PRESSURE: f32 = 1e-24;
pub(super) const CACHE_LINE: usize = 64;

/// Moves the corners of each tet in turn.
pub(super) struct SolveBatches<'a, H> {
    pub batches: &'a [Batch],
    pub scratch: &'a mut Scratch,
    pub dt: f32,
    /// Gets the slot of each held corner, and the force on it.
    pub on_held: H,
}

impl<H: FnMut(usize, Vec3)> Kernel for SolveBatches<'_, H> {
    #[inline(always)]
    fn run<S: Simd, F: Transpose<S>, const PARTS: usize>(mut self, simd: S) {
        let zero = F::splat(simd, 0.0);
        let zeros = Vectors([zero; 3]);
        let blank = Part {
            displacements: [zeros; CORNERS],
            inverse_masses: [zero; CORNERS],
            edges: [zeros; 3],
            volume_gradients: [zeros; 3],
            energy_gradients: [zeros; 3],
            triple: zero,
            effective_inverse_mass: zero,
            step: zero,
        };
        let mut parts = [blank; PARTS];
        for batch in self.batches {
            // There are two copies of the code, so that the usual one need not keep its forces.
            if batch.has_held {
                self.solve::<S, F, PARTS, true>(simd, batch, &mut parts);
            } else {
                self.solve::<S, F, PARTS, false>(simd, batch, &mut parts);
            }
        }
    }
}

impl<H: FnMut(usize, Vec3)> SolveBatches<'_, H> {
    /// Each phase is done for every part of a batch before the next. The parts are independent, so
    /// the processor overlaps their long chains of dependent instructions.
    #[inline(always)]
    fn solve<S: Simd, F: Transpose<S>, const PARTS: usize, const HAS_HELD: bool>(
        &mut self,
        simd: S,
        batch: &Batch,
        parts: &mut [Part<F>; PARTS],
    ) {
        let dt2 = self.dt * self.dt;
        let mut prefetcher = Prefetcher::<F>::past(batch);
        // `$first` is the first lane of the part.
        macro_rules! each_part {
            (|$part:ident, $first:ident| $phase:expr) => {
                for (i, $part) in parts.iter_mut().enumerate() {
                    let $first = i * F::LEN;
                    prefetcher.fetch(simd);
                    $phase;
                }
            };
        }
        // The compiler would not unroll a loop this long, and would then keep the corners in memory.
        macro_rules! each_corner {
            ([$($number:literal),+], |$corner:ident| $work:expr) => {
                $({
                    let $corner = $number;
                    prefetcher.fetch(simd);
                    $work;
                })+
            };
        }

        // Load the five corners, and solve the first tet.
        each_part!(|part, first| {
            each_corner!([0, 1, 2, 3, 4], |corner| {
                part.gather(simd, self.scratch, batch, corner, first);
            });
            part.measure::<S, 0>(simd, batch, first);
        });
        each_part!(|part, first| part.respond(simd, &batch.tets[0], first, dt2));
        each_part!(|part, first| {
            if HAS_HELD {
                part.report_held::<S, 0>(batch, first, dt2, &mut self.on_held);
            }
            part.apply::<S, 0>();
            part.measure::<S, 1>(simd, batch, first);
        });

        // Solve the second tet, and store the corners. It does not move corner 3, which goes first.
        each_part!(|part, first| part.respond(simd, &batch.tets[1], first, dt2));
        each_part!(|part, first| {
            part.scatter(self.scratch, batch, 3, first);
            if HAS_HELD {
                part.report_held::<S, 1>(batch, first, dt2, &mut self.on_held);
            }
            part.apply::<S, 1>();
            each_corner!([0, 1, 2, 4], |corner| {
                part.scatter(self.scratch, batch, corner, first);
            });
        });
    }
}

/// Asks for the batch after next, a little at a time. All at once, it would fill the processor's
/// queue and stall it.
struct Prefetcher<F> {
    next_byte: *const i8,
    floats: PhantomData<F>,
}

impl<F> Prefetcher<F> {
    /// How many times each part of a batch calls [`fetch`](Self::fetch).
    const CALLS: usize = 14;

    #[inline(always)]
    fn past(batch: &Batch) -> Self {
        Self {
            next_byte: std::ptr::from_ref(batch).wrapping_add(2).cast(),
            floats: PhantomData,
        }
    }

    #[inline(always)]
    fn fetch<S: Simd>(&mut self, simd: S)
    where
        F: Transpose<S>,
    {
        // Without the fence, the compiler would gather the requests into one place.
        compiler_fence(Ordering::SeqCst);
        let bytes = size_of::<Batch>().div_ceil(Self::CALLS * LANES / F::LEN);
        for line in 0..bytes.div_ceil(CACHE_LINE) {
            F::prefetch(simd, self.next_byte.wrapping_add(CACHE_LINE * line));
        }
        self.next_byte = self.next_byte.wrapping_add(bytes);
    }
}

/// As many of a batch's pairs as one register holds.
#[derive(Clone, Copy)]
struct Part<F> {
    displacements: [Vectors<F>; CORNERS],
    inverse_masses: [F; CORNERS],

    // The rest is of the tet that is being solved. Gradients are at its corners 1 to 3, and the one
    // at corner 0 is minus their sum.
    edges: [Vectors<F>; 3],
    /// Of the triple product. These are h in the docs.
    volume_gradients: [Vectors<F>; 3],
    energy_gradients: [Vectors<F>; 3],
    /// The triple product of the edges, which is six times the volume.
    triple: F,
    /// sum(w h·h).
    effective_inverse_mass: F,
    /// dt² times the share of the force that is applied, which is less than 1 where all of it would overshoot.
    step: F,
}

#[inline(always)]
pub(super) fn load<S: Simd, F: Floats<S>>(simd: S, lanes: &Lanes, first: usize) -> F {
    F::from_slice(simd, &lanes[first..][..F::LEN])
}

impl<F> Part<F> {
    #[inline(always)]
    fn gather<S: Simd>(
        &mut self,
        simd: S,
        scratch: &Scratch,
        batch: &Batch,
        corner: usize,
        first: usize,
    ) where
        F: Transpose<S>,
    {
        let (displacement, inverse_mass) = scratch.gather(simd, &batch.slots[corner][first..]);
        self.displacements[corner] = displacement;
        self.inverse_masses[corner] = inverse_mass;
    }

    #[inline(always)]
    fn scatter<S: Simd>(&self, scratch: &mut Scratch, batch: &Batch, corner: usize, first: usize)
    where
        F: Transpose<S>,
    {
        scratch.scatter(
            &batch.slots[corner][first..],
            self.displacements[corner],
            self.inverse_masses[corner],
        );
    }

    /// Finds the shape of one tet of each pair.
    #[inline(always)]
    fn measure<S: Simd, const TET: usize>(&mut self, simd: S, batch: &Batch, first: usize)
    where
        F: Floats<S>,
    {
        for i in 0..3 {
            let corner = TETS[TET][i + 1];
            let [x, y, z] = &batch.start_edges.0[corner - 1];
            let start = Vectors([
                load(simd, x, first),
                load(simd, y, first),
                load(simd, z, first),
            ]);
            self.edges[i] = self.displacements[corner] - self.displacements[0] + start;
        }
        let [e1, e2, e3] = self.edges;
        let h1 = e2.cross(e3);
        let h2 = e3.cross(e1);
        let h3 = e1.cross(e2);
        let h0 = h1 + h2 + h3;
        let w0 = self.inverse_masses[0];
        let w1 = self.inverse_masses[TETS[TET][1]];
        let w2 = self.inverse_masses[TETS[TET][2]];
        let w3 = self.inverse_masses[TETS[TET][3]];
        self.effective_inverse_mass =
            w0.mul_add(h0.dot(h0), w1 * h1.dot(h1)) + w2.mul_add(h2.dot(h2), w3 * h3.dot(h3));
        self.volume_gradients = [h1, h2, h3];
        self.triple = e1.dot(h1);
    }

    /// Finds the forces of the tet that was measured, and how much of them to apply.
    #[inline(always)]
    fn respond<S: Simd>(&mut self, simd: S, tets: &TetConstants, first: usize, dt2: f32)
    where
        F: Floats<S>,
    {
        // What the shear force is divided by.
        let shear = load::<S, F>(simd, &tets.shear_rate, first) * dt2;
        let restraint = shear
            .mul_add(SHEAR_IMPLICITNESS, F::splat(simd, 1.0))
            .max(shear * SHEAR_LIMIT);

        // The pressure lies between the explicit one, and the one that would keep the volume as it is.
        let slope: F = load(simd, &tets.pressure_slope, first);
        let squeeze = slope * dt2 * self.effective_inverse_mass;
        let explicitness = restraint / squeeze.mul_add(VOLUME_IMPLICITNESS, restraint).max(squeeze);
        let swelling = self.triple - load::<S, F>(simd, &tets.rest_triple, first);
        let explicit_pressure =
            slope.mul_add(swelling, load::<S, F>(simd, &tets.rest_pressure, first));
        // Each h is at right angles to two edges, so sum(w h·a) is the triple product times a constant.
        let shrinking = self.triple * load::<S, F>(simd, &tets.shrink_rate, first);
        // The corners of a tet that is asleep cannot move, and its pressure must stay finite.
        let least_inverse_mass = shrinking
            .abs()
            .mul_add(INVERSE_MAX_PRESSURE, F::splat(simd, f32::MIN_POSITIVE));
        let keeping_pressure = -shrinking / self.effective_inverse_mass.max(least_inverse_mass);
        let pressure = explicitness.mul_add(explicit_pressure - keeping_pressure, keeping_pressure);

        // Pressure is stiff too, at right angles to itself. Without this limit, a crushed tet buzzes.
        let twist = load::<S, F>(simd, &tets.twist_rate, first) * (dt2 * TWIST_LIMIT);
        self.step = F::splat(simd, dt2) / pressure.abs().mul_add(twist, shear).max(restraint);

        let [e1, e2, e3] = self.edges;
        let [h1, h2, h3] = self.volume_gradients;
        let [m11, m22, m33, m12, m13, m23] = &tets.metric;
        let m12 = load(simd, m12, first);
        let m13 = load(simd, m13, first);
        let m23 = load(simd, m23, first);
        self.energy_gradients = [
            h1.mul_add(
                pressure,
                e1.mul_add(load(simd, m11, first), e2.mul_add(m12, e3 * m13)),
            ),
            h2.mul_add(
                pressure,
                e2.mul_add(load(simd, m22, first), e1.mul_add(m12, e3 * m23)),
            ),
            h3.mul_add(
                pressure,
                e3.mul_add(load(simd, m33, first), e1.mul_add(m13, e2 * m23)),
            ),
        ];
    }

    /// Moves the tet's corners down the energy's gradient.
    #[inline(always)]
    fn apply<S: Simd, const TET: usize>(&mut self)
    where
        F: Floats<S>,
    {
        for i in 0..3 {
            let corner = TETS[TET][i + 1];
            let scale = -(self.inverse_masses[corner] * self.step);
            self.displacements[corner] =
                self.energy_gradients[i].mul_add(scale, self.displacements[corner]);
        }
        let [g1, g2, g3] = self.energy_gradients;
        self.displacements[0] =
            (g1 + g2 + g3).mul_add(self.inverse_masses[0] * self.step, self.displacements[0]);
    }

    #[inline(always)]
    fn report_held<S: Simd, const TET: usize>(
        &self,
        batch: &Batch,
        first: usize,
        dt2: f32,
        on_held: &mut impl FnMut(usize, Vec3),
    ) where
        F: Floats<S>,
    {
        let [g1, g2, g3] = self.energy_gradients;
        let share = self.step * dt2.recip();
        for (corner, force) in TETS[TET].into_iter().zip([g1 + g2 + g3, -g1, -g2, -g3]) {
            let Vectors([x, y, z]) = force * share;
            let mut lanes = u32::from(batch.held[corner] >> first) & ((1 << F::LEN) - 1);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                on_held(
                    batch.slots[corner][first + lane].index(),
                    Vec3::new(x[lane], y[lane], z[lane]),
                );
                lanes &= lanes - 1;
            }
        }
    }
}

/// Sets the start edges to those between the points in the scratch array, or adds those to them.
pub(super) struct MeasureEdges<'a> {
    pub batches: &'a mut [Batch],
    pub scratch: &'a Scratch,
    pub adds: bool,
}

impl Kernel for MeasureEdges<'_> {
    #[inline(always)]
    fn run<S: Simd, F: Transpose<S>, const PARTS: usize>(self, simd: S) {
        for Batch {
            slots, start_edges, ..
        } in self.batches
        {
            for first in (0..PARTS).map(|part| part * F::LEN) {
                let (origin, _) = self.scratch.gather::<S, F>(simd, &slots[0][first..]);
                for (ends, edge) in slots[1..].iter().zip(&mut start_edges.0) {
                    let (end, _) = self.scratch.gather::<S, F>(simd, &ends[first..]);
                    let Vectors(measured) = end - origin;
                    for (lanes, measured) in edge.iter_mut().zip(measured) {
                        let sum = if self.adds {
                            measured + load::<S, F>(simd, lanes, first)
                        } else {
                            measured
                        };
                        sum.store_slice(&mut lanes[first..][..F::LEN]);
                    }
                }
            }
        }
    }
}
