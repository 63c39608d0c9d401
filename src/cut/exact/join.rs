//! Joining earlier cuts: going on from a front that is close beside the blade, and carrying the cut on
//! to a wall that is just past its rim.

use glam::DVec3;

use super::cutter::Cutter;
use super::walls::Walls;
use crate::cut::blade::Blade;
use crate::cut::front::Front;
use crate::mesh::geometry::closest_on_segment;
use crate::mesh::{ParticleId, TetId, distinct};

/// In gaps: how much nearer than an edge a wall may be, and still count as beyond it.
const BEYOND_MARGIN: f64 = 0.05;

impl Cutter<'_, '_> {
    /// Marks the fronts of earlier cuts where the blade passes close by, so that the cut goes on from them.
    pub fn mark_fronts_passed(&mut self, tets: &[TetId]) {
        if self.walls.is_empty() {
            return;
        }
        let normal = self.blade.normal();
        let mesh = self.edit.mesh();
        let sweep = self.sweep();
        let offsets = [-normal, normal].map(|side| side * self.snap.beside);
        let is_passed = |&particle: &ParticleId| {
            let path = sweep.path(particle);
            !self.stroke.is_on_cut(particle)
                && sweep
                    .crossing(offsets.map(|offset| path.map(|at| at + offset)))
                    .is_some()
                && Front::is_at(mesh, particle)
        };
        let mut particles = distinct(tets.iter().flat_map(|&tet| mesh.corners(tet)));
        particles.retain(is_passed);
        for particle in particles {
            self.mark(particle, normal);
        }
    }

    /// Goes past the rim, for the edges between it and an earlier cut that it nearly meets or overlaps.
    pub fn reach_for_walls(&mut self) {
        let reach = self.snap.ahead;
        let blade = self.blade;
        let starts_here = self.stroke.is_first_sweep || self.stroke.is_finished;
        let mut rim = vec![blade.tip_path(0), blade.tip_path(1)];
        if starts_here {
            rim.push(blade.before);
        }
        if blade.finished {
            rim.push(blade.after);
        }

        let body = self.edit.body();
        let mut tets = self.sweep().tets_within(2.0 * reach);
        tets.retain(|&tet| {
            let points = body.tet_points(tet);
            let radius = points
                .map(|at| at.distance(points[0]))
                .into_iter()
                .fold(0.0, f64::max);
            let gap = |side| closest_on_segment(points[0], side).distance(points[0]);
            rim.iter().any(|&side| gap(side) <= radius + reach)
        });
        let walls = Walls::of(body, self.stroke, &tets);
        if walls.is_empty() {
            return;
        }

        self.blade = grown(&blade, reach, starts_here);
        self.ignores_flesh_motion = true;
        let mut crossed = self.crossed_edges(&tets);
        let body = self.edit.body();
        crossed.retain(|edge| {
            let point = edge.point().of(body.positions());
            leads_to_wall(point, body.piece_of(edge.ends[0]), &walls, &blade, reach)
        });
        let near = std::mem::replace(&mut self.walls, walls);
        self.mark_fronts_passed(&tets);
        self.mark_crossed_edges(&crossed);
        self.walls = near;
        self.blade = blade;
        self.ignores_flesh_motion = false;
    }
}

/// Whether a point in the flesh of a piece is between the swept surface and a wall within reach of it.
fn leads_to_wall(point: DVec3, piece: usize, walls: &Walls, blade: &Blade, reach: f64) -> bool {
    let Some(wall) = walls.nearest(point, piece, reach) else {
        return false;
    };
    // A wall that is nearer to the blade than the point has been met already.
    let gap = blade.distance_to(wall);
    let is_beyond = gap >= blade.distance_to(point) - BEYOND_MARGIN * reach;
    is_beyond && gap <= reach && !walls.cover(point, piece, reach, blade.normal())
}

/// The sweep, carried further by this much at both tips, and at each end that is part of the rim.
fn grown(blade: &Blade, margin: f64, starts_here: bool) -> Blade {
    let lengthened = |[a, b]: [DVec3; 2]| {
        let further = (b - a).normalize_or_zero() * margin;
        [a - further, b + further]
    };
    let mut before = lengthened(blade.before);
    let mut after = lengthened(blade.after);
    let edge = (blade.before[1] - blade.before[0]).normalize_or_zero();
    let across = (blade.after[0] + blade.after[1] - blade.before[0] - blade.before[1])
        .reject_from_normalized(edge);
    let further = across.normalize_or_zero() * margin;
    if starts_here {
        before = before.map(|tip| tip - further);
    }
    if blade.finished {
        after = after.map(|tip| tip + further);
    }
    Blade {
        before,
        after,
        ..*blade
    }
}
