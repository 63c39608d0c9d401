//! How well a mesh fits its model.

use std::fmt;

use glam::DVec3;
use rayon::prelude::*;

use super::plan::{MAX_EXCESS, Plan};
use super::solid::Solid;
use crate::TetMesh;
use crate::mesh::geometry::blend;
use crate::surface::Bvh;

/// Points of a triangle that stand for its area, and those where it strays most.
const TYPICAL: [[f64; 3]; 3] = [[0.7, 0.2, 0.1], [0.05, 0.55, 0.4], [0.25, 0.25, 0.5]];
const EXTREME: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.0, 0.5, 0.5]];
/// Less of the area than this is not worth a warning.
const NOTABLE_SHARE: f64 = 0.03;

/// Distances are in the model's units, and are the greater of the two ways: from the mesh's skin to the
/// model, and from the model's outer skin to the mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The distance that 99% of the sampled points are within.
    pub distance_99: f64,
    /// The greatest distance.
    pub distance_max: f64,
    /// The diagonal of the model's bounds, for scale.
    pub diagonal: f64,
    /// The worst angle between two faces of a tet, in degrees.
    pub min_dihedral: f64,
    /// What had to be changed, or could not be kept.
    pub warnings: Vec<String>,
}

impl Report {
    /// Takes a mesh, a solid and its samples whose diagonal is 1.
    pub(super) fn measure(mesh: &TetMesh, solid: &Solid, samples: &[DVec3], diagonal: f64) -> Self {
        let skin = Bvh::new(mesh.boundary_triangles());
        let on_skin = |weights: [[f64; 3]; 3]| {
            skin.triangles()
                .iter()
                .flat_map(|&face| weights.map(|at| blend(face, at)))
                .collect::<Vec<_>>()
        };
        let ranked = |points: &[DVec3], other: &Bvh| {
            let distances = points.par_iter().filter_map(|&point| other.nearest(point));
            let mut distances: Vec<_> = distances
                .map(|nearest| diagonal * nearest.distance)
                .collect();
            distances.sort_unstable_by(f64::total_cmp);
            [0.99, 1.0].map(|share| {
                distances
                    .get((share * (distances.len() as f64 - 1.0)) as usize)
                    .copied()
                    .unwrap_or(0.0)
            })
        };
        let (there, back) = (
            ranked(&on_skin(TYPICAL), &solid.bvh),
            ranked(samples, &skin),
        );
        let [_, furthest] = ranked(&on_skin(EXTREME), &solid.bvh);
        let (distance_99, distance_max) =
            (there[0].max(back[0]), furthest.max(there[1]).max(back[1]));
        Self {
            distance_99,
            distance_max,
            diagonal,
            min_dihedral: mesh.min_dihedral(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn warn(
        &mut self,
        plan: &Plan,
        tets: usize,
        [thickened, closed, sheets]: [f64; 3],
        diagonal: f64,
    ) {
        if thickened > NOTABLE_SHARE {
            let (share, thinnest) = (100.0 * thickened, plan.thinnest * diagonal);
            self.warnings.push(format!(
                "{share:.0}% of the surface is too thin for this budget, and was thickened to {thinnest:.2e}"
            ));
        }
        if closed > NOTABLE_SHARE {
            let (share, narrowest) = (100.0 * closed, plan.narrowest * diagonal);
            self.warnings.push(format!(
                "{share:.0}% of the surface lines gaps under {narrowest:.2e}, which were closed"
            ));
        }
        if sheets > NOTABLE_SHARE {
            self.warnings.push(format!(
                "{:.0}% of the surface is sheets with no inside, and was left out",
                100.0 * sheets
            ));
        }
        if tets as f64 > MAX_EXCESS * plan.tets as f64 {
            self.warnings.push(format!(
                "the shape needs {tets} tets, which is over the budget of {}",
                plan.tets
            ));
        }
        if self.min_dihedral < 10.0 {
            self.warnings.push(format!(
                "a tet is left with an angle of {:.1} degrees",
                self.min_dihedral
            ));
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [most, worst] =
            [self.distance_99, self.distance_max].map(|distance| 100.0 * distance / self.diagonal);
        write!(
            f,
            "99% of the surface is within {most:.2}% of the model's diagonal, and all within {worst:.2}%; the worst angle is {:.1} degrees",
            self.min_dihedral
        )
    }
}
