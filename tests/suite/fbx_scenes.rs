//! What an FBX shows: which of its nodes count, and how its materials look.

use std::fmt::Write;

use tetskin::glam::{Vec2, Vec3};
use tetskin::{Surface, io};

use crate::common::*;
use crate::gltf_builder::{CUBE_QUADS, Gltf, cube_corners, png};
use crate::gltf_shapes::places;

const CUBE: u32 = 1000;
const MATERIAL: u32 = 1001;
const HIDDEN: &str = "P: \"Visibility\", \"Visibility\", \"\", \"A\", 0";
const GREY: [u8; 4] = [100, 100, 100, 255];
const FAINT_BLUE: [u8; 4] = [0, 0, 255, 64];

/// A text FBX in metres, with the geometry of a unit cube. That is red, and has the sets of UVs `lightmap` and `paint`.
struct Fbx {
    creator: &'static str,
    objects: String,
    connections: String,
    /// The images beside it, each with its name.
    images: Vec<(String, Vec<u8>)>,
}

fn array(name: &str, values: &[impl ToString]) -> String {
    let values: Vec<_> = values.iter().map(ToString::to_string).collect();
    format!(
        "{name}: *{} {{\na: {}\n}}\n",
        values.len(),
        values.join(",")
    )
}

/// A layer that has one value for the whole mesh.
fn layer(kind: &str, number: u32, name: &str, values: &str) -> String {
    format!(
        "LayerElement{kind}: {number} {{\nName: \"{name}\"\nMappingInformationType: \"AllSame\"\n\
        ReferenceInformationType: \"Direct\"\n{values}}}\n"
    )
}

impl Fbx {
    fn new() -> Self {
        // The last corner of each polygon is complemented.
        let quads = CUBE_QUADS
            .map(|quad| quad.map(i32::from))
            .map(|[a, b, c, d]| [a, b, c, !d]);
        let geometry = [
            array("Vertices", cube_corners().as_flattened()),
            array("PolygonVertexIndex", quads.as_flattened()),
            layer("UV", 0, "lightmap", &array("UV", &[0.25, 0.5])),
            layer("UV", 1, "paint", &array("UV", &[0.75, 0.5])),
            layer("Color", 0, "tint", &array("Colors", &[1, 0, 0, 1])),
        ];
        Self {
            creator: "a test",
            objects: format!(
                "Geometry: {CUBE}, \"Geometry::cube\", \"Mesh\" {{\n{}}}\n",
                geometry.concat()
            ),
            connections: String::new(),
            images: Vec::new(),
        }
    }

    fn object(&mut self, heading: &str, properties: &str, rest: &str) {
        writeln!(
            self.objects,
            "{heading} {{\nProperties70: {{\n{properties}\n}}\n{rest}\n}}"
        )
        .unwrap();
    }

    fn connect(&mut self, child: u32, parent: u32) {
        writeln!(self.connections, "C: \"OO\",{child},{parent}").unwrap();
    }

    /// A node with no mesh. The root's id is 0.
    fn group(&mut self, id: u32, parent: u32, name: &str, properties: &str) {
        self.object(
            &format!("Model: {id}, \"Model::{name}\", \"Null\""),
            properties,
            "",
        );
        self.connect(id, parent);
    }

    /// An instance of the cube, as far along x as its id.
    fn cube(&mut self, id: u32, parent: u32, name: &str, properties: &str) {
        let place = format!("P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\", {id},0,0");
        self.group(id, parent, name, &format!("{place}\n{properties}"));
        self.connect(CUBE, id);
    }

    /// One cube, with a material that has these properties.
    fn with_material(properties: &str) -> Self {
        let mut fbx = Self::new();
        fbx.cube(1, 0, "Cube", "");
        let heading = format!("Material: {MATERIAL}, \"Material::a\", \"\"");
        fbx.object(&heading, properties, "ShadingModel: \"phong\"");
        fbx.connect(MATERIAL, 1);
        fbx
    }

    /// Gives these properties of the material a texture of one row.
    fn texture(&mut self, properties: &[&str], uv_set: &str, pixels: &[[u8; 4]]) {
        let id = 2000 + self.images.len();
        let name = format!("{id}.png");
        self.object(
            &format!("Texture: {id}, \"Texture::t\", \"\""),
            &format!("P: \"UVSet\", \"KString\", \"\", \"\", \"{uv_set}\""),
            &format!("RelativeFilename: \"{name}\""),
        );
        for property in properties {
            writeln!(self.connections, "C: \"OP\",{id},{MATERIAL},\"{property}\"").unwrap();
        }
        self.images.push((name, png(pixels)));
    }

    fn load(&self) -> Surface {
        let text = format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nCreator: \"{}\"\n}}\n\
            GlobalSettings: {{\nProperties70: {{\nP: \"UnitScaleFactor\", \"double\", \"Number\", \"\",100\n}}\n}}\n\
            Objects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.creator, self.objects, self.connections
        );
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in &self.images {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        std::fs::write(folder.path().join("a.fbx"), text).unwrap();
        io::load_surface(folder.path().join("a.fbx")).unwrap()
    }
}

#[test]
fn a_hidden_node_hides_the_children_that_inherit_but_not_in_blenders_files() {
    let mut fbx = Fbx::new();
    fbx.cube(1, 0, "Shown", "");
    fbx.cube(2, 0, "Spare", HIDDEN);
    fbx.group(10, 0, "Drawer", HIDDEN);
    fbx.group(11, 10, "Box", "");
    fbx.cube(3, 11, "Inside", "");
    fbx.cube(
        4,
        10,
        "Exempt",
        "P: \"Visibility Inheritance\", \"Visibility Inheritance\", \"\", \"\",0",
    );
    let model = fbx.load();
    assert_eq!(places(&model), [1, 4]);
    assert_eq!(
        model.warnings(),
        ["hidden objects are left out: \"Spare\", \"Inside\""]
    );

    fbx.creator = "Blender (stable FBX IO) - 4.2.0 - 5.12.3";
    assert_eq!(places(&fbx.load()), [1, 3, 4]);
}

#[test]
fn a_hull_is_left_out_and_so_is_all_under_a_coarser_level() {
    let mut fbx = Fbx::new();
    fbx.group(10, 0, "Ball_LOD0", "");
    fbx.cube(1, 10, "Ball", "");
    fbx.group(11, 0, "Ball_LOD1", "");
    fbx.cube(2, 11, "Rough", "");
    fbx.cube(3, 0, "UCX_Ball_00", "");
    let model = fbx.load();
    assert_eq!(places(&model), [1]);
    assert_eq!(
        model.warnings(),
        [
            "coarser levels of detail are left out: \"Rough\"",
            "collision hulls are left out: \"UCX_Ball_00\""
        ]
    );
}

#[test]
fn a_lod_group_gives_its_finest_level_even_if_that_was_hidden_by_distance() {
    let mut fbx = Fbx::new();
    fbx.group(10, 0, "Tree", "");
    fbx.object(
        "NodeAttribute: 20, \"NodeAttribute::\", \"LodGroup\"",
        "",
        "",
    );
    fbx.connect(20, 10);
    fbx.cube(1, 10, "Far", "");
    fbx.group(11, 10, "Near", HIDDEN);
    fbx.cube(2, 11, "Trunk", "");
    fbx.cube(3, 11, "Crown", "");
    let model = fbx.load();
    assert_eq!(places(&model), [2, 3]);
    assert_mentions(model.warnings().concat(), &["levels of detail", "Far"]);
}

#[test]
fn each_texture_takes_the_set_of_uvs_that_it_names_and_else_the_first() {
    for (named, u) in [("paint", 0.75), ("lightmap", 0.25), ("default", 0.25)] {
        let mut fbx = Fbx::with_material("");
        fbx.texture(&["DiffuseColor"], named, &[GREY]);
        fbx.texture(&["NormalMap"], "lightmap", &[[128, 128, 255, 255]]);
        let model = fbx.load();
        assert_eq!(model.uvs(0), Some([Vec2::new(u, 0.5); 3]));

        let saved = Gltf::saved(&model);
        let set = saved.json["materials"][0]["normalTexture"]["texCoord"].as_u64();
        assert_eq!(set.is_some(), named == "paint");
        let uvs = saved.corners::<Vec2>(&format!("TEXCOORD_{}", set.unwrap_or(0)));
        assert_eq!(uvs, [Vec2::new(0.25, 0.5); 36]);
    }
}

#[test]
fn vertex_colours_paint_only_what_has_no_texture() {
    let mut fbx = Fbx::with_material("");
    assert_eq!(
        Gltf::saved(&fbx.load()).corners::<Vec3>("COLOR_0"),
        [Vec3::X; 36]
    );
    fbx.texture(&["DiffuseColor"], "", &[GREY]);
    assert!(Gltf::saved(&fbx.load()).primitive()["attributes"]["COLOR_0"].is_null());
}

#[test]
fn opacity_is_read_as_each_exporter_means_it() {
    let number =
        |name: &str, value: f64| format!("P: \"{name}\", \"Number\", \"\", \"A\",{value}\n");
    for (factor, color, opacity, expected) in [
        // Maya's opaque and half clear materials.
        (1.0, 0.0, None, 1.0),
        (1.0, 0.5, None, 0.5),
        // 3ds Max's, whose colour is white whatever the opacity.
        (0.0, 1.0, None, 1.0),
        (0.0, 1.0, Some(0.25), 0.25),
        (0.25, 1.0, None, 0.75),
        // Converters that write the opacity in place of the transparency.
        (1.0, 1.0, Some(1.0), 1.0),
        (1.0, 1.0, None, 1.0),
    ] {
        let properties = [
            number("TransparencyFactor", factor),
            format!("P: \"TransparentColor\", \"Color\", \"\", \"A\",{color},{color},{color}\n"),
            opacity.map_or(String::new(), |opacity| number("Opacity", opacity)),
        ];
        let saved = Gltf::saved(&Fbx::with_material(&properties.concat()).load());
        let material = &saved.json["materials"][0];
        assert_eq!(
            material["pbrMetallicRoughness"]["baseColorFactor"][3], expected,
            "{properties:?}"
        );
        assert_eq!(
            material["alphaMode"] == "BLEND",
            expected < 1.0,
            "{properties:?}"
        );
    }
}

#[test]
fn a_cut_out_comes_from_a_mask_or_from_the_colour_textures_alpha() {
    let base_color = |fbx: &Fbx| {
        let saved = Gltf::saved(&fbx.load());
        let material = &saved.json["materials"][0];
        (material["alphaMode"] == "BLEND")
            .then(|| saved.rgba(&material["pbrMetallicRoughness"]["baseColorTexture"]))
    };
    let mut linked_by_habit = Fbx::with_material("");
    linked_by_habit.texture(&["DiffuseColor", "TransparentColor"], "", &[GREY]);
    assert_eq!(base_color(&linked_by_habit), None);

    let mut with_alpha = Fbx::with_material("");
    with_alpha.texture(&["DiffuseColor"], "", &[GREY, FAINT_BLUE]);
    assert_eq!(base_color(&with_alpha), Some([GREY, FAINT_BLUE].concat()));

    let mut masked = Fbx::with_material("");
    masked.texture(&["DiffuseColor"], "", &[FAINT_BLUE]);
    masked.texture(&["TransparentColor"], "", &[GREY, [255; 4]]);
    assert_eq!(
        base_color(&masked),
        Some(vec![0, 0, 255, 100, 0, 0, 255, 255])
    );
}
