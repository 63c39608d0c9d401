//! A run as a USD stage: an object for each actor, with a mesh for each of its materials.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use glam::DAffine3;

use super::cast::{Actor, ActorId, Cast};
use super::exposed::ExposedTriangles;
use crate::error::{Error, Result};
use crate::io::usd::{MeshId, ObjectId, Stage};
use crate::io::{FileTransaction, Lens};
use crate::progress::Progress;
use crate::skin::SkinChange;
use crate::surface::Surface;

/// The share of the work at the end that painting the inside is.
const BAKING_SHARE: f32 = 0.5;

pub(super) struct UsdRun {
    stage: Stage,
    objects: BTreeMap<ActorId, StagedActor>,
    exposed: ExposedTriangles,
}

struct StagedActor {
    object: ObjectId,
    number: usize,
    /// The triangles of each mesh that it has had. Some may have none now.
    meshes: BTreeMap<MeshId, Vec<usize>>,
}

impl UsdRun {
    pub fn start(path: &Path, time_step: f64) -> io::Result<Self> {
        Ok(Self {
            stage: Stage::beside(path, time_step)?,
            objects: BTreeMap::new(),
            exposed: ExposedTriangles::default(),
        })
    }

    pub fn add(&mut self, cast: &Cast, camera: Option<DAffine3>, seconds: f64) -> io::Result<()> {
        let stage = &mut self.stage;
        stage.begin_frame(seconds);
        if let Some(placement) = camera {
            stage.place_camera(placement)?;
        }
        for (&id, actor) in &cast.actors {
            let number = self.objects.len();
            let staged = self.objects.entry(id).or_insert_with(|| StagedActor {
                object: stage.add_object(&actor.name),
                number,
                meshes: BTreeMap::new(),
            });
            stage.place_object(staged.object, actor.placement)?;
            if actor.change == SkinChange::Layout {
                staged.set_shape(actor, &mut self.exposed, stage)?;
            }
            if actor.change != SkinChange::Nothing {
                staged.set_corners(actor, stage)?;
            }
        }
        for (_, staged) in self
            .objects
            .iter_mut()
            .filter(|(id, _)| !cast.actors.contains_key(id))
        {
            for mesh in std::mem::take(&mut staged.meshes).into_keys() {
                stage.set_triangles(mesh, &Surface::empty(), &[], &[], &[])?;
                stage.set_corners(mesh, std::iter::empty())?;
            }
        }
        Ok(())
    }

    pub fn warning(&self) -> Option<&'static str> {
        let warning = "USD's preview surface cannot multiply a texture by vertex colours, so those are only in `displayColor`";
        self.stage.loses_colors().then_some(warning)
    }

    /// `fixed_camera` is for a scene that had none of its own.
    pub fn stage(
        mut self,
        path: &Path,
        lens: Lens,
        fixed_camera: Option<DAffine3>,
        transaction: &mut FileTransaction,
        progress: &Progress,
    ) -> Result<()> {
        if let Some(placement) = fixed_camera {
            let placed = self.stage.place_camera(placement);
            placed.map_err(|cause| Error::io_failure(path, "write", cause))?;
        }
        let baked = self.exposed.bake()?;
        progress.reach(BAKING_SHARE)?;
        let (material, uvs) = baked.map(|baked| (baked.material, baked.uvs)).unzip();
        self.stage
            .stage(path, material, &uvs.unwrap_or_default(), lens, transaction)
    }
}

impl StagedActor {
    fn set_shape(
        &mut self,
        actor: &Actor,
        exposed: &mut ExposedTriangles,
        stage: &mut Stage,
    ) -> io::Result<()> {
        let shape = &*actor.shape;
        let surface = &shape.skin.surface;
        for triangles in self.meshes.values_mut() {
            triangles.clear();
        }
        let mut by_paint = BTreeMap::new();
        for (triangle, shading) in surface.shading[..shape.first_exposed()].iter().enumerate() {
            let paint = (
                shading.material,
                shading.uvs.is_some(),
                shading.colors.is_some(),
            );
            let find_mesh = || stage.mesh(self.object, Some((surface, triangle)));
            let mesh = *by_paint.entry(paint).or_insert_with(find_mesh);
            self.meshes.entry(mesh).or_default().push(triangle);
        }
        let inside = shape.first_exposed()..surface.triangles.len();
        if !inside.is_empty() {
            self.meshes
                .insert(stage.mesh(self.object, None), inside.collect());
        }

        let places = exposed.add(self.number, shape);
        for (&mesh, triangles) in &self.meshes {
            stage.set_triangles(mesh, surface, &shape.skin.points, triangles, &places)?;
        }
        Ok(())
    }

    fn set_corners(&self, actor: &Actor, stage: &mut Stage) -> io::Result<()> {
        let (corners, _) = actor.corners.as_chunks::<3>();
        for (&mesh, triangles) in &self.meshes {
            stage.set_corners(mesh, triangles.iter().flat_map(|&each| corners[each]))?;
        }
        Ok(())
    }
}
