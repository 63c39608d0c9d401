//! The plot of a force, a torque or a tension, against time or against depth.

mod curve;
mod window;

pub(super) use window::Plot;
