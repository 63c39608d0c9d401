//! The `.uvmap` beside an exported OBJ, which lets its edited UVs find their wedges again.

use std::io::Write;
use std::path::Path;

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::matching;
use super::stamp::{Stamp, face_numberer, invalid_payload};
use super::wedge_coords::WedgeCoords;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::io;
use crate::mesh::{FaceId, MAX_COORDINATE, TetMesh};
use crate::surface::Surface;

/// The version of the file's format.
const FORMAT: u32 = 1;

/// Which wedge each corner of an exported skin is, and where it was.
///
/// ```no_run
/// use tetskin::{io, uv};
///
/// let mesh = io::load_tets("spot.vtu")?;
/// let model = io::load_surface("unwrapped.obj")?;
/// let map = uv::UvMap::beside("unwrapped.obj")?;
/// map.import(&mesh, &model)?.save("spot.tetuv")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UvMap {
    format: u32,
    bodies: Vec<BodyMap>,
}

/// One body's part of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct BodyMap {
    stamp: Stamp,
    positions: Vec<[f64; 3]>,
    /// In the OBJ's order: a face's number, and the indices in `positions` of its three wedges.
    triangles: Vec<[u32; 4]>,
}

impl BodyMap {
    /// `faces` has the face of each triangle that is written, and `corners` has each corner's point and position.
    fn of(mesh: &TetMesh, faces: &[FaceId], corners: impl Iterator<Item = (usize, DVec3)>) -> Self {
        let mut triangles_per_face = FxHashMap::default();
        for &face in faces {
            *triangles_per_face.entry(face).or_insert(0) += 1;
        }

        let number = face_numberer(mesh);
        let corners: Vec<_> = corners.collect();
        let (corners, _) = corners.as_chunks::<3>();
        let mut positions = Vec::new();
        let mut index_of_point = FxHashMap::default();
        let mut triangles = Vec::new();
        for (&face, corners) in faces.iter().zip(corners) {
            // A face that was divided is left out, since no one of its triangles has all of its wedges.
            if triangles_per_face[&face] > 1 {
                continue;
            }
            let mut record = [number(face), 0, 0, 0];
            for (index, &(point, position)) in record[1..].iter_mut().zip(corners) {
                *index = *index_of_point.entry(point).or_insert_with(|| {
                    positions.push(position.to_array());
                    positions.len() as u32 - 1
                });
            }
            triangles.push(record);
        }
        Self {
            stamp: Stamp::of(mesh),
            positions,
            triangles,
        }
    }

    /// Fails if a number that was read from a file is out of range.
    fn check(&self) -> Result<()> {
        let coordinates = self.positions.as_flattened();
        ensure!(
            coordinates.iter().all(|x| x.abs() <= MAX_COORDINATE),
            "a position is out of range"
        );
        for &[face, ref corners @ ..] in &self.triangles {
            let in_range = face / 4 < self.stamp.tets
                && corners
                    .iter()
                    .all(|&corner| (corner as usize) < self.positions.len());
            ensure!(in_range, "face {face}, or a corner of it, is out of range");
        }
        Ok(())
    }

    /// Where the corners of each triangle were when it was exported.
    fn exported_triangles(&self) -> Vec<[DVec3; 3]> {
        let position = |corner: u32| DVec3::from(self.positions[corner as usize]);
        self.triangles
            .iter()
            .map(|&[_, corners @ ..]| corners.map(position))
            .collect()
    }
}

/// The one field that is read first, so that a file of another format is reported as that and not as damaged.
#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl UvMap {
    /// Takes each body's mesh, the face of each triangle that is written, and each corner's point and position.
    pub(crate) fn of<'a, Points: Iterator<Item = (usize, DVec3)>>(
        bodies: impl Iterator<Item = (&'a TetMesh, &'a [FaceId], Points)>,
    ) -> Self {
        Self {
            format: FORMAT,
            bodies: bodies
                .map(|(mesh, faces, corners)| BodyMap::of(mesh, faces, corners))
                .collect(),
        }
    }

    /// Reads the `.uvmap` with a model's stem. If there is none, the error is [`ErrorKind::NoUvMap`].
    pub fn beside(model: impl AsRef<Path>) -> Result<Self> {
        let model = model.as_ref();
        let wanted = model.with_extension("uvmap");
        let cause = format!(
            "there is no {} to say which wedge each corner is. Keep the name that the OBJ was exported with, or \
             import one UV for each particle, by the nearest or barycentric method",
            wanted.display()
        );
        let path = io::in_any_case(&wanted)
            .ok_or_else(|| Error::new(ErrorKind::NoUvMap, cause).in_file(model))?;
        Self::load(path)
    }

    /// Reads a `.uvmap`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&io::decode_text(&io::read_file(path)?))
            .map_err(|error| invalid_payload(error).in_file(path))
    }

    fn parse(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "it is empty");
        let damaged = |cause| io::json_error("it", cause);
        let Version { format } = serde_json::from_str(text).map_err(damaged)?;
        ensure!(
            format == FORMAT,
            "it has format {format}, and this version of tetskin reads format {FORMAT}"
        );
        let map: Self = serde_json::from_str(text).map_err(damaged)?;
        for body in &map.bodies {
            body.check()?;
        }
        Ok(map)
    }

    pub(crate) fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        writeln!(out)
    }

    /// The UVs of the exported skin, as the model now has them. It may have been welded, reordered, moved
    /// and scaled. Fails if it has another shape, or if the mesh is not one that was exported.
    pub fn import(&self, mesh: &TetMesh, model: &Surface) -> Result<WedgeCoords> {
        self.import_preferring(0, mesh, model)
    }

    /// As [`Self::import`]. Where several bodies were exported from the same mesh, it takes the `preferred` one.
    pub(crate) fn import_preferring(
        &self,
        preferred: usize,
        mesh: &TetMesh,
        model: &Surface,
    ) -> Result<WedgeCoords> {
        let stamp = Stamp::of(mesh);
        let mut bodies = self.bodies.get(preferred).into_iter().chain(&self.bodies);
        // If none has this mesh, the first is used to report the mismatch.
        let body = bodies
            .find(|body| body.stamp == stamp)
            .or(self.bodies.first());
        let body =
            body.ok_or_else(|| invalid_payload(Error::invalid("its .uvmap has no bodies")))?;
        let advice = match self.bodies.len() {
            1 => "Export the OBJ again from this mesh",
            _ => {
                "The OBJ has several bodies: import for each one's own mesh, or export them one at a time"
            }
        };
        let faces = body.stamp.faces_of(mesh, advice)?;

        let uvs = matching::uvs_of(&body.exported_triangles(), model)?;
        let exported_faces = body
            .triangles
            .iter()
            .map(|&[face, ..]| faces[face as usize]);
        let uvs_of_face: FxHashMap<_, _> = exported_faces.zip(uvs).collect();
        let boundary_uvs = mesh.boundary().map(|face| *uvs_of_face.get(&face)?);
        Ok(WedgeCoords::with_uvs(mesh, boundary_uvs))
    }
}
