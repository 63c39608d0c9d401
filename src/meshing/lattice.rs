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

/// A point of the lattice is a whole number of units along each axis, from 0 to `side`.
struct Lattice {
    origin: DVec3,
    /// The length of a unit.
    unit: f64,
    side: i32,
    /// The middles of the edges that are bisected.
    midpoints: FxHashSet<IVec3>,
}

#[derive(Clone, Copy)]
struct Cube {
    low: IVec3,
    side: i32,
}

impl Cube {
    fn corners(self) -> impl Iterator<Item = IVec3> {
        (0..8)
            .map(move |bits| self.low + IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2) * self.side)
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let side = self.side / 2;
        Self { side, ..self }
            .corners()
            .map(move |low| Self { low, side })
    }
}

/// A tet that may yet be bisected.
struct Simplex {
    corners: [IVec3; 4],
    /// Its longest edge runs from its first corner to this one.
    far_end: usize,
}

/// A lattice that covers the solid, and some of the outside.
pub(super) fn around(solid: &Solid, samples: &[Sample], plan: &Plan) -> Complex {
    // The model is at most 1 across, and gets two spare cells on each side.
    let cells = ((1.0 / plan.cell + 4.0) as u32).next_power_of_two();
    let mut lattice = Lattice {
        origin: -(SHIFT + f64::from(cells / 2)) * plan.cell,
        unit: plan.cell / f64::from(CELL),
        side: CELL * cells as i32,
        midpoints: FxHashSet::default(),
    };
    let mut cubes = lattice.cells_touching(solid);
    cubes.extend(
        samples
            .iter()
            .filter_map(|sample| lattice.finer_cube_at(sample, plan)),
    );
    for corner in cubes.into_iter().flat_map(Cube::corners) {
        lattice.insert(corner);
    }
    lattice.into_tets()
}

impl Lattice {
    fn position(&self, point: IVec3) -> DVec3 {
        self.origin + point.as_dvec3() * self.unit
    }

    /// The cubes of side [`CELL`] that may hold some of the solid, found by descending an octree.
    fn cells_touching(&self, solid: &Solid) -> Vec<Cube> {
        let mut cubes = vec![Cube {
            low: IVec3::ZERO,
            side: self.side,
        }];
        while cubes.first().is_some_and(|cube| cube.side > CELL) {
            cubes = cubes
                .into_par_iter()
                .flat_map_iter(Cube::children)
                .filter(|&cube| self.touches(solid, cube))
                .collect();
        }
        cubes
    }

    /// The cube around a sample, if the solid there is too thin for a whole cell.
    fn finer_cube_at(&self, sample: &Sample, plan: &Plan) -> Option<Cube> {
        let wanted = CUBES_PER_THICKNESS * sample.finest(plan.thinnest) / self.unit;
        (wanted < f64::from(CELL)).then(|| {
            let side: i32 = 1 << (wanted as i32).max(2).ilog2();
            let at = ((sample.point - self.origin) / self.unit).as_ivec3();
            Cube {
                low: at / side * side,
                side,
            }
        })
    }

    fn touches(&self, solid: &Solid, cube: Cube) -> bool {
        /// A little over √3 / 2, so that the ball holds the cube.
        const RADIUS_PER_SIDE: f64 = 0.87;
        let center = self.position(cube.low + cube.side / 2);
        let radius = RADIUS_PER_SIDE * f64::from(cube.side) * self.unit;
        if solid.bvh.closest(center, radius, |_| true).is_some() || solid.contains(center) {
            return true;
        }
        // The cap of a hole is near no triangle, so a large cube may hold some of it unseen.
        cube.side > CELL
            && cube
                .corners()
                .any(|corner| solid.contains(self.position(corner)))
    }

    /// Adds a midpoint, with every midpoint that must come before it.
    fn insert(&mut self, point: IVec3) {
        // This is half the side of the cube whose middle, or whose face's or edge's middle, the point is.
        let step = 1 << (point.x | point.y | point.z | self.side).trailing_zeros();
        let is_outside = point.min_element() < 0 || point.max_element() > self.side;
        if step == self.side || is_outside || !self.midpoints.insert(point) {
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
            for axis in IVec3::AXES {
                self.insert(point + outward - 2 * outward * axis);
            }
        } else {
            // A face's needs those of its two cubes, and an edge's those of its four faces.
            for axis in (0..3).filter(|&axis| !is_odd.test(axis)) {
                let offset = IVec3::AXES[axis] * step;
                self.insert(point + offset);
                self.insert(point - offset);
            }
        }
    }

    /// Bisects the six tets of the whole cube, for as long as their longest edges have midpoints.
    fn into_tets(self) -> Complex {
        let mut complex = Complex::default();
        let mut numbers = FxHashMap::default();
        let [x, y, z] = IVec3::AXES.map(|axis| axis * self.side);
        let paths = [[x, y], [y, z], [z, x], [y, x], [z, y], [x, z]];
        let mut waiting = Vec::from(paths.map(|[a, b]| Simplex {
            corners: [IVec3::ZERO, a, a + b, x + y + z],
            far_end: 3,
        }));
        while let Some(Simplex {
            corners: tet,
            far_end,
        }) = waiting.pop()
        {
            let middle = (tet[0] + tet[far_end]) / 2;
            let is_on_lattice = middle * 2 == tet[0] + tet[far_end];
            if is_on_lattice && self.midpoints.contains(&middle) {
                let mut near = tet;
                near[far_end] = middle;
                let mut far = tet;
                far[..=far_end].rotate_left(1);
                far[far_end] = middle;
                // It counts down from 3 to 1, and then starts again.
                let far_end = (far_end + 1) % 3 + 1;
                waiting.extend([near, far].map(|corners| Simplex { corners, far_end }));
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
