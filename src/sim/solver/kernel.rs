//! The elastic update of a batch of tets. `docs/solver.md` derives it.

use fearless_simd::{Fallback, Level, prelude::*};
use glam::Vec3;

use super::Substeps;
use super::lanes::{Floats, Vectors};
use super::scratch::{Scratch, Slot, Transpose};

/// Tets in a batch. Narrower instruction sets take a batch in parts, so all see the same order.
pub(super) const LANES: usize = 16;

/// With shape gradients g, rest volume V, and Lamé's μ and λ.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct Batch {
    pub slots: [[Slot; LANES]; 4],
    /// From corner 0 to the others as the frame began. The scratch array then needs only
    /// displacements, whose rounding is too small to heat a body at rest.
    pub start_edges: [[[f32; LANES]; 3]; 3],
    /// μ V gᵢ·gⱼ, for ij = 11, 22, 33, 12, 13, 23.
    pub metric: [[f32; LANES]; 6],
    /// μ V times the largest eigenvalue of sum(w g gᵀ).
    pub shear_rate: [f32; LANES],
    /// The triple product of the edges at rest, 6 V. Pressures below are per unit of it.
    pub rest_triple: [f32; LANES],
    /// -μ / 6, which balances the shear term at rest.
    pub rest_pressure: [f32; LANES],
    /// (λ + μ) / 36 V.
    pub pressure_slope: [f32; LANES],
    /// How fast a unit of pressure turns the tet's faces, about the mean of w times an edge.
    pub twist_rate: [f32; LANES],
    /// A bit for each corner of each lane.
    pub pinned: u64,
}

impl Batch {
    pub const EMPTY: Self = Self {
        slots: [[Slot::EMPTY; LANES]; 4],
        start_edges: [[[0.0; LANES]; 3]; 3],
        metric: [[0.0; LANES]; 6],
        shear_rate: [0.0; LANES],
        rest_triple: [0.0; LANES],
        rest_pressure: [0.0; LANES],
        pressure_slope: [0.0; LANES],
        twist_rate: [0.0; LANES],
        pinned: 0,
    };

    /// The empty slot has no inverse mass and its edges no length, so the lane then does nothing.
    pub fn clear_lane(&mut self, lane: usize) {
        for corner in 0..4 {
            self.slots[corner][lane] = Slot::EMPTY;
            self.pinned &= !(1 << (corner * LANES + lane));
        }
    }
}

// An implicit step divides a force by 1 + z, where z is stiffness times dt² over mass. Within a
// sweep, a tet sees its corners displaced by about half its own correction, so 1 + z / 2 is what
// leaves no first-order error. The limits keep a stiff tet from overshooting.
const SHEAR_LEAN: f32 = 0.6;
const SHEAR_LIMIT: f32 = 2.0;
const VOLUME_LEAN: f32 = 0.5;
/// Makes the stiffness that pressure adds equal that of the shear term, in a cubic lattice at rest.
const TWIST_LIMIT: f32 = 2.6;

/// Moves the corners of each tet in turn. `on_pinned` gets the slot of each pinned corner, and
/// the force on it.
pub(super) fn sweep(batches: &[Batch], scratch: &mut Scratch, substeps: &Substeps, on_pinned: &dyn Fn(usize, Vec3)) {
    macro_rules! sweep_as {
        ($parts:literal * $floats:ident, $simd:expr) => {
            $simd.vectorize(
                #[inline(always)]
                || sweep_with::<_, fearless_simd::$floats<_>, $parts>($simd, batches, scratch, substeps.dt, on_pinned),
            )
        };
    }
    match substeps.simd.level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(simd) => sweep_as!(1 * f32x16, simd),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(simd) => sweep_as!(2 * f32x8, simd),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse4_2(simd) => sweep_as!(4 * f32x4, simd),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => sweep_as!(4 * f32x4, simd),
        _ => sweep_as!(4 * f32x4, Fallback::new()),
    }
}

/// Each stage is done for every part of a batch before the next. The parts are independent, so the
/// processor overlaps their long chains of dependent instructions.
#[inline(always)]
pub(super) fn sweep_with<S: Simd, F: Transpose<S>, const PARTS: usize>(
    simd: S,
    batches: &[Batch],
    scratch: &mut Scratch,
    dt: f32,
    on_pinned: &dyn Fn(usize, Vec3),
) {
    let zero = F::splat(simd, 0.0);
    let none = Vectors([zero; 3]);
    let mut parts = [Part { x: [none; 4], w: [zero; 4], a: [none; 3], h: [none; 3], triple: zero }; PARTS];
    let mut responses = [Response { eased: zero, pressure: zero }; PARTS];
    for batch in batches {
        for (i, part) in parts.iter_mut().enumerate() {
            part.measure(simd, batch, i * F::LEN, scratch);
        }
        let mut mobilities = [(zero, zero); PARTS];
        for (part, mobility) in parts.iter().zip(&mut mobilities) {
            *mobility = part.mobilities();
        }
        for (i, response) in responses.iter_mut().enumerate() {
            *response = parts[i].respond(simd, mobilities[i], batch, i * F::LEN, dt * dt);
        }
        for (i, response) in responses.iter().enumerate() {
            parts[i].apply(response, batch, i * F::LEN, dt * dt, scratch);
        }
        if batch.pinned != 0 {
            for (i, response) in responses.iter().enumerate() {
                parts[i].report_pinned(response, batch, i * F::LEN, on_pinned);
            }
        }
    }
}

/// As many of a batch's tets as one register holds.
#[derive(Clone, Copy)]
struct Part<F> {
    /// The corners' displacements and inverse masses.
    x: [Vectors<F>; 4],
    w: [F; 4],
    /// The gradients of the shear energy and of the triple product, at corners 1 to 3. Those at
    /// corner 0 are minus their sums.
    a: [Vectors<F>; 3],
    h: [Vectors<F>; 3],
    triple: F,
}

#[derive(Clone, Copy)]
struct Response<F> {
    /// The share of the force that is applied: less than 1 where all of it would overshoot.
    eased: F,
    pressure: F,
}

#[inline(always)]
fn load<S: Simd, F: Floats<S>>(simd: S, lanes: &[f32; LANES], first: usize) -> F {
    F::from_slice(simd, &lanes[first..][..F::LEN])
}

impl<F> Part<F> {
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, batch: &Batch, first: usize, scratch: &Scratch)
    where
        F: Transpose<S>,
    {
        // Each result is stored as soon as it is known, because AVX2 has too few registers.
        for corner in 0..4 {
            (self.x[corner], self.w[corner]) = scratch.gather(simd, &batch.slots[corner][first..]);
        }
        let mut edges = [self.x[0]; 3];
        for (i, [x, y, z]) in batch.start_edges.iter().enumerate() {
            let start = Vectors([load(simd, x, first), load(simd, y, first), load(simd, z, first)]);
            edges[i] = self.x[i + 1] - self.x[0] + start;
        }
        let [e1, e2, e3] = edges;

        let [m11, m22, m33, m12, m13, m23] = &batch.metric;
        let (m12, m13, m23) = (load(simd, m12, first), load(simd, m13, first), load(simd, m23, first));
        self.a[0] = e1.mul_add(load(simd, m11, first), e2.mul_add(m12, e3 * m13));
        self.a[1] = e2.mul_add(load(simd, m22, first), e1.mul_add(m12, e3 * m23));
        self.a[2] = e3.mul_add(load(simd, m33, first), e1.mul_add(m13, e2 * m23));
        self.h[0] = e2.cross(e3);
        self.triple = e1.dot(self.h[0]);
        self.h[1] = e3.cross(e1);
        self.h[2] = e1.cross(e2);
    }

    /// sum(w h·h) and sum(w h·a), over the four corners.
    #[inline(always)]
    fn mobilities<S: Simd>(&self) -> (F, F)
    where
        F: Floats<S>,
    {
        let ([a1, a2, a3], [h1, h2, h3], [w0, w1, w2, w3]) = (self.a, self.h, self.w);
        let (a0, h0) = (a1 + a2 + a3, h1 + h2 + h3);
        (
            w0.mul_add(h0.dot(h0), w1 * h1.dot(h1)) + w2.mul_add(h2.dot(h2), w3 * h3.dot(h3)),
            w0.mul_add(h0.dot(a0), w1 * h1.dot(a1)) + w2.mul_add(h2.dot(a2), w3 * h3.dot(a3)),
        )
    }

    #[inline(always)]
    fn respond<S: Simd>(&self, simd: S, (hh, ha): (F, F), batch: &Batch, first: usize, dt2: f32) -> Response<F>
    where
        F: Floats<S>,
    {
        let one = F::splat(simd, 1.0);
        let shear = load::<S, F>(simd, &batch.shear_rate, first) * dt2;
        let restraint = shear.mul_add(SHEAR_LEAN, one).max(shear * SHEAR_LIMIT);

        let slope: F = load(simd, &batch.pressure_slope, first);
        let squeeze = slope * dt2 * hh;
        let explicit = restraint / squeeze.mul_add(VOLUME_LEAN, restraint).max(squeeze);
        let swelling = self.triple - load::<S, F>(simd, &batch.rest_triple, first);
        let pressure_now = slope.mul_add(swelling, load::<S, F>(simd, &batch.rest_pressure, first));
        let volume_keeping_pressure = -ha / (hh + f32::MIN_POSITIVE);
        let pressure = explicit.mul_add(pressure_now - volume_keeping_pressure, volume_keeping_pressure);

        // Pressure is stiff too, at right angles to itself. Unchecked, a crushed tet buzzes.
        let twist = load::<S, F>(simd, &batch.twist_rate, first) * (dt2 * TWIST_LIMIT);
        Response { eased: one / pressure.abs().mul_add(twist, shear).max(restraint), pressure }
    }

    /// Minus the forces on corners 1 to 3, before easing.
    #[inline(always)]
    fn gradients<S: Simd>(&self, pressure: F) -> [Vectors<F>; 3]
    where
        F: Floats<S>,
    {
        let ([a1, a2, a3], [h1, h2, h3]) = (self.a, self.h);
        [h1.mul_add(pressure, a1), h2.mul_add(pressure, a2), h3.mul_add(pressure, a3)]
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, response: &Response<F>, batch: &Batch, first: usize, dt2: f32, scratch: &mut Scratch)
    where
        F: Transpose<S>,
    {
        let ([x0, x1, x2, x3], [w0, w1, w2, w3]) = (self.x, self.w);
        let [b1, b2, b3] = self.gradients(response.pressure);
        let (along, against) = (response.eased * dt2, response.eased * -dt2);
        scratch.scatter(&batch.slots[1][first..], b1.mul_add(w1 * against, x1), w1);
        scratch.scatter(&batch.slots[2][first..], b2.mul_add(w2 * against, x2), w2);
        scratch.scatter(&batch.slots[3][first..], b3.mul_add(w3 * against, x3), w3);
        scratch.scatter(&batch.slots[0][first..], (b1 + b2 + b3).mul_add(w0 * along, x0), w0);
    }

    #[inline(always)]
    fn report_pinned<S: Simd>(
        &self,
        response: &Response<F>,
        batch: &Batch,
        first: usize,
        on_pinned: &dyn Fn(usize, Vec3),
    ) where
        F: Floats<S>,
    {
        let [b1, b2, b3] = self.gradients(response.pressure);
        for (corner, force) in [b1 + b2 + b3, -b1, -b2, -b3].into_iter().enumerate() {
            let Vectors([x, y, z]) = force * response.eased;
            let mut lanes = (batch.pinned >> (corner * LANES + first)) & ((1 << F::LEN) - 1);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                on_pinned(batch.slots[corner][first + lane].index(), Vec3::new(x[lane], y[lane], z[lane]));
                lanes &= lanes - 1;
            }
        }
    }
}
