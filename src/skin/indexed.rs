//! A skin as shared vertices and indices.

use std::ops::Range;

use glam::Vec3A;

use super::look::Tangents;
use super::rebuild::Skin;
use super::revision::{SkinChange, SkinRevision};
use super::vertex::Vertex;
use crate::mesh::Blend;

/// A [`Skin`]'s triangles as shared vertices and indices, kept up to date by [`update`](Self::update).
///
/// Corners share a vertex if they are in one smoothing group, and have the same UV, colour and
/// tangent sign. None of that depends on the pose, so the indices hold until the next
/// [`SkinChange::Layout`]. With flat shading each triangle has a normal of its own, and shares nothing.
///
/// `vertices()[indices()[i]]` equals the skin's vertex `i`, but for one thing. Where the skin's
/// [tangents](Skin::tangents) are each face's own, a shared vertex has their mean, weighted by angle.
///
/// ```
/// use tetskin::{IndexedSkin, Scene, SkinChange};
///
/// let mut scene = Scene::open("cube")?;
/// let mut indexed = IndexedSkin::default();
/// for _ in 0..3 {
///     scene.step();
///     let (_, skin) = scene.rebuild_skins().next().unwrap();
///     let change = indexed.update(skin);
///     if change >= SkinChange::Layout {
///         println!("upload {} indices", indexed.indices().len());
///     }
///     if change >= SkinChange::Vertices {
///         println!("upload {} vertices", indexed.vertices().len());
///     }
///     assert_eq!(indexed.indices().len(), skin.vertices().len());
/// }
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct IndexedSkin {
    /// That of the skin at the last update.
    revision: SkinRevision,
    vertices: Vec<Vertex>,
    /// The vertex of each wedge.
    indices: Vec<u32>,
    exposed: Range<usize>,
    /// One for each vertex.
    blends: Vec<Blend>,
    /// For each vertex, the first wedge that has it, from which it is copied.
    first_wedges: Vec<u32>,
    /// One for each vertex. It is kept so that a frame allocates nothing.
    tangent_sums: Vec<Vec3A>,
}

impl IndexedSkin {
    /// Follows the skin as it was last rebuilt, and says what changed since the last update. It
    /// allocates only if that is the layout.
    pub fn update(&mut self, skin: &Skin) -> SkinChange {
        let change = skin.change_since(self.revision);
        if change >= SkinChange::Layout {
            self.lay_out(skin);
        }
        if change >= SkinChange::Vertices {
            self.copy_vertices(skin);
            self.average_tangents(skin);
        }
        self.revision = skin.revision();
        change
    }

    /// The shared vertices, in the order in which the indices first use them.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three for each of the skin's triangles, in the same order, anticlockwise from outside.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The range of [`indices`](Self::indices) that has the faces that cuts exposed, which are the last.
    pub fn exposed(&self) -> Range<usize> {
        self.exposed.clone()
    }

    /// For each vertex, the particles that it comes from: one, or up to three where a surface ring has
    /// divided a face. They change only with the layout.
    ///
    /// ```
    /// # use tetskin::{mesh::BoxBuilder, *};
    /// # let body = Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?;
    /// # let mut skin = Skin::default();
    /// # let mut indexed = IndexedSkin::default();
    /// skin.rebuild(&body);
    /// indexed.update(&skin);
    /// // A value of your own for each particle, brought to the vertices.
    /// let heat = vec![37.0; body.positions().len()];
    /// for blend in indexed.blends() {
    ///     let value: f64 = blend.parents().iter().map(|(particle, share)| heat[particle.index()] * share).sum();
    ///     assert_eq!(value, 37.0);
    /// }
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn blends(&self) -> &[Blend] {
        &self.blends
    }

    /// Decides which wedges share a vertex, and makes room for the vertices.
    fn lay_out(&mut self, skin: &Skin) {
        self.indices.clear();
        self.first_wedges.clear();
        if skin.smooth_wedges().is_empty() {
            self.indices.extend(0..skin.vertices().len() as u32);
            self.first_wedges.extend(&self.indices);
        } else {
            self.weld(skin);
        }
        debug_assert_eq!(self.indices.len(), skin.vertices().len());

        self.exposed = skin.exposed();
        self.blends.clear();
        let wedges = self.first_wedges.iter();
        self.blends
            .extend(wedges.map(|&wedge| skin.blend(wedge as usize)));
        self.vertices
            .resize(self.first_wedges.len(), Vertex::default());
        self.tangent_sums
            .resize(self.first_wedges.len(), Vec3A::ZERO);
    }

    /// Gives each wedge the vertex of an earlier one that it will always equal, or else a new one.
    ///
    /// The wedges of a smoothing group are at one point, and are all exposed or all not. So they have
    /// one position, normal, rest position and depth, and only the other attributes are compared.
    fn weld(&mut self, skin: &Skin) {
        let wedges = skin.vertices();
        // An overlay's colours change with the pose, but are the same for all wedges at a point.
        let has_overlay = skin.has_overlay();
        let can_share = |a: &Vertex, b: &Vertex| {
            a.uv == b.uv && a.tangent[3] == b.tangent[3] && (has_overlay || a.color == b.color)
        };
        let groups = skin
            .smoother()
            .split_groups(|a, b| can_share(&wedges[a], &wedges[b]));
        self.indices = groups.of_wedge;
        self.first_wedges = groups.first_wedges;
    }

    fn copy_vertices(&mut self, skin: &Skin) {
        for (vertex, &wedge) in self.vertices.iter_mut().zip(&self.first_wedges) {
            *vertex = skin.vertices()[wedge as usize];
        }
    }

    /// Turns each vertex's tangent to the mean of its wedges'. With flat shading it has only one,
    /// and MikkTSpace's are all the same.
    fn average_tangents(&mut self, skin: &Skin) {
        if skin.smooth_wedges().is_empty() || skin.tangents() == Tangents::MikkTSpace {
            return;
        }
        self.tangent_sums.fill(Vec3A::ZERO);
        let wedges = skin.vertices().iter().zip(skin.smooth_wedges());
        for ((wedge, smoothing), &index) in wedges.zip(&self.indices) {
            self.tangent_sums[index as usize] +=
                Vec3A::from_slice(&wedge.tangent) * smoothing.angle;
        }
        for (vertex, sum) in self.vertices.iter_mut().zip(&self.tangent_sums) {
            // Where they cancel, as they may around a pole, the first wedge's tangent stays.
            if let Some(mean) = sum.try_normalize() {
                mean.write_to_slice(&mut vertex.tangent);
            }
        }
    }
}
