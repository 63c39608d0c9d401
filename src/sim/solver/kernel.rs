//! The elastic update of a batch of tets. `docs/solver.md` derives it.

use std::marker::PhantomData;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::prelude::*;
use glam::Vec3;

use super::batch::{Batch, CORNERS, Elements, LANES, Lanes, TETS};
use super::lanes::{Floats, Vectors};
use super::scratch::{Scratch, Transpose};
use super::simd::Kernel;

// An implicit step divides a force by 1 + z, where z is stiffness times dt² over mass. Within a
// sweep, a tet sees its corners displaced by about half its own correction, so 1 + z / 2 is what
// leaves no first-order error. Shear leans less, since its z is that of the tet's stiffest direction.
// The limits keep a stiff tet from overshooting.
const SHEAR_LEAN: f32 = 0.3;
const SHEAR_LIMIT: f32 = 2.0;
const VOLUME_LEAN: f32 = 0.5;
/// Makes the stiffness that pressure adds equal that of the shear term, in a cubic lattice at rest.
const TWIST_LIMIT: f32 = 2.6;

/// Moves the corners of each tet in turn.
pub(super) struct Sweep<'a, P> {
    pub batches: &'a [Batch],
    pub scratch: &'a mut Scratch,
    pub dt: f32,
    /// Gets the slot of each pinned corner, and the force on it.
    pub on_pinned: P,
}

impl<P: FnMut(usize, Vec3)> Kernel for Sweep<'_, P> {
    /// Each stage is done for every part of a batch before the next. The parts are independent, so the
    /// processor overlaps their long chains of dependent instructions.
    #[inline(always)]
    fn run<S: Simd, F: Transpose<S>, const PARTS: usize>(mut self, simd: S) {
        let zero = F::splat(simd, 0.0);
        let none = Vectors([zero; 3]);
        let blank = Part {
            x: [none; CORNERS],
            w: [zero; CORNERS],
            edges: [none; 3],
            h: [none; 3],
            b: [none; 3],
            triple: zero,
            mobility: zero,
            eased: zero,
        };
        let mut parts = [blank; PARTS];
        for batch in self.batches {
            // Two copies, so that the usual one need not keep its forces.
            if batch.has_pinned {
                self.solve::<S, F, PARTS, true>(simd, batch, &mut parts);
            } else {
                self.solve::<S, F, PARTS, false>(simd, batch, &mut parts);
            }
        }
    }
}

impl<P: FnMut(usize, Vec3)> Sweep<'_, P> {
    #[inline(always)]
    fn solve<S: Simd, F: Transpose<S>, const PARTS: usize, const PINNED: bool>(
        &mut self,
        simd: S,
        batch: &Batch,
        parts: &mut [Part<F>; PARTS],
    ) {
        let dt2 = self.dt * self.dt;
        let mut ahead = Lookahead::<F>::past(batch);
        macro_rules! each {
            (|$part:ident, $first:ident| $stage:expr) => {
                for (i, $part) in parts.iter_mut().enumerate() {
                    let $first = i * F::LEN;
                    ahead.fetch(simd);
                    $stage;
                }
            };
        }
        // The compiler would not unroll a loop this long, and would then keep the corners in memory.
        macro_rules! corners {
            (|$corner:ident in $($number:literal),+| $work:expr) => {
                $({ let $corner = $number; ahead.fetch(simd); $work; })+
            };
        }
        each!(|part, first| {
            corners!(|corner in 0, 1, 2, 3, 4| (part.x[corner], part.w[corner]) = self.scratch.gather(simd, &batch.slots[corner][first..]));
            part.measure::<S, 0>(simd, batch, first);
        });
        each!(|part, first| part.respond(simd, &batch.tets[0], first, dt2));
        each!(|part, first| {
            if PINNED {
                part.report_pinned::<S, 0>(batch, first, dt2, &mut self.on_pinned);
            }
            part.apply::<S, 0>();
            part.measure::<S, 1>(simd, batch, first);
        });
        each!(|part, first| part.respond(simd, &batch.tets[1], first, dt2));
        each!(|part, first| {
            self.scratch
                .scatter(&batch.slots[3][first..], part.x[3], part.w[3]);
            if PINNED {
                part.report_pinned::<S, 1>(batch, first, dt2, &mut self.on_pinned);
            }
            part.apply::<S, 1>();
            corners!(|corner in 0, 1, 2, 4| self.scratch.scatter(&batch.slots[corner][first..], part.x[corner], part.w[corner]));
        });
    }
}

/// Asks for the batch after next, a little at a time. All at once, it would fill the processor's queue and stall it.
struct Lookahead<F>(*const i8, PhantomData<F>);

impl<F> Lookahead<F> {
    /// How many times each part of a batch calls [`fetch`](Self::fetch).
    const TURNS: usize = 14;

    #[inline(always)]
    fn past(batch: &Batch) -> Self {
        Self(
            std::ptr::from_ref(batch).wrapping_add(2).cast(),
            PhantomData,
        )
    }

    #[inline(always)]
    fn fetch<S: Simd>(&mut self, simd: S)
    where
        F: Transpose<S>,
    {
        // Or the compiler would gather the requests into one place.
        compiler_fence(Ordering::SeqCst);
        let bytes = size_of::<Batch>().div_ceil(Self::TURNS * LANES / F::LEN);
        for line in 0..bytes.div_ceil(64) {
            F::prefetch(simd, self.0.wrapping_add(64 * line));
        }
        self.0 = self.0.wrapping_add(bytes);
    }
}

/// As many of a batch's pairs as one register holds.
#[derive(Clone, Copy)]
struct Part<F> {
    /// The corners' displacements and inverse masses.
    x: [Vectors<F>; CORNERS],
    w: [F; CORNERS],
    /// The rest is of the tet in hand.
    edges: [Vectors<F>; 3],
    /// The gradients of the triple product and of the energy, at corners 1 to 3. Those at corner 0 are minus their sums.
    h: [Vectors<F>; 3],
    b: [Vectors<F>; 3],
    triple: F,
    /// sum(w h·h).
    mobility: F,
    /// dt² times the share of the force that is applied, which is less than 1 where all of it would overshoot.
    eased: F,
}

#[inline(always)]
fn load<S: Simd, F: Floats<S>>(simd: S, lanes: &Lanes, first: usize) -> F {
    F::from_slice(simd, &lanes[first..][..F::LEN])
}

impl<F> Part<F> {
    #[inline(always)]
    fn measure<S: Simd, const TET: usize>(&mut self, simd: S, batch: &Batch, first: usize)
    where
        F: Floats<S>,
    {
        for i in 0..3 {
            let (corner, [x, y, z]) =
                (TETS[TET][i + 1], &batch.start_edges.0[TETS[TET][i + 1] - 1]);
            let start = Vectors([
                load(simd, x, first),
                load(simd, y, first),
                load(simd, z, first),
            ]);
            self.edges[i] = self.x[corner] - self.x[0] + start;
        }
        let [e1, e2, e3] = self.edges;
        let [h1, h2, h3] = [e2.cross(e3), e3.cross(e1), e1.cross(e2)];
        let (h0, w) = (h1 + h2 + h3, &self.w);
        let [w0, w1, w2, w3] = [w[0], w[TETS[TET][1]], w[TETS[TET][2]], w[TETS[TET][3]]];
        self.mobility =
            w0.mul_add(h0.dot(h0), w1 * h1.dot(h1)) + w2.mul_add(h2.dot(h2), w3 * h3.dot(h3));
        (self.h, self.triple) = ([h1, h2, h3], e1.dot(h1));
    }

    #[inline(always)]
    fn respond<S: Simd>(&mut self, simd: S, tets: &Elements, first: usize, dt2: f32)
    where
        F: Floats<S>,
    {
        let shear = load::<S, F>(simd, &tets.shear_rate, first) * dt2;
        let restraint = shear
            .mul_add(SHEAR_LEAN, F::splat(simd, 1.0))
            .max(shear * SHEAR_LIMIT);

        let slope: F = load(simd, &tets.pressure_slope, first);
        let squeeze = slope * dt2 * self.mobility;
        let explicit = restraint / squeeze.mul_add(VOLUME_LEAN, restraint).max(squeeze);
        let swelling = self.triple - load::<S, F>(simd, &tets.rest_triple, first);
        let pressure_now = slope.mul_add(swelling, load::<S, F>(simd, &tets.rest_pressure, first));
        // Each h is at right angles to two edges, so sum(w h·a) is the triple product times a constant.
        let shrinking = self.triple * load::<S, F>(simd, &tets.shrink_rate, first);
        // A tet that is asleep has no mobility, and its pressure must stay finite.
        let volume_keeping_pressure = -shrinking
            / self.mobility.max(
                shrinking
                    .abs()
                    .mul_add(1e-24, F::splat(simd, f32::MIN_POSITIVE)),
            );
        let pressure = explicit.mul_add(
            pressure_now - volume_keeping_pressure,
            volume_keeping_pressure,
        );

        // Pressure is stiff too, at right angles to itself. Unchecked, a crushed tet buzzes.
        let twist = load::<S, F>(simd, &tets.twist_rate, first) * (dt2 * TWIST_LIMIT);
        self.eased = F::splat(simd, dt2) / pressure.abs().mul_add(twist, shear).max(restraint);

        let ([e1, e2, e3], [h1, h2, h3], [m11, m22, m33, m12, m13, m23]) =
            (self.edges, self.h, &tets.metric);
        let (m12, m13, m23) = (
            load(simd, m12, first),
            load(simd, m13, first),
            load(simd, m23, first),
        );
        self.b = [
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

    #[inline(always)]
    fn apply<S: Simd, const TET: usize>(&mut self)
    where
        F: Floats<S>,
    {
        for i in 0..3 {
            let corner = TETS[TET][i + 1];
            self.x[corner] = self.b[i].mul_add(-(self.w[corner] * self.eased), self.x[corner]);
        }
        self.x[0] = (self.b[0] + self.b[1] + self.b[2]).mul_add(self.w[0] * self.eased, self.x[0]);
    }

    #[inline(always)]
    fn report_pinned<S: Simd, const TET: usize>(
        &self,
        batch: &Batch,
        first: usize,
        dt2: f32,
        on_pinned: &mut impl FnMut(usize, Vec3),
    ) where
        F: Floats<S>,
    {
        let ([b1, b2, b3], share) = (self.b, self.eased * dt2.recip());
        for (corner, force) in TETS[TET].into_iter().zip([b1 + b2 + b3, -b1, -b2, -b3]) {
            let Vectors([x, y, z]) = force * share;
            let mut lanes = u32::from(batch.pinned[corner] >> first) & ((1 << F::LEN) - 1);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                on_pinned(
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
                let origin = self.scratch.gather::<S, F>(simd, &slots[0][first..]).0;
                for (ends, edge) in slots[1..].iter().zip(&mut start_edges.0) {
                    let Vectors(measured) =
                        self.scratch.gather::<S, F>(simd, &ends[first..]).0 - origin;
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
