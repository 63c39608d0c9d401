//! Which pieces and colliders may meet in a frame, by their boxes.

use glam::{DVec3, Vec3A};

use crate::mesh::Bounds;
use crate::sim::reuse::refill;
use crate::sim::{Body, Collider, FRAME};
use crate::surface::Aabb;

/// In edges: the margin beyond what speeds account for.
pub(super) const MARGIN: f32 = 0.1;

/// By their places among the bodies, pieces and colliders of this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::sim) enum Member {
    Piece { body: usize, piece: usize },
    Collider(usize),
}

/// Something that may touch, as the frame begins.
pub(in crate::sim) struct Extent {
    pub member: Member,
    pub bounds: Bounds,
    pub velocities: Aabb,
    /// Its body's mean edge. A collider has none.
    pub edge: Option<f64>,
}

#[derive(Default)]
pub(in crate::sim) struct Nearness {
    /// The pieces, body by body, and then the colliders.
    pub extents: Vec<Extent>,
    /// Each with a piece first, in order; and then the pieces that touch themselves.
    pub pairs: Vec<[usize; 2]>,
    speeds: Vec<f64>,
    swept: Vec<(Bounds, usize)>,
}

/// How fast two things with these velocities may close, if either can be stopped at any moment.
pub(super) fn closing_speed(velocities: [Aabb; 2]) -> f32 {
    let [a, b] = velocities.map(|velocities| velocities.with(Aabb::around([Vec3A::ZERO])));
    (a.max - b.min).max(b.max - a.min).length()
}

/// How far gravity takes something from rest in a frame.
pub(super) fn fall(gravity: f64) -> f64 {
    gravity * FRAME * FRAME / 2.0
}

impl Nearness {
    pub fn find(&mut self, bodies: &[Body], colliders: &[Collider], gravity: DVec3) {
        let Self {
            extents,
            pairs,
            speeds,
            swept,
        } = self;
        extents.clear();
        for (body, Body { tallies, grain, .. }) in bodies.iter().enumerate() {
            extents.extend(tallies.iter().enumerate().map(|(piece, tally)| Extent {
                member: Member::Piece { body, piece },
                bounds: tally.bounds,
                velocities: tally.velocities,
                edge: Some(grain.edge),
            }));
        }
        let pieces = extents.len();
        extents.extend(colliders.iter().enumerate().map(|(i, collider)| Extent {
            member: Member::Collider(i),
            bounds: collider.bounds(),
            velocities: collider.velocities(),
            edge: None,
        }));

        let top_speed =
            |extent: &Extent| f64::from(closing_speed([extent.velocities, Aabb::EMPTY]));
        refill(speeds, extents.iter().map(top_speed));
        let axis = Bounds::around(
            extents[..pieces]
                .iter()
                .map(|extent| extent.bounds.center()),
        )
        .size()
        .max_position();
        // What is struck may go as fast as what strikes it, so a second round uses that speed.
        for _ in 0..2 {
            let slack = |i: usize| {
                speeds[i] * FRAME
                    + fall(gravity.length())
                    + f64::from(MARGIN) * extents[i].edge.unwrap_or(0.0)
            };
            refill(
                swept,
                (0..extents.len()).map(|i| (extents[i].bounds.grown(slack(i)), i)),
            );
            swept.sort_unstable_by(|a, b| a.0.min[axis].total_cmp(&b.0.min[axis]));
            pairs.clear();
            for (place, &(own, a)) in swept.iter().enumerate() {
                let later = swept[place + 1..]
                    .iter()
                    .take_while(|(other, _)| other.min[axis] <= own.max[axis]);
                let met = later.filter(|&&(other, b)| a.min(b) < pieces && own.meets(other));
                pairs.extend(met.map(|&(_, b)| [a.min(b), a.max(b)]));
            }
            for (a, b) in pairs
                .iter()
                .flat_map(|&[a, b]| [(a, b), (b, a)])
                .filter(|&(a, _)| a < pieces)
            {
                speeds[a] = speeds[a].max(top_speed(&extents[b]));
            }
        }
        pairs.sort_unstable();
        let touches_itself = |&i: &usize| matches!(extents[i].member, Member::Piece { body, .. } if bodies[body].self_collision);
        pairs.extend((0..pieces).filter(touches_itself).map(|i| [i; 2]));
    }
}
