//! One node of the smoothed element: a quarter of each tet of one material around a particle.

use glam::{DMat3, DVec3, Mat3A, Vec3};
use smallvec::SmallVec;

use super::batch::Model;
use crate::mesh::{ParticleId, Tag, TetId, TetMesh};
use crate::sim::moduli::Moduli;
use crate::sim::rest_strain::RestStrain;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub particle: ParticleId,
    /// The least tag among its tets.
    pub tag: Tag,
    pub volume: f32,
    /// Whether its particle is on the skin, where something can touch it.
    pub is_outer: bool,
    /// Whether that skin is the wall of a cut.
    pub is_on_wall: bool,
    /// The square of its tets' mean natural frequency, if their corners had unit mass.
    pub tet_stiffness: f32,
}

/// A node with all that makes it a stencil, on its way into a block.
pub(super) struct LooseNode {
    pub node: Node,
    pub moduli: Moduli,
    /// The mean of each particle's shape gradient over the node.
    pub gradients: Vec<(ParticleId, Vec3)>,
    /// Its [`rest_deformation`](Node::rest_deformation), if that is known.
    pub deformation: Option<Mat3A>,
}

/// Sums over the tets of one material, each weighed by its volume.
struct Sums {
    moduli: Moduli<f64>,
    tag: Tag,
    volume: f64,
    frequency: f64,
    gradients: Vec<(ParticleId, DVec3)>,
}

/// Each corner's shape gradient times the volume, which needs no inverse.
#[inline]
pub(crate) fn weighted_gradients([a, b, c, d]: [DVec3; 4]) -> [DVec3; 4] {
    let g1 = (c - a).cross(d - a) / 6.0;
    let g2 = (d - a).cross(b - a) / 6.0;
    let g3 = (b - a).cross(c - a) / 6.0;
    [-g1 - g2 - g3, g1, g2, g3]
}

/// A particle's nodes. Strain jumps where materials meet, so each has a node of its own there.
pub(super) fn nodes_at(particle: ParticleId, model: &Model) -> impl Iterator<Item = LooseNode> {
    let mesh: &TetMesh = model.mesh;
    // The sums must not depend on the order in which edits have listed the tets.
    let mut tets: Vec<_> = mesh
        .tets_around(particle)
        .filter(|&tet| model.is_elastic(tet))
        .collect();
    tets.sort_unstable();
    let is_outer = mesh.boundary_around(particle).next().is_some();
    let is_on_wall = is_outer && mesh.is_on_wall(particle);

    let mut materials: Vec<Sums> = Vec::new();
    for run in tets.chunk_by(|&a, &b| mesh.tet_tag(a) == mesh.tet_tag(b)) {
        let tag = mesh.tet_tag(run[0]);
        let material = model.materials.of(tag);
        let moduli = Moduli::of_nodes(&material);
        let known = materials
            .iter()
            .position(|sums| material.is_continuous_with(&model.materials.of(sums.tag)));
        let place = known.unwrap_or(materials.len());
        if known.is_none() {
            materials.push(Sums::empty(moduli, tag));
        }
        let sums = &mut materials[place];
        sums.tag = sums.tag.min(tag);
        let demand = Moduli::of_tets(&material).demand();
        for &tet in run {
            sums.add_tet(mesh, tet, demand);
        }
    }
    materials
        .into_iter()
        .map(move |sums| sums.into_node(particle, is_outer, is_on_wall))
}

impl Node {
    /// The deformation from its relaxed shape to its shape in the mesh.
    pub(super) fn rest_deformation(&self, model: &Model) -> DMat3 {
        let Model {
            mesh, materials, ..
        } = model;
        let material = materials.of(self.tag);
        let mut tets: SmallVec<[TetId; 64]> = mesh.tets_around(self.particle).collect();
        tets.sort_unstable();
        let mut flowed = DMat3::ZERO;
        let mut settled = DMat3::ZERO;
        let mut volume = 0.0;
        for run in tets.chunk_by(|&a, &b| mesh.tet_tag(a) == mesh.tet_tag(b)) {
            let own = materials.of(mesh.tet_tag(run[0]));
            if own.rigid || !own.is_continuous_with(&material) {
                continue;
            }
            for &tet in run {
                let weight = mesh.tet_volume(tet);
                let strain = materials.strains.of(tet, &own);
                flowed += strain.flowed * weight;
                settled += strain.settled * weight;
                volume += weight;
            }
        }
        let mean = RestStrain {
            flowed: flowed / volume,
            settled: settled / volume,
        };
        materials
            .strains
            .deformation(mean, &material, Moduli::of_nodes(&material))
    }
}

impl Sums {
    fn empty(moduli: Moduli<f64>, tag: Tag) -> Self {
        Self {
            moduli,
            tag,
            volume: 0.0,
            frequency: 0.0,
            gradients: Vec::with_capacity(16),
        }
    }

    fn add_tet(&mut self, mesh: &TetMesh, tet: TetId, demand: f64) {
        let volume = mesh.tet_volume(tet);
        let gradients = weighted_gradients(mesh.tet_points(tet));
        let squares: f64 = gradients
            .iter()
            .map(|gradient| gradient.length_squared())
            .sum();
        self.volume += volume;
        self.frequency += (demand * squares * volume).sqrt();
        for (corner, gradient) in mesh.corners(tet).into_iter().zip(gradients) {
            self.add_gradient(corner, gradient);
        }
    }

    fn add_gradient(&mut self, particle: ParticleId, gradient: DVec3) {
        match self
            .gradients
            .iter_mut()
            .find(|(known, _)| *known == particle)
        {
            Some((_, sum)) => *sum += gradient,
            None => self.gradients.push((particle, gradient)),
        }
    }

    fn into_node(self, particle: ParticleId, is_outer: bool, is_on_wall: bool) -> LooseNode {
        /// A gradient under this share of the largest is only rounding, as an inner particle's own is.
        const NEGLIGIBLE: f64 = 1e-9;
        let largest = self
            .gradients
            .iter()
            .map(|(_, sum)| sum.length())
            .fold(0.0, f64::max);
        let gradients = self
            .gradients
            .into_iter()
            .filter(|(_, sum)| sum.length() > NEGLIGIBLE * largest)
            .map(|(particle, sum)| (particle, (sum / self.volume).as_vec3()));
        LooseNode {
            deformation: None,
            node: Node {
                particle,
                tag: self.tag,
                is_outer,
                is_on_wall,
                volume: (self.volume / 4.0) as f32,
                tet_stiffness: (self.frequency / self.volume).powi(2) as f32,
            },
            moduli: self.moduli.single(),
            gradients: gradients.collect(),
        }
    }
}
