//! Small glTF documents to test with, and a look into those that we write.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tetskin::{Surface, Texture, io};

/// The corners of the unit cube. The bits of a corner's number are its x, y and z.
pub fn cube_corners() -> [[f32; 3]; 8] {
    std::array::from_fn(|i| [i & 1, i >> 1 & 1, i >> 2].map(|bit| bit as f32))
}

/// Its faces, anticlockwise from outside.
pub const CUBE_QUADS: [[u8; 4]; 6] = [
    [0, 2, 3, 1],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 4, 6, 2],
    [1, 3, 7, 5],
];

fn data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", STANDARD.encode(bytes))
}

/// A PNG of one row.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let texture = Texture::from_rgba(pixels.len() as u32, 1, pixels.concat()).unwrap();
    texture.save_png(&path).unwrap();
    std::fs::read(path).unwrap()
}

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
}

impl Gltf {
    /// One node, with the unit cube. There is no scene, so every node is shown.
    pub fn cube() -> Self {
        let mut gltf = Self {
            json: json!({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}]}),
        };
        let positions = gltf.floats(&cube_corners());
        let triangles = CUBE_QUADS.map(|[a, b, c, d]| [a, b, c, a, c, d]);
        let indices = gltf.indices(triangles.as_flattened());
        let primitive = json!({"attributes": {"POSITION": positions}, "indices": indices});
        gltf.push("meshes", json!({"primitives": [primitive]}));
        gltf
    }

    /// Appends to one of the document's lists, and returns the item's index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let buffer = self.push(
            "buffers",
            json!({"byteLength": bytes.len(), "uri": data_uri(bytes)}),
        );
        self.push(
            "bufferViews",
            json!({"buffer": buffer, "byteLength": bytes.len()}),
        )
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count});
        self.push("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.accessor(
            bytemuck::cast_slice(rows.as_flattened()),
            5126,
            N,
            rows.len(),
        )
    }

    pub fn bytes<const N: usize>(&mut self, rows: &[[u8; N]]) -> usize {
        self.accessor(rows.as_flattened(), 5121, N, rows.len())
    }

    pub fn indices(&mut self, indices: &[u8]) -> usize {
        self.bytes(indices.as_chunks::<1>().0)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn set_attribute<const N: usize>(&mut self, name: &str, rows: &[[f32; N]]) {
        let accessor = self.floats(rows);
        self.primitive()["attributes"][name] = accessor.into();
    }

    pub fn set_material(&mut self, material: Value) {
        let material = self.push("materials", material);
        self.primitive()["material"] = material.into();
    }

    pub fn image(&mut self, bytes: &[u8]) -> usize {
        self.push("images", json!({"uri": data_uri(bytes)}))
    }

    /// Adds a texture of one row.
    pub fn texture(&mut self, pixels: &[[u8; 4]]) -> usize {
        let image = self.image(&png(pixels));
        self.push("textures", json!({"source": image}))
    }

    pub fn load(&self) -> tetskin::Result<Surface> {
        io::surface_from_bytes(self.json.to_string().as_bytes())
    }

    /// The document that we write for a model.
    pub fn saved(model: &Surface) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.gltf");
        io::save_surface(model, &path).unwrap();
        Self {
            json: serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap(),
        }
    }

    pub fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    fn bytes_of(&self, view: &Value) -> Vec<u8> {
        let view = self.item("bufferViews", view);
        let uri = self.item("buffers", &view["buffer"])["uri"]
            .as_str()
            .unwrap();
        let buffer = STANDARD.decode(uri.split_once(',').unwrap().1).unwrap();
        let [offset, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        buffer[offset..][..length].to_vec()
    }

    /// The rows of an accessor that we wrote.
    pub fn rows<T: bytemuck::Pod>(&self, accessor: &Value) -> Vec<T> {
        let bytes = self.bytes_of(&self.item("accessors", accessor)["bufferView"]);
        let rows = bytes.chunks_exact(size_of::<T>());
        rows.map(bytemuck::pod_read_unaligned).collect()
    }

    /// An attribute at each corner of each triangle, through all the primitives that we wrote.
    pub fn corners<T: bytemuck::Pod>(&self, attribute: &str) -> Vec<T> {
        let mut corners = Vec::new();
        for primitive in self.json["meshes"][0]["primitives"].as_array().unwrap() {
            let rows = self.rows::<T>(&primitive["attributes"][attribute]);
            let indices = self.rows::<u32>(&primitive["indices"]);
            corners.extend(indices.iter().map(|&index| rows[index as usize]));
        }
        corners
    }

    /// The bytes of the image that a material's slot uses, in a document that we wrote.
    pub fn rgba(&self, slot: &Value) -> Vec<u8> {
        let image = self.item("images", &self.item("textures", &slot["index"])["source"]);
        let texture = Texture::from_bytes(&self.bytes_of(&image["bufferView"])).unwrap();
        texture.rgba().to_vec()
    }
}
