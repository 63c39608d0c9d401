//! Writing a `.vtu` as text, with numbers that read back exactly.

use std::fmt::Debug;
use std::io::{self, Write};

use super::cells::{POINT_TAG_NAMES, TAG_NAMES, TET, TRIANGLE};
use crate::io::grid::{Grid, plain_name};

pub(in crate::io) fn write(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    let tets = grid
        .tets
        .iter()
        .map(|(corners, tag)| (TET, &corners[..], *tag));
    let cells: Vec<_> = tets
        .chain(
            grid.triangles
                .iter()
                .map(|(corners, tag)| (TRIANGLE, &corners[..], *tag)),
        )
        .collect();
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
    writeln!(out, "<Points>")?;
    write_array(
        out,
        "Float64",
        "Points",
        3,
        grid.points.iter().flat_map(|point| point.0.to_array()),
    )?;
    writeln!(out, "</Points>\n<Cells>")?;
    write_array(
        out,
        "Int64",
        "connectivity",
        1,
        cells.iter().flat_map(|cell| cell.1),
    )?;
    let ends = cells.iter().scan(0, |end, cell| {
        *end += cell.1.len();
        Some(*end)
    });
    write_array(out, "Int64", "offsets", 1, ends)?;
    write_array(out, "UInt8", "types", 1, cells.iter().map(|cell| cell.0))?;
    writeln!(out, "</Cells>\n<PointData>")?;
    for (name, (components, values)) in &grid.point_data {
        write_array(out, "Float64", name, *components, values)?;
    }
    if grid.points.iter().any(|point| point.1 != 0) {
        write_array(
            out,
            "Int32",
            POINT_TAG_NAMES[0],
            1,
            grid.points.iter().map(|point| point.1),
        )?;
    }
    writeln!(out, "</PointData>\n<CellData>")?;
    for (name, values) in &grid.tet_data {
        write_array(out, "Int32", name, 1, values)?;
    }
    write_array(
        out,
        "Int32",
        TAG_NAMES[0],
        1,
        cells.iter().map(|cell| cell.2),
    )?;
    writeln!(
        out,
        "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>"
    )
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
    // Readers give a column instead of a list where one component is spelt out.
    if components > 1 {
        write!(out, r#" NumberOfComponents="{components}""#)?;
    }
    writeln!(out, ">")?;
    let values: Vec<_> = values.into_iter().collect();
    for row in values.chunks(if components > 1 { components } else { 12 }) {
        // Debug, unlike Display, gives very small numbers an exponent.
        row.iter().try_for_each(|value| write!(out, " {value:?}"))?;
        writeln!(out)?;
    }
    writeln!(out, "</DataArray>")
}
