mod error;
pub mod io;
pub mod mesh;
mod sim;
mod world;

pub use error::{Error, ErrorKind, Result};
pub use glam;
pub use mesh::TetMesh;
pub use sim::{Body, FRAME, GrabId, Hit, Material, PinId, Ray, Region, Simd};
pub use world::{BodyId, Settings, World};
