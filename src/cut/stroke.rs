//! What is remembered of a blade from one sweep to the next.

use std::collections::BTreeMap;

use glam::DVec3;

use super::Blade;
use super::sweep::Sweep;
use crate::mesh::geometry::closest_on_segment;
use crate::mesh::{Blend, ParticleId, put};
use crate::sim::Body;

#[derive(Clone, Debug)]
pub(super) struct Stroke {
    edge: [DVec3; 2],
    /// Where the particles were when the edge was there.
    pub positions: Vec<DVec3>,
    /// Whether this is its first sweep.
    pub fresh: bool,
    /// The particles that lie on the cut near the edge, with the cut's normal there.
    pub on_cut: BTreeMap<ParticleId, DVec3>,
}

impl Stroke {
    pub fn begin(body: &Body, blade: &Blade) -> Self {
        Self { edge: blade.before, positions: body.positions().to_vec(), fresh: true, on_cut: BTreeMap::new() }
    }

    pub fn is_continued_by(&self, blade: &Blade, body: &Body) -> bool {
        self.edge == blade.before && self.positions.len() == body.positions().len()
    }

    pub fn sweep<'a>(&'a self, body: &'a Body, blade: &'a Blade) -> Sweep<'a> {
        Sweep { blade, mesh: body.mesh(), before: &self.positions, after: body.positions(), fresh: self.fresh }
    }

    /// A particle between ones that are on the cut is on it too.
    pub fn follow(&mut self, placed: &[(ParticleId, Blend)]) {
        for (particle, from) in placed {
            let position = from.of(&self.positions);
            put(&mut self.positions, *particle, position);
            if from.particles().all(|parent| self.on_cut.contains_key(&parent)) {
                self.on_cut.insert(*particle, self.on_cut[&from.heaviest().0]);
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
            mesh.tets_around(particle).flat_map(|tet| mesh.corners(tet)).any(|p| 2.0 * positions[p].distance(at) >= gap)
        });
        self.positions.clear();
        self.positions.extend_from_slice(positions);
        (self.edge, self.fresh) = (blade.after, false);

        let resting = Blade::sweep(blade.after, blade.after);
        let in_flesh = || {
            let sweep = self.sweep(body, &resting);
            sweep.nearby_tets().into_iter().any(|tet| sweep.edge_points_in(tet, 1.0).next().is_some())
        };
        (!blade.finished || in_flesh()).then_some(self)
    }
}
