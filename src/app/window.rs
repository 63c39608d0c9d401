//! The Tetrahedralize and Bake UVs windows, of which one at most is open.

use std::path::Path;

use super::bake_window::BakeWindow;
use super::meshing_window::MeshingWindow;

pub(super) enum Window {
    Meshing(Box<MeshingWindow>),
    Bake(Box<BakeWindow>),
}

impl Window {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Meshing(_) => "Tetrahedralize",
            Self::Bake(_) => "Bake UVs",
        }
    }

    /// Takes a file that was dropped on the app.
    pub fn take_file(&mut self, path: &Path) {
        match self {
            Self::Meshing(window) => window.take_model(path),
            Self::Bake(window) => window.take_file(path),
        }
    }
}
