//! The sections of a `.msh`, each of which lies between `$Name` and `$EndName`.

use super::cells::Cells;
use super::{version2, version4};
use crate::error::Result;
use crate::io::fields::{ByteOrder, Fields, INT, Scalar, unmarked};
use crate::io::text::{opening, quoted};
use crate::mesh::{REGION, RawMesh, Tag, TagName};

/// What the `$MeshFormat` section says.
struct Format {
    version: f64,
    /// How version 4 stores counts in binary.
    size: Scalar,
}

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes).lines().any(|line| {
        matches!(
            line.split_whitespace().next(),
            Some("$meshformat" | "$nod" | "$noe")
        )
    })
}

pub(in crate::io) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let bytes = unmarked(bytes);
    let mut fields = Fields::new(&bytes, None);
    let mut cells = Cells::default();
    // Only version 1 has no `$MeshFormat`.
    let mut version = 1.0;
    let mut blocks = version4::Reader::default();
    while let Some(word) = fields.word() {
        let section = word.to_ascii_lowercase();
        let Some(section) = section
            .strip_prefix('$')
            .filter(|name| !name.starts_with("end"))
        else {
            continue;
        };
        fields.line();
        match section {
            "meshformat" => {
                let format = read_format(&mut fields)?;
                version = format.version;
                blocks = version4::Reader::new(version, format.size);
            }
            "physicalnames" => read_names(&mut fields, &mut cells.mesh)?,
            "entities" => blocks.read_entities(&mut fields)?,
            "partitionedentities" => blocks.read_partitions(&mut fields)?,
            "nodes" if version >= 4.0 => blocks.read_nodes(&mut fields, &mut cells)?,
            "elements" if version >= 4.0 => blocks.read_elements(&mut fields, &mut cells)?,
            "nodes" | "nod" | "noe" => version2::read_nodes(&mut fields, &mut cells, false)?,
            "parametricnodes" => version2::read_nodes(&mut fields, &mut cells, true)?,
            "elements" => version2::read_elements(&mut fields, &mut cells)?,
            "elm" => version2::read_version1_elements(&mut fields, &mut cells)?,
            _ => {
                fields.skip_past(format!("$end{section}").as_bytes());
                continue;
            }
        }
        let end = fields.expect_word(&format!("the end of {word}"))?;
        if !end.to_ascii_lowercase().starts_with("$end") {
            return Err(fields.error(format_args!(
                "{word} has more than it declares: found {}",
                quoted(end)
            )));
        }
    }
    Ok(cells.finish())
}

/// Also sets `fields` to the file's encoding.
fn read_format(fields: &mut Fields) -> Result<Format> {
    let version = fields.number("the version")?;
    let is_binary = fields.number("the file type")? != 0.0;
    let size = if fields.number("the data size")? == 4.0 {
        4
    } else {
        8
    };
    if !(1.0..5.0).contains(&version) || version.floor() == 3.0 {
        return Err(fields.error(format_args!(
            "it has Gmsh's format {version}; save it as 2.2 or 4.1"
        )));
    }
    if is_binary {
        fields.line();
        // A binary file holds the number 1 here, to show its byte order.
        let one = fields.take(4, "the byte order")?;
        let is_little = INT.decode(one, ByteOrder::Little) == 1.0;
        fields.binary = Some(if is_little {
            ByteOrder::Little
        } else {
            ByteOrder::Big
        });
    }
    Ok(Format {
        version,
        size: Scalar::Unsigned(size),
    })
}

fn read_names(fields: &mut Fields, mesh: &mut RawMesh) -> Result<()> {
    for _ in 0..fields.text_count("names")? {
        // Version 2.0 gives no dimension.
        let first = fields.number("a group's dimension")?;
        let has_dimension = fields.peek().is_some_and(|word| !word.starts_with('"'));
        let dimension = if has_dimension {
            first
        } else {
            f64::from(REGION)
        };
        let tag = if has_dimension {
            fields.number("a group's tag")?
        } else {
            first
        };
        let line = fields.line();
        let name = line
            .split_once('"')
            .and_then(|(_, rest)| rest.rsplit_once('"'))
            .map_or(&*line, |(name, _)| name);
        mesh.tag_names
            .push(TagName::new(name, dimension as u8, tag as Tag));
    }
    Ok(())
}
