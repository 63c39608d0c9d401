//! A body's skins, as arrays.

use pyo3::prelude::*;
use tetskin::Vertex;

use crate::arrays::{self, Object};
use crate::body::Body;
use crate::error::{Result, fail};
use crate::record::Record;

struct Triangles {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    /// The place among the indices from which the triangles are those that cuts exposed.
    first_exposed: usize,
}

#[pymethods]
impl Body {
    /// Its surface as it is now. `kind` is "model" or "boundary"; by default it is the one that is drawn.
    #[pyo3(signature = (kind = None))]
    fn skin<'py>(&self, py: Python<'py>, kind: Option<&str>) -> Result<Object<'py>> {
        let triangles = self.handle.world.get().work(py, |state| {
            let Some(skin) = state.scene.rebuild_skin(self.id) else {
                fail!("the body is no longer in the scene");
            };
            let model = match kind {
                None => skin.model().filter(|_| skin.look.model),
                Some("boundary") => None,
                Some("model") if skin.model().is_some() => skin.model(),
                Some("model") => fail!("the body has no model's skin; add it with skin=\"model\""),
                Some(other) => fail!("`kind` must be \"model\" or \"boundary\", not {other:?}"),
            };
            let (vertices, indices, exposed) = match model {
                Some(model) => (model.vertices(), model.indices(), model.exposed()),
                None => {
                    let indexed = state.indexed_skins.entry(self.id).or_default();
                    indexed.update(skin);
                    (indexed.vertices(), indexed.indices(), indexed.exposed())
                }
            };
            Ok(Triangles {
                vertices: vertices.to_vec(),
                indices: indices.to_vec(),
                first_exposed: exposed.start,
            })
        })?;
        triangles.record(py)
    }
}

impl Triangles {
    fn record<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let vertices = || self.vertices.iter();
        let (triangles, _) = self.indices.as_chunks::<3>();
        let exposed = (0..triangles.len()).map(|triangle| 3 * triangle >= self.first_exposed);

        let record = Record::new(py);
        record.set(
            "positions",
            arrays::rows(py, vertices().map(|vertex| vertex.position))?,
        )?;
        record.set(
            "normals",
            arrays::rows(py, vertices().map(|vertex| vertex.normal))?,
        )?;
        record.set(
            "tangents",
            arrays::rows(py, vertices().map(|vertex| vertex.tangent))?,
        )?;
        record.set("uvs", arrays::rows(py, vertices().map(|vertex| vertex.uv))?)?;
        record.set(
            "colors",
            arrays::rows(py, vertices().map(|vertex| vertex.color))?,
        )?;
        record.set(
            "rest",
            arrays::rows(py, vertices().map(|vertex| vertex.rest))?,
        )?;
        record.set(
            "depths",
            arrays::list(py, vertices().map(|vertex| vertex.depth)),
        )?;
        record.set("triangles", arrays::rows(py, triangles.iter().copied())?)?;
        record.set("exposed", arrays::list(py, exposed))?;
        record.finish("Skin")
    }
}
