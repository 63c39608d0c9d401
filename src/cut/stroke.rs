//! What is remembered of a blade from one sweep to the next.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::blade::Blade;
use super::sweep::Sweep;
use crate::mesh::geometry::closest_on_segment;
use crate::mesh::{Blend, ParticleId, TetId, put};
use crate::sim::Body;

/// A stroke is idle after more steps than this without a sweep. A moving blade sweeps at least once
/// in each call of `World::advance`, which may be several steps.
const MAX_FRAMES_BETWEEN_SWEEPS: u32 = 8;
/// A particle counts as on the cut until the blade's edge is this many of its own longest edges away.
const ON_CUT_RANGE: f64 = 2.0;

/// One blade's passage through one body, over any number of sweeps.
#[derive(Clone, Debug)]
pub(super) struct Stroke {
    /// Where the last sweep left the edge. A sweep that starts here continues the stroke.
    pub latest_edge: [DVec3; 2],
    /// Where the edge was when it last cut. It lags `latest_edge` while the flesh outruns the blade.
    pub edge_at_last_cut: [DVec3; 2],
    /// Where the particles were when it last cut.
    pub positions: Vec<DVec3>,
    /// Whether it has yet to complete a sweep, so that where it starts is part of the rim.
    pub is_first_sweep: bool,
    /// Steps since its last sweep.
    pub idle_frames: u32,
    /// The particles that lie on the cut near the edge, with the cut's normal there.
    pub on_cut: BTreeMap<ParticleId, DVec3>,
    /// Those of them that the edge has yet to reach. Their faces stay shut until it has.
    pub unreached: BTreeSet<ParticleId>,
    /// Particles that other blades, or cracks, have placed since it last cut.
    pub placed_by_others: BTreeSet<ParticleId>,
}

impl Stroke {
    pub fn begin(body: &Body, blade: &Blade) -> Self {
        Self {
            latest_edge: blade.before,
            edge_at_last_cut: blade.before,
            positions: body.positions().to_vec(),
            is_first_sweep: true,
            idle_frames: 0,
            on_cut: BTreeMap::new(),
            unreached: BTreeSet::new(),
            placed_by_others: BTreeSet::new(),
        }
    }

    /// Whether the blade starts where this stroke stopped. A body that has gained particles by an
    /// edit that the stroke did not follow needs a new stroke.
    pub fn is_continued_by(&self, blade: &Blade, body: &Body) -> bool {
        self.latest_edge == blade.before && self.positions.len() == body.positions().len()
    }

    pub fn is_idle(&self) -> bool {
        self.idle_frames > MAX_FRAMES_BETWEEN_SWEEPS
    }

    pub fn is_on_cut(&self, particle: ParticleId) -> bool {
        self.on_cut.contains_key(&particle)
    }

    /// Whether any corner of an edge or a tet is on the cut.
    pub fn touches_cut(&self, corners: &[ParticleId]) -> bool {
        corners.iter().any(|&corner| self.is_on_cut(corner))
    }

    /// Whether the particle is on the part of the cut that the edge has passed.
    pub fn is_reached(&self, particle: ParticleId) -> bool {
        self.is_on_cut(particle) && !self.unreached.contains(&particle)
    }

    /// The blade's motion, together with the flesh's since the stroke last cut.
    pub fn sweep<'a>(&'a self, body: &'a Body, blade: &'a Blade) -> Sweep<'a> {
        debug_assert_eq!(
            self.positions.len(),
            body.positions().len(),
            "the stroke has followed every edit"
        );
        Sweep {
            blade,
            mesh: body.mesh(),
            before: &self.positions,
            after: body.positions(),
            is_first: self.is_first_sweep,
        }
    }

    /// Takes the blade's next move. Gives the sweep from where it last cut to where `blade` ends.
    pub fn extend(&mut self, blade: &Blade) -> Blade {
        self.latest_edge = blade.after;
        self.idle_frames = 0;
        Blade {
            before: self.edge_at_last_cut,
            ..*blade
        }
    }

    /// The tets that a sweep may cut.
    ///
    /// Only a blade's front is sharp, so a piece that outruns it is spared. Otherwise flesh that
    /// swings would be shaved at every swing. If every piece near the blade outruns it, the blade is
    /// back in its own slit: this gives `None`, and the next sweep starts where this one did.
    pub fn tets_ahead(&self, body: &Body, blade: &Blade) -> Option<Vec<TetId>> {
        let mut tets = self.sweep(body, blade).nearby_tets();
        let was_near_flesh = !tets.is_empty();
        let gains = self.gain_on_each_piece(body, blade, &tets);
        tets.retain(|&tet| gains[body.piece_of(body.mesh().corners(tet)[0])] >= 0.0);
        let is_outrun = was_near_flesh && tets.is_empty();
        (!is_outrun).then_some(tets)
    }

    /// For each piece, a sum over its corners in `tets` that is negative if it outruns the blade.
    fn gain_on_each_piece(&self, body: &Body, blade: &Blade, tets: &[TetId]) -> Vec<f64> {
        let [a, b] = blade.before;
        let [c, d] = blade.after;
        let (direction, length) = (b - a).normalize_and_length();
        let mut gains = vec![0.0; body.piece_count()];
        for particle in tets.iter().flat_map(|&tet| body.mesh().corners(tet)) {
            let from = self.positions[particle];
            let flesh_travel = body.positions()[particle] - from;
            // Take the nearest point of the edge, and leave out its sawing along the edge's length.
            let along = ((from - a).dot(direction) / length.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let travel = (c.lerp(d, along) - a.lerp(b, along)).reject_from_normalized(direction);
            gains[body.piece_of(particle)] += (travel - flesh_travel).dot(travel);
        }
        gains
    }

    /// Gives particles that were made or slid their earlier positions. One that lies between
    /// particles on the cut is on the cut too.
    pub fn follow(&mut self, placed: &[(ParticleId, Blend)]) {
        for (particle, from) in placed {
            let position = from.of(&self.positions);
            put(&mut self.positions, *particle, position);
            if from.particles().all(|parent| self.is_on_cut(parent)) {
                let nearest = from.heaviest();
                self.on_cut.insert(*particle, self.on_cut[&nearest]);
            }
        }
    }

    /// Readies the stroke for the sweep after this one. Gives `None` if it has finished outside the
    /// flesh. One that has finished inside is kept, in case the blade moves on after all.
    pub fn advance(mut self, body: &Body, blade: &Blade) -> Option<Self> {
        debug_assert!(self.unreached.iter().all(|&p| self.is_on_cut(p)));
        // What the edge has left behind is ordinary flesh again, so a stroke can cross itself.
        self.on_cut
            .retain(|&particle, _| is_near_edge(body, particle, blade.after));
        self.unreached
            .retain(|particle| self.on_cut.contains_key(particle));

        self.edge_at_last_cut = blade.after;
        self.positions.clear();
        self.positions.extend_from_slice(body.positions());
        self.is_first_sweep = false;
        self.placed_by_others.clear();

        let may_go_on = !blade.finished || self.is_in_flesh(body);
        may_go_on.then_some(self)
    }

    /// Whether the edge, where it last cut, is in any tet.
    fn is_in_flesh(&self, body: &Body) -> bool {
        let resting = Blade::sweep(self.edge_at_last_cut, self.edge_at_last_cut);
        let sweep = self.sweep(body, &resting);
        sweep
            .nearby_tets()
            .into_iter()
            .any(|tet| sweep.edge_points_in(tet, 1.0).next().is_some())
    }
}

/// Whether the blade's edge is within [`ON_CUT_RANGE`] of a particle.
fn is_near_edge(body: &Body, particle: ParticleId, edge: [DVec3; 2]) -> bool {
    let mesh = body.mesh();
    let positions = body.positions();
    let position = positions[particle];
    let gap = position.distance(closest_on_segment(position, edge));
    mesh.tets_around(particle)
        .flat_map(|tet| mesh.corners(tet))
        .any(|neighbor| ON_CUT_RANGE * positions[neighbor].distance(position) >= gap)
}
