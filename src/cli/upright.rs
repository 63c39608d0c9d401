//! `--up`, which every command that reads a model takes.

use glam::DAffine3;

use crate::error::Result;
use crate::mesh::TetMesh;
use crate::scene::Up;
use crate::surface::Surface;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Upright {
    /// The model's up axis, which is turned to Y: x, y, z, -x, -y or -z [default: y]
    #[arg(long, value_name = "AXIS", value_parser = parse_axis, allow_hyphen_values = true)]
    pub up: Option<Up>,
}

impl Upright {
    pub fn transform(self) -> DAffine3 {
        self.up.unwrap_or_default().to_upright()
    }

    pub fn turn_model(self, model: &mut Surface) -> Result<()> {
        self.up
            .map_or(Ok(()), |up| model.transform(up.to_upright()))
    }

    pub fn turn_mesh(self, mesh: &mut TetMesh) -> Result<()> {
        self.up.map_or(Ok(()), |up| mesh.transform(up.to_upright()))
    }
}

fn parse_axis(text: &str) -> Result<Up, &'static str> {
    Up::ALL
        .into_iter()
        .find_map(|(name, up)| name.eq_ignore_ascii_case(text).then_some(up))
        .ok_or("expected x, y, z, -x, -y or -z")
}
