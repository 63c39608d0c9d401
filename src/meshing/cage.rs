//! Growing a mesh until the model is inside it, so that it can carry the model's own skin.

use glam::DVec3;
use rayon::prelude::*;

use super::cell::{OUTSIDE, Patch, Vertex};
use super::complex::Complex;
use super::fit::Tolerance;
use super::plan::Plan;
use super::quality::MIN_GAIN;
use super::samples::{Kind, Sample, grid_cell};
use super::solid::{Divide, Solid};
use super::subdivide::each_piece;
use crate::error::Result;
use crate::mesh::geometry::{TET_EDGES, area_vector, blend, mean, tet_weights};
use crate::mesh::predicates::passage;
use crate::mesh::{Bounds, distinct};
use crate::progress::Progress;
use crate::surface::{Bvh, PlacedTree, smooth_normals};

/// In cells: how far outside the model the skin is to be, at the least.
const MARGIN: f64 = 0.01;
/// In cells: the greatest distance between the model's points that are tested.
const SPACING: f64 = 0.15;
/// In cells: a point that is further than this from the skin is deep inside, or on a speck that was dropped.
const REACH: f64 = 1.0;
/// In cells: a point that is less deep than this may come out as the skin moves, and is still watched.
const WATCHED_DEPTH: f64 = 0.2;
/// Growing leaves each tet this quality, which is 12 degrees.
const POOR: f64 = 0.21;
/// Tets under this quality are improved after each round.
const FAIR: f64 = 0.3;
/// In cells: the furthest that a vertex moves in one round.
const MAX_STEP: f64 = 0.15;
/// After so many rounds, whatever is still outside is left so.
const MAX_ROUNDS: usize = 16;
/// How many times each round goes through the points that are outside.
const PASSES: usize = 3;
/// A face looks the way that a point does if the cosine of their normals is over this.
const ALIKE: f64 = 0.2;
/// The thickness that a sheet is given, on a model whose diagonal is 1. Meshing thickens it further.
const SHEET_THICKNESS: f64 = 1e-4;
/// In degrees. A sheet's back stays joined across edges that turn by no more than this.
const SHEET_CREASE_ANGLE: f32 = 90.0;
/// The shares of its step that a vertex tries, in order.
const STEP_SHARES: [f64; 3] = [1.0, 0.5, 0.2];

/// The same solid, with a back on each sheet, which then has a volume and gets tets.
pub(super) fn with_solid_sheets(solid: Solid) -> Solid {
    let triangles = solid.bvh.triangles();
    let is_sheet = |&(&triangle, &normal): &(&[DVec3; 3], &DVec3)| {
        solid.divide_at(mean(triangle), normal) == Divide::Sheet
    };
    let sheets = triangles.par_iter().zip(&solid.normals).filter(is_sheet);
    let sheets: Vec<_> = sheets.map(|(&triangle, _)| triangle).collect();
    if sheets.is_empty() {
        return solid;
    }
    let back = |(corners, normals): (&[DVec3; 3], [glam::Vec3; 3])| {
        [0, 2, 1].map(|i| corners[i] - normals[i].as_dvec3() * SHEET_THICKNESS)
    };
    let normals = smooth_normals(&sheets, SHEET_CREASE_ANGLE);
    let backs = sheets.iter().zip(normals).map(back);
    Solid::new(triangles.iter().copied().chain(backs).collect())
}

/// A point of the model, and the place on the skin that must be outside it.
struct Requirement {
    point: DVec3,
    corners: [Vertex; 3],
    weights: [f64; 3],
    outward: DVec3,
    /// It is negative if the point is inside.
    height: f64,
}

/// The skin as it is at the start of a round.
struct Skin {
    corners: Vec<[Vertex; 3]>,
    bvh: Bvh,
    tets: Vec<[DVec3; 4]>,
    tet_tree: PlacedTree,
    max_step: f64,
}

/// Pushes the skin out wherever the model is outside it, as far as the tets' shapes and the gaps allow.
pub(super) fn enclose(
    complex: &mut Complex,
    solid: &Solid,
    plan: &Plan,
    progress: &Progress,
) -> Result<()> {
    // The samples would hold the skin to the model's own surface.
    complex.fit = Default::default();
    let mut watched = points_of(solid, SPACING * plan.cell);
    let margin = MARGIN * plan.cell;
    for _ in 0..MAX_ROUNDS {
        let skin = Skin::of(complex, MAX_STEP * plan.cell);
        let requirement = |sample: &Sample| {
            let requirement = skin.requirement(sample, REACH * plan.cell)?;
            (requirement.height > -WATCHED_DEPTH * plan.cell).then_some((*sample, requirement))
        };
        let (still_watched, mut requirements): (Vec<_>, Vec<_>) =
            watched.par_iter().filter_map(requirement).unzip();
        watched = still_watched;
        requirements.extend(skin.dips(solid));
        requirements.retain(|requirement| requirement.height > -margin);
        if requirements
            .iter()
            .all(|requirement| requirement.height < -margin / 2.0)
        {
            break;
        }

        // The furthest come first, since they carry the nearer ones out with them.
        requirements.sort_by(|a, b| b.height.total_cmp(&a.height));
        let targets = targets(&complex.points, &requirements, margin);
        for (vertex, target) in (0..).zip(targets) {
            if target != complex.point(vertex) && !skin.move_soundly(complex, vertex, target) {
                skin.fill_hollows_around(complex, vertex);
            }
        }
        skin.ease_poor_tets(complex);
        mend(complex);
        progress.reach(0.97)?;
    }
    Ok(())
}

/// The model's corners, and more points wherever those are far apart.
fn points_of(solid: &Solid, spacing: f64) -> Vec<Sample> {
    /// Points that are closer than the spacing divided by this are taken as one.
    const FINEST_DIVISION: f64 = 8.0;
    let mut seen = rustc_hash::FxHashSet::default();
    let mut points = Vec::new();
    for (&triangle, &normal) in solid.bvh.triangles().iter().zip(&solid.normals) {
        each_piece(triangle, spacing, |piece| {
            for point in piece {
                if seen.insert(grid_cell(point, spacing / FINEST_DIVISION)) {
                    points.push(Sample::new(point, normal, Kind::Smooth));
                }
            }
        });
    }
    points
}

/// Where the vertices must go, by projecting each requirement in turn.
fn targets(points: &[DVec3], requirements: &[Requirement], margin: f64) -> Vec<DVec3> {
    let mut targets = points.to_vec();
    for requirement in (0..PASSES).flat_map(|_| requirements) {
        let Requirement {
            corners, weights, ..
        } = *requirement;
        let on_skin = blend(corners.map(|corner| targets[corner as usize]), weights);
        let shortfall = (requirement.point - on_skin).dot(requirement.outward) + margin;
        if shortfall > 0.0 {
            let step = requirement.outward * shortfall / DVec3::from(weights).length_squared();
            for (corner, weight) in corners.into_iter().zip(weights) {
                targets[corner as usize] += step * weight;
            }
        }
    }
    targets
}

/// Makes room for the next round, by flipping the inner edges of the worst tets and moving their inner vertices.
fn mend(complex: &mut Complex) {
    let mut patch = Patch::default();
    for tet in complex.tets().collect::<Vec<_>>() {
        let quality = complex.quality(tet);
        if quality >= FAIR {
            continue;
        }
        let corners = complex.corners(tet);
        let is_flipped = TET_EDGES.into_iter().any(|ends| {
            let edge = ends.map(|end| corners[end]);
            let is_inner = !complex.around_edge(edge).any(|cell| complex.is_skin(cell));
            let least = MIN_GAIN * quality;
            is_inner && complex.try_remove_edge(edge, least, Tolerance::Within(0.0), &mut patch)
        });
        if is_flipped {
            continue;
        }
        for corner in corners {
            if !complex.is_on_skin(corner) {
                complex.try_climb(corner, 0.0, false);
            }
        }
    }
}

impl Skin {
    fn of(complex: &Complex, max_step: f64) -> Self {
        let cells = || complex.skin().map(|cell| complex.corners(cell));
        let points_of = |tet| complex.corners(tet).map(|corner| complex.point(corner));
        let tets: Vec<_> = complex.tets().map(points_of).collect();
        Self {
            corners: cells().map(|[a, b, c, _]| [a, b, c]).collect(),
            bvh: Bvh::new(cells().map(|cell| complex.triangle(cell)).collect()),
            tet_tree: PlacedTree::new(tets.len(), |tet| tets[tet]),
            tets,
            max_step,
        }
    }

    fn contains(&self, point: DVec3) -> bool {
        let mut is_inside = false;
        self.tet_tree.visit_near([point], |tet| {
            let weights = || tet_weights(point, self.tets[tet]).unwrap_or([-1.0; 4]);
            is_inside = is_inside || weights().iter().all(|&weight| weight >= 0.0);
        });
        is_inside
    }

    fn face_normal(&self, face: usize) -> DVec3 {
        area_vector(self.bvh.triangles()[face]).normalize_or_zero()
    }

    /// Where its vertices and edges are inside the model. At the floor of a narrow crevice they can be
    /// so between the points that are watched.
    fn dips(&self, solid: &Solid) -> Vec<Requirement> {
        let of_face = |(points, &corners): (&[DVec3; 3], &[Vertex; 3])| {
            let mut places = Vec::new();
            let mut hits = Vec::new();
            for side in 0..3 {
                let next = (side + 1) % 3;
                solid.bvh.crossings([points[side], points[next]], &mut hits);
                // An edge that crosses the model is tested at its start, and between each two crossings.
                let middles = hits
                    .array_windows()
                    .map(|[a, b]| a.distance.midpoint(b.distance));
                let shares = hits.first().map(|_| 0.0).into_iter().chain(middles);
                places.extend(shares.map(|share| DVec3::AXES[side].lerp(DVec3::AXES[next], share)));
            }
            let requirement = |weights: DVec3| {
                let place = blend(*points, weights.into());
                let near = solid.bvh.nearest(place).filter(|_| solid.contains(place))?;
                Some(Requirement {
                    point: solid.bvh.point(&near),
                    corners,
                    weights: weights.into(),
                    outward: (solid.bvh.point(&near) - place).try_normalize()?,
                    height: near.distance,
                })
            };
            Vec::from_iter(places.into_iter().filter_map(requirement))
        };
        let faces = self.bvh.triangles().par_iter().zip(&self.corners);
        faces.flat_map_iter(of_face).collect()
    }

    fn requirement(&self, sample: &Sample, reach: f64) -> Option<Requirement> {
        let sign = if self.contains(sample.point) {
            -1.0
        } else {
            1.0
        };
        let of_nearest = |accept: &dyn Fn(usize) -> bool| {
            let near = self.bvh.closest(sample.point, reach, accept)?;
            let corners = self.corners[near.triangle];
            let away = sample.point - self.bvh.point(&near);
            let normal = self.face_normal(near.triangle);
            Some(Requirement {
                point: sample.point,
                corners,
                weights: near.weights,
                outward: (away * sign).normalize_or(normal),
                height: sign * near.distance,
            })
        };
        let nearest = of_nearest(&|_| true)?;
        if nearest.height < 0.0 || nearest.outward.dot(sample.normal) > -ALIKE {
            return Some(nearest);
        }
        // That face is across a gap, and the point is not its to enclose.
        let own = of_nearest(&|face| self.face_normal(face).dot(sample.normal) > ALIKE);
        Some(
            own.filter(|own| own.outward.dot(sample.normal) > 0.0)
                .unwrap_or(nearest),
        )
    }

    /// A vertex on the side of a crevice soon meets the other side, so the crevice's floor must rise instead.
    fn fill_hollows_around(&self, complex: &mut Complex, vertex: Vertex) {
        let corners = complex
            .skin_around(vertex)
            .flat_map(|cell| complex.corners(cell));
        for neighbor in distinct(corners.filter(|&corner| corner != OUTSIDE)) {
            let pull = complex.pull_of_neighbors(neighbor);
            let normal = complex.normal_at(neighbor);
            let rise = pull.dot(normal);
            if rise > 0.0 {
                self.move_soundly(
                    complex,
                    neighbor,
                    complex.point(neighbor) + normal * rise / 2.0,
                );
            }
        }
    }

    /// Moves a vertex toward a target, leaving no tet poor that was not.
    fn move_soundly(&self, complex: &mut Complex, vertex: Vertex, target: DVec3) -> bool {
        let least = complex.worst(complex.around(vertex)).min(POOR);
        self.move_toward(complex, vertex, target, least)
    }

    /// Moves the skin's vertices to where their worst tets are better, but never inward.
    fn ease_poor_tets(&self, complex: &mut Complex) {
        for vertex in complex.vertices().collect::<Vec<_>>() {
            let worst = complex.worst(complex.around(vertex));
            if worst < FAIR && complex.is_on_skin(vertex) {
                let normal = complex.normal_at(vertex);
                let ascent = complex.ascent(vertex, worst, self.max_step);
                let way = (ascent - normal * ascent.dot(normal).min(0.0)).normalize_or_zero();
                let target = complex.point(vertex) + way * self.max_step / 2.0;
                self.move_toward(complex, vertex, target, MIN_GAIN * worst);
            }
        }
    }

    /// Moves a vertex as much of the way as leaves its tets the quality `least`, and the skin clear of itself.
    /// Says whether it moved.
    fn move_toward(
        &self,
        complex: &mut Complex,
        vertex: Vertex,
        target: DVec3,
        least: f64,
    ) -> bool {
        let start = complex.point(vertex);
        let step = (target - start).clamp_length_max(self.max_step);
        let own = complex
            .skin_around(vertex)
            .map(|cell| complex.corners(cell));
        let own: Vec<_> = own.map(|[a, b, c, _]| [a, b, c]).collect();
        let distances = own
            .as_flattened()
            .iter()
            .map(|&v| complex.point(v).distance(start));
        let reach = distances.fold(0.0, f64::max) + 2.0 * self.max_step;
        let near = self.bvh.all_within(start, reach);

        let crossings = |complex: &Complex, at: DVec3| {
            let point = |v: Vertex| if v == vertex { at } else { complex.point(v) };
            let others = near.iter().map(|&face| self.corners[face]);
            let pairs = others.flat_map(|other| own.iter().map(move |&own| [own, other]));
            pairs
                .filter(|&[a, b]| pierces(a, b, point) || pierces(b, a, point))
                .count()
        };
        let before = crossings(complex, start);
        STEP_SHARES.into_iter().any(|share| {
            let to = start + step * share;
            crossings(complex, to) <= before
                && complex.try_move_above(vertex, to, least, f64::INFINITY)
        })
    }
}

/// Whether a side of one triangle passes through another that has neither of its ends.
fn pierces(first: [Vertex; 3], second: [Vertex; 3], point: impl Fn(Vertex) -> DVec3) -> bool {
    let triangle = second.map(&point);
    let corners = first.map(&point);
    let goes_through = |side: usize| {
        let ends = [side, (side + 1) % 3];
        !ends.iter().any(|&end| second.contains(&first[end]))
            && passage(ends.map(|end| corners[end]), triangle).is_some()
    };
    Bounds::around(corners).meets(Bounds::around(triangle)) && (0..3).any(goes_through)
}
