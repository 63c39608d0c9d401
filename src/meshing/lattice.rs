//! A lattice of tets that is finer where the model is thin, by longest-edge bisection of a cube
//! (Maubach 1995). A set of midpoints that holds each one's parents always gives a conforming mesh.

use glam::{DVec3, IVec3, dvec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::complex::Complex;
use super::plan::Plan;
use super::samples::Sample;
use super::solid::Solid;

/// The side of a largest cube, in the lattice's integer units.
const CELL: i32 = 16;
/// A part, or a gap, gets cubes no larger than this many times its thickness.
const CUBES_PER_THICKNESS: f64 = 2.0;
/// In cells. It keeps the lattice's planes off those of a model that was drawn on a grid.
const SHIFT: DVec3 = dvec3(0.3719, 0.4583, 0.2861);

struct Lattice {
    origin: DVec3,
    unit: f64,
    side: i32,
    midpoints: FxHashSet<IVec3>,
}

/// It covers the solid, and some of the outside.
pub(super) fn around(solid: &Solid, samples: &[Sample], plan: &Plan) -> Complex {
    let cells = ((1.0 / plan.cell + 4.0) as u32).next_power_of_two();
    let origin = -(SHIFT + f64::from(cells / 2)) * plan.cell;
    let (unit, side) = (plan.cell / f64::from(CELL), CELL * cells as i32);
    let mut lattice = Lattice {
        origin,
        unit,
        side,
        midpoints: FxHashSet::default(),
    };

    let mut cubes = vec![(IVec3::ZERO, side)];
    while cubes.first().is_some_and(|&(_, side)| side > CELL) {
        let children = cubes
            .into_par_iter()
            .flat_map_iter(|(low, side)| corners(low, side / 2).map(move |low| (low, side / 2)));
        cubes = children
            .filter(|&(low, side)| lattice.touches(solid, low, side))
            .collect();
    }
    for sample in samples {
        let wanted = CUBES_PER_THICKNESS * sample.finest(plan.thinnest) / unit;
        if wanted < f64::from(CELL) {
            let (side, at) = (
                1 << (wanted as i32).max(2).ilog2(),
                ((sample.point - origin) / unit).as_ivec3(),
            );
            cubes.push((at / side * side, side));
        }
    }
    cubes
        .into_iter()
        .flat_map(|(low, side)| corners(low, side))
        .for_each(|corner| lattice.insert(corner));
    lattice.into_tets()
}

fn corners(low: IVec3, side: i32) -> impl Iterator<Item = IVec3> {
    (0..8).map(move |bits| low + IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2) * side)
}

impl Lattice {
    fn position(&self, point: IVec3) -> DVec3 {
        self.origin + point.as_dvec3() * self.unit
    }

    fn touches(&self, solid: &Solid, low: IVec3, side: i32) -> bool {
        let (center, radius) = (
            self.position(low + side / 2),
            0.87 * f64::from(side) * self.unit,
        );
        // The cap of a hole is near no triangle, so a large cube may hold some of it unseen.
        let probes = corners(low, side)
            .filter(|_| side > CELL)
            .map(|corner| self.position(corner));
        solid.bvh.closest(center, radius, |_| true).is_some()
            || [center]
                .into_iter()
                .chain(probes)
                .any(|at| solid.contains(at))
    }

    /// With every midpoint that must come before it.
    fn insert(&mut self, point: IVec3) {
        let step = 1 << (point.x | point.y | point.z | self.side).trailing_zeros();
        if step == self.side
            || point.min_element() < 0
            || point.max_element() > self.side
            || !self.midpoints.insert(point)
        {
            return;
        }
        let is_odd = (point & step).cmpne(IVec3::ZERO);
        if is_odd.all() {
            // A cube's middle needs the middles of its parent's three edges that touch it.
            let outward = IVec3::select(
                (point & (2 * step)).cmpeq(IVec3::ZERO),
                IVec3::splat(-step),
                IVec3::splat(step),
            );
            IVec3::AXES
                .into_iter()
                .for_each(|axis| self.insert(point + outward - 2 * outward * axis));
        } else {
            // A face's needs those of its two cubes, and an edge's those of its four faces.
            for axis in (0..3).filter(|&axis| !is_odd.test(axis)) {
                [step, -step]
                    .into_iter()
                    .for_each(|step| self.insert(point + IVec3::AXES[axis] * step));
            }
        }
    }

    fn into_tets(self) -> Complex {
        let (mut complex, mut numbers) = (Complex::default(), FxHashMap::default());
        let [x, y, z] = IVec3::AXES.map(|axis| axis * self.side);
        let paths = [[x, y], [y, z], [z, x], [y, x], [z, y], [x, z]];
        // Each with the corner that is the far end of its longest edge.
        let mut waiting = paths
            .map(|[a, b]| ([IVec3::ZERO, a, a + b, x + y + z], 3))
            .to_vec();
        while let Some((tet, end)) = waiting.pop() {
            let middle = (tet[0] + tet[end]) / 2;
            if middle * 2 == tet[0] + tet[end] && self.midpoints.contains(&middle) {
                let (mut near, mut far) = (tet, tet);
                far[..=end].rotate_left(1);
                (near[end], far[end]) = (middle, middle);
                waiting.extend([near, far].map(|child| (child, (end + 1) % 3 + 1)));
            } else {
                let corners = tet.map(|at| {
                    *numbers
                        .entry(at)
                        .or_insert_with(|| complex.add_vertex(self.position(at)))
                });
                complex.add_cell(complex.upright(corners));
            }
        }
        complex
    }
}
