//! The model's skin as a program sees it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::binding::Binding;
use super::corrections::Corrections;
use super::deform::Transforms;
use super::divided::Source;
use super::fit;
use super::grooves::Grooves;
use super::layout::{Layout, MaterialRange};
use crate::error::Result;
use crate::mesh::geometry::{area_vector, blend, closest_weights, ray_triangle};
use crate::mesh::{Revision, Tag, TetMesh};
use crate::ring::Ring;
use crate::sim::{Body, Hit, Ray};
use crate::skin::{Look, SkinChange, SkinRevision, Vertex};
use crate::surface::Surface;

/// A model's own triangles, moved by a body's tets and cut with them.
///
/// It has the model's normals, UVs, colours and materials at full resolution, however few the tets
/// are. Cuts are closed by *caps*, which fill the model's own section.
///
/// ```no_run
/// use tetskin::{Body, Look, Material, ModelSkin, World, io, meshing};
///
/// let model = io::load_surface("fox.glb")?;
/// let cage = meshing::tetrahedralize(&model, &meshing::Options::cage(3000))?.mesh;
/// let mut body = Body::new(cage, Material::default())?;
/// let mut skin = ModelSkin::bind(&model, &mut body)?;
///
/// let mut world = World::default();
/// let id = world.add(body);
/// world.step();
/// skin.rebuild(world.body(id), &Look::default());
/// for material in skin.materials() {
///     println!("draw indices {:?} with {}", material.indices, material.name);
/// }
/// println!("draw indices {:?} with the inside", skin.exposed());
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelSkin {
    binding: Arc<Binding>,
    layout: Layout,
    transforms: Transforms,
    /// `None` if the model has no rig.
    corrections: Option<Corrections>,
    /// `None` if no surface ring deforms it.
    grooves: Option<Grooves>,
    /// What the layout was made from.
    mesh: Option<Revision>,
    region_colors: BTreeMap<Tag, [f32; 3]>,
    rings: Vec<Ring>,
    pose: Option<Revision>,
    revision: SkinRevision,
}

impl ModelSkin {
    /// Puts a model on a body, in whose rest shape it must lie. The body then weighs what the model
    /// does, and meets the floor, colliders and other bodies at the model's surface. It takes the
    /// model's [rig](Body::bind_rig), if there is one.
    ///
    /// It works best on a [cage](crate::meshing::Options::cage). What is outside the tets follows the
    /// nearest of them. Fails if the model is nowhere near the body, or many times its size.
    pub fn bind(model: &Surface, body: &mut Body) -> Result<Self> {
        let metrics = body.rest_metrics();
        let (binding, solid) = Binding::new(model, body.mesh().clone(), metrics)?;
        body.set_skin_fit(fit::measure(&solid, body.mesh(), metrics.edge))?;
        if model.rig().is_some() {
            body.bind_rig(model)?;
        }
        Ok(Self::of(Arc::new(binding)))
    }

    /// For a body that was saved with its fit, and may have been cut since it was `uncut`.
    pub(crate) fn bind_again(model: &Surface, uncut: TetMesh, body: &Body) -> Result<Self> {
        let (binding, _) = Binding::new(model, uncut, body.rest_metrics())?;
        Ok(Self::of(Arc::new(binding)))
    }

    /// A skin with no vertices yet.
    pub(crate) fn of(binding: Arc<Binding>) -> Self {
        Self {
            corrections: Corrections::of(&binding),
            binding,
            layout: Layout::default(),
            transforms: Transforms::default(),
            grooves: None,
            mesh: None,
            rings: Vec::new(),
            region_colors: BTreeMap::new(),
            pose: None,
            revision: SkinRevision::default(),
        }
    }

    /// Follows the body as it is now, which must be the one that it was bound to, or a copy of that
    /// from any time. Of the look it takes the regions' colours, and whether rings show. It allocates
    /// only when one of those changes, or after an edit.
    pub fn rebuild(&mut self, body: &Body, look: &Look) -> &[Vertex] {
        let colors = &look.interior.region_colors;
        let rings = || look.rings_on(body);
        let is_laid_out = self.mesh == Some(body.mesh().revision())
            && self.region_colors == *colors
            && self.rings.iter().eq(rings());
        if !is_laid_out {
            self.rings = rings().cloned().collect();
            self.mesh = Some(body.mesh().revision());
            self.region_colors.clone_from(colors);
            self.layout.update(&self.binding, body, colors);
            if let Some(corrections) = &mut self.corrections {
                corrections.lay_out(&self.layout, &self.binding);
            }
            self.grooves = Grooves::new(&mut self.layout, body, &Vec::from_iter(rings()));
            self.revision.renew_layout();
            self.pose = None;
        }
        if self.pose != Some(body.pose()) {
            self.pose = Some(body.pose());
            self.transforms
                .follow(body.mesh(), body.positions(), self.binding.center);
            self.transforms
                .move_vertices(&self.layout.rest, &mut self.layout.vertices);
            if let Some(corrections) = &mut self.corrections {
                corrections.apply(&mut self.layout, &self.binding, body);
            }
            if let Some(grooves) = &mut self.grooves {
                grooves.press(&mut self.layout, body);
            }
            self.revision.renew_vertices();
        }
        self.vertices()
    }

    /// The vertices of the last rebuild. Their colours include their materials' own. Some may be in no
    /// triangle, once their flesh has been taken away.
    pub fn vertices(&self) -> &[Vertex] {
        &self.layout.vertices
    }

    /// Three for each triangle, wound as the model's are: those of each material, and then the caps'.
    pub fn indices(&self) -> &[u32] {
        &self.layout.indices
    }

    /// The model's triangles, by material. The list keeps its length and its order through cuts.
    pub fn materials(&self) -> &[MaterialRange] {
        &self.layout.materials
    }

    /// The range of [`indices`](Self::indices) that has the caps, which are the last.
    pub fn exposed(&self) -> Range<usize> {
        self.layout.exposed()
    }

    /// The model, in the body's rest shape.
    pub fn model(&self) -> &Surface {
        &self.binding.model
    }

    /// The [piece](Body::piece_of) that a vertex is on, in the body of the last rebuild.
    pub fn piece_of(&self, vertex: usize, body: &Body) -> usize {
        self.layout.piece_of(vertex, body)
    }

    /// What was odd about the binding, such as parts of the model that are far outside the tets.
    pub fn warnings(&self) -> &[String] {
        &self.binding.warnings
    }

    /// A token for the vertices as they now are, to give to [`change_since`](Self::change_since) later.
    pub fn revision(&self) -> SkinRevision {
        self.revision
    }

    /// How much may differ from the vertices that a token stands for.
    pub fn change_since(&self, seen: SkinRevision) -> SkinChange {
        self.revision.change_since(seen)
    }

    /// The nearest point of the skin along a ray, for the body of the last rebuild. The hit's face and
    /// weights are those of the nearest point of its piece's boundary.
    pub fn raycast(&self, ray: Ray, body: &Body) -> Option<Hit> {
        let direction = ray.direction.try_normalize()?;
        let hits = self.indices().as_chunks().0.iter().filter_map(|&triangle| {
            let (distance, _) = ray_triangle(ray.origin, direction, self.corners(triangle))?;
            Some((distance, triangle))
        });
        let (distance, triangle) = hits.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        let point = ray.origin + direction * distance;

        let piece = self.piece_of(triangle[0] as usize, body);
        let mesh = body.mesh();
        let faces = mesh
            .boundary()
            .filter(|&f| body.piece_of(mesh.face_corners(f)[0]) == piece);
        let hit_on = |face| {
            let corners = mesh.face_corners(face).map(|p| body.positions()[p]);
            let weights = closest_weights(point, corners);
            let hit = Hit {
                distance,
                point,
                normal: area_vector(self.corners(triangle)).normalize_or_zero(),
                face,
                weights,
            };
            (blend(corners, weights).distance(point), hit)
        };
        let nearest = faces.map(hit_on).min_by(|(a, _), (b, _)| a.total_cmp(b));
        nearest.map(|(_, hit)| hit)
    }

    pub(crate) fn corners(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|vertex| Vec3::from(self.vertices()[vertex as usize].position).as_dvec3())
    }

    pub(crate) fn binding(&self) -> &Arc<Binding> {
        &self.binding
    }

    /// Whether the body of the last rebuild is just as it was bound, so that the model itself is its skin.
    pub(crate) fn is_untouched(&self, body: &Body) -> bool {
        self.grooves.is_none()
            && !body.is_driven()
            && body
                .mesh()
                .boundary()
                .all(|face| !body.mesh().is_exposed(face))
            && body.positions() == body.mesh().positions()
    }

    /// A vertex with the UVs of all its maps. Those mean nothing on a cap.
    #[cfg(feature = "render")]
    pub(crate) fn part_vertex(&self, index: usize) -> crate::skin::PartVertex {
        use crate::skin::PartVertex;

        let of_model = &self.binding.divided.vertices;
        let undivided = |index: usize| match index.checked_sub(of_model.len()) {
            Some(place) => self
                .layout
                .patch_vertices
                .get(place)
                .unwrap_or(&of_model[0]),
            None => &of_model[index],
        };
        let fixed = match self
            .grooves
            .as_ref()
            .and_then(|all| all.added_vertex(index))
        {
            Some(added) => {
                PartVertex::blend(added.corners.map(|i| undivided(i as usize)), added.weights)
            }
            None => *undivided(index),
        };
        let moved = &self.vertices()[index];
        PartVertex {
            position: moved.position,
            normal: moved.normal,
            tangent: moved.tangent,
            ..fixed
        }
    }

    /// Where each triangle but the caps' lies in the model.
    pub(crate) fn sources(&self) -> Vec<Source> {
        let sources = self.layout.sources(&self.binding);
        match &self.grooves {
            Some(grooves) => grooves.divide_sources(&sources),
            None => sources,
        }
    }

    /// For each vertex, a number that it shares with those that are always where it is.
    pub(crate) fn point_numbers(&self) -> Vec<u32> {
        match &self.grooves {
            Some(grooves) => grooves.point_of_vertex.clone(),
            None => self.layout.point_numbers(),
        }
    }
}
