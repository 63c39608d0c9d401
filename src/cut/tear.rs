//! Tearing: a crack starts where flesh is stretched most, and runs on from its tips.
//!
//! A crack gives each tet that it reaches a side, once and for all, and opens the faces between the
//! sides. So each crack stays one surface, however it turns.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;

use super::split::separate_without_splinters;
use super::strain;
use crate::mesh::geometry::mean;
use crate::mesh::{Changes, FaceId, ParticleId, TetId, TetMesh};
use crate::sim::{Body, Edit};

/// A crack starts at this load, which is the tear strain itself.
const START_LOAD: f64 = 1.0;
/// A tip runs at this lower load, since its true strain is far above what its tets can show.
const TIP_LOAD: f64 = 0.6;
/// While a crack is running, a new one needs this higher load: the running one is about to relieve
/// the flesh around it.
const SECOND_CRACK_LOAD: f64 = 2.0;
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
    /// Whether the tet's centre is on the side that the normal points to.
    fn has_above(&self, mesh: &TetMesh, tet: TetId) -> bool {
        (mean(mesh.tet_points(tet)) - self.point).dot(self.normal) > 0.0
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
    pub fn grow(&mut self, body: &mut Body) -> Changes {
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
        let start_load = if self.relief_frames > 0 || !running.is_empty() {
            SECOND_CRACK_LOAD
        } else {
            START_LOAD
        };
        let mut starts = strain::loaded_particles(body, start_load);
        starts.retain(|&particle| !self.has_tip(particle));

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
        });
        self.open.retain(|crack| !crack.tips.is_empty());
        if !changes.is_empty() {
            self.relief_frames = RELIEF_FRAMES;
        }
        changes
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
        for tip in tips {
            self.assign_sides(mesh, tip);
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

    /// Gives a side to the tets around a tip that have none.
    fn assign_sides(&mut self, mesh: &TetMesh, tip: &RunningTip) {
        let unassigned: Vec<_> = mesh
            .tets_around(tip.particle)
            .filter(|tet| !self.is_above.contains_key(tet))
            .collect();
        for &tet in &unassigned {
            self.is_above.insert(tet, tip.plane.has_above(mesh, tet));
        }
        // A tet with most of its neighbours on the other side would stick out as a spike, so it
        // joins them.
        for &tet in &unassigned {
            let mut majority = 0;
            for neighbor in mesh.glued_tets(tet) {
                let assigned = self.is_above.get(&neighbor).copied();
                let is_above = assigned.unwrap_or_else(|| tip.plane.has_above(mesh, neighbor));
                majority += if is_above { 1 } else { -1 };
            }
            if majority != 0 {
                self.is_above.insert(tet, majority > 0);
            }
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
