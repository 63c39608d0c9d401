//! Tearing: a crack starts where flesh is stretched most, and runs on from its tips.
//!
//! A crack gives each tet that it reaches a side, once and for all, and opens the faces between the
//! sides. So each crack stays one surface, however it turns.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;

use super::min_cut::Network;
use super::split::separate_without_splinters;
use super::strain;
use crate::mesh::geometry::mean;
use crate::mesh::{Changes, FaceId, ParticleId, TetId, TetMesh, distinct};
use crate::sim::{Body, Edit};

/// A crack starts at this load, which is the tear strain itself.
const START_LOAD: f64 = 1.0;
/// A tip runs at this lower load, since its true strain is far above what its tets can show.
const TIP_LOAD: f64 = 0.6;
/// While a crack is running, a new one needs this higher load: the running one is about to relieve
/// the flesh around it.
const SECOND_CRACK_LOAD: f64 = 3.0;
/// It must also start this many spacings from any tip, or it would run beside that crack and leave a shred.
const SECOND_CRACK_DISTANCE: f64 = 10.0;
/// In spacings: a tet whose centre is further than this from a tip's plane is on that side of the crack.
const CRACK_LEEWAY: f64 = 0.5;
/// For how many frames after it last ran a crack still counts as running.
const RELIEF_FRAMES: u32 = 10;
/// How many of the most loaded particles are tried for a new crack in one frame.
const MAX_START_TRIES: usize = 32;
/// How far a tip's normal turns toward the local stretch at each advance.
const TURN_RATE: f64 = 0.25;
/// Pieces smaller than this many mean tets of the uncut body are dropped: they simulate badly.
const CRUMB_TETS: f64 = 3.0;

/// The cracks of one body.
#[derive(Clone, Debug, Default)]
pub(super) struct Cracks {
    /// Those that still have tips.
    pub open: Vec<Crack>,
    /// Frames until a new crack is as easy to start as the first.
    pub relief_frames: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Crack {
    /// For each tet that the crack has reached, whether it is on the upper side.
    pub is_above: HashMap<TetId, bool>,
    /// The particles along its front, each with the plane that it reached them along.
    pub tips: BTreeMap<ParticleId, Plane>,
}

/// A particle that a crack is about to run through, and the plane that it will open along.
#[derive(Clone, Copy)]
struct RunningTip {
    particle: ParticleId,
    plane: Plane,
}

/// A plane in the rest shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub point: DVec3,
    pub normal: DVec3,
}

impl Plane {
    /// How far the tet's centre is from it, on the side that the normal points to.
    fn height_of(&self, mesh: &TetMesh, tet: TetId) -> f64 {
        (mean(mesh.tet_points(tet)) - self.point).dot(self.normal)
    }

    /// The plane for a crack to go on along, once it has followed this one to a tip.
    fn steered_at(&self, body: &Body, tip: ParticleId) -> Self {
        // It moves halfway to the tip, so that it settles into a run of faces instead of sawing
        // across them.
        let rest = body.mesh().positions()[tip];
        let point = rest - (rest - self.point).project_onto_normalized(self.normal) / 2.0;
        // The direction of stretch has no sign, so the dot product picks the nearer of the two.
        let stretch = strain::direction_at(body, tip);
        let normal = (self.normal + stretch * TURN_RATE * stretch.dot(self.normal)).normalize();
        Self { point, normal }
    }
}

impl Cracks {
    /// Advances each crack from its loaded tips, and starts at most one more.
    ///
    /// `clean_up` is given the particles that the cracks have passed, and a test for those at their tips.
    pub fn grow(
        &mut self,
        body: &mut Body,
        clean_up: impl FnOnce(&mut Edit, Vec<ParticleId>, &dyn Fn(ParticleId) -> bool),
    ) -> Changes {
        if !body.can_tear() || body.is_asleep() {
            return Changes::default();
        }
        self.relief_frames = self.relief_frames.saturating_sub(1);

        // Measure every load before the mesh changes.
        let mut running = Vec::new();
        for (index, crack) in self.open.iter_mut().enumerate() {
            crack.tips.retain(|&tip, _| body.mesh().has_particle(tip));
            let tips = crack.running_tips(body);
            if !tips.is_empty() {
                running.push((index, tips));
            }
        }
        let is_running = self.relief_frames > 0 || !running.is_empty();
        let start_load = if is_running {
            SECOND_CRACK_LOAD
        } else {
            START_LOAD
        };
        let mut starts = strain::loaded_particles(body, start_load);
        starts.retain(|&particle| !self.has_tip(particle));
        if is_running {
            starts.retain(|&particle| !self.is_beside_tip(body, particle));
        }

        let changes = body.edit(|edit| {
            edit.drop_crumbs_under(CRUMB_TETS);
            for (index, tips) in &running {
                self.open[*index].run(edit, tips);
            }
            for particle in starts.into_iter().take(MAX_START_TRIES) {
                if let Some(crack) = Crack::start(edit, particle) {
                    self.open.push(crack);
                    break;
                }
            }
            // Clean up the walls, as far as one ring of tets beyond those that have been parted.
            let mesh = edit.mesh();
            let tets = edit.changes().faces_exposed.iter().map(|face| face.tet());
            let corners = distinct(tets.flat_map(|tet| mesh.corners(tet)));
            let near = corners
                .into_iter()
                .flat_map(|particle| mesh.tets_around(particle));
            let mut near = distinct(near.flat_map(|tet| mesh.corners(tet)));
            near.retain(|&particle| mesh.is_on_wall(particle));
            clean_up(edit, near, &|particle| self.has_tip(particle));
        });
        self.open.retain(|crack| !crack.tips.is_empty());
        if !changes.is_empty() {
            self.relief_frames = RELIEF_FRAMES;
        }
        changes
    }

    fn is_beside_tip(&self, body: &Body, particle: ParticleId) -> bool {
        let rest = body.mesh().positions();
        let reach = SECOND_CRACK_DISTANCE * body.spacing_at(particle);
        let mut tips = self.open.iter().flat_map(|crack| crack.tips.keys());
        tips.any(|&tip| rest[tip].distance(rest[particle]) <= reach)
    }

    fn has_tip(&self, particle: ParticleId) -> bool {
        self.open
            .iter()
            .any(|crack| crack.tips.contains_key(&particle))
    }
}

impl Crack {
    /// Opens a crack at a particle, across the direction of most stretch. Gives `None` if there is
    /// nothing to part there, as at a corner of the skin.
    fn start(edit: &mut Edit, particle: ParticleId) -> Option<Self> {
        let plane = Plane {
            point: edit.mesh().positions()[particle],
            normal: strain::direction_at(edit.body(), particle),
        };
        let exposed_before = edit.changes().faces_exposed.len();
        let mut crack = Self::default();
        crack.run(edit, &[RunningTip { particle, plane }]);
        (edit.changes().faces_exposed.len() > exposed_before).then_some(crack)
    }

    /// The tips that are loaded enough to run.
    fn running_tips(&self, body: &Body) -> Vec<RunningTip> {
        self.tips
            .iter()
            .filter(|&(&particle, _)| strain::load_at(body, particle) >= TIP_LOAD)
            .map(|(&particle, plane)| RunningTip {
                particle,
                plane: plane.steered_at(body, particle),
            })
            .collect()
    }

    /// Opens the faces between the sides around each tip. Their other corners become tips in turn.
    fn run(&mut self, edit: &mut Edit, tips: &[RunningTip]) {
        let body = edit.body();
        let mesh = edit.mesh();
        let mut faces = Vec::new();
        self.assign_sides(body, tips);
        for tip in tips {
            for face in mesh.tets_around(tip.particle).flat_map(TetId::faces) {
                let corners = mesh.face_corners(face);
                if corners.contains(&tip.particle) && self.opens(body, face) {
                    faces.push(face);
                    for corner in corners {
                        self.tips.entry(corner).or_insert(tip.plane);
                    }
                }
            }
        }
        for tip in tips {
            self.tips.remove(&tip.particle);
        }
        separate_without_splinters(edit, faces);
    }

    /// Gives a side to the tets around the tips that have none. Those near the tips' planes are shared out
    /// so that the least area is opened: by the planes alone, the two sides would interlock like fingers.
    fn assign_sides(&mut self, body: &Body, tips: &[RunningTip]) {
        let mesh = body.mesh();
        // The choice looks a ring of tets further, or it would take ways that lead nowhere.
        let mut heights = BTreeMap::new();
        for looks_further in [false, true] {
            for tip in tips {
                let near = mesh
                    .tets_around(tip.particle)
                    .flat_map(|tet| mesh.corners(tet));
                let centers = distinct(near.filter(|&p| looks_further || p == tip.particle));
                for tet in centers.into_iter().flat_map(|p| mesh.tets_around(p)) {
                    let height = tip.plane.height_of(mesh, tet) / body.spacing_at(tip.particle);
                    heights.entry(tet).or_insert(height);
                }
            }
        }
        let side_of = |tet: TetId| {
            let by_plane = (heights[&tet].abs() > CRACK_LEEWAY).then_some(heights[&tet] > 0.0);
            self.is_above.get(&tet).copied().or(by_plane)
        };
        let tets_on = |side| {
            heights
                .keys()
                .copied()
                .filter(|&tet| side_of(tet) == Some(side))
                .collect()
        };
        let region: Vec<_> = heights.keys().copied().collect();
        let network = Network::within(mesh, &region, tets_on(true), tets_on(false));
        let above = network.source_side();
        for tet in tips.iter().flat_map(|tip| mesh.tets_around(tip.particle)) {
            self.is_above
                .entry(tet)
                .or_insert(above.binary_search(&tet).is_ok());
        }
    }

    /// Whether a face at a tip is between the two sides, and one of its tets can tear. Only the
    /// upper tet's face says so, so that each is listed once.
    fn opens(&self, body: &Body, face: FaceId) -> bool {
        let Some(other) = body.mesh().neighbor(face) else {
            return false;
        };
        let can_tear = |face: FaceId| body.tear_strain(face.tet()).is_some();
        self.is_above[&face.tet()]
            && !self.is_above[&other.tet()]
            && (can_tear(face) || can_tear(other))
    }
}
