//! The arrays of data in a legacy `.vtk`: knowing one by its header, and finding where it ends.

use super::attributes::{Array, Association, Numbers, Role};
use crate::error::{Error, Result, ensure};
use crate::io::fields::{DOUBLE, FLOAT, Fields, Scalar};
use crate::io::text::quoted;

const BYTE: Scalar = Scalar::Unsigned(1);

/// What an array's values are.
#[derive(Clone, Copy, PartialEq)]
enum Values {
    Numbers(Scalar),
    /// Bytes in a binary file, and from 0 to 1 in a text one.
    Colors,
    Bits,
    Strings,
}

impl Values {
    fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_lowercase() {
            "bit" => Some(Self::Bits),
            "string" | "utf8_string" => Some(Self::Strings),
            _ => scalar(name).map(Self::Numbers),
        }
    }
}

/// The type of number that has this name.
pub(super) fn scalar(name: &str) -> Option<Scalar> {
    let name = name.to_ascii_lowercase();
    let unsigned = name
        .strip_prefix("unsigned_")
        .or_else(|| name.strip_prefix("vtktypeu"));
    let size = match unsigned
        .or_else(|| name.strip_prefix("vtktype"))
        .unwrap_or(&name)
    {
        "float" | "float32" => return Some(FLOAT),
        "double" | "float64" => return Some(DOUBLE),
        "char" | "signed_char" | "int8" => 1,
        "short" | "int16" => 2,
        "int" | "int32" | "vtkidtype" => 4,
        "long" | "long_long" | "int64" => 8,
        _ => return None,
    };
    Some(if unsigned.is_some() {
        Scalar::Unsigned(size)
    } else {
        Scalar::Signed(size)
    })
}

pub(super) struct ArrayHeader {
    pub name: String,
    role: Role,
    values: Values,
    components: usize,
    tuples: usize,
}

impl ArrayHeader {
    /// The header of an array in a `FIELD`, from its line's first word and the rest of that line.
    pub fn of_field(name: &str, rest: &str) -> Option<Self> {
        let mut words = rest.split_whitespace();
        let components = words.next()?.parse().ok()?;
        let tuples = words.next()?.parse().ok()?;
        let values = Values::named(words.next()?)?;
        Some(Self {
            name: decoded(name),
            role: Role::Other,
            values,
            components,
            tuples,
        })
    }

    /// The header of an array that has a keyword of its own, such as `SCALARS`. `tuples` is its section's.
    pub fn of_attribute(keyword: &str, rest: &str, mut tuples: usize) -> Option<Self> {
        let keyword = keyword.to_ascii_lowercase();
        let mut words = rest.split_whitespace();
        let name = decoded(words.next()?);
        let mut components = match &*keyword {
            "scalars" | "global_ids" | "pedigree_ids" | "edge_flags" => 1,
            "vectors" | "normals" => 3,
            "tensors6" => 6,
            "tensors" => 9,
            "texture_coordinates" | "color_scalars" => words.next()?.parse().ok()?,
            "lookup_table" => {
                tuples = words.next()?.parse().ok()?;
                4
            }
            _ => return None,
        };
        let values = match &*keyword {
            "color_scalars" | "lookup_table" => Values::Colors,
            _ => Values::named(words.next()?)?,
        };
        if keyword == "scalars" {
            components = words.next().and_then(|word| word.parse().ok()).unwrap_or(1);
        }
        let role = match &*keyword {
            "scalars" | "color_scalars" => Role::Scalars,
            "normals" => Role::Normals,
            "texture_coordinates" => Role::Uvs,
            _ => Role::Other,
        };
        Some(Self {
            name,
            role,
            values,
            components,
            tuples,
        })
    }

    fn count(&self) -> usize {
        self.components.saturating_mul(self.tuples)
    }

    /// Moves from the line after the header to the end of the values, and returns where they start.
    /// An array that is shorter than it declares never takes the next one with it.
    pub fn pass_values<'a>(&self, fields: &mut Fields<'a>) -> Fields<'a> {
        // Scalars may name their table of colours first.
        if self.role == Role::Scalars
            && self.values != Values::Colors
            && fields.accept("lookup_table")
        {
            fields.line();
        }
        let start = fields.clone();
        let count = self.count();
        if fields.binary.is_none() {
            // Each value is on a line that is no header, or else is a word that is no keyword. So the
            // caller passes over them as it does over all that it does not know.
            return start;
        }
        let size = match self.values {
            Values::Numbers(kind) => count.saturating_mul(kind.size()),
            Values::Colors => count,
            Values::Bits => count.div_ceil(8),
            Values::Strings => size_of_strings(fields.rest(), count).unwrap_or(0),
        };
        if size <= fields.rest().len() {
            fields.take(size, "an array").ok();
        }
        start
    }

    /// The array whose values begin at `start`, if they are numbers.
    pub fn into_array(self, association: Association, start: Fields<'_>) -> Option<Array<'_>> {
        let (kind, numbers) = match self.values {
            Values::Colors | Values::Numbers(BYTE) => (BYTE, Numbers::Bytes),
            Values::Numbers(kind @ Scalar::Float(_)) => (kind, Numbers::Reals),
            Values::Numbers(kind) => (kind, Numbers::Integers),
            Values::Bits | Values::Strings => return None,
        };
        Some(Array {
            association,
            name: self.name.clone(),
            role: self.role,
            numbers,
            components: self.components,
            decode: Box::new(move |count| {
                let locate = |error: Error| error.at(format_args!("array {}", quoted(&self.name)));
                self.decode(start.clone(), kind, count).map_err(locate)
            }),
        })
    }

    fn decode(&self, mut fields: Fields, kind: Scalar, count: usize) -> Result<Vec<f64>> {
        ensure!(
            self.count() == count,
            "it has {} values where {count} are needed",
            self.count()
        );
        let mut values = fields.values(kind, count, "a number")?;
        if self.values == Values::Colors && fields.binary.is_none() {
            for value in &mut values {
                *value *= f64::from(u8::MAX);
            }
        }
        Ok(values)
    }
}

/// A name has `%20` for a space, and so on.
fn decoded(name: &str) -> String {
    percent_encoding::percent_decode_str(name)
        .decode_utf8_lossy()
        .into_owned()
}

/// How many bytes so many binary strings take. Each follows its length, whose top two bits say how wide the length is.
fn size_of_strings(bytes: &[u8], count: usize) -> Option<usize> {
    let mut rest = bytes;
    for _ in 0..count {
        let first = *rest.first()?;
        let width = 8 >> (first >> 6);
        let append = |length: usize, &byte: &u8| length << 8 | usize::from(byte);
        let length = rest.split_off(..width)?[1..]
            .iter()
            .fold(usize::from(first & 0b0011_1111), append);
        rest.split_off(..length)?;
    }
    Some(bytes.len() - rest.len())
}
