//! Tets as every writer wants them: numbered without gaps, with their tags and data.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use glam::DVec3;

use super::{FileTransaction, extension, gmsh, medit, tetgen, vtk};
use crate::mesh::{Tag, TagName, TetMesh};
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Grid {
    pub(super) points: Vec<(DVec3, Tag)>,
    pub(super) tets: Vec<([u32; 4], Tag)>,
    pub(super) triangles: Vec<([u32; 3], Tag)>,
    pub(super) tag_names: Vec<TagName>,
    /// Only a `.vtu` holds these. Each has its number of components.
    pub(super) point_data: BTreeMap<&'static str, (usize, Vec<f64>)>,
    pub(super) tet_data: BTreeMap<&'static str, Vec<i32>>,
}

impl Grid {
    /// All that a mesh has at rest.
    pub fn of(mesh: &TetMesh) -> Self {
        let mut grid = Self::default();
        grid.add_mesh(mesh, mesh.positions());
        if let Some(uvs) = mesh.particle_uvs() {
            grid.add_point_data("uv", mesh.particles().map(|p| uvs[p].as_dvec2().to_array()));
        }
        grid
    }

    /// Fails unless the extension is that of a format that tets are written in.
    pub fn check_format(path: &Path) -> Result<()> {
        match extension(path).as_str() {
            "vtu" | "msh" | "mesh" | "node" | "ele" => Ok(()),
            _ => Err(
                Error::invalid("a tet mesh's name must end in .vtu, .msh, .mesh or .node")
                    .in_file(path),
            ),
        }
    }

    pub fn stage(&self, path: &Path, transaction: &mut FileTransaction) -> Result<()> {
        Self::check_format(path)?;
        match extension(path).as_str() {
            "vtu" => transaction.add(path, |out| vtk::write(self, out)),
            "msh" => transaction.add(path, |out| gmsh::write(self, out)),
            "mesh" => transaction.add(path, |out| medit::write(self, out)),
            _ => tetgen::stage(self, path, transaction),
        }
    }

    pub fn add_mesh(&mut self, mesh: &TetMesh, positions: &[DVec3]) {
        let (first, numbers) = (self.points.len() as u32, mesh.particle_numbers());
        self.points.extend(
            mesh.particles()
                .map(|p| (positions[p], mesh.particle_tag(p))),
        );
        self.tets.extend(mesh.tets().map(|tet| {
            (
                mesh.corners(tet).map(|p| first + numbers[p]),
                mesh.tet_tag(tet),
            )
        }));
        // A buried face is listed from one side only.
        let faces = mesh
            .tagged_faces()
            .filter(|&(face, _)| mesh.neighbor(face).is_none_or(|other| face < other));
        self.triangles.extend(
            faces.map(|(face, tag)| (mesh.face_corners(face).map(|p| first + numbers[p]), tag)),
        );
        for name in mesh.tag_names() {
            if !self
                .tag_names
                .iter()
                .any(|known| (known.dimension, known.tag) == (name.dimension, name.tag))
            {
                self.tag_names.push(name.clone());
            }
        }
    }

    /// Leaves only tets, so that data for each tet is data for each cell.
    pub fn drop_surfaces(&mut self) {
        self.triangles.clear();
        self.tag_names.retain(|name| name.dimension != 2);
    }

    pub fn add_point_data<const N: usize>(
        &mut self,
        name: &'static str,
        values: impl Iterator<Item = [f64; N]>,
    ) {
        self.point_data
            .entry(name)
            .or_insert((N, Vec::new()))
            .1
            .extend(values.flatten());
    }

    pub fn add_tet_data(&mut self, name: &'static str, values: impl Iterator<Item = i32>) {
        self.tet_data.entry(name).or_default().extend(values);
    }
}

pub(super) fn numbered_from_1(corners: &[u32]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        corners
            .iter()
            .enumerate()
            .try_for_each(|(i, corner)| write!(f, "{}{}", if i > 0 { " " } else { "" }, corner + 1))
    })
}

/// On one line, with nothing that XML forbids.
pub(super) fn plain_name(name: &str) -> String {
    name.replace(
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}
