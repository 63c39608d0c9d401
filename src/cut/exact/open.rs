//! The last phase of an exact cut: ungluing the faces that lie on it.
//!
//! A particle off the cut holds its tets on its own side, unless it is *loose*: within the snap distance
//! both of this cut and of an earlier one. A tet that no corner holds may go with either side, and such
//! tets are shared out so that the least area is opened. An earlier wall among them costs nothing, so the
//! cut follows that, and leaves no film.

use rustc_hash::FxHashMap;

use super::cutter::Cutter;
use crate::cut::chips::Opening;
use crate::cut::min_cut::Network;
use crate::mesh::{FaceId, ParticleId, TetId, distinct};

/// A face on the swept surface counts as this share of its area, so that the cut does not leave that
/// surface for a little less.
const ON_CUT_DISCOUNT: f64 = 0.7;
/// A particle is loose only within this many snap distances of an earlier wall.
pub(super) const LOOSE_RANGE: f64 = 2.0;
/// A loose corner of an earlier wall is on neither side, if it is within this many gaps of a particle on
/// the cut. So the cut can step across to that wall.
const STEP_RANGE: f64 = 1.5;
/// Beside an earlier cut, or where the stroke turns, a loose piece must be this many snap distances
/// across, and this many mean tets. Less is a chip that the blade shaved by chance.
const CHIP_WIDTH: f64 = 2.0;
const CHIP_TETS: f64 = 2.0;

/// Where a particle that is off the cut lies, as seen from its nearest neighbour on the cut.
#[derive(Clone, Copy)]
struct Place {
    distance: f64,
    height: f64,
}

/// What a corner says of its tets' side.
#[derive(Clone, Copy)]
enum Corner {
    Holds(Side),
    Loose(Side),
    Neutral,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Above,
    Below,
    Either,
}

impl Cutter<'_, '_> {
    /// Opens the faces between the two sides of the cut.
    pub fn open_faces(&mut self) {
        let mut faces = self.faces_between_sides();
        if let Some(volume) = self.chip_volume() {
            faces = Opening::new(self.edit.mesh(), &faces, volume).sparing_chips();
        }
        self.edit.separate_faces(faces);

        // At the front of an open cut, its two sides still share edges. Splitting such an edge has
        // joined the sides at the new particle, so give each side a copy of it.
        let placed = self.edit.changes().particles_placed.iter();
        let placed: Vec<_> = placed.map(|&(particle, _)| particle).collect();
        for particle in placed {
            self.edit.separate_fans(particle);
        }
    }

    fn faces_between_sides(&self) -> Vec<FaceId> {
        let mesh = self.edit.mesh();
        let marks = self.stroke.on_cut.keys();
        let tets = distinct(marks.flat_map(|&particle| mesh.tets_around(particle)));
        let corners = self.corners_of(&tets);
        let side_of = |tet: TetId| side_by(mesh.corners(tet).map(|p| corners.get(&p).copied()));
        let sides: FxHashMap<_, _> = tets
            .iter()
            .filter_map(|&tet| Some((tet, side_of(tet)?)))
            .collect();
        let is_on_cut = |face: FaceId| {
            let corners = mesh.face_corners(face);
            corners.into_iter().all(|p| self.stroke.is_reached(p))
        };

        let mut opening = Vec::new();
        let mut choices = Vec::new();
        for face in tets.iter().flat_map(|tet| tet.faces()) {
            let Some(other) = mesh.neighbor(face).filter(|&other| other > face) else {
                continue;
            };
            match [face, other].map(|side| sides.get(&side.tet())) {
                [Some(Side::Either), Some(_)] | [Some(_), Some(Side::Either)] => {
                    let weight = if is_on_cut(face) {
                        ON_CUT_DISCOUNT
                    } else {
                        1.0
                    };
                    choices.push((face, weight));
                }
                [Some(Side::Either), None] | [None, Some(Side::Either)] => {}
                [Some(first), Some(second)] if first != second => opening.push(face),
                // Where the stroke turns sharply, heights can put both tets of such a face on one side.
                _ if is_on_cut(face) => opening.push(face),
                _ => {}
            }
        }

        let chosen_sides = choices.iter().flat_map(|&(face, _)| mesh.sides_of(face));
        let beside = distinct(chosen_sides.map(FaceId::tet));
        let held = |side: Side| {
            beside
                .iter()
                .copied()
                .filter(|tet| sides[tet] == side)
                .collect()
        };
        let network = Network::new(mesh, choices, held(Side::Above), held(Side::Below));
        opening.extend(network.least_cut(f64::INFINITY).unwrap_or_default());
        opening
    }

    /// What the corners of these tets say. Those that the blade has yet to reach say nothing.
    fn corners_of(&self, tets: &[TetId]) -> FxHashMap<ParticleId, Corner> {
        let body = self.edit.body();
        let judge = |particle: ParticleId, place: Place| {
            let side = if place.height > 0.0 {
                Side::Above
            } else {
                Side::Below
            };
            let at = body.positions()[particle];
            let reach = LOOSE_RANGE * self.snap.beside;
            let is_loose = place.height.abs() <= self.snap.beside
                && self
                    .walls
                    .nearest(at, body.piece_of(particle), reach)
                    .is_some();
            let is_step =
                self.walls.has_corner(particle) && place.distance <= STEP_RANGE * self.snap.ahead;
            if self.stroke.passed.contains_key(&particle) || (is_loose && is_step) {
                Corner::Neutral
            } else if is_loose {
                Corner::Loose(side)
            } else {
                Corner::Holds(side)
            }
        };
        let off_cut = self.places_of_corners(tets).into_iter();
        let off_cut = off_cut.map(|(particle, place)| (particle, judge(particle, place)));
        let on_cut = self
            .stroke
            .on_cut
            .keys()
            .filter(|&&p| self.stroke.is_reached(p));
        off_cut
            .chain(on_cut.map(|&p| (p, Corner::Neutral)))
            .collect()
    }

    fn places_of_corners(&self, tets: &[TetId]) -> FxHashMap<ParticleId, Place> {
        let body = self.edit.body();
        let mut places: FxHashMap<ParticleId, Place> = FxHashMap::default();
        for &tet in tets {
            let corners = body.mesh().corners(tet);
            let corners = corners.map(|corner| (corner, self.stroke.on_cut.get(&corner)));
            for (corner, _) in corners.into_iter().filter(|(_, normal)| normal.is_none()) {
                for (mark, normal) in corners
                    .into_iter()
                    .filter_map(|(p, normal)| Some((p, normal?)))
                {
                    let offset = body.positions()[corner] - body.positions()[mark];
                    let place = Place {
                        distance: offset.length(),
                        height: offset.dot(*normal),
                    };
                    let known = places.entry(corner).or_insert(place);
                    if place.distance < known.distance {
                        *known = place;
                    }
                }
            }
        }
        places
    }

    /// The volume under which a piece is to stay on, if there is one.
    fn chip_volume(&self) -> Option<f64> {
        let by_width = (CHIP_WIDTH * self.snap.beside).powi(3);
        if self.stroke.turns(&self.blade) || self.walls.any_run_beside(&self.blade, self.snap.ahead)
        {
            let spacing_share = self.snap.spacing / self.edit.body().rest_metrics().edge;
            let tet = self.edit.body().rest_metrics().volume * spacing_share.powi(3);
            Some(by_width.max(CHIP_TETS * tet))
        } else {
            (!self.walls.is_empty()).then_some(by_width)
        }
    }
}

/// The side of a tet with these corners, or `None` if the blade has not gone right through it.
fn side_by(corners: [Option<Corner>; 4]) -> Option<Side> {
    let mut found = None;
    let mut is_held = false;
    for corner in corners {
        let (Corner::Holds(side) | Corner::Loose(side)) = corner? else {
            continue;
        };
        if *found.get_or_insert(side) != side {
            return None;
        }
        is_held |= matches!(corner, Some(Corner::Holds(_)));
    }
    Some(found.filter(|_| is_held).unwrap_or(Side::Either))
}
