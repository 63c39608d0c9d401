//! What too few substeps do to a body: the stress that it really has, and the parts that are too soft.

use std::collections::BTreeMap;

use super::levels::Levels;
use super::stress::Stress;
use crate::mesh::Tag;
use crate::sim::body::Body;
use crate::sim::elements::{Moduli, NodeState};
use crate::sim::material::Material;
use crate::sim::settings::{FRAME, Settings};

/// A part that yields more than this many times as far as it should is worth telling of.
const NOTABLE_SOFTNESS: f64 = 1.1;
/// About how many times too soft a tet is, for each unit of its (ω dt)², once that is large. The first
/// is for tets in the substeps, and the second for those on a level.
const IMPLICIT_RESTRAINT: f64 = 0.18;
const EXPLICIT_RESTRAINT: f64 = 1.0;

/// A part of a body that needs more substeps than it gets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftPart {
    /// The tag of its tets.
    pub tag: Tag,
    /// About how many times as far it yields as it should.
    pub softness: f64,
}

/// The steps that a body takes while it is near no other.
struct Plan {
    /// Substeps in a frame.
    rate: f32,
    levels: Levels,
}

impl Plan {
    fn of(body: &Body, settings: &Settings) -> Self {
        let count = settings.substeps_for(body.wanted_substeps());
        let rate = (f64::from(count) / settings.step_in_frames()) as f32;
        Self {
            rate,
            levels: body.present_demand().levels_for(rate, settings),
        }
    }

    fn acting_moduli(&self, node: &NodeState) -> Moduli {
        node.eased(FRAME as f32 / self.levels.effective_rate(node.need(), self.rate))
    }

    /// Young's modulus of the flesh at a node, as its steps leave it.
    fn acting_young(&self, node: &NodeState, material: &Material) -> f64 {
        let need = node.need();
        let rate = self.levels.rate_of(need, self.rate);
        if need <= rate {
            return material.young;
        }
        let restraint = if self.levels.depth_of(need) == 0 {
            IMPLICIT_RESTRAINT
        } else {
            EXPLICIT_RESTRAINT
        };
        let dt = FRAME / f64::from(rate);
        let tet_share = (restraint * f64::from(node.tet_frequency) * dt * dt)
            .max(1.0)
            .recip();
        let tets = Moduli::of_tets(material);
        let nodes = self.acting_moduli(node).double();
        let sum = Moduli {
            shear: nodes.shear + tet_share * tets.shear,
            bulk: nodes.bulk + tet_share * tets.bulk,
        };
        sum.young()
    }
}

/// Sums of Young's modulus over a part's volume.
#[derive(Default)]
struct Stiffness {
    wanted: f64,
    acting: f64,
}

impl Body {
    pub(crate) fn stresses(&self, settings: &Settings) -> Vec<Stress> {
        let plan = Plan::of(self, settings);
        self.stresses_with(|node| plan.acting_moduli(node))
    }

    pub(crate) fn soft_parts(&self, settings: &Settings) -> Vec<SoftPart> {
        let plan = Plan::of(self, settings);
        let mut parts = BTreeMap::<Tag, Stiffness>::new();
        for state in self.elements.nodes.states(self.positions()) {
            let material = self.materials.of(state.node.tag);
            let part = parts.entry(state.node.tag).or_default();
            let volume = f64::from(state.node.volume);
            part.wanted += volume * material.young;
            part.acting += volume * plan.acting_young(&state, &material);
        }
        let soft_part = |(tag, sums): (Tag, Stiffness)| SoftPart {
            tag,
            softness: sums.wanted / sums.acting,
        };
        parts
            .into_iter()
            .map(soft_part)
            .filter(|part| part.softness > NOTABLE_SOFTNESS)
            .collect()
    }
}
