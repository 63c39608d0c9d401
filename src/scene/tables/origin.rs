//! The keys of a saved `[[body]]` that say what it was made from.

use glam::DAffine3;

use super::source::Source;
use super::values::{Numbers, Vector};
use crate::error::{Error, Result, ensure};
use crate::scene::origin::Origin;

pub(super) struct OriginKeys<'a> {
    pub source: Option<&'a str>,
    pub source_placement: Option<&'a [Vector]>,
    pub original: Option<&'a str>,
    pub original_placement: Option<&'a [Vector]>,
}

impl OriginKeys<'_> {
    /// Fails if a key is given without the one that it depends on.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.source_placement.is_none() || self.source.is_some(),
            "`source_placement` needs a `source`"
        );
        ensure!(
            self.original.is_none() || self.source.is_some(),
            "`original` needs a `source`"
        );
        ensure!(
            self.original_placement.is_none() || self.original.is_some(),
            "`original_placement` needs an `original`"
        );
        Ok(())
    }

    pub fn load(&self, source: &Source) -> Result<Option<Origin>> {
        let Some(name) = self.source else {
            return Ok(None);
        };
        let mut origin = load_placed("source", name, self.source_placement, source)?;
        if let Some(name) = self.original {
            let original = load_placed("original", name, self.original_placement, source)?;
            origin.original = Some(Box::new(original));
        }
        Ok(Some(origin))
    }
}

/// Loads the file that a key names, with the placement that goes with that key.
fn load_placed(
    key: &str,
    name: &str,
    columns: Option<&[Vector]>,
    source: &Source,
) -> Result<Origin> {
    let mut origin = source
        .origin(name)
        .map_err(|error| error.at(format_args!("`{key}`")))?;
    if let Some(columns) = columns {
        origin.placement = read_placement(key, columns)?;
    }
    Ok(origin)
}

/// A placement is written as a matrix, since angles would not come back to the last digit.
fn read_placement(key: &str, columns: &[Vector]) -> Result<DAffine3> {
    let &[x, y, z, translation] = columns else {
        return Err(Error::invalid(format_args!(
            "`{key}_placement` needs four vectors, three axes and a position, not {}",
            columns.len()
        )));
    };
    let placement = DAffine3::from_cols(x.into(), y.into(), z.into(), translation.into());
    ensure!(
        placement.matrix3.determinant().is_normal(),
        "the axes of `{key}_placement` must not flatten the {key}"
    );
    Ok(placement)
}

pub(super) fn columns_of(placement: DAffine3) -> Vec<Vector> {
    placement.to_cols_array_2d().map(Numbers).to_vec()
}
