//! The substeps that a body needs as a step begins, and handing its neediest parts to the subcycles.

use rayon::prelude::*;

use super::levels::Demand;
use crate::mesh::Bounds;
use crate::sim::body::Body;
use crate::sim::contact::BroadPhase;
use crate::sim::elements::{Model, Simd};
use crate::sim::parallel::lock;
use crate::sim::settings::Settings;
use crate::sim::substep::Substeps;

/// In edges: how far from another thing's box the skin counts as one that it may touch.
const CONTACT_MARGIN: f64 = 1.0;

/// Records the shape and the need of each node that is awake.
pub(crate) fn measure_needs(bodies: &mut [Body], broad_phase: &BroadPhase, settings: &Settings) {
    for body in &mut *bodies {
        body.integrator.neighborhood = None;
    }
    for &[first, second] in &broad_phase.pairs {
        for ends in [[first, second], [second, first]] {
            let [own, other] = ends.map(|proxy| &broad_phase.proxies[proxy]);
            if let Some(body) = own.id.body().filter(|&body| other.id.body() != Some(body)) {
                let known = &mut bodies[body].integrator.neighborhood;
                let all = known.iter().chain([&other.bounds]);
                *known = Some(Bounds::around(
                    all.flat_map(|bounds| [bounds.min, bounds.max]),
                ));
            }
        }
    }
    bodies
        .par_iter_mut()
        .filter(|body| body.has_nodes() && !body.is_asleep())
        .for_each(|body| measure_body(body, settings.simd));
}

fn measure_body(body: &mut Body, simd: Simd) {
    let Body {
        elements,
        particles,
        pieces,
        integrator,
        constraints,
        rest,
        ..
    } = body;
    // Flesh that is just where a rig puts it needs no forces.
    let is_awake = |particle| {
        let piece = pieces.state_of(particle);
        !(piece.is_asleep || piece.is_driven && integrator.is_fully_held(particle))
    };
    let blocks = &mut elements.nodes.blocks;
    blocks
        .par_iter_mut()
        .for_each(|block| block.measure(&particles.positions, is_awake, simd));

    let reach = integrator
        .neighborhood
        .map(|bounds| bounds.grown(CONTACT_MARGIN * rest.edge));
    let mut demand = Demand::default();
    let mut touched_volume = 0.0;
    let mut touched_need = 0.0;
    for block in &*blocks {
        for (node, &need) in block
            .nodes
            .iter()
            .zip(&block.needs)
            .filter(|&(_, &need)| need > 0.0)
        {
            demand.add(need);
            let is_within = |reach: Bounds| reach.contains(particles.positions[node.particle]);
            if node.is_outer && reach.is_some_and(is_within) {
                touched_volume += node.volume;
                touched_need += node.volume * need;
            }
        }
    }
    // A contact pushes a particle once a substep, and levels cannot stiffen the dent that this leaves.
    // So where a body may be touched, the substeps themselves serve the mean need of its skin.
    if touched_volume > 0.0 {
        demand.ask_for(touched_need / touched_volume);
    }
    demand.ask_for(constraints.least_rate(particles));
    integrator.demand = demand;
}

/// Gives the nodes that need more than these substeps to the body's subcycles.
pub(super) fn plan_subcycles(body: &mut Body, substeps: Substeps, settings: &Settings) {
    if !body.has_nodes() {
        body.integrator.has_subcycles = false;
        return;
    }
    let Body {
        mesh,
        materials,
        particles,
        elements,
        integrator,
        ..
    } = body;
    let rate = f64::from(substeps.count) / settings.step_in_frames();
    let levels = integrator.demand.levels_for(rate as f32, settings);
    let model = Model {
        mesh,
        materials,
        particles,
    };
    lock(&integrator.subcycles).build(&levels, elements, &model, substeps.dt);
    integrator.has_subcycles = !levels.as_slice().is_empty();
}

impl Body {
    /// The substeps in a frame at which it costs least, as [`measure_needs`] found it.
    pub(in crate::sim) fn measured_substeps(&self) -> f64 {
        self.substeps_for(&self.integrator.demand)
    }

    /// The same, as the body is now, and if nothing touches it.
    pub(crate) fn wanted_substeps(&self) -> f64 {
        self.substeps_for(&self.present_demand())
    }

    pub(super) fn present_demand(&self) -> Demand {
        let mut demand = Demand::default();
        for state in self.elements.nodes.states(self.positions()) {
            demand.add(state.need());
        }
        demand.ask_for(self.constraints.least_rate(&self.particles));
        demand
    }

    fn substeps_for(&self, demand: &Demand) -> f64 {
        if self.has_nodes() {
            demand.cheapest_rate().into()
        } else {
            self.elements.wanted_substeps()
        }
    }
}
