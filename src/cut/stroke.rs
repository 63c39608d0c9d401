//! What is remembered of a blade from one sweep to the next.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::Blade;
use super::sweep::Sweep;
use crate::mesh::geometry::closest_on_segment;
use crate::mesh::{Blend, ParticleId, TetId, put};
use crate::sim::Body;

#[derive(Clone, Debug)]
pub(super) struct Stroke {
    /// Where the edge was last given, and where it was when it last cut.
    edge: [DVec3; 2],
    anchor: [DVec3; 2],
    /// Where the particles were when the edge was at its anchor.
    pub positions: Vec<DVec3>,
    /// Whether this is its first sweep.
    pub fresh: bool,
    /// Steps since its last sweep.
    pub idle_frames: u32,
    /// The particles that lie on the cut near the edge, with the cut's normal there.
    pub on_cut: BTreeMap<ParticleId, DVec3>,
    /// Those of them that the edge has yet to reach. Their faces stay shut until it has.
    pub unreached: BTreeSet<ParticleId>,
    /// Particles that other blades have placed since its last sweep.
    pub intruders: BTreeSet<ParticleId>,
}

impl Stroke {
    pub fn begin(body: &Body, blade: &Blade) -> Self {
        Self {
            edge: blade.before,
            anchor: blade.before,
            unreached: BTreeSet::new(),
            intruders: BTreeSet::new(),
            positions: body.positions().to_vec(),
            fresh: true,
            idle_frames: 0,
            on_cut: BTreeMap::new(),
        }
    }

    pub fn is_continued_by(&self, blade: &Blade, body: &Body) -> bool {
        self.edge == blade.before && self.positions.len() == body.positions().len()
    }

    /// A moving blade sweeps at least once in each call of `advance`, which may be several steps.
    pub fn is_idle(&self) -> bool {
        self.idle_frames > 8
    }

    pub fn sweep<'a>(&'a self, body: &'a Body, blade: &'a Blade) -> Sweep<'a> {
        Sweep {
            blade,
            mesh: body.mesh(),
            before: &self.positions,
            after: body.positions(),
            fresh: self.fresh,
        }
    }

    /// The sweep from the anchor to where `blade` ends.
    pub fn extend(&mut self, blade: &Blade) -> Blade {
        (self.edge, self.idle_frames) = (blade.after, 0);
        Blade {
            before: self.anchor,
            ..*blade
        }
    }

    /// The tets that a sweep may cut. Only a blade's front is sharp, so a piece that outruns it is
    /// spared. If all that it is near do, it stays in its slit: this is `None`, and the next sweep
    /// starts from the same anchor. Otherwise flesh that swings would be shaved at every swing.
    pub fn tets_ahead(&self, body: &Body, blade: &Blade) -> Option<Vec<TetId>> {
        let mut tets = self.sweep(body, blade).nearby_tets();
        let ([a, b], [c, d]) = (blade.before, blade.after);
        let (direction, length) = (b - a).normalize_and_length();
        let mut gains = vec![0.0; body.piece_count()];
        for particle in tets.iter().flat_map(|&tet| body.mesh().corners(tet)) {
            let (from, to) = (self.positions[particle], body.positions()[particle]);
            let along = ((from - a).dot(direction) / length.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let travel = (c.lerp(d, along) - a.lerp(b, along)).reject_from_normalized(direction);
            gains[body.piece_of(particle)] += (travel - (to - from)).dot(travel);
        }
        let was_near = !tets.is_empty();
        tets.retain(|&tet| gains[body.piece_of(body.mesh().corners(tet)[0])] >= 0.0);
        (!was_near || !tets.is_empty()).then_some(tets)
    }

    /// A particle between ones that are on the cut is on it too.
    pub fn follow(&mut self, placed: &[(ParticleId, Blend)]) {
        for (particle, from) in placed {
            let position = from.of(&self.positions);
            put(&mut self.positions, *particle, position);
            if from
                .particles()
                .all(|parent| self.on_cut.contains_key(&parent))
            {
                self.on_cut
                    .insert(*particle, self.on_cut[&from.heaviest().0]);
            }
        }
    }

    /// The stroke after a sweep, unless it has finished outside the flesh.
    pub fn advance(mut self, body: &Body, blade: &Blade) -> Option<Self> {
        // What the edge has left behind is ordinary flesh again, so a stroke can cross itself.
        let (mesh, positions) = (body.mesh(), body.positions());
        self.on_cut.retain(|&particle, _| {
            let at = positions[particle];
            let gap = at.distance(closest_on_segment(at, blade.after));
            mesh.tets_around(particle)
                .flat_map(|tet| mesh.corners(tet))
                .any(|p| 2.0 * positions[p].distance(at) >= gap)
        });
        self.unreached
            .retain(|particle| self.on_cut.contains_key(particle));
        self.positions.clear();
        self.positions.extend_from_slice(positions);
        (self.anchor, self.fresh) = (blade.after, false);
        self.intruders.clear();

        let resting = Blade::sweep(blade.after, blade.after);
        let in_flesh = || {
            let sweep = self.sweep(body, &resting);
            sweep
                .nearby_tets()
                .into_iter()
                .any(|tet| sweep.edge_points_in(tet, 1.0).next().is_some())
        };
        (!blade.finished || in_flesh()).then_some(self)
    }
}
