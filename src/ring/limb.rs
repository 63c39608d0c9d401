//! The faces that a ring has hold of: those of the limb inside it, and not of the one beside that.

use std::collections::VecDeque;

use glam::{DAffine3, DVec3};

use super::{Ring, Section, Sheet, Volume, ease, radius_of};
use crate::mesh::geometry::closest_on_triangle;
use crate::surface::Adjacency;

/// In the limb's greatest radius: where the ring's hold begins to fade, and where it ends.
const REACH: [f64; 2] = [1.3, 1.7];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Hold {
    None,
    /// Only the later stages reach it.
    Beside,
    Held,
}

pub(super) struct Limb<'a> {
    pub ring: &'a Ring,
    pub to_ring: DAffine3,
    /// For each face before any is divided.
    pub holds: Vec<Hold>,
    girth: f64,
}

impl<'a> Limb<'a> {
    /// `None` if the ring touches nothing.
    pub fn of(
        ring: &'a Ring,
        sheet: Sheet,
        first_exposed: usize,
        adjacency: &Adjacency,
    ) -> Option<Self> {
        let old_skin = Sheet {
            triangles: &sheet.triangles[..first_exposed],
            ..sheet
        };
        let section = Section::of(old_skin, ring.frame(), 0.0)
            .or_else(|| Section::of(sheet, ring.frame(), 0.0))?;
        let (to_ring, girth) = (ring.frame().inverse(), section.greatest_radius());
        let mut limb = Self {
            ring,
            to_ring,
            holds: vec![Hold::None; sheet.triangles.len()],
            girth,
        };
        let local = |face: usize| {
            sheet.triangles[face].map(|p| to_ring.transform_point3(sheet.points[p as usize]))
        };

        // The flood only ever leads away from the ring, so it cannot go over a hip and down the other leg.
        let seeds = section
            .segments
            .iter()
            .map(|segment| segment.0)
            .chain(first_exposed..sheet.triangles.len());
        let mut waiting: VecDeque<_> = seeds.map(|face| (face, 0.0)).collect();
        while let Some((face, level)) = waiting.pop_front() {
            let [nearest, farthest] = heights(local(face));
            if limb.holds[face] == Hold::None
                && farthest >= 0.98 * level
                && limb.is_near(local(face))
            {
                limb.holds[face] = if nearest < ring.extent() {
                    Hold::Held
                } else {
                    Hold::Beside
                };
                let neighbors = (0..3).filter_map(|side| adjacency.twin(3 * face + side));
                waiting.extend(neighbors.map(|side| (side / 3, nearest.max(level))));
            }
        }
        (girth > ring.radius).then_some(limb)
    }

    pub fn reach(&self) -> f64 {
        REACH[1] * self.girth
    }

    /// From 1 to 0, as the skin leads away from the limb.
    pub fn fade(&self, local: DVec3) -> f64 {
        1.0 - ease(REACH[0] * self.girth, self.reach(), radius_of(local))
    }

    /// The longest edge that a part of this face may have.
    pub fn longest_edge(&self, face: usize, corners: [DVec3; 3]) -> f64 {
        let is_near = || self.is_near(corners.map(|corner| self.to_ring.transform_point3(corner)));
        if self.holds[face] > Hold::None && is_near() {
            self.ring.finest_edge()
        } else {
            f64::INFINITY
        }
    }

    /// The fine skin goes on past the bulge, or smoothing would melt the coarse faces that its hops reach.
    fn is_near(&self, local: [DVec3; 3]) -> bool {
        let refine = &self.ring.refine;
        let beyond = match refine.volume {
            Volume::Bounds => refine.expand_top.max(refine.expand_bottom),
            _ => 0.5 * f64::from(refine.depth) * self.ring.finest_edge().min(self.ring.radius),
        };
        let from_axis =
            || closest_on_triangle(DVec3::ZERO, local.map(|corner| corner.with_y(0.0))).length();
        heights(local)[0] < self.ring.extent() + beyond
            && (radius_of(local[0]) < self.reach() || from_axis() < self.reach())
    }
}

/// The least and the greatest distance of a triangle from the ring's plane.
fn heights([a, b, c]: [DVec3; 3]) -> [f64; 2] {
    let (low, high) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
    [low.max(-high).max(0.0), high.max(-low)]
}
