//! Writing a `.vtu` as text, with numbers that read back exactly.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io::{self, Write};

use glam::DVec3;

use super::TET;
use crate::mesh::TetMesh;

/// The tets of one or more meshes, numbered without gaps, and the data that goes with them.
#[derive(Default)]
pub(crate) struct Grid {
    points: Vec<f64>,
    corners: Vec<usize>,
    /// Each with its number of components.
    point_data: BTreeMap<&'static str, (usize, Vec<f64>)>,
    cell_data: BTreeMap<&'static str, Vec<i32>>,
}

impl Grid {
    pub fn add_mesh(&mut self, mesh: &TetMesh, positions: &[DVec3]) {
        let mut number = vec![0; positions.len()];
        for particle in mesh.particles() {
            number[particle] = self.points.len() / 3;
            self.points.extend(positions[particle].to_array());
        }
        self.corners.extend(mesh.tets().flat_map(|tet| mesh.corners(tet)).map(|p| number[p]));
        self.add_cell_data("tag", mesh.tets().map(|tet| mesh.tet_tag(tet)));
    }

    pub fn add_point_data<const N: usize>(&mut self, name: &'static str, values: impl Iterator<Item = [f64; N]>) {
        self.point_data.entry(name).or_insert((N, Vec::new())).1.extend(values.flatten());
    }

    pub fn add_cell_data(&mut self, name: &'static str, values: impl Iterator<Item = i32>) {
        self.cell_data.entry(name).or_default().extend(values);
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (points, cells) = (self.points.len() / 3, self.corners.len() / 4);
        writeln!(out, r#"<?xml version="1.0"?>"#)?;
        writeln!(out, r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian">"#)?;
        writeln!(out, "<UnstructuredGrid>")?;
        writeln!(out, r#"<Piece NumberOfPoints="{points}" NumberOfCells="{cells}">"#)?;
        writeln!(out, "<Points>")?;
        write_array(out, "Float64", "Points", 3, &self.points)?;
        writeln!(out, "</Points>\n<Cells>")?;
        write_array(out, "Int64", "connectivity", 1, &self.corners)?;
        write_array(out, "Int64", "offsets", 1, &(1..=cells).map(|cell| 4 * cell).collect::<Vec<_>>())?;
        write_array(out, "UInt8", "types", 1, &vec![TET; cells])?;
        writeln!(out, "</Cells>\n<PointData>")?;
        for (name, (components, values)) in &self.point_data {
            write_array(out, "Float64", name, *components, values)?;
        }
        writeln!(out, "</PointData>\n<CellData>")?;
        for (name, values) in &self.cell_data {
            write_array(out, "Int32", name, 1, values)?;
        }
        writeln!(out, "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
    }
}

fn write_array(
    out: &mut dyn Write,
    kind: &str,
    name: &str,
    components: usize,
    values: &[impl Debug],
) -> io::Result<()> {
    write!(out, r#"<DataArray type="{kind}" Name="{name}" format="ascii""#)?;
    // Readers give a column instead of a list where one component is spelt out.
    if components > 1 {
        write!(out, r#" NumberOfComponents="{components}""#)?;
    }
    writeln!(out, ">")?;
    for row in values.chunks(if components > 1 { components } else { 12 }) {
        // Debug, unlike Display, gives very small numbers an exponent.
        row.iter().try_for_each(|value| write!(out, " {value:?}"))?;
        writeln!(out)?;
    }
    writeln!(out, "</DataArray>")
}
