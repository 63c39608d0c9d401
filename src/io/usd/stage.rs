//! A whole USD file: objects with their meshes, materials, and a camera.

use std::io::{self, Write};
use std::path::Path;

use glam::{DAffine3, Vec2, Vec3};

use super::material::{Network, Paint};
use super::mesh::{Mesh, MeshCorner, MeshId};
use super::samples::{Moment, Samples};
use super::text::{Tuple, identifier, matrix, string};
use crate::error::Result;
use crate::io::companions::{Companions, Names};
use crate::io::gltf::Lens;
use crate::io::spool::Spool;
use crate::io::whole_file::FileTransaction;
use crate::surface::{Surface, SurfaceMaterial};

/// The height of the camera's film. USD counts it and the focal length in tenths of the stage's unit, so this
/// is 24 mm.
const APERTURE: f64 = 0.24;
/// Time codes are rounded to one part in this many, so that whole frames have whole numbers.
const TIME_STEPS: f64 = 1e6;

#[derive(Clone, Copy)]
pub(crate) struct ObjectId(usize);

/// A stage that is being recorded. Its memory does not grow with the frames.
pub(crate) struct Stage {
    spool: Spool,
    codes_per_second: f64,
    /// `None` before the first frame.
    moment: Option<Moment>,
    objects: Vec<Object>,
    meshes: Vec<Mesh>,
    paints: Vec<Paint>,
    camera: Samples,
}

struct Object {
    name: String,
    transform: Samples,
}

impl Stage {
    /// A time code is so many seconds long.
    pub fn beside(path: &Path, time_step: f64) -> io::Result<Self> {
        Ok(Self {
            spool: Spool::beside(path)?,
            codes_per_second: rounded(time_step.recip()),
            moment: None,
            objects: Vec::new(),
            meshes: Vec::new(),
            paints: Vec::new(),
            camera: Samples::default(),
        })
    }

    /// All that is set from now on is for this time, which is 0 at first and then rises.
    pub fn begin_frame(&mut self, seconds: f64) {
        self.moment = Some(Moment {
            now: rounded(seconds * self.codes_per_second),
            before: self.moment.map(|moment| moment.now),
        });
    }

    fn moment(&self) -> Moment {
        self.moment.unwrap_or_default()
    }

    pub fn add_object(&mut self, name: &str) -> ObjectId {
        self.objects.push(Object {
            name: name.to_owned(),
            transform: Samples::default(),
        });
        ObjectId(self.objects.len() - 1)
    }

    pub fn place_object(&mut self, object: ObjectId, placement: DAffine3) -> io::Result<()> {
        let moment = self.moment();
        self.objects[object.0]
            .transform
            .set(matrix(placement), moment, &mut self.spool)
    }

    pub fn place_camera(&mut self, placement: DAffine3) -> io::Result<()> {
        let moment = self.moment();
        self.camera.set(matrix(placement), moment, &mut self.spool)
    }

    /// An object's mesh for the material of one of a surface's triangles, or with none for its inside.
    pub fn mesh(&mut self, object: ObjectId, painted: Option<(&Surface, usize)>) -> MeshId {
        let material = painted.map(|(surface, triangle)| self.add_paint(surface, triangle));
        let is_wanted = |mesh: &Mesh| mesh.object == object.0 && mesh.material == material;
        if let Some(known) = self.meshes.iter().position(is_wanted) {
            return MeshId(known);
        }
        let mesh = Mesh::new(object.0, material, self.moment());
        self.meshes.push(mesh);
        MeshId(self.meshes.len() - 1)
    }

    fn add_paint(&mut self, surface: &Surface, triangle: usize) -> usize {
        let shading = &surface.shading[triangle];
        let material = surface.material(triangle);
        let paint = Paint {
            material: match shading.uvs {
                Some(_) => material.clone(),
                None => material.without_maps(),
            },
            tint: surface.tint(triangle),
            has_colors: shading.colors.is_some(),
        };
        let known = self.paints.iter().position(|known| *known == paint);
        known.unwrap_or_else(|| {
            self.paints.push(paint);
            self.paints.len() - 1
        })
    }

    /// Makes a mesh these of a surface's triangles. `points` numbers the corners of all, and `atlas_places` has
    /// the place of each of these in the atlas, if they are the inside.
    pub fn set_triangles(
        &mut self,
        id: MeshId,
        surface: &Surface,
        points: &[[u32; 3]],
        triangles: &[usize],
        atlas_places: &[u32],
    ) -> io::Result<()> {
        let moment = self.moment();
        let mesh = &mut self.meshes[id.0];
        let numbers: Vec<_> = triangles.iter().map(|&each| points[each]).collect();
        mesh.set_triangles(&numbers, moment, &mut self.spool)?;
        let Some(material) = mesh.material else {
            return mesh.set_atlas_places(atlas_places, moment, &mut self.spool);
        };
        let has_uvs = triangles
            .iter()
            .any(|&each| surface.shading[each].uvs.is_some());
        let last_set = self.paints[material].material.last_uv_set();
        let uv_sets = if has_uvs { last_set + 1 } else { 0 };
        mesh.set_paint(surface, triangles, uv_sets, moment, &mut self.spool)
    }

    /// It takes three corners for each of the mesh's triangles.
    pub fn set_corners(
        &mut self,
        id: MeshId,
        corners: impl Iterator<Item = MeshCorner>,
    ) -> io::Result<()> {
        let moment = self.moment();
        self.meshes[id.0].set_corners(corners, moment, &mut self.spool)
    }

    /// Whether a mesh has both a texture and vertex colours, which the preview surface cannot multiply.
    pub fn loses_colors(&self) -> bool {
        self.paints
            .iter()
            .any(|paint| paint.has_colors && paint.material.albedo.is_some())
    }

    /// Stages the file, with its images beside it. `inside` is the material of what cuts exposed, and `atlas`
    /// has its UVs.
    pub fn stage(
        mut self,
        path: &Path,
        inside: Option<SurfaceMaterial>,
        atlas: &[[Vec2; 3]],
        lens: Lens,
        transaction: &mut FileTransaction,
    ) -> Result<()> {
        self.paints.extend(inside.map(|material| Paint {
            material,
            tint: Vec3::ONE,
            has_colors: false,
        }));
        let mut companions = Companions::of(path, transaction);
        let mut names = Names::default();
        let mut identifiers = Vec::new();
        let mut materials = String::new();
        for paint in &self.paints {
            let name = Some(paint.material.name.as_str()).filter(|name| !name.is_empty());
            let identifier = names.unique(&identifier(name.unwrap_or("material")));
            let on_stage = format!("/Shot/Materials/{identifier}");
            materials += &Network::text_of(paint, &on_stage, &mut companions, transaction)?;
            identifiers.push(identifier);
        }
        transaction.add(path, |out| {
            self.write_header(out)?;
            writeln!(out, "def Xform \"Shot\"\n{{")?;
            writeln!(
                out,
                "    def Scope \"Materials\"\n    {{\n{materials}    }}"
            )?;
            self.write_camera(lens, out)?;
            self.write_objects(&identifiers, atlas, out)?;
            writeln!(out, "}}")
        })
    }

    fn write_header(&self, out: &mut dyn Write) -> io::Result<()> {
        let rate = self.codes_per_second;
        writeln!(out, "#usda 1.0\n(")?;
        writeln!(out, r#"    defaultPrim = "Shot""#)?;
        writeln!(out, r#"    upAxis = "Y""#)?;
        writeln!(out, "    metersPerUnit = 1")?;
        writeln!(
            out,
            "    startTimeCode = 0\n    endTimeCode = {}",
            self.moment().now
        )?;
        writeln!(
            out,
            "    timeCodesPerSecond = {rate}\n    framesPerSecond = {rate}\n)\n"
        )
    }

    fn write_camera(&mut self, lens: Lens, out: &mut dyn Write) -> io::Result<()> {
        let focal_length = APERTURE / 2.0 / (lens.fov.to_radians() / 2.0).tan();
        writeln!(out, "    def Camera \"Camera\"\n    {{")?;
        writeln!(out, "        float focalLength = {focal_length}")?;
        writeln!(out, "        float verticalAperture = {APERTURE}")?;
        writeln!(
            out,
            "        float horizontalAperture = {}",
            APERTURE * lens.aspect
        )?;
        writeln!(
            out,
            "        float2 clippingRange = {}",
            Tuple([lens.near, lens.far])
        )?;
        write_transform(&self.camera, &mut self.spool, out)?;
        writeln!(out, "    }}")
    }

    /// `materials` has the identifier of each paint. The inside's is the last.
    fn write_objects(
        &mut self,
        materials: &[String],
        atlas: &[[Vec2; 3]],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut names = Names::default();
        // The stage's own prims have these names, so no object may take them.
        names.unique("Materials");
        names.unique("Camera");
        for (index, object) in self.objects.iter().enumerate() {
            let identifier = names.unique(&identifier(&object.name));
            let name = string(&object.name);
            writeln!(
                out,
                "    def Xform \"{identifier}\" (displayName = {name})\n    {{"
            )?;
            write_transform(&object.transform, &mut self.spool, out)?;
            for mesh in self.meshes.iter().filter(|mesh| mesh.object == index) {
                let material = &materials[mesh.material.unwrap_or(materials.len() - 1)];
                let schemas = r#"prepend apiSchemas = ["MaterialBindingAPI"]"#;
                writeln!(
                    out,
                    "        def Mesh \"{material}\" ({schemas})\n        {{"
                )?;
                writeln!(
                    out,
                    "            rel material:binding = </Shot/Materials/{material}>"
                )?;
                mesh.write(atlas, &mut self.spool, out)?;
                writeln!(out, "        }}")?;
            }
            writeln!(out, "    }}")?;
        }
        Ok(())
    }
}

fn write_transform(transform: &Samples, spool: &mut Spool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        r#"        uniform token[] xformOpOrder = ["xformOp:transform"]"#
    )?;
    transform.write("matrix4d xformOp:transform", spool, out)
}

fn rounded(time: f64) -> f64 {
    (time * TIME_STEPS).round() / TIME_STEPS
}
