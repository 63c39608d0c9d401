//! Primitives that are compressed with Draco.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use gltf_json::Index;
use gltf_json::buffer::View;
use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::validation::Checked;
use serde::Deserialize;

use super::accessors::{Layout, Rows};
use super::document::{Document, item};
use super::extensions::{DRACO, extension};
use crate::error::{Error, Result};
use crate::io::fields::Scalar;
use crate::limits::{BUFFER_BYTES, NUMBERS};

/// What a vertex may hold in attributes that its primitive does not list.
const UNLISTED_BYTES: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    buffer_view: Index<View>,
    /// Each attribute's id in the stream.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

/// A primitive's geometry, unpacked.
pub(super) struct Unpacked {
    mesh: draco_core::Mesh,
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

impl Unpacked {
    /// Gives `None` if the primitive is not compressed. The stream may not hold more than `triangles`.
    pub fn of(
        document: &Document,
        primitive: &Primitive,
        triangles: usize,
    ) -> Result<Option<Self>> {
        let all = primitive.extensions.as_ref().map(|all| &all.others);
        let Some(extension) = extension::<Extension>(all, DRACO)? else {
            return Ok(None);
        };
        let limits = limits(document, primitive, triangles)?;
        let packed = document.view(extension.buffer_view)?;
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(
                &mut DecoderBuffer::new(packed).with_limits(limits),
                &mut mesh,
            )
            .map_err(|cause| damaged(cause.message()).caused_by(cause))?;
        if mesh.num_points() as u64 > limits.max_points {
            return Err(damaged("it has more vertices than the file declares"));
        }
        Ok(Some(Self {
            mesh,
            attributes: extension.attributes,
        }))
    }

    pub fn triangles(&self) -> Vec<[usize; 3]> {
        let faces = self.mesh.faces().iter();
        faces
            .map(|face| face.map(|point| point.0 as usize))
            .collect()
    }

    /// An attribute's rows, or `None` if it is not among those that are compressed.
    pub fn rows(
        &self,
        semantic: &Checked<Semantic>,
        declared: Layout,
    ) -> Result<Option<Rows<'static>>> {
        let Some(&id) = self.attributes.get(semantic) else {
            return Ok(None);
        };
        let rows = self
            .mesh
            .attribute_by_unique_id(id)
            .and_then(|attribute| self.in_point_order(attribute, declared));
        match rows {
            Some(rows) => Ok(Some(rows)),
            None => Err(damaged(format_args!(
                "attribute {id} is missing or incomplete"
            ))),
        }
    }

    /// The stream's own type and count are the ones to trust, since the encoder may have split vertices.
    fn in_point_order(
        &self,
        attribute: &PointAttribute,
        declared: Layout,
    ) -> Option<Rows<'static>> {
        let layout = Layout {
            kind: scalar(attribute.data_type())?,
            width: declared.width.min(attribute.num_components().into()),
            count: self.mesh.num_points(),
            ..declared
        };
        let stride = usize::try_from(attribute.byte_stride()).ok()?;
        let mut bytes = Vec::new();
        for point in 0..layout.count {
            let value = attribute.mapped_index(PointIndex(point as u32)).0 as usize;
            let rest = attribute
                .buffer()
                .data()
                .get(value.checked_mul(stride)?..)?;
            bytes.extend(rest.get(..layout.row_bytes())?);
        }
        Some(Rows::packed(layout, bytes))
    }
}

/// Holds the decoder to the sizes that the primitive declares, once those have passed our own limits.
fn limits(document: &Document, primitive: &Primitive, triangles: usize) -> Result<DecodeLimits> {
    // The encoder may split vertices, though into no more than there are corners.
    let mut points = triangles.saturating_mul(3);
    let mut point_bytes = UNLISTED_BYTES;
    let mut numbers: usize = 0;
    for &accessor in primitive.attributes.values() {
        let layout = Layout::of(item(&document.root.accessors, accessor, "accessor")?)?;
        points = points.max(layout.count);
        point_bytes += layout.width * size_of::<f32>();
        numbers = numbers.saturating_add(layout.count * layout.width);
    }
    NUMBERS.check(numbers)?;
    let bytes = points.saturating_mul(point_bytes) as u64;
    Ok(DecodeLimits::default()
        .with_max_faces(triangles as u64)
        .with_max_points(points as u64)
        .with_max_decoded_bytes(bytes.min(BUFFER_BYTES.most)))
}

fn scalar(kind: DataType) -> Option<Scalar> {
    let size = kind.byte_length();
    match kind {
        DataType::Int8 | DataType::Int16 | DataType::Int32 => Some(Scalar::Signed(size)),
        DataType::Uint8 | DataType::Uint16 | DataType::Uint32 => Some(Scalar::Unsigned(size)),
        DataType::Float32 | DataType::Float64 => Some(Scalar::Float(size)),
        _ => None,
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format_args!("its Draco data is damaged: {cause}"))
}
