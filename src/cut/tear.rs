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

/// A tip runs at this share of the tear strain: its true strain is far above what its tets can show.
const TIP_LOAD: f64 = 0.6;
/// While a crack has run in the last few frames, a new one needs this load. The running one is
/// about to relieve it.
const RIVAL_LOAD: f64 = 2.0;
const RELIEF_FRAMES: u32 = 10;
/// How many of the most loaded particles are tried for a new crack in one frame.
const MAX_TRIES: usize = 32;
/// How far a tip turns toward the local stretch.
const TURN: f64 = 0.25;
/// In tets of the uncut body.
const CRUMB: f64 = 3.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Cracks {
    open: Vec<Crack>,
    /// Frames until a new crack is as easy to start as the first.
    relief: u32,
}

#[derive(Clone, Debug, Default)]
struct Crack {
    sides: HashMap<TetId, bool>,
    tips: BTreeMap<ParticleId, Plane>,
}

/// In the rest shape.
#[derive(Clone, Copy, Debug)]
struct Plane {
    point: DVec3,
    normal: DVec3,
}

impl Plane {
    fn has_above(&self, mesh: &TetMesh, tet: TetId) -> bool {
        (mean(mesh.tet_points(tet)) - self.point).dot(self.normal) > 0.0
    }
}

impl Cracks {
    pub fn grow(&mut self, body: &mut Body) -> Changes {
        if !body.can_tear() || body.is_asleep() {
            return Changes::default();
        }
        self.relief = self.relief.saturating_sub(1);
        let tips = self
            .open
            .iter_mut()
            .map(|crack| crack.running_tips(body))
            .enumerate();
        let running: Vec<_> = tips.filter(|(_, tips)| !tips.is_empty()).collect();
        let is_running = self.relief > 0 || !running.is_empty();
        let mut loaded = strain::loaded_particles(body, if is_running { RIVAL_LOAD } else { 1.0 });
        loaded.retain(|particle| {
            !self
                .open
                .iter()
                .any(|crack| crack.tips.contains_key(particle))
        });

        let changes = body.edit(|edit| {
            edit.drop_crumbs_under(CRUMB);
            running
                .iter()
                .for_each(|(crack, tips)| self.open[*crack].run(edit, tips));
            self.open.extend(
                loaded
                    .into_iter()
                    .take(MAX_TRIES)
                    .find_map(|particle| Crack::start(edit, particle)),
            );
        });
        self.open.retain(|crack| !crack.tips.is_empty());
        if !changes.is_empty() {
            self.relief = RELIEF_FRAMES;
        }
        changes
    }
}

impl Crack {
    /// `None` if there is nothing to part there, as at a corner of the skin.
    fn start(edit: &mut Edit, particle: ParticleId) -> Option<Self> {
        let plane = Plane {
            point: edit.mesh().positions()[particle],
            normal: strain::direction_at(edit.body(), particle),
        };
        let (mut crack, exposed) = (Self::default(), edit.changes().faces_exposed.len());
        crack.run(edit, &[(particle, plane)]);
        (edit.changes().faces_exposed.len() > exposed).then_some(crack)
    }

    /// The tips that are loaded enough, each with the plane that it will open along.
    fn running_tips(&mut self, body: &Body) -> Vec<(ParticleId, Plane)> {
        self.tips
            .retain(|&particle, _| body.mesh().has_particle(particle));
        let turned = |(&particle, plane): (&ParticleId, &Plane)| {
            let direction = strain::direction_at(body, particle);
            let rest = body.mesh().positions()[particle];
            // Halfway to the particle, so that it settles into a run of faces instead of sawing across them.
            let point = rest - (rest - plane.point).project_onto_normalized(plane.normal) / 2.0;
            let normal =
                (plane.normal + direction * TURN * direction.dot(plane.normal)).normalize();
            (particle, Plane { point, normal })
        };
        self.tips
            .iter()
            .filter(|(tip, _)| strain::load_at(body, **tip) >= TIP_LOAD)
            .map(turned)
            .collect()
    }

    /// Gives a side to the tets around a tip that have none.
    fn take_sides(&mut self, mesh: &TetMesh, tip: ParticleId, plane: Plane) {
        let fresh: Vec<_> = mesh
            .tets_around(tip)
            .filter(|tet| !self.sides.contains_key(tet))
            .collect();
        let by_plane = |tet| plane.has_above(mesh, tet);
        self.sides
            .extend(fresh.iter().map(|&tet| (tet, by_plane(tet))));
        // A tet with most of its neighbours on the other side would stick out as a spike.
        for &tet in &fresh {
            let votes = mesh.glued_tets(tet).map(|other| {
                self.sides
                    .get(&other)
                    .copied()
                    .unwrap_or_else(|| by_plane(other))
            });
            let balance: i32 = votes.map(|side| if side { 1 } else { -1 }).sum();
            if balance != 0 {
                self.sides.insert(tet, balance > 0);
            }
        }
    }

    fn run(&mut self, edit: &mut Edit, tips: &[(ParticleId, Plane)]) {
        let (body, mesh) = (edit.body(), edit.mesh());
        let mut faces = Vec::new();
        for &(particle, plane) in tips {
            self.take_sides(mesh, particle, plane);
            for face in mesh.tets_around(particle).flat_map(TetId::faces) {
                let parts = |other: FaceId| {
                    let tets = [face.tet(), other.tet()];
                    self.sides[&tets[0]]
                        && !self.sides[&tets[1]]
                        && tets.iter().any(|&t| body.tear_strain(t).is_some())
                };
                let corners = mesh.face_corners(face);
                if corners.contains(&particle) && mesh.neighbor(face).is_some_and(parts) {
                    faces.push(face);
                    corners
                        .into_iter()
                        .for_each(|corner| _ = self.tips.entry(corner).or_insert(plane));
                }
            }
        }
        tips.iter()
            .for_each(|(particle, _)| _ = self.tips.remove(particle));
        separate_without_splinters(edit, faces);
    }
}
