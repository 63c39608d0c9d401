//! The XML of a `.vtu`: which arrays it has, and how they are stored.

use std::cell::Cell;
use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::error::ensure;
use crate::limits::XML_DEPTH;
use crate::{Error, Result};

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

    /// Empty if it is absent.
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

pub(super) struct Piece {
    pub attributes: Attributes,
    pub arrays: Vec<DataArray>,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct Document<'a> {
    pub root: Attributes,
    pub pieces: Vec<Piece>,
    /// The arrays that come before any piece, and describe the whole grid.
    pub fields: Vec<DataArray>,
    pub appended: &'a [u8],
    pub appended_is_base64: bool,
    /// So far. Binary arrays, unlike text, can be far larger than the file.
    pub numbers_decoded: Cell<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        // Raw appended data is not XML, so the parser never sees it.
        let find = |from: usize, needle: &[u8]| {
            Some(
                from + bytes[from..]
                    .windows(needle.len())
                    .position(|w| w == needle)?,
            )
        };
        let data_start = find(0, b"<AppendedData").and_then(|tag| find(find(tag, b">")?, b"_"));
        let appended = data_start.map_or(&[][..], |at| &bytes[at + 1..]);
        let mut document = Self {
            appended,
            ..Self::default()
        };
        document.read_elements(&crate::io::decode_text(
            &bytes[..data_start.unwrap_or(bytes.len())],
        ))?;
        let kind = document.root.get("type");
        ensure!(
            kind == "UnstructuredGrid",
            "it is a VTK file of type {kind:?}; tets need an UnstructuredGrid"
        );
        Ok(document)
    }

    fn open_arrays(&mut self) -> &mut Vec<DataArray> {
        self.pieces
            .last_mut()
            .map_or(&mut self.fields, |piece| &mut piece.arrays)
    }

    fn read_elements(&mut self, xml: &str) -> Result<()> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<String> = Vec::new();
        let (mut line, mut counted) = (1, 0);
        loop {
            let event = reader.read_event();
            let position = (reader.buffer_position() as usize).clamp(counted, xml.len());
            line += xml.as_bytes()[counted..position]
                .iter()
                .filter(|&&byte| byte == b'\n')
                .count();
            counted = position;
            match event.map_err(|cause| {
                Error::invalid(format_args!("the XML is damaged or cut short: {cause}"))
                    .at_line(line)
            })? {
                Event::Start(element) => {
                    let (name, attributes) =
                        (element.name().as_ref().to_owned(), Attributes::of(&element));
                    match name.as_str() {
                        "VTKFile" => self.root = attributes,
                        "Piece" => self.pieces.push(Piece {
                            attributes,
                            arrays: Vec::new(),
                            line,
                        }),
                        "DataArray" => {
                            let section = open.last().cloned().unwrap_or_default();
                            self.open_arrays().push(DataArray {
                                section,
                                attributes,
                                text: String::new(),
                                line,
                            });
                        }
                        "AppendedData" => {
                            self.appended_is_base64 = attributes.get("encoding") == "base64";
                            return Ok(());
                        }
                        _ => {}
                    }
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
                Event::End(_) => drop(open.pop()),
                Event::Eof => {
                    let unclosed = open
                        .last()
                        .map(|name| format!("the file is cut short inside <{name}>"));
                    return unclosed
                        .map_or(Ok(()), |cause| Err(Error::invalid(cause).at_line(line)));
                }
                _ => {}
            }
        }
    }
}
