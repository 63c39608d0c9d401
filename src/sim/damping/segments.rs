//! Dividing pieces into a tree of segments, each of which is a whole cross-section of a limb.
//!
//! Particles go into bands by their distance through the flesh from what holds the piece. Those of one
//! band share a segment if they are connected without passing through a nearer band. So the two sides of
//! a loop share their segments, and a loop is never damped less than it should be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::mesh::{Bounds, DisjointSets, ParticleId, TetMesh};
use crate::sim::body::Body;

/// How many bands span a body's size, unless its tets are longer than that makes them.
const BANDS: f64 = 24.0;
/// ω₀, in radians a second. Bending that is slower than this is a swing or a fall, not a vibration.
const SLOW_FREQUENCY: f64 = 3.0;
/// A large, soft body is slow in all that it does. So ω₀ is at most this share of its speed of sound
/// over its size.
const SLOW_SHARE_OF_SOUND: f64 = 0.4;
/// A piece that nothing holds is left whole if its volume is over this share of its diagonal cubed.
/// A rod ten times as long as it is thick is at the limit.
const STOUT_SHARE: f64 = 0.01;

#[derive(Debug, Default)]
pub(super) struct Segments {
    /// For each particle. It is `None` in a piece that is left whole.
    pub of_particle: Vec<Option<u32>>,
    /// For each segment. A parent comes before its children.
    pub parents: Vec<Option<u32>>,
    pub seams: Vec<Seam>,
}

/// A particle at which its segment meets its parent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seam {
    pub particle: ParticleId,
    /// The stiffness of the flesh behind it over ω₀², which is a mass.
    pub weight: f64,
}

/// A particle, and the shortest way to it.
#[derive(Clone, Copy)]
struct Visit {
    particle: ParticleId,
    distance: f64,
    previous: Option<ParticleId>,
}

impl Segments {
    /// They depend only on the mesh, its materials and what is held, so a reopened body has the same.
    pub fn of(body: &Body) -> Self {
        let sources = sources(body);
        if sources.is_empty() {
            return Self::default();
        }
        let mesh = &body.mesh;
        let width = (body.rest.size / BANDS).max(body.rest.edge);
        let graph = Graph::of(mesh);
        let visits = visits_by_distance(mesh, &graph, &sources);
        let leaders = leaders(mesh, &graph, &visits, width);

        let mut segments = Self {
            of_particle: vec![None; mesh.positions().len()],
            ..Self::default()
        };
        for visit in &visits {
            let particle = visit.particle;
            let behind = visit
                .previous
                .and_then(|previous| segments.of_particle[previous]);
            let own = *segments.of_particle[leaders[particle]].get_or_insert_with(|| {
                segments.parents.push(behind);
                segments.parents.len() as u32 - 1
            });
            segments.of_particle[particle] = Some(own);
            if let Some(previous) = visit.previous.filter(|_| behind != Some(own)) {
                let weight = seam_weight(body, particle, previous, width);
                segments.seams.push(Seam { particle, weight });
            }
        }
        segments
    }
}

/// A bar's stiffness is E A / l. Here A is the particle's volume over the length of its edge.
fn seam_weight(body: &Body, particle: ParticleId, previous: ParticleId, width: f64) -> f64 {
    let mesh = &body.mesh;
    let tag = mesh
        .tets_around(particle)
        .map(|tet| mesh.tet_tag(tet))
        .min();
    let material = body.materials.of(tag.unwrap_or_default());
    let sound_speed = (material.young / material.density).sqrt();
    let reach = (sound_speed / SLOW_FREQUENCY).max(body.rest.size / SLOW_SHARE_OF_SOUND);
    let edge = mesh.positions()[particle].distance(mesh.positions()[previous]);
    // A sliver's edge says nothing of how thick the layer of particles is.
    let layer = edge.max(body.rest.edge / BANDS);
    body.particles.masses[particle] * reach * reach / (layer * width)
}

/// Where distances start: at the held particles, and at one of each slender piece that has none.
fn sources(body: &Body) -> Vec<ParticleId> {
    #[derive(Clone)]
    struct Extent {
        bounds: Bounds,
        mass: f64,
        is_held: bool,
    }
    let labels = &body.pieces.labels;
    let nothing = Extent {
        bounds: Bounds::around([]),
        mass: 0.0,
        is_held: false,
    };
    let mut extents = vec![nothing; labels.count()];
    let mut sources = Vec::new();
    for particle in body.mesh.particles() {
        let extent = &mut extents[labels.of_particle(particle)];
        let position = body.mesh.positions()[particle];
        extent.bounds.min = extent.bounds.min.min(position);
        extent.bounds.max = extent.bounds.max.max(position);
        extent.mass += body.particles.masses[particle];
        if body.particles.is_held(particle) {
            extent.is_held = true;
            sources.push(particle);
        }
    }
    for (extent, &first) in extents.iter().zip(labels.first_particles()) {
        let volume = extent.mass / body.materials.base.density;
        if !extent.is_held && volume < STOUT_SHARE * extent.bounds.size().length().powi(3) {
            sources.push(first);
        }
    }
    sources
}

/// Dijkstra's algorithm along the edges at rest. Gives the particles that it reaches, nearest first.
fn visits_by_distance(mesh: &TetMesh, graph: &Graph, sources: &[ParticleId]) -> Vec<Visit> {
    let positions = mesh.positions();
    let mut distances = vec![f64::INFINITY; positions.len()];
    let mut previous = vec![None; positions.len()];
    // Floats that are not negative have the same order as their bits.
    let mut queue = BinaryHeap::new();
    for &source in sources {
        distances[source] = 0.0;
        queue.push(Reverse((0f64.to_bits(), source)));
    }
    let mut visits = Vec::new();
    while let Some(Reverse((bits, particle))) = queue.pop() {
        let distance = f64::from_bits(bits);
        if distance > distances[particle] {
            continue;
        }
        visits.push(Visit {
            particle,
            distance,
            previous: previous[particle],
        });
        for neighbor in graph.neighbors(particle) {
            if distances[neighbor] <= distance {
                continue;
            }
            let further = distance + positions[particle].distance(positions[neighbor]);
            if further < distances[neighbor] {
                distances[neighbor] = further;
                previous[neighbor] = Some(particle);
                queue.push(Reverse((further.to_bits(), neighbor)));
            }
        }
    }
    visits
}

/// For each particle that was visited: the nearest particle of its segment.
fn leaders(mesh: &TetMesh, graph: &Graph, visits: &[Visit], width: f64) -> Vec<ParticleId> {
    let count = mesh.positions().len();
    let band_of = |visit: &Visit| (visit.distance / width) as usize;
    let mut leaders: Vec<_> = (0..count).map(ParticleId::new).collect();
    let mut sets = DisjointSets::new(count);
    let mut is_joined = vec![false; count];
    let mut nearest_of_set = leaders.clone();
    for band in visits.chunk_by(|a, b| band_of(a) == band_of(b)).rev() {
        for visit in band {
            is_joined[visit.particle] = true;
            for neighbor in graph
                .neighbors(visit.particle)
                .filter(|&other| is_joined[other])
            {
                sets.join([visit.particle.index(), neighbor.index()]);
            }
        }
        for visit in band.iter().rev() {
            nearest_of_set[sets.root(visit.particle.index())] = visit.particle;
        }
        for visit in band {
            leaders[visit.particle] = nearest_of_set[sets.root(visit.particle.index())];
        }
    }
    leaders
}

/// Each particle's neighbours, once each. The mesh gives each about five times over.
struct Graph {
    /// For each particle, where its neighbours start. One more entry ends the last's.
    starts: Vec<usize>,
    neighbors: Vec<ParticleId>,
}

impl Graph {
    fn of(mesh: &TetMesh) -> Self {
        let count = mesh.positions().len();
        let mut last_seen_from = vec![usize::MAX; count];
        let mut starts = vec![0];
        let mut neighbors = Vec::new();
        for index in 0..count {
            for tet in mesh.tets_around(ParticleId::new(index)) {
                for corner in mesh.corners(tet) {
                    if last_seen_from[corner] != index {
                        last_seen_from[corner] = index;
                        neighbors.push(corner);
                    }
                }
            }
            starts.push(neighbors.len());
        }
        Self { starts, neighbors }
    }

    /// The particle itself is among them.
    fn neighbors(&self, particle: ParticleId) -> impl Iterator<Item = ParticleId> {
        let index = particle.index();
        self.neighbors[self.starts[index]..self.starts[index + 1]]
            .iter()
            .copied()
    }
}
