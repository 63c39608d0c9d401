//! The generalised winding number (Jacobson et al. 2013), with far triangles taken together as
//! dipoles (Barill et al. 2018). It is 1 inside a closed surface, 0 outside, and smooth across holes.

use std::f64::consts::PI;

use glam::DVec3;

use crate::mesh::geometry::{area_vector, mean};
use crate::surface::{Bvh, Subtree};

/// A subtree counts as one dipole from this many times its radius away.
const FAR: f64 = 1.8;

/// What a subtree's triangles look like from far away.
#[derive(Clone, Copy, Default)]
struct Dipole {
    center: DVec3,
    area_vector: DVec3,
    /// The squared distance beyond which the dipole will do.
    far_squared: f64,
}

impl Dipole {
    fn of(triangles: impl Iterator<Item = [DVec3; 3]> + Clone) -> Self {
        let mut dipole = Self::default();
        let mut area = f64::MIN_POSITIVE;
        for triangle in triangles.clone() {
            let vector = area_vector(triangle) / 2.0;
            dipole.area_vector += vector;
            dipole.center += mean(triangle) * vector.length();
            area += vector.length();
        }
        dipole.center /= area;
        let radius_squared = triangles
            .flatten()
            .map(|corner| corner.distance_squared(dipole.center))
            .fold(0.0, f64::max);
        dipole.far_squared = FAR * FAR * radius_squared;
        dipole
    }
}

pub(super) struct Winding {
    /// One for each node of the tree.
    dipoles: Vec<Dipole>,
}

impl Winding {
    pub fn new(bvh: &Bvh) -> Self {
        let dipole = |node: usize| {
            let items = bvh.tree.subtree(node).items;
            Dipole::of(
                items
                    .iter()
                    .map(|&triangle| bvh.triangles()[triangle as usize]),
            )
        };
        Self {
            dipoles: (0..bvh.tree.node_count()).map(dipole).collect(),
        }
    }

    pub fn at(&self, point: DVec3, bvh: &Bvh) -> f64 {
        self.solid_angle(point, bvh, 0) / (4.0 * PI)
    }

    #[inline]
    fn solid_angle(&self, point: DVec3, bvh: &Bvh, node: usize) -> f64 {
        let Dipole {
            center,
            area_vector,
            far_squared,
        } = self.dipoles[node];
        let squared = center.distance_squared(point);
        if squared > far_squared {
            area_vector.dot(center - point) / (squared * squared.sqrt())
        } else {
            self.near_solid_angle(point, bvh, node)
        }
    }

    fn near_solid_angle(&self, point: DVec3, bvh: &Bvh, node: usize) -> f64 {
        let Subtree { items, children } = bvh.tree.subtree(node);
        match children {
            Some([a, b]) => self.solid_angle(point, bvh, a) + self.solid_angle(point, bvh, b),
            None => items
                .iter()
                .map(|&triangle| subtended(bvh.triangles()[triangle as usize].map(|at| at - point)))
                .sum(),
        }
    }
}

/// A triangle's solid angle from the origin (Van Oosterom and Strackee 1983).
fn subtended([a, b, c]: [DVec3; 3]) -> f64 {
    /// Below this, two terms of the series for the arctangent are within 0.1%.
    const SMALL_TANGENT: f64 = 0.25;
    let [la, lb, lc] = [a, b, c].map(DVec3::length);
    let sine = a.dot(b.cross(c));
    let cosine = la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb;
    // Most are small, and the series is far quicker.
    if sine.abs() < SMALL_TANGENT * cosine {
        let tangent = sine / cosine;
        return 2.0 * tangent * (1.0 - tangent * tangent / 3.0);
    }
    2.0 * sine.atan2(cosine)
}
