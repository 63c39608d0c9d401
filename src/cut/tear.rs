//! Tearing: a crack starts where flesh is stretched most, and runs on from its tips.
//!
//! A crack gives each tet that it reaches a side, once and for all, and opens the faces between the
//! sides. However it turns, it stays one surface and sheds no shards.

use std::collections::{BTreeMap, HashMap};

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::split::separate_without_splinters;
use crate::mesh::geometry::{edge_matrix, largest_eigenvalue, largest_eigenvector, mean};
use crate::mesh::{Changes, FaceId, ParticleId, TetId, TetMesh};
use crate::sim::{Body, Edit};

/// A tip runs at this share of the tear strain: its true strain is far above what its tets can show.
const TIP_LOAD: f64 = 0.6;
/// While a crack has run in the last few frames, a new one needs this load. The running one is
/// about to relieve it.
const RIVAL_LOAD: f64 = 2.0;
const RELIEF_FRAMES: u32 = 10;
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

/// The strain around a particle, as a share of its tear strain, and its direction at rest.
#[derive(Clone, Copy)]
struct Load {
    share: f64,
    direction: DVec3,
}

impl Cracks {
    pub fn grow(&mut self, body: &mut Body) -> Changes {
        if !body.can_tear() {
            return Changes::default();
        }
        self.relief = self.relief.saturating_sub(1);
        let mut running: Vec<Vec<_>> = self.open.iter_mut().map(|crack| crack.running_tips(body)).collect();
        let least = if self.relief > 0 || running.iter().any(|tips| !tips.is_empty()) { RIVAL_LOAD } else { 1.0 };
        let is_tip = |particle: ParticleId| self.open.iter().any(|crack| crack.tips.contains_key(&particle));
        if let Some((particle, load)) = most_loaded(body, least, is_tip) {
            self.open.push(Crack::default());
            running.push(vec![(particle, Plane { point: body.mesh().positions()[particle], normal: load.direction })]);
        }

        let changes = body.edit(|edit| {
            edit.drop_crumbs_under(CRUMB);
            self.open.iter_mut().zip(running).for_each(|(crack, tips)| crack.run(edit, &tips));
        });
        self.open.retain(|crack| !crack.tips.is_empty());
        if !changes.is_empty() {
            self.relief = RELIEF_FRAMES;
        }
        changes
    }
}

impl Crack {
    /// The tips that are loaded enough, each with the plane that it will open along.
    fn running_tips(&mut self, body: &Body) -> Vec<(ParticleId, Plane)> {
        self.tips.retain(|&particle, _| body.mesh().has_particle(particle));
        let turned = |(&particle, plane): (&ParticleId, &Plane)| {
            let load = load_at(body, particle).filter(|load| load.share >= TIP_LOAD)?;
            let rest = body.mesh().positions()[particle];
            // Halfway to the particle, so that it settles into a run of faces instead of sawing across them.
            let point = rest - (rest - plane.point).project_onto_normalized(plane.normal) / 2.0;
            let normal = (plane.normal + load.direction * TURN * load.direction.dot(plane.normal)).normalize();
            Some((particle, Plane { point, normal }))
        };
        self.tips.iter().filter_map(turned).collect()
    }

    /// Gives a side to the tets around a tip that have none.
    fn take_sides(&mut self, mesh: &TetMesh, tip: ParticleId, plane: Plane) {
        let fresh: Vec<_> = mesh.tets_around(tip).filter(|tet| !self.sides.contains_key(tet)).collect();
        let by_plane = |tet| (mean(mesh.tet_points(tet)) - plane.point).dot(plane.normal) > 0.0;
        self.sides.extend(fresh.iter().map(|&tet| (tet, by_plane(tet))));
        // A tet with most of its neighbours on the other side would stick out as a spike.
        for &tet in &fresh {
            let votes =
                mesh.glued_tets(tet).map(|other| self.sides.get(&other).copied().unwrap_or_else(|| by_plane(other)));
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
                    self.sides[&tets[0]] && !self.sides[&tets[1]] && tets.iter().any(|&t| body.tear_strain(t).is_some())
                };
                let corners = mesh.face_corners(face);
                if corners.contains(&particle) && mesh.neighbor(face).is_some_and(parts) {
                    faces.push(face);
                    corners.into_iter().for_each(|corner| _ = self.tips.entry(corner).or_insert(plane));
                }
            }
        }
        tips.iter().for_each(|(particle, _)| _ = self.tips.remove(particle));
        separate_without_splinters(edit, faces);
    }
}

/// The most loaded particle where a crack could start, if its load is at least `least`.
fn most_loaded(body: &Body, least: f64, is_tip: impl Fn(ParticleId) -> bool) -> Option<(ParticleId, Load)> {
    let mesh = body.mesh();
    let overloaded = |&tet: &TetId| {
        let Some((limit, strain)) =
            mesh.has_tet(tet).then(|| body.tear_strain(tet).zip(cauchy_green(body, tet))).flatten()
        else {
            return false;
        };
        let limit = (1.0 + least * limit).powi(2);
        // Gershgorin's bound clears nearly every tet without an eigenvalue.
        (strain.abs() * DVec3::ONE).max_element() >= limit && largest_eigenvalue(strain) >= limit
    };
    let tets: Vec<_> =
        (0..mesh.tet_slots()).into_par_iter().with_min_len(2048).map(TetId::new).filter(overloaded).collect();
    let mut particles: Vec<_> = tets.into_iter().flat_map(|tet| mesh.corners(tet)).collect();
    particles.sort_unstable();
    particles.dedup();

    // At a corner of the skin, all the tets may be on one side, with nothing to part.
    let can_part = |&(particle, load): &(ParticleId, Load)| {
        let side = |tet| (mean(mesh.tet_points(tet)) - mesh.positions()[particle]).dot(load.direction) > 0.0;
        [false, true].iter().all(|&wanted| mesh.tets_around(particle).filter(|&tet| side(tet) == wanted).count() >= 2)
    };
    let loads = particles.into_iter().filter(|&p| !is_tip(p)).filter_map(|p| Some((p, load_at(body, p)?)));
    loads.filter(|(_, load)| load.share >= least).filter(can_part).max_by(|a, b| a.1.share.total_cmp(&b.1.share))
}

/// Averaged by volume over the tets that can tear, so that one sliver decides nothing.
fn load_at(body: &Body, particle: ParticleId) -> Option<Load> {
    let (mut strain, mut limit, mut volume) = (DMat3::ZERO, 0.0, 0.0);
    for tet in body.mesh().tets_around(particle) {
        if let Some((tear_strain, tet_strain)) = body.tear_strain(tet).zip(cauchy_green(body, tet)) {
            let weight = body.mesh().tet_volume(tet);
            (strain, limit, volume) = (strain + tet_strain * weight, limit + tear_strain * weight, volume + weight);
        }
    }
    (volume > 0.0).then(|| {
        let strain = strain / volume;
        Load {
            share: (largest_eigenvalue(strain).sqrt() - 1.0) * volume / limit,
            direction: largest_eigenvector(strain),
        }
    })
}

/// FᵀF, whose eigenvalues are the squares of the principal stretches.
fn cauchy_green(body: &Body, tet: TetId) -> Option<DMat3> {
    let rest = (!body.mesh().is_flat(tet)).then(|| edge_matrix(body.mesh().tet_points(tet)))?;
    let deformation = edge_matrix(body.tet_points(tet)) * rest.inverse();
    Some(deformation.transpose() * deformation)
}
