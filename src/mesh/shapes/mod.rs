//! Builders of simple softbodies, centred on the origin, with wedge UVs.

mod cuboid;
mod cylinder;
mod ellipsoid;
mod lattice;

pub use cuboid::BoxBuilder;
pub use cylinder::CylinderBuilder;
pub use ellipsoid::EllipsoidBuilder;
