//! Writing a `.vtu` as text, with numbers that read back exactly.

use std::fmt::Debug;
use std::io::{self, Write};

use super::attributes::{POINT_TAG_NAMES, TAG_NAMES};
use super::cell_types::{TET, TRIANGLE};
use crate::io::grid::{Grid, MixedCell, plain_name};

/// How many values of a plain list go on a line, to keep the file readable.
const VALUES_PER_LINE: usize = 12;

pub(in crate::io) fn write(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    let tets = grid.tets.iter().map(|tet| tet.with_kind(TET));
    let triangles = grid.triangles.iter().map(|face| face.with_kind(TRIANGLE));
    let cells: Vec<_> = tets.chain(triangles).collect();

    writeln!(out, r#"<?xml version="1.0"?>"#)?;
    writeln!(
        out,
        r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian">"#
    )?;
    writeln!(out, "<UnstructuredGrid>")?;
    write_tag_names(grid, out)?;
    writeln!(
        out,
        r#"<Piece NumberOfPoints="{}" NumberOfCells="{}">"#,
        grid.points.len(),
        cells.len()
    )?;
    write_points(grid, out)?;
    write_cells(&cells, out)?;
    write_point_data(grid, out)?;
    write_cell_data(grid, &cells, out)?;
    writeln!(out, "</Piece>\n</UnstructuredGrid>\n</VTKFile>")
}

fn write_points(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<Points>")?;
    let coordinates = grid
        .points
        .iter()
        .flat_map(|point| point.position.to_array());
    write_array(out, "Float64", "Points", 3, coordinates)?;
    writeln!(out, "</Points>")
}

fn write_cells(cells: &[MixedCell<u8>], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<Cells>")?;
    let indices = cells.iter().flat_map(|cell| cell.corners);
    write_array(out, "Int64", "connectivity", 1, indices)?;
    let ends = cells.iter().scan(0, |end, cell| {
        *end += cell.corners.len();
        Some(*end)
    });
    write_array(out, "Int64", "offsets", 1, ends)?;
    write_array(out, "UInt8", "types", 1, cells.iter().map(|cell| cell.kind))?;
    writeln!(out, "</Cells>")
}

fn write_point_data(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<PointData>")?;
    for (name, data) in &grid.point_data {
        write_array(out, "Float64", name, data.components, &data.values)?;
    }
    if grid.points.iter().any(|point| point.tag != 0) {
        let tags = grid.points.iter().map(|point| point.tag);
        write_array(out, "Int32", POINT_TAG_NAMES[0], 1, tags)?;
    }
    writeln!(out, "</PointData>")
}

fn write_cell_data(grid: &Grid, cells: &[MixedCell<u8>], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<CellData>")?;
    for (name, values) in &grid.tet_data {
        write_array(out, "Int32", name, 1, values)?;
    }
    for (name, measure) in &grid.tet_measures {
        let values = measure.values.iter().map(|&value| value as f32);
        write_array(out, "Float32", name, measure.components, values)?;
    }
    let tags = cells.iter().map(|cell| cell.tag);
    write_array(out, "Int32", TAG_NAMES[0], 1, tags)?;
    writeln!(out, "</CellData>")
}

fn write_tag_names(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    if grid.tag_names.is_empty() {
        return Ok(());
    }
    writeln!(out, "<FieldData>")?;
    for name in &grid.tag_names {
        let text = quick_xml::escape::escape(plain_name(&name.name));
        write!(
            out,
            r#"<DataArray type="Int32" Name="{text}" NumberOfTuples="2" format="ascii">"#
        )?;
        writeln!(out, "{} {}</DataArray>", name.tag, name.dimension)?;
    }
    writeln!(out, "</FieldData>")
}

fn write_array(
    out: &mut dyn Write,
    kind: &str,
    name: &str,
    components: usize,
    values: impl IntoIterator<Item = impl Debug>,
) -> io::Result<()> {
    write!(
        out,
        r#"<DataArray type="{kind}" Name="{name}" format="ascii""#
    )?;
    // A single component is left unsaid, or else readers return a one-column table instead of a list.
    if components > 1 {
        write!(out, r#" NumberOfComponents="{components}""#)?;
    }
    writeln!(out, ">")?;
    let values: Vec<_> = values.into_iter().collect();
    let per_line = if components > 1 {
        components
    } else {
        VALUES_PER_LINE
    };
    for row in values.chunks(per_line) {
        for value in row {
            // Debug, unlike Display, gives very small numbers an exponent.
            write!(out, " {value:?}")?;
        }
        writeln!(out)?;
    }
    writeln!(out, "</DataArray>")
}
