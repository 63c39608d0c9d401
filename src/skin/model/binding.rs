//! All that is worked out once, when a model is bound to a body's uncut mesh.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::anchors::Anchors;
use super::deform::Attachment;
use super::divided::DividedModel;
use crate::error::{Result, ensure};
use crate::mesh::{ParticleId, TetMesh};
use crate::meshing::SolidModel;
use crate::sim::RestMetrics;
use crate::skin::DepthGrid;
use crate::surface::{PlacedTree, Surface};

/// In edges of the tets: a triangle with a longer side is divided, since it bends only at its corners.
const LONGEST_EDGE: f64 = 0.7;
/// In edges: an anchor that is further than this from its point is worth a warning.
const NOTABLE_OFFSET: f64 = 0.5;
/// There is no warning unless more than this share of the points are so far from their anchors.
const NOTABLE_SHARE: f64 = 0.01;
/// A model that is more than this many times the size of its body is in other units.
const MAX_SIZE_RATIO: f64 = 4.0;

#[derive(Debug)]
pub(crate) struct Binding {
    /// In the body's rest shape.
    pub model: Surface,
    /// The mesh that it was bound to. Cuts may have taken some of that away since.
    pub uncut: TetMesh,
    pub depths: Arc<DepthGrid>,
    pub warnings: Vec<String>,
    pub(super) divided: DividedModel,
    /// One for each point.
    pub(super) anchors: Vec<DVec3>,
    pub(super) point_tree: PlacedTree,
    pub(super) triangle_tree: PlacedTree,
    /// The triangles that pass outside the tets.
    pub(super) leaving: Vec<u32>,
    /// The inside of the anchored model.
    pub(super) solid: SolidModel,
    /// Rest positions are measured from here, so that single precision is enough.
    pub(super) center: DVec3,
}

impl Binding {
    /// Also gives the solid that the model stands for.
    pub(super) fn new(
        model: &Surface,
        uncut: TetMesh,
        metrics: RestMetrics,
    ) -> Result<(Self, SolidModel)> {
        check_placement(model, &uncut)?;
        let divided = DividedModel::new(model, LONGEST_EDGE * metrics.edge);
        let measure_model = || {
            let solid = SolidModel::new(divided.triangles_at(&divided.points));
            let depths = DepthGrid::of_model(&solid, &uncut, metrics.edge);
            (solid, depths)
        };
        let anchor_model = || Anchors::new(&divided, &uncut, metrics.edge);
        let ((true_solid, depths), anchors) = rayon::join(measure_model, anchor_model);
        let solid = true_solid.moved(&divided.points, &anchors.points);
        let binding = Self {
            model: model.clone(),
            depths: Arc::new(depths),
            warnings: Vec::from_iter(offset_warning(&divided, &anchors, metrics.edge)),
            divided,
            point_tree: PlacedTree::new(anchors.points.len(), |point| [anchors.points[point]]),
            anchors: anchors.points,
            triangle_tree: anchors.tree,
            leaving: anchors.leaving,
            solid,
            center: uncut.bounds().center(),
            uncut,
        };
        Ok((binding, true_solid))
    }

    /// The model's materials as they are drawn, with no vertices.
    #[cfg(feature = "render")]
    pub fn parts(&self) -> &[crate::skin::Part] {
        &self.divided.parts
    }

    /// A triangle's anchors.
    pub(super) fn anchored(&self, triangle: u32) -> [DVec3; 3] {
        let points = self.divided.points_of(triangle as usize);
        points.map(|point| self.anchors[point])
    }

    /// From a point's anchor to the point.
    pub(super) fn offset(&self, point: usize) -> DVec3 {
        self.divided.points[point] - self.anchors[point]
    }

    pub(super) fn attach(
        &self,
        weights: impl IntoIterator<Item = (ParticleId, f64)>,
        anchor: DVec3,
        offset: DVec3,
    ) -> Attachment {
        Attachment::new(weights, anchor - self.center, offset)
    }

    pub(super) fn depth_at(&self, rest: Vec3) -> f32 {
        self.depths.sample(rest.as_dvec3()).max(0.0)
    }

    /// An estimate, without the textures.
    pub fn heap_bytes(&self) -> usize {
        /// For the triangle itself, its trees and its copy in the solid.
        const BYTES_PER_TRIANGLE: usize = 250;
        size_of_val(&self.model.triangles[..])
            + size_of_val(&self.model.shading[..])
            + size_of_val(&self.divided.vertices[..])
            + BYTES_PER_TRIANGLE * self.divided.triangles.len()
            + self.uncut.heap_bytes()
    }
}

fn check_placement(model: &Surface, mesh: &TetMesh) -> Result<()> {
    ensure!(mesh.tet_count() > 0, "the body has no tets to carry a skin");
    let own = model.bounds();
    let other = mesh.bounds();
    let ratio = own.size().length() / other.size().length();
    ensure!(
        own.meets(other) && ratio > 0.0 && ratio < MAX_SIZE_RATIO,
        "the model is not where the tets are: it runs from {:.3} to {:.3}, and they from {:.3} to \
         {:.3}. Export the two in the same units and axes",
        own.min,
        own.max,
        other.min,
        other.max
    );
    Ok(())
}

fn offset_warning(model: &DividedModel, anchors: &Anchors, edge: f64) -> Option<String> {
    let pairs = model.points.iter().zip(&anchors.points);
    let offsets = pairs.map(|(point, &anchor)| point.distance(anchor));
    let far = offsets.clone().filter(|&far| far > NOTABLE_OFFSET * edge);
    let share = far.count() as f64 / model.points.len() as f64;
    (share > NOTABLE_SHARE).then(|| {
        format!(
            "{:.0}% of the model is well outside the tets, by up to {:.2e} m. It follows the \
             nearest of them, and meets neither blades nor colliders",
            100.0 * share,
            offsets.fold(0.0, f64::max)
        )
    })
}
