//! The terms in which the mesh is changed: vertices, edges, cells, and patches of cells.

pub(super) type Vertex = u32;
pub(super) type Edge = [Vertex; 2];
/// A tet, or a triangle of the skin.
pub(super) type CellId = u32;

/// The fourth corner of every cell of the skin. It has no position.
pub(super) const OUTSIDE: Vertex = Vertex::MAX;

/// Cells to take out, and those that fill their place.
#[derive(Default)]
pub(super) struct Patch {
    pub old: Vec<CellId>,
    pub new: Vec<[Vertex; 4]>,
}

/// What a change must keep to. Where a patch is past a limit already, it need only get no worse.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The least quality of a tet.
    pub quality: f64,
    /// The greatest distance of a sample from the skin.
    pub error: f64,
}

impl Limits {
    pub fn with_quality(self, quality: f64) -> Self {
        Self { quality, ..self }
    }
}

/// The same cell, with the same orientation, with this corner last.
pub(super) fn with_last([a, b, c, d]: [Vertex; 4], last: Vertex) -> [Vertex; 4] {
    match last {
        _ if last == a => [d, c, b, a],
        _ if last == b => [c, d, a, b],
        _ if last == c => [b, a, d, c],
        _ => [a, b, c, d],
    }
}

pub(super) fn with_corner_replaced(corners: [Vertex; 4], old: Vertex, new: Vertex) -> [Vertex; 4] {
    corners.map(|corner| if corner == old { new } else { corner })
}

/// The cell of skin that covers the face of a tet that is opposite `apex`.
pub(super) fn skin_opposite(tet: [Vertex; 4], apex: Vertex) -> [Vertex; 4] {
    let [a, b, c, _] = with_last(tet, apex);
    [b, a, c, OUTSIDE]
}
