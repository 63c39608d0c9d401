//! How far each tet's relaxed shape is from its shape in the mesh. `docs/tissue.md` derives it.
//!
//! Prestretch, settling, relaxation and yield all come to one matrix A for each tet and each node: its
//! stress follows from F A, where F is its deformation from the mesh. The elements are packed in their
//! relaxed shapes, so a substep costs no more.

use glam::{DMat3, DQuat, DVec3, dvec3};
use serde::{Deserialize, Serialize};

use super::material::Material;
use super::moduli::Moduli;
use crate::error::{Result, ensure};
use crate::mesh::geometry::trace;
use crate::mesh::{Changes, TetId, TetMesh};

/// The shape that bears a stress is found to within this strain, or in so many iterations.
const STRAIN_TOLERANCE: f64 = 1e-8;
const STRESS_ITERATIONS: usize = 16;
/// That shape's volume differs from the mesh's by no more than this factor.
const MAX_SWELLING: f64 = 3.0;
/// Flesh flows only if its strain is further than this from what it flows toward.
const MIN_LAG: f64 = 5e-5;
/// A tet that has less than this share of its volume left has no shape to take on.
const MIN_VOLUME: f64 = 0.1;
/// The most that the squares of a relaxed shape's stretches add up to. A flatter one would be a sliver.
const MAX_DISTORTION: f64 = 20.0;

/// A body's channels for tets. Each list is indexed by [`TetId`], or is empty if it is not in use.
#[derive(Clone, Debug, Default)]
pub(crate) struct RestStrains {
    /// Turns the axes that `prestretch` is along into those of the mesh.
    pub axes: DQuat,
    pub flows: Vec<Flow>,
    /// The linear strain that bears a settled body's loads. It is multiplied by Young's modulus, so that
    /// it bears them still if that is changed.
    pub settled: Vec<DMat3>,
    /// Whether any tet's relaxed shape may differ from its mesh's.
    is_in_use: bool,
}

/// The shapes that a tet has flowed to. Each is a right Cauchy-Green tensor with a determinant of 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flow {
    plastic: DMat3,
    viscous: DMat3,
}

/// What those lists say of a tet, or their mean over a node.
#[derive(Clone, Copy)]
pub(crate) struct RestStrain {
    pub flowed: DMat3,
    pub settled: DMat3,
}

/// The order of these fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredStrains {
    axes: [f64; 4],
    flows: Vec<[[f64; 9]; 2]>,
    settled: Vec<[f64; 9]>,
}

impl RestStrains {
    #[inline]
    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    pub fn is_settled(&self) -> bool {
        !self.settled.is_empty()
    }

    /// Gives it the lists that these materials need. Flesh that can no longer flow forgets that it has.
    pub fn fit(&mut self, materials: &[Material], mesh: &TetMesh) {
        let flows = materials.iter().any(Material::flows);
        let count = if flows { mesh.tet_slots() } else { 0 };
        self.flows.resize(count, Flow::NONE);
        let is_stretched = |material: &Material| material.prestretch != DVec3::ONE;
        self.is_in_use = flows || self.is_settled() || materials.iter().any(is_stretched);
    }

    /// Gives each new tet what its parent has.
    pub fn follow(&mut self, changes: &Changes) {
        for &(_, parent) in &changes.tets_added {
            if let Some(&flow) = self.flows.get(parent.index()) {
                self.flows.push(flow);
            }
            if let Some(&strain) = self.settled.get(parent.index()) {
                self.settled.push(strain);
            }
        }
    }

    pub fn of(&self, tet: TetId, material: &Material) -> RestStrain {
        let flow = self.flows.get(tet.index()).filter(|_| material.flows());
        let settled = self.settled.get(tet.index());
        RestStrain {
            flowed: flow.map_or(DMat3::IDENTITY, |flow| {
                lerp(flow.plastic, flow.viscous, material.relaxation)
            }),
            settled: settled.map_or(DMat3::ZERO, |&strain| strain / material.young),
        }
    }

    pub fn prestretch(&self, material: &Material) -> DMat3 {
        if material.prestretch == DVec3::ONE {
            return DMat3::IDENTITY;
        }
        let axes = DMat3::from_quat(self.axes);
        axes * DMat3::from_diagonal(material.prestretch) * axes.transpose()
    }

    /// The deformation that flesh has in the mesh's shape, as far as flowing goes. Settled flesh has
    /// lain in that shape for long, and is done with flowing toward it.
    pub fn unflowed(&self, material: &Material) -> DMat3 {
        if self.is_settled() {
            DMat3::IDENTITY
        } else {
            self.prestretch(material)
        }
    }

    /// The deformation from an element's relaxed shape to its shape in the mesh.
    pub fn deformation(
        &self,
        strain: RestStrain,
        material: &Material,
        moduli: Moduli<f64>,
    ) -> DMat3 {
        let unflow = cholesky(with_unit_determinant(strain.flowed).inverse());
        let prestretch = self.prestretch(material);
        if !self.is_settled() {
            return prestretch * unflow;
        }
        let stress = moduli.stress(prestretch) + moduli.linear_stress(strain.settled);
        unflow * deformation_that_bears(stress, moduli)
    }

    /// `None` if there is nothing to keep.
    pub fn stored(&self) -> Option<StoredStrains> {
        let of_flow = |flow: &Flow| [flow.plastic, flow.viscous].map(|shape| shape.to_cols_array());
        (self.is_in_use || self.axes != DQuat::IDENTITY).then(|| StoredStrains {
            axes: self.axes.into(),
            flows: self.flows.iter().map(of_flow).collect(),
            settled: self.settled.iter().map(DMat3::to_cols_array).collect(),
        })
    }

    /// It needs a [`fit`](Self::fit) before it is used.
    pub fn restore(stored: &StoredStrains, mesh: &TetMesh) -> Result<Self> {
        let flow = |shapes: &[[f64; 9]; 2]| Flow {
            plastic: DMat3::from_cols_array(&shapes[0]),
            viscous: DMat3::from_cols_array(&shapes[1]),
        };
        let strains = Self {
            axes: DQuat::from_array(stored.axes),
            flows: stored.flows.iter().map(flow).collect(),
            settled: stored.settled.iter().map(DMat3::from_cols_array).collect(),
            is_in_use: false,
        };
        let fits = |count: usize| count == 0 || count == mesh.tet_slots();
        let is_shape = |shape: DMat3| cholesky(shape).determinant().is_normal();
        ensure!(
            fits(strains.flows.len())
                && fits(strains.settled.len())
                && strains.axes.is_normalized()
                && strains
                    .flows
                    .iter()
                    .all(|flow| is_shape(flow.plastic) && is_shape(flow.viscous))
                && strains.settled.iter().all(DMat3::is_finite),
            "its strains do not fit its mesh"
        );
        Ok(strains)
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.flows[..]) + size_of_val(&self.settled[..])
    }
}

impl Flow {
    const NONE: Self = Self {
        plastic: DMat3::IDENTITY,
        viscous: DMat3::IDENTITY,
    };

    /// Lets it flow for so many seconds toward a deformation. Gives the strain by which it lagged, or 0
    /// if it has not changed.
    pub fn advance(&mut self, deformation: DMat3, material: &Material, seconds: f64) -> f64 {
        if deformation.determinant() < MIN_VOLUME {
            return 0.0;
        }
        let shape = with_unit_determinant(deformation.transpose() * deformation);
        let mut lag = 0.0;
        let mut flow_toward = |relaxed: &mut DMat3, share: f64, strain: f64| {
            let next = with_unit_determinant(lerp(*relaxed, shape, share));
            if strain > MIN_LAG && trace(next) < MAX_DISTORTION {
                *relaxed = next;
                lag += strain;
            }
        };
        if material.relaxation > 0.0 {
            // This is the update of Shutov, Landgraf and Ihlemann (2013), with the exact decay for a held strain.
            let strain = equivalent_strain(shape, self.viscous);
            let share = -(-seconds / material.relaxation_time).exp_m1();
            flow_toward(&mut self.viscous, share, strain);
        }
        if let Some(yield_strain) = material.yield_strain {
            // A bar that is pulled also gains some volume, which is no distortion.
            let limit = yield_strain.ln_1p() * (1.0 + material.poisson) / 1.5;
            let strain = equivalent_strain(shape, self.plastic);
            flow_toward(&mut self.plastic, 1.0 - limit / strain, strain - limit);
        }
        lag
    }
}

/// The von Mises strain between two shapes. For a bar it is about the logarithm of the stretch.
fn equivalent_strain(shape: DMat3, relaxed: DMat3) -> f64 {
    // The two traces add up to the sum of 2 cosh 2ε over the principal strains ε.
    let sum = trace(shape * relaxed.inverse()) + trace(relaxed * shape.inverse());
    ((sum - 6.0).max(0.0) / 6.0).sqrt()
}

/// A deformation under which an element has this Cauchy stress, or comes as near to it as it can.
fn deformation_that_bears(stress: DMat3, moduli: Moduli<f64>) -> DMat3 {
    // The stress is μ A Aᵀ / J − q I, where q = μ − K (J − 1). So J det(stress + q I) = μ³. Newton's
    // method comes down on the greatest root, which is the one that leaves A real.
    let Moduli { shear, bulk } = moduli;
    let squared_norm = trace(stress * stress);
    let first = trace(stress);
    let second = (first * first - squared_norm) / 2.0;
    let third = stress.determinant();
    let mut pressure = shear + squared_norm.sqrt();
    let mut swelling = 1.0;
    for _ in 0..STRESS_ITERATIONS {
        let determinant = ((pressure + first) * pressure + second) * pressure + third;
        let slope = (3.0 * pressure + 2.0 * first) * pressure + second;
        let change = (determinant - shear.powi(3) / swelling) / slope;
        pressure -= change;
        swelling = (1.0 + (shear - pressure) / bulk).clamp(MAX_SWELLING.recip(), MAX_SWELLING);
        if change.abs() < STRAIN_TOLERANCE * shear {
            break;
        }
    }
    let shape = with_unit_determinant(stress + DMat3::IDENTITY * pressure);
    let deformation = cholesky(shape) * swelling.cbrt();
    if deformation.is_finite() {
        deformation
    } else {
        DMat3::IDENTITY
    }
}

/// The lower triangular L for which L Lᵀ is this matrix. The solid is isotropic, so any root will do.
fn cholesky(matrix: DMat3) -> DMat3 {
    let first = matrix.x_axis / matrix.x_axis.x.sqrt();
    let middle = (matrix.y_axis.y - first.y * first.y).sqrt();
    let below = (matrix.y_axis.z - first.y * first.z) / middle;
    let last = (matrix.z_axis.z - first.z * first.z - below * below).sqrt();
    DMat3::from_cols(first, dvec3(0.0, middle, below), DVec3::Z * last)
}

fn with_unit_determinant(matrix: DMat3) -> DMat3 {
    matrix / matrix.determinant().cbrt()
}

fn lerp(from: DMat3, to: DMat3, share: f64) -> DMat3 {
    from + (to - from) * share
}
