//! What is remembered of a blade from one sweep to the next.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::blade::Blade;
use super::front::Front;
use super::snap::Snap;
use super::sweep::Sweep;
use crate::mesh::geometry::{closest_on_segment, mean};
use crate::mesh::{Blend, ParticleId, TetId, put};
use crate::sim::Body;

/// A stroke is idle after more frames than this without a sweep. A moving blade sweeps at least once
/// in each call of `World::advance`, which may be several steps.
pub(super) const MAX_FRAMES_BETWEEN_SWEEPS: u32 = 8;
/// A stroke turns if the cosine between its normals is under this, which is 2.5 degrees.
const STRAIGHT_COSINE: f64 = 0.999;
/// It has a corner where that between one sweep and the next is under this, which is 30 degrees.
const CORNER_COSINE: f64 = 0.866;
/// In spacings: a front that is this near to a corner is where the cut goes on from.
const FRONT_GAP: f64 = 0.15;
/// In edges: how far a stroke goes on to finish at a corner. It only has to have a direction.
const FINISHING_STEP: f64 = 1e-4;
/// Below this cosine, it has turned so far that it may be about to cross its own walls.
const CROSSING_COSINE: f64 = 0.3;
/// A particle is remembered as passed until the edge is this many radii from each of its tets.
const PASSED_RANGE: f64 = 2.0;
/// It must also be this many snap distances away, or the stroke would take its wall for another's and join it.
const PASSED_GAPS: f64 = 4.0;

/// One blade's passage through one body, over any number of sweeps.
#[derive(Clone, Debug)]
pub(super) struct Stroke {
    /// Where the last sweep left the edge. A sweep that starts here continues the stroke.
    pub latest_edge: [DVec3; 2],
    /// Where the edge was when it last cut. It lags `latest_edge` while the flesh outruns the blade.
    pub edge_at_last_cut: [DVec3; 2],
    /// Where the particles were when it last cut. It is `None` for as long as they are still there.
    pub positions: Option<Vec<DVec3>>,
    /// The body's [travel](Body::travel) then.
    pub travel: f64,
    /// That of its last sweep, or zero.
    pub normal: DVec3,
    /// Whether its last sweep said that none would follow.
    pub is_finished: bool,
    /// Whether it has yet to complete a sweep, so that where it starts is part of the rim.
    pub is_first_sweep: bool,
    /// Frames since its last sweep. Steps that are shorter than a frame count for only their part of one.
    pub idle_frames: u32,
    /// The particles that lie on the cut near the edge, with the cut's normal there.
    pub on_cut: BTreeMap<ParticleId, DVec3>,
    /// Those of them that the edge has yet to reach. Their faces stay shut until it has.
    pub unreached: BTreeSet<ParticleId>,
    /// Those that were on the cut, and that the edge has only just left behind.
    pub passed: BTreeMap<ParticleId, DVec3>,
    /// Particles that other blades, or cracks, have placed since it last cut.
    pub placed_by_others: BTreeSet<ParticleId>,
}

impl Stroke {
    pub fn begin(body: &Body, blade: &Blade) -> Self {
        Self {
            latest_edge: blade.before,
            edge_at_last_cut: blade.before,
            positions: None,
            travel: body.travel(),
            normal: DVec3::ZERO,
            is_finished: false,
            is_first_sweep: true,
            idle_frames: 0,
            on_cut: BTreeMap::new(),
            unreached: BTreeSet::new(),
            passed: BTreeMap::new(),
            placed_by_others: BTreeSet::new(),
        }
    }

    /// Is called before the flesh may move.
    pub fn remember_flesh(&mut self, body: &Body) {
        self.positions
            .get_or_insert_with(|| body.positions().to_vec());
    }

    pub fn earlier_positions<'a>(&'a self, body: &'a Body) -> &'a [DVec3] {
        self.positions.as_deref().unwrap_or(body.positions())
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

    /// Whether the particle is on the cut, or was until just now.
    pub fn has_made(&self, particle: ParticleId) -> bool {
        self.is_on_cut(particle) || self.passed.contains_key(&particle)
    }

    /// Whether the cut near the edge lies at an angle to this sweep.
    pub fn turns(&self, blade: &Blade) -> bool {
        let normal = blade.normal();
        self.on_cut
            .values()
            .any(|own| own.dot(normal).abs() < STRAIGHT_COSINE)
    }

    /// Whether the particle is on the part of the cut that the edge has passed.
    pub fn is_reached(&self, particle: ParticleId) -> bool {
        self.is_on_cut(particle) && !self.unreached.contains(&particle)
    }

    /// The blade's motion, together with the flesh's since the stroke last cut.
    pub fn sweep<'a>(&'a self, body: &'a Body, blade: &'a Blade) -> Sweep<'a> {
        debug_assert_eq!(
            self.earlier_positions(body).len(),
            body.positions().len(),
            "the stroke has followed every edit"
        );
        Sweep {
            blade,
            body,
            mesh: body.mesh(),
            before: self.earlier_positions(body),
            travel: body.travel() - self.travel,
            after: body.positions(),
            is_first: self.is_first_sweep,
        }
    }

    fn has_corner_before(&self, next: &Blade) -> bool {
        let has_normals = self.normal != DVec3::ZERO && next.has_area();
        has_normals && self.normal.dot(next.normal()).abs() < CORNER_COSINE
    }

    /// The sweep that brings the cut right up to the edge, if the next turns a corner there. The cut trails
    /// an unfinished blade, and would otherwise go across the corner.
    pub fn sweep_to_corner(&self, body: &Body, next: &Blade) -> Option<Blade> {
        let [a, b] = self.latest_edge;
        let heading = self.normal.cross(b - a).try_normalize()?;
        let step = heading * FINISHING_STEP * body.rest_metrics().edge;
        let is_trailing = !self.is_finished && !self.on_cut.is_empty();
        (is_trailing && self.has_corner_before(next)).then_some(Blade {
            after: [a + step, b + step],
            finished: true,
            ..*next
        })
    }

    /// Takes the blade's next move. Gives the sweep from where it last cut to where `blade` ends.
    pub fn extend(&mut self, body: &Body, blade: &Blade) -> Blade {
        self.latest_edge = blade.after;
        self.idle_frames = 0;
        // Marks on both sides of a corner would open faces across it, so the stroke starts afresh there.
        if self.is_finished && self.has_corner_before(blade) {
            self.start_from_front(body, blade.normal());
        }
        Blade {
            before: self.edge_at_last_cut,
            ..*blade
        }
    }

    /// Forgets all its marks but those of the front at the edge, which a cut with this normal is to go on from.
    fn start_from_front(&mut self, body: &Body, normal: DVec3) {
        let marks = std::mem::take(&mut self.on_cut);
        for particle in marks.into_keys() {
            let at = self.earlier_positions(body)[particle];
            let gap = at.distance(closest_on_segment(at, self.edge_at_last_cut));
            if gap <= FRONT_GAP * body.spacing_at(particle) && Front::is_at(body.mesh(), particle) {
                self.on_cut.insert(particle, normal);
            }
        }
        self.unreached.clear();
        self.passed.clear();
        self.is_first_sweep = true;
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
            let from = self.earlier_positions(body)[particle];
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
            if let Some(positions) = &mut self.positions {
                let position = from.of(positions);
                put(positions, *particle, position);
            }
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
        self.edge_at_last_cut = blade.after;
        if blade.has_area() {
            self.normal = blade.normal();
        }
        self.positions = None;
        self.travel = body.travel();
        self.is_finished = blade.finished;
        self.is_first_sweep = false;
        self.placed_by_others.clear();

        let may_go_on = !blade.finished || self.is_in_flesh(body);
        may_go_on.then_some(self)
    }

    /// What the edge has left behind is ordinary flesh again, so a stroke can cross itself.
    pub fn forget_distant_marks(&mut self, body: &Body, blade: &Blade, snap: Snap) {
        let mesh = body.mesh();
        let is_unfinished = |tet: TetId| {
            is_near_edge(body, tet, blade.after, 1.0)
                || mesh
                    .corners(tet)
                    .iter()
                    .any(|corner| self.unreached.contains(corner))
        };
        let heading = blade.normal();
        let has_turned = |normal: &DVec3| normal.dot(heading) < CROSSING_COSINE;
        let is_passed = |&particle: &ParticleId, normal: &mut DVec3| {
            !mesh.tets_around(particle).any(is_unfinished)
                || (has_turned(normal)
                    && mesh.is_on_wall(particle)
                    && !Front::is_at(mesh, particle))
        };
        self.passed.extend(self.on_cut.extract_if(.., is_passed));
        self.passed.retain(|&particle, normal| {
            let is_near = |tet| is_near_edge(body, tet, blade.after, PASSED_RANGE);
            let at = body.positions()[particle];
            let gap = at.distance(closest_on_segment(at, blade.after));
            let is_within_snap = gap <= PASSED_GAPS * snap.ahead;
            !has_turned(normal) && (is_within_snap || mesh.tets_around(particle).any(is_near))
        });
        self.unreached
            .retain(|particle| self.on_cut.contains_key(particle));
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

/// Whether the blade's edge is within this many radii of a tet's centre.
fn is_near_edge(body: &Body, tet: TetId, edge: [DVec3; 2], range: f64) -> bool {
    let corners = body.tet_points(tet);
    let center = mean(corners);
    let gap = center.distance(closest_on_segment(center, edge));
    corners
        .iter()
        .any(|corner| range * corner.distance(center) >= gap)
}
