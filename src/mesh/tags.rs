//! The numbers and names that mark parts of a mesh.

// The values of `TagName::dimension`.
pub(crate) const PARTICLES: u8 = 0;
pub(crate) const SURFACE: u8 = 2;
pub(crate) const REGION: u8 = 3;

/// A number that marks a region, a surface or some particles. 0 means none.
pub type Tag = i32;

/// What a file calls a tag. Each dimension has its own tags, so a surface and a region may share a number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TagName {
    /// The name.
    pub name: String,
    /// 3 for a region, 2 for a surface, and less for particles.
    pub dimension: u8,
    /// The number.
    pub tag: Tag,
}

impl TagName {
    pub(crate) fn new(name: &str, dimension: u8, tag: Tag) -> Self {
        Self {
            name: name.to_owned(),
            dimension,
            tag,
        }
    }
}
