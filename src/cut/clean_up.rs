//! Clean-up behind a blade: collapsing the short edges that it has made, and flipping the flat tets.
//!
//! It works in the rest shape. Lengths are in *spacings*: the length of the uncut mesh's edges at that
//! place, so a part that was meshed finely stays so. Each particle is looked at a few times at most, so
//! the work is bounded by the size of the cut.

use glam::DVec3;

use crate::mesh::geometry::{TET_EDGES, signed_volume, thickness};
use crate::mesh::{Cavity, ParticleId, TetId, distinct};
use crate::sim::Edit;

/// The second round looks only at what the first has changed. A third would find little.
const ROUNDS: usize = 2;
/// In spacings: an edge is collapsed if it is shorter than the first, and none is made longer than the second.
const SHORT_EDGE: f64 = 0.6;
const LONG_EDGE: f64 = 1.6;
/// In spacings: a tet is thin, good enough, or too flat to make, at these thicknesses.
const THIN_TET: f64 = 0.15;
const GOOD_TET: f64 = 0.2;
const FLAT_TET: f64 = 1e-4;
/// In spacings: a tet that hangs by one face is trimmed if it is thinner than this.
const FLAP_TET: f64 = 0.01;
/// Collapsing a short edge may leave the thinnest tet with this share of its thickness.
const COLLAPSE_ALLOWANCE: f64 = 0.9;
/// A flip must make the thinnest tet this many times as thick, so that flips cannot go round in a circle.
const FLIP_GAIN: f64 = 1.1;
/// A tet is flipped only if it has less than this share of a neighbour's thickness. In a thin slice
/// every tet is thin, and no flip would help.
const FLIP_CONTRAST: f64 = 0.7;
/// An edge with more tets around it than this is not flipped, since that would add many.
const MAX_FLIP_TETS: usize = 6;
/// The share of the body's volume that moving walls may add or take, over all its cuts.
const MAX_TOTAL_GAIN: f64 = 1e-5;
/// The same for one collapse, as a share of its cavity. It keeps a thin lip from being merged away.
const MAX_COLLAPSE_GAIN: f64 = 0.15;
/// A change in volume of less than this share is rounding.
const ROUNDING: f64 = 1e-12;
/// A tet of a replacement must have at least this share of its rest volume as the flesh now lies,
/// unless one that it replaces had less.
const MIN_COMPRESSION: f64 = 0.2;

/// What the walls that are being cleaned are like.
#[derive(Clone, Copy)]
pub(super) enum Walls {
    /// Those of a straight slice. They are kept exactly, so that the pieces fit together.
    Flat,
    /// Any others. Few of their faces share a plane, so they have to be let move a little.
    Uneven,
}

impl Walls {
    /// In spacings: how far one collapse or flip may move them.
    fn tolerance(self) -> f64 {
        match self {
            Self::Flat => 1e-7,
            Self::Uneven => 0.05,
        }
    }
}

/// Cleans around these particles. No tet with a frozen corner is changed.
///
/// `volume_gain` is what moving walls has added to the body in all its cuts. It is kept near 0.
pub(super) fn around(
    edit: &mut Edit,
    mut particles: Vec<ParticleId>,
    is_frozen: &dyn Fn(ParticleId) -> bool,
    walls: Walls,
    volume_gain: &mut f64,
) {
    let body = edit.body();
    let mut cleaner = Cleaner {
        max_gain: MAX_TOTAL_GAIN * body.mass() / body.material().density,
        edit,
        is_frozen,
        cavity: Cavity::default(),
        walls,
        volume_gain,
        changed: Vec::new(),
    };
    for _ in 0..ROUNDS {
        // The newest go first, so that the mesh keeps the particles that it had.
        for &particle in particles.iter().rev() {
            cleaner.trim_flap(particle);
            cleaner.collapse(particle);
        }
        let mesh = cleaner.edit.mesh();
        for tet in distinct(particles.iter().flat_map(|&p| mesh.tets_around(p))) {
            cleaner.flip(tet);
        }
        particles = distinct(cleaner.changed.drain(..));
    }
}

/// Cleans around particles that something other than a cut has placed. No wall is moved.
pub(crate) fn clean_up_around(edit: &mut Edit, particles: Vec<ParticleId>) {
    around(edit, particles, &|_| false, Walls::Flat, &mut 0.0);
}

struct Cleaner<'a, 'b> {
    edit: &'a mut Edit<'b>,
    is_frozen: &'a dyn Fn(ParticleId) -> bool,
    cavity: Cavity,
    walls: Walls,
    volume_gain: &'a mut f64,
    /// How far that may go either way.
    max_gain: f64,
    /// The corners of the cavities that this round has replaced.
    changed: Vec<ParticleId>,
}

/// The measures of some tets, at rest.
#[derive(Clone, Copy)]
struct Measures {
    least_thickness: f64,
    volume: f64,
}

/// A cone that could replace the cavity.
#[derive(Clone, Copy)]
struct Candidate {
    apex: ParticleId,
    measures: Measures,
}

impl Cleaner<'_, '_> {
    fn spacing(&self, particle: ParticleId) -> f64 {
        self.edit.body().spacing_at(particle)
    }

    /// Says whether the cavity of this core may be replaced.
    fn gather(&mut self, core: &[ParticleId]) -> bool {
        self.cavity.gather(self.edit.mesh(), core);
        !self.cavity.tets().is_empty()
            && !core
                .iter()
                .chain(self.cavity.apexes())
                .any(|&corner| (self.is_frozen)(corner))
    }

    /// Takes away a sliver that a cut has left hanging by one face. No number of substeps that can be
    /// afforded would keep its tip still.
    fn trim_flap(&mut self, tip: ParticleId) {
        if matches!(self.walls, Walls::Flat) || !self.gather(&[tip]) {
            return;
        }
        let &[tet] = self.cavity.tets() else { return };
        let mesh = self.edit.mesh();
        let flap = self.measure_cavity();
        let exposed = tet.faces().into_iter().filter(|&f| mesh.is_exposed(f));
        let is_flap = exposed.count() == 3
            && mesh.glued_tets(tet).count() == 1
            && flap.least_thickness < FLAP_TET * self.spacing(tip);
        let is_free = self
            .cavity
            .apexes()
            .iter()
            .any(|&apex| self.edit.may_merge(tip, apex));
        if is_flap && is_free && self.is_within_budget(flap.volume, 0.0) {
            *self.volume_gain -= flap.volume;
            self.changed.extend(self.cavity.apexes());
            self.edit.remove_tets([tet]);
        }
    }

    /// Merges a particle into a neighbour, if that one is near or if it makes a thin tet thicker.
    fn collapse(&mut self, particle: ParticleId) {
        if !self.gather(&[particle]) {
            return;
        }
        let rest = self.edit.mesh().positions();
        let spacing = self.spacing(particle);
        let old = self.measure_cavity();
        let is_thin = old.least_thickness < THIN_TET * spacing;
        let apexes = self.cavity.apexes();
        let reach_from = |apex: ParticleId| {
            let lengths = apexes.iter().map(|&p| rest[p].distance_squared(rest[apex]));
            lengths.fold(0.0, f64::max).sqrt()
        };
        let longest = reach_from(particle).max(LONG_EDGE * spacing);

        let mut candidates = Vec::new();
        for &apex in apexes {
            let is_near = rest[apex].distance(rest[particle]) < SHORT_EDGE * spacing;
            let least = match (is_near, is_thin) {
                (true, _) => (COLLAPSE_ALLOWANCE * old.least_thickness).min(GOOD_TET * spacing),
                (false, true) => old.least_thickness,
                (false, false) => continue,
            };
            if reach_from(apex) <= longest {
                candidates.extend(self.candidate(apex, least));
            }
        }
        candidates.retain(|candidate| self.edit.may_merge(particle, candidate.apex));
        self.replace_with_best(candidates, old);
    }

    /// Takes a flat tet away, by flipping one of its edges or faces.
    fn flip(&mut self, tet: TetId) {
        let mesh = self.edit.mesh();
        if !mesh.has_tet(tet) {
            return;
        }
        let corners = mesh.corners(tet);
        let own = thickness(mesh.tet_points(tet));
        let spacing = self.spacing(corners[0]);
        if own >= THIN_TET * spacing {
            return;
        }
        let is_thicker = |other| own < FLIP_CONTRAST * thickness(mesh.tet_points(other));
        if !mesh.glued_tets(tet).any(is_thicker) {
            return;
        }
        let edges = TET_EDGES.map(|ends| ends.map(|end| corners[end]));
        let faces = tet.faces().map(|face| mesh.face_corners(face));
        let edges = edges.iter().map(|edge| &edge[..]);
        for core in edges.chain(faces.iter().map(|face| &face[..])) {
            if !self.gather(core) || self.cavity.tets().len() > MAX_FLIP_TETS {
                continue;
            }
            let old = self.measure_cavity();
            let least = FLIP_GAIN * old.least_thickness.max(0.0);
            let apexes = self.cavity.apexes().iter();
            let candidates = apexes.filter_map(|&apex| self.candidate(apex, least));
            if self.replace_with_best(candidates.collect(), old) {
                return;
            }
        }
    }

    fn measure_cavity(&self) -> Measures {
        let mut measures = Measures::NONE;
        for &tet in self.cavity.tets() {
            measures.add(self.edit.mesh().tet_points(tet));
        }
        measures
    }

    /// The cone from an apex, if all its tets are thicker than `least`.
    fn candidate(&self, apex: ParticleId, least: f64) -> Option<Candidate> {
        let mesh = self.edit.mesh();
        if !self.cavity.may_have_apex(mesh, apex) {
            return None;
        }
        let least = least.max(FLAT_TET * self.spacing(apex));
        let mut measures = Measures::NONE;
        for tet in self.cavity.cone(mesh, apex) {
            measures.add(tet.corners.map(|corner| mesh.positions()[corner]));
            if measures.least_thickness <= least {
                return None;
            }
        }
        Some(Candidate { apex, measures })
    }

    /// Puts in the thickest cone that passes every guard, and says whether there was one.
    fn replace_with_best(&mut self, mut candidates: Vec<Candidate>, old: Measures) -> bool {
        let thickness_of = |candidate: &Candidate| candidate.measures.least_thickness;
        candidates.sort_by(|a, b| thickness_of(b).total_cmp(&thickness_of(a)));
        let Some(best) = candidates.iter().find(|&&one| self.is_allowed(one, old)) else {
            return false;
        };
        *self.volume_gain += best.measures.volume - old.volume;
        self.changed.extend(self.cavity.core());
        self.changed.extend(self.cavity.apexes());
        self.edit.replace_with_cone(&self.cavity, best.apex);
        true
    }

    fn is_allowed(&self, candidate: Candidate, old: Measures) -> bool {
        let Candidate { apex, measures } = candidate;
        let mesh = self.edit.mesh();
        let keeps_walls = |deviation| deviation <= self.walls.tolerance() * self.spacing(apex);
        self.keeps_volume(old.volume, measures.volume)
            && self
                .cavity
                .wall_deviation(mesh, apex)
                .is_some_and(keeps_walls)
            && self.inverts_nothing(apex)
            && self.cavity.keeps_topology(mesh, apex)
    }

    /// Whether a cavity of one volume may be replaced by a cone of another.
    fn keeps_volume(&self, old: f64, new: f64) -> bool {
        let is_flip = self.cavity.core().len() > 1;
        self.is_within_budget(old, new) && (is_flip || (new - old).abs() <= MAX_COLLAPSE_GAIN * old)
    }

    fn is_within_budget(&self, old: f64, new: f64) -> bool {
        // A body that has lost tets since may be over its budget, and may then go no further.
        let budget = self.max_gain.max(self.volume_gain.abs() + ROUNDING * old);
        (*self.volume_gain + new - old).abs() <= budget
    }

    /// Whether the cone is sound in the shape that the flesh has now, as well as at rest.
    fn inverts_nothing(&self, apex: ParticleId) -> bool {
        let body = self.edit.body();
        let mesh = body.mesh();
        let compression = |corners: [ParticleId; 4]| {
            signed_volume(corners.map(|corner| body.positions()[corner]))
                / signed_volume(corners.map(|corner| mesh.positions()[corner]))
        };
        let cone = self.cavity.cone(mesh, apex);
        let least = cone.map(|tet| compression(tet.corners)).fold(1.0, f64::min);
        let was_worse = |&tet: &TetId| compression(mesh.corners(tet)) <= least;
        least >= MIN_COMPRESSION || self.cavity.tets().iter().any(was_worse)
    }
}

impl Measures {
    const NONE: Self = Self {
        least_thickness: f64::INFINITY,
        volume: 0.0,
    };

    #[inline]
    fn add(&mut self, tet: [DVec3; 4]) {
        self.least_thickness = self.least_thickness.min(thickness(tet));
        self.volume += signed_volume(tet);
    }
}
