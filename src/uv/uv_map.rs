//! The `.uvmap` beside an exported OBJ, which lets its edited UVs find their wedges again.

use std::io::Write;
use std::path::Path;

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::stamp::{Stamp, face_numberer, invalid_payload};
use super::{WedgeCoords, matching};
use crate::error::ensure;
use crate::mesh::{FaceId, MAX_COORDINATE};
use crate::{Error, ErrorKind, Result, Surface, TetMesh, io};

const FORMAT: u32 = 1;

/// Which wedge each corner of an exported skin is, and where it was.
///
/// ```no_run
/// use tetskin::{io, uv};
///
/// let (mesh, model) = (io::load_tets("spot.vtu")?, io::load_surface("unwrapped.obj")?);
/// uv::UvMap::beside("unwrapped.obj")?.import(&mesh, &model)?.save("spot.tetuv")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UvMap {
    format: u32,
    bodies: Vec<BodyMap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct BodyMap {
    stamp: Stamp,
    positions: Vec<[f64; 3]>,
    /// In the OBJ's order: a face's number, and the positions of its three wedges.
    triangles: Vec<[u32; 4]>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl UvMap {
    /// Takes each body's mesh, the face of each triangle that is written, and each corner's point and position.
    /// A face that was divided into several triangles is left out, since no one of them has its wedges.
    pub(crate) fn of<'a, Points: Iterator<Item = (usize, DVec3)>>(
        bodies: impl Iterator<Item = (&'a TetMesh, &'a [FaceId], Points)>,
    ) -> Self {
        let map = |(mesh, faces, points): (&TetMesh, &[FaceId], Points)| {
            let (number, mut positions, mut places) =
                (face_numberer(mesh), Vec::new(), FxHashMap::default());
            let mut place = |(point, at): (usize, DVec3)| {
                *places.entry(point).or_insert_with(|| {
                    positions.push(at.to_array());
                    positions.len() as u32 - 1
                })
            };
            let (points, mut parts): (Vec<_>, _) = (points.collect(), FxHashMap::default());
            faces
                .iter()
                .for_each(|face| *parts.entry(face).or_insert(0) += 1);
            let triangle = |(&face, corners): (&FaceId, &[_; 3])| {
                let [a, b, c] = corners.map(&mut place);
                [number(face), a, b, c]
            };
            let whole = faces
                .iter()
                .zip(points.as_chunks().0)
                .filter(|(face, _)| parts[face] == 1);
            let triangles = whole.map(triangle).collect();
            BodyMap {
                stamp: Stamp::of(mesh),
                positions,
                triangles,
            }
        };
        Self {
            format: FORMAT,
            bodies: bodies.map(map).collect(),
        }
    }

    /// Reads the `.uvmap` with a model's stem. If there is none, the error is [`ErrorKind::NoUvMap`].
    pub fn beside(model: impl AsRef<Path>) -> Result<Self> {
        let (model, wanted) = (model.as_ref(), model.as_ref().with_extension("uvmap"));
        let cause = format!(
            "there is no {} to say which wedge each corner is. Keep the name that the OBJ was exported with, or \
             import one UV for each particle, by the nearest or barycentric method",
            wanted.display()
        );
        Self::load(
            io::in_any_case(&wanted)
                .ok_or_else(|| Error::new(ErrorKind::NoUvMap, cause).in_file(model))?,
        )
    }

    /// Reads a `.uvmap`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&io::decode_text(&io::read_file(path)?))
            .map_err(|error| invalid_payload(error).in_file(path))
    }

    fn parse(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "it is empty");
        let damaged = |cause| io::json_error("it", &cause);
        let Version { format } = serde_json::from_str(text).map_err(damaged)?;
        ensure!(
            format == FORMAT,
            "it has format {format}, and this version of tetskin reads format {FORMAT}"
        );
        let map: Self = serde_json::from_str(text).map_err(damaged)?;
        for BodyMap {
            stamp,
            positions,
            triangles,
        } in &map.bodies
        {
            ensure!(
                positions
                    .as_flattened()
                    .iter()
                    .all(|x| x.abs() <= MAX_COORDINATE),
                "a position is out of range"
            );
            for &[face, ref corners @ ..] in triangles {
                let in_range = face / 4 < stamp.tets
                    && corners
                        .iter()
                        .all(|&corner| (corner as usize) < positions.len());
                ensure!(in_range, "face {face}, or a corner of it, is out of range");
            }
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

    /// Several bodies may have one mesh, and then this one is taken.
    pub(crate) fn import_preferring(
        &self,
        body: usize,
        mesh: &TetMesh,
        model: &Surface,
    ) -> Result<WedgeCoords> {
        let stamp = Stamp::of(mesh);
        let mut bodies = self.bodies.get(body).into_iter().chain(&self.bodies);
        let body = bodies
            .find(|body| body.stamp == stamp)
            .or(self.bodies.first());
        let body = body.ok_or_else(|| invalid_payload("its .uvmap has no bodies"))?;
        let advice = match self.bodies.len() {
            1 => "Export the OBJ again from this mesh",
            _ => {
                "The OBJ has several bodies: import for each one's own mesh, or export them one at a time"
            }
        };
        let faces = body.stamp.faces_of(mesh, advice)?;
        let corners = |&[_, a, b, c]: &[u32; 4]| {
            [a, b, c].map(|corner| DVec3::from(body.positions[corner as usize]))
        };
        let found = matching::uvs_of(
            &body.triangles.iter().map(corners).collect::<Vec<_>>(),
            model,
        )?;
        let found: FxHashMap<_, _> = body
            .triangles
            .iter()
            .map(|triangle| faces[triangle[0] as usize])
            .zip(found)
            .collect();
        Ok(WedgeCoords::with_uvs(
            mesh,
            mesh.boundary().map(|face| *found.get(&face)?),
        ))
    }
}
