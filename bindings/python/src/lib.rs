//! The module `tetskin._tetskin`. Its doc comments are Python's docstrings, and
//! `python/tetskin/_tetskin.pyi` has its types.

mod adding;
mod arrays;
mod baking;
mod body;
mod body_driving;
mod body_skin;
mod error;
mod events;
mod files;
mod handle;
mod keys;
mod mesh;
mod record;
mod recording;
mod rendering;
mod rig;
mod running;
mod surface;
mod threads;
mod tools;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _tetskin {
    #[pymodule_export]
    use crate::{
        baking::{Baked, bake},
        body::Body,
        error::{Error, InputWarning},
        files::Scene,
        handle::{_handle, Handle},
        mesh::{TetMesh, load_tets},
        recording::Recording,
        rig::Rig,
        surface::{Surface, load_surface, tetrahedralize},
        tools::{Collider, Cut, Force, Grab, Noise, Pin, Region, Ring, Tie},
        world::World,
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's convention names it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
