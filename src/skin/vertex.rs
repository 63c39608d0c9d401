//! The vertex that a skin is made of.

use bytemuck::{Pod, Zeroable};

/// A corner of a triangle. In a [`Skin`](crate::Skin), triangles are three in a row, anticlockwise from outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// Where it is now.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// The way that u grows, and the sign that makes normal × tangent the way of v.
    /// [`Skin::tangents`](crate::Skin::tangents) says whether it is the face's own, or MikkTSpace's.
    pub tangent: [f32; 4],
    /// (0, 0) is the image's lower left corner.
    pub uv: [f32; 2],
    /// Linear RGBA, to multiply the texture. On an exposed face it is the region's colour, and alpha
    /// is 0 where the region has none.
    pub color: [f32; 4],
    /// Where it is in the rest shape.
    pub rest: [f32; 3],
    /// Metres below the uncut skin, at rest.
    pub depth: f32,
}
