//! The faces that a ring has hold of: those of the limb inside it, and not those of a limb beside that one.

use std::collections::VecDeque;

use glam::{DAffine3, DVec3};

use super::math::{radius_of, smoothstep};
use super::refinement::Volume;
use super::section::{Section, WeldedSurface};
use super::settings::Ring;
use crate::mesh::geometry::closest_on_triangle;
use crate::surface::Adjacency;

/// The ring's hold begins to fade this many limb radii from the axis, where skin is likely to be of another part.
const FADE_START: f64 = 1.3;
/// The ring's hold ends this many limb radii from the axis.
const FADE_END: f64 = 1.7;
/// The flood fill enters a face that reaches this share of the distance already travelled from the ring's plane.
/// It is just under 1, so that the fill can cross skin that is level with that plane.
const BACKTRACK_SHARE: f64 = 0.98;
/// The fine skin goes on past the bulge by this many of its edges for each hop of the smoothing volume.
const MARGIN_PER_HOP: f64 = 0.5;

/// How a ring acts on a face.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Hold {
    None,
    /// Only the refinement stages reach it.
    Beside,
    /// It is within reach of the pull or the bulge.
    Held,
}

/// A ring, with the part of the skin that it goes around.
pub(super) struct Limb<'a> {
    pub ring: &'a Ring,
    /// From the rest shape to ring space.
    pub to_ring: DAffine3,
    /// One for each face of the undivided skin.
    pub holds: Vec<Hold>,
    /// How far the skin reaches from the axis, in the ring's plane.
    radius: f64,
}

impl<'a> Limb<'a> {
    /// `None` if the ring touches nothing. The faces from `first_exposed` on are those that cuts made.
    pub fn of(
        ring: &'a Ring,
        surface: WeldedSurface,
        first_exposed: usize,
        adjacency: &Adjacency,
    ) -> Option<Self> {
        let original_skin = WeldedSurface {
            triangles: &surface.triangles[..first_exposed],
            ..surface
        };
        let section = Section::of(original_skin, ring.frame(), 0.0)
            .or_else(|| Section::of(surface, ring.frame(), 0.0))?;
        let mut limb = Self {
            ring,
            to_ring: ring.frame().inverse(),
            holds: vec![Hold::None; surface.triangles.len()],
            radius: section.greatest_radius(),
        };
        let under_ring = section.segments.iter().map(|segment| segment.triangle);
        let exposed = first_exposed..surface.triangles.len();
        limb.flood_fill(under_ring.chain(exposed), surface, adjacency);
        (limb.radius > ring.radius).then_some(limb)
    }

    /// Sets the hold of each face that can be reached from the seeds. The fill only ever leads away from the
    /// ring's plane, so it cannot go over a hip and down the other leg.
    fn flood_fill(
        &mut self,
        seeds: impl Iterator<Item = usize>,
        surface: WeldedSurface,
        adjacency: &Adjacency,
    ) {
        // Each face waits with how far from the plane the path to it has been.
        let mut waiting: VecDeque<_> = seeds.map(|face| (face, 0.0)).collect();
        while let Some((face, travelled)) = waiting.pop_front() {
            if self.holds[face] != Hold::None {
                continue;
            }
            let local = surface.triangles[face].map(|point| {
                self.to_ring
                    .transform_point3(surface.points[point as usize])
            });
            let [nearest, farthest] = distances_from_plane(local);
            if farthest >= BACKTRACK_SHARE * travelled && self.is_near(local) {
                self.holds[face] = if nearest < self.ring.extent() {
                    Hold::Held
                } else {
                    Hold::Beside
                };
                let twins = (0..3).filter_map(|side| adjacency.twin(3 * face + side));
                waiting.extend(twins.map(|twin| (twin / 3, nearest.max(travelled))));
            }
        }
    }

    /// The distance from the axis at which the ring's hold ends.
    pub fn reach(&self) -> f64 {
        FADE_END * self.radius
    }

    /// The strength of the hold at a point in ring space. It falls from 1 to 0 as the skin leads away from the limb.
    pub fn fade(&self, local: DVec3) -> f64 {
        1.0 - smoothstep(FADE_START * self.radius, self.reach(), radius_of(local))
    }

    /// The longest edge that the part of `face` with these corners may have.
    pub fn longest_edge(&self, face: usize, corners: [DVec3; 3]) -> f64 {
        let is_near = || self.is_near(corners.map(|corner| self.to_ring.transform_point3(corner)));
        if self.holds[face] > Hold::None && is_near() {
            self.ring.finest_edge()
        } else {
            f64::INFINITY
        }
    }

    /// Whether a triangle in ring space is near enough to be finely divided.
    fn is_near(&self, local: [DVec3; 3]) -> bool {
        // The fine skin goes on past the bulge, because smoothing would flatten any coarse faces that it reached.
        let refine = &self.ring.refine;
        let margin = match refine.volume {
            Volume::Bounds => refine.expand_top.max(refine.expand_bottom),
            _ => {
                MARGIN_PER_HOP
                    * f64::from(refine.depth)
                    * self.ring.finest_edge().min(self.ring.radius)
            }
        };
        let [from_plane, _] = distances_from_plane(local);
        let from_axis =
            || closest_on_triangle(DVec3::ZERO, local.map(|corner| corner.with_y(0.0))).length();
        // Testing one corner first usually saves finding the closest point.
        from_plane < self.ring.extent() + margin
            && (radius_of(local[0]) < self.reach() || from_axis() < self.reach())
    }
}

/// The least and the greatest distance of a triangle from the ring's plane.
fn distances_from_plane([a, b, c]: [DVec3; 3]) -> [f64; 2] {
    let low = a.y.min(b.y).min(c.y);
    let high = a.y.max(b.y).max(c.y);
    [low.max(-high).max(0.0), high.max(-low)]
}
