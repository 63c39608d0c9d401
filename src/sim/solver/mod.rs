//! XPBD with small steps (Macklin et al. 2019): many substeps, with one iteration of each stage in each.
//!
//! [`measure_pieces`] and [`load_bodies`] hand the bodies to the substeps in single precision,
//! [`Solver`] runs those, and [`finish`] takes the result back.

mod begin;
mod cavities;
mod cluster;
mod clusters;
mod finish;
mod floor_contact;
mod flow;
mod integrator;
mod levels;
mod needs;
mod shape_keeping;
mod softness;
mod stress;
mod subcycle;
mod substeps;

pub(super) use begin::measure_body;
pub(crate) use begin::{load_bodies, measure_pieces, plan_substeps};
pub(super) use cavities::cavity_walls;
pub(crate) use finish::{damp_wobbles, finish};
pub(crate) use flow::flow;
pub(super) use integrator::Integrator;
pub(crate) use needs::measure_needs;
pub use softness::SoftPart;
pub use stress::Stress;
pub(crate) use substeps::Solver;
