//! PLY's syntax: the header, and the tables of numbers that it describes.

use crate::error::Result;
use crate::io::fields::{ByteOrder, DOUBLE, FLOAT, Fields, Scalar};
use crate::io::text::quoted;

#[derive(Default)]
pub(super) struct Header {
    /// Their records are still to be read.
    pub elements: Vec<Element>,
    /// The names of the textures, which MeshLab puts in comments.
    pub textures: Vec<String>,
}

/// A table, such as the vertices or the faces. It has `count` records, and a column for each property.
pub(super) struct Element {
    pub name: String,
    pub count: usize,
    properties: Vec<Property>,
}

/// A column, which holds a number or a list of numbers for each record.
pub(super) struct Property {
    name: String,
    pub kind: Scalar,
    /// How a list's length is stored, or `None` if this is not a list.
    length: Option<Scalar>,
    /// Every record's numbers, one record after another.
    pub values: Vec<f64>,
    /// For a list, where each record's numbers end in `values`.
    ends: Vec<usize>,
}

impl Header {
    /// Leaves `fields` at the first record, and set to the records' encoding.
    pub fn read(fields: &mut Fields) -> Result<Self> {
        let mut header = Self::default();
        let mut binary = None;
        loop {
            match lower_case_word(fields, "`end_header`")?.as_str() {
                "ply" => {}
                "format" => binary = read_format(fields)?,
                "element" => header.elements.push(Element::read_declaration(fields)?),
                "property" => {
                    let property = Property::read_declaration(fields)?;
                    let Some(element) = header.elements.last_mut() else {
                        return Err(fields.error("a property comes before any element"));
                    };
                    element.properties.push(property);
                }
                "end_header" => {
                    fields.line();
                    fields.binary = binary;
                    return Ok(header);
                }
                // Any other line is taken for a comment.
                _ => {
                    let line = fields.line();
                    let (key, name) = line.split_once([' ', '\t']).unwrap_or_default();
                    if key.eq_ignore_ascii_case("texturefile") {
                        header.textures.push(name.trim().to_owned());
                    }
                }
            }
        }
    }
}

impl Element {
    fn read_declaration(fields: &mut Fields) -> Result<Self> {
        let name = lower_case_word(fields, "an element's name")?;
        let count = fields.text_count(&format!("of the element {}", quoted(&name)))?;
        Ok(Self {
            name,
            count,
            properties: Vec::new(),
        })
    }

    pub fn read_records(&mut self, fields: &mut Fields) -> Result<()> {
        // Records with no properties take no bytes, so counting through them would only waste time.
        if self.properties.is_empty() {
            return Ok(());
        }
        let what = format!("a number of a {}", quoted(&self.name));
        for _ in 0..self.count {
            for property in &mut self.properties {
                property.read_record(fields, &what)?;
            }
        }
        Ok(())
    }

    /// The property of this name that has one number for each record.
    pub fn column(&self, name: &str) -> Option<&Property> {
        self.properties
            .iter()
            .find(|property| property.name == name && property.length.is_none())
    }

    /// The property of this name that has a list for each record.
    pub fn list_column(&self, name: &str) -> Option<&Property> {
        self.properties
            .iter()
            .find(|property| property.name == name && property.length.is_some())
    }

    /// The first of these sets of columns that the element has in full.
    pub fn columns<const N: usize>(&self, choices: &[[&str; N]]) -> Option<[&Property; N]> {
        let all = |names: &[&str; N]| {
            names
                .iter()
                .map(|name| self.column(name))
                .collect::<Option<Vec<_>>>()
        };
        choices.iter().find_map(all)?.try_into().ok()
    }
}

impl Property {
    fn read_declaration(fields: &mut Fields) -> Result<Self> {
        let length = if fields.accept("list") {
            Some(read_type(fields)?)
        } else {
            None
        };
        let kind = read_type(fields)?;
        let name = lower_case_word(fields, "a property's name")?;
        Ok(Self {
            name,
            kind,
            length,
            values: Vec::new(),
            ends: Vec::new(),
        })
    }

    fn read_record(&mut self, fields: &mut Fields, what: &str) -> Result<()> {
        let Some(length) = self.length else {
            self.values.push(fields.value(self.kind, what)?);
            return Ok(());
        };
        for _ in 0..fields.count(length, "items in a list")? {
            self.values.push(fields.value(self.kind, what)?);
        }
        self.ends.push(self.values.len());
        Ok(())
    }

    /// One record's numbers.
    pub fn list(&self, record: usize) -> &[f64] {
        debug_assert!(self.length.is_some(), "the property is not a list");
        let start = if record == 0 {
            0
        } else {
            self.ends[record - 1]
        };
        &self.values[start..self.ends[record]]
    }
}

fn lower_case_word(fields: &mut Fields, what: &str) -> Result<String> {
    Ok(fields.expect_word(what)?.to_ascii_lowercase())
}

/// The records' byte order, or `None` if they are text.
fn read_format(fields: &mut Fields) -> Result<Option<ByteOrder>> {
    let binary = match lower_case_word(fields, "the format")?.as_str() {
        "ascii" => None,
        "binary_little_endian" => Some(ByteOrder::Little),
        "binary_big_endian" => Some(ByteOrder::Big),
        other => return Err(fields.error(format_args!("{} is not a known format", quoted(other)))),
    };
    fields.line();
    Ok(binary)
}

fn read_type(fields: &mut Fields) -> Result<Scalar> {
    let name = lower_case_word(fields, "a type")?;
    let size = match name.trim_start_matches('u') {
        "float" | "float32" => return Ok(FLOAT),
        "double" | "float64" => return Ok(DOUBLE),
        "char" | "int8" => 1,
        "short" | "int16" => 2,
        "int" | "int32" => 4,
        "int64" => 8,
        _ => {
            return Err(fields.error(format_args!(
                "{} is not a known type of number",
                quoted(&name)
            )));
        }
    };
    Ok(if name.starts_with('u') {
        Scalar::Unsigned(size)
    } else {
        Scalar::Signed(size)
    })
}
