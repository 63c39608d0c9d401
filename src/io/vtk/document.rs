//! The XML of a `.vtu` or a `.vtp`: which arrays it has, and how they are stored.

use std::cell::Cell;
use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::error::{Error, Result};
use crate::io::text::decode_text;
use crate::limits::XML_DEPTH;
use crate::mesh::distinct;

#[derive(Default)]
pub(super) struct Attributes(HashMap<String, String>);

impl Attributes {
    fn of(element: &BytesStart) -> Self {
        let pairs = element.attributes().flatten();
        Self(
            pairs
                .map(|a| (a.key.as_ref().to_owned(), a.value.trim().to_owned()))
                .collect(),
        )
    }

    /// An attribute's value, or an empty string if it is absent.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn count(&self, name: &str) -> Result<usize> {
        let value = self.get(name);
        value
            .parse()
            .map_err(|_| Error::invalid(format_args!("{name} should be a count, not {value:?}")))
    }
}

pub(super) struct DataArray {
    /// The element around it, such as `Points` or `CellData`.
    pub section: String,
    pub attributes: Attributes,
    pub text: String,
    pub line: usize,
}

/// The XML of a part of the dataset that has its own points and cells.
pub(super) struct PieceElement {
    pub attributes: Attributes,
    /// The attributes of `PointData` and `CellData`, by those names.
    pub sections: HashMap<String, Attributes>,
    pub arrays: Vec<DataArray>,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct Document<'a> {
    pub root: Attributes,
    pub pieces: Vec<PieceElement>,
    /// The arrays that come before any piece, and describe the whole grid.
    pub fields: Vec<DataArray>,
    /// The block of data at the end of the file, which arrays point into by their offsets.
    pub appended: &'a [u8],
    pub appended_is_base64: bool,
    /// Where the arrays start in it, in rising order.
    pub offsets: Vec<usize>,
    /// How many binary numbers have been decoded. They are limited because, unlike text, they can far outgrow the file.
    pub numbers_decoded: Cell<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        // Raw appended data is not XML, so the parser never sees it.
        let marker = appended_data_marker(bytes);
        let appended = marker.map_or(&[][..], |at| &bytes[at + 1..]);
        let xml = &bytes[..marker.unwrap_or(bytes.len())];
        let mut document = Self {
            appended,
            ..Self::default()
        };
        document.read_elements(&decode_text(xml))?;
        let of_pieces = document.pieces.iter().flat_map(|piece| &piece.arrays);
        let offset = |array: &DataArray| array.attributes.get("offset").parse().ok();
        document.offsets = distinct(of_pieces.chain(&document.fields).filter_map(offset));
        Ok(document)
    }

    /// The list that an array at the parser's position belongs to.
    fn open_arrays(&mut self) -> &mut Vec<DataArray> {
        self.pieces
            .last_mut()
            .map_or(&mut self.fields, |piece| &mut piece.arrays)
    }

    fn read_elements(&mut self, xml: &str) -> Result<()> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        // The names of the elements that the parser is inside, outermost first.
        let mut open: Vec<String> = Vec::new();
        let mut line = 1;
        // The line breaks before this byte have been counted.
        let mut counted = 0;
        loop {
            let event = reader.read_event();
            let position = (reader.buffer_position() as usize).clamp(counted, xml.len());
            let passed = &xml.as_bytes()[counted..position];
            line += passed.iter().filter(|&&byte| byte == b'\n').count();
            counted = position;

            let event = event.map_err(|cause| {
                Error::invalid(format_args!("the XML is damaged or cut short: {cause}"))
                    .caused_by(cause)
                    .at_line(line)
            })?;
            match event {
                Event::Start(element) => {
                    let name = element.name().as_ref().to_owned();
                    let attributes = Attributes::of(&element);
                    if name == "AppendedData" {
                        self.appended_is_base64 = attributes.get("encoding") == "base64";
                        return Ok(());
                    }
                    let parent = open.last().map_or("", String::as_str);
                    self.add_element(&name, attributes, parent, line);
                    open.push(name);
                    XML_DEPTH
                        .check(open.len())
                        .map_err(|error| error.at_line(line))?;
                }
                Event::Text(text) if open.last().is_some_and(|name| name == "DataArray") => {
                    if let Some(array) = self.open_arrays().last_mut() {
                        array.text.push_str(&text);
                    }
                }
                Event::End(_) => {
                    open.pop();
                }
                Event::Eof => {
                    let Some(name) = open.last() else {
                        return Ok(());
                    };
                    let cause = format!("the file is cut short inside <{name}>");
                    return Err(Error::invalid(cause).at_line(line));
                }
                _ => {}
            }
        }
    }

    fn add_element(&mut self, name: &str, attributes: Attributes, parent: &str, line: usize) {
        match name {
            "VTKFile" => self.root = attributes,
            "Piece" => self.pieces.push(PieceElement {
                attributes,
                sections: HashMap::new(),
                arrays: Vec::new(),
                line,
            }),
            "PointData" | "CellData" => {
                if let Some(piece) = self.pieces.last_mut() {
                    piece.sections.insert(name.to_owned(), attributes);
                }
            }
            // Arrays of strings have the shorter name.
            "DataArray" | "Array" => self.open_arrays().push(DataArray {
                section: parent.to_owned(),
                attributes,
                text: String::new(),
                line,
            }),
            _ => {}
        }
    }
}

/// The position of the underscore that the appended data follows.
fn appended_data_marker(bytes: &[u8]) -> Option<usize> {
    let find = |from: usize, needle: &[u8]| {
        let mut windows = bytes[from..].windows(needle.len());
        Some(from + windows.position(|window| window == needle)?)
    };
    let tag_start = find(0, b"<AppendedData")?;
    let tag_end = find(tag_start, b">")?;
    find(tag_end, b"_")
}
