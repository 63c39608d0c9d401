//! How an OBJ or a PLY looks: its materials, textures and vertex colours. `tobj` reads what we write.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use tempfile::TempDir;
use tetskin::{Surface, Texture, io};

use crate::common::*;

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n";
const GREY_CORNERS: &str =
    "v 0 0 0 .5 .5 .5\nv 1 0 0 .5 .5 .5\nv 0 1 0 .5 .5 .5\nvt 0 0\nvt 1 0\nvt 0 1\n";
const FACE: &str = "f 1/1 2/2 3/3\n";

fn save_pixel(path: impl AsRef<Path>, rgba: [u8; 4]) {
    Texture::from_rgba(1, 1, rgba.to_vec())
        .unwrap()
        .save_png(path)
        .unwrap();
}

/// Some images of one pixel, for a model to name.
fn folder_of_images() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, rgba) in [
        ("red.png", [200, 0, 0, 255]),
        ("clear.png", [200, 0, 0, 60]),
        ("grün.png", [0, 200, 0, 255]),
        ("grey.png", [100, 100, 100, 255]),
        ("normals.png", [128, 128, 255, 255]),
    ] {
        save_pixel(folder.path().join(name), rgba);
    }
    folder
}

fn load(folder: &TempDir, obj: impl AsRef<[u8]>, mtl: impl AsRef<[u8]>) -> Surface {
    fs::write(folder.path().join("m.obj"), obj).unwrap();
    fs::write(folder.path().join("m.mtl"), mtl).unwrap();
    io::load_surface(folder.path().join("m.obj")).unwrap()
}

/// One triangle that has a material with these statements, and a second whose material is plain.
fn with_statements(statements: &str) -> Surface {
    load(
        &folder_of_images(),
        format!("mtllib m.mtl\n{CORNERS}usemtl a\n{FACE}usemtl b\n{FACE}"),
        format!("newmtl a\n{statements}\nnewmtl b\n"),
    )
}

/// A model that we saved as an OBJ, as `tobj` reads it.
struct Saved {
    folder: TempDir,
    parts: Vec<tobj::Model>,
    materials: Vec<tobj::Material>,
}

impl Saved {
    fn of(model: &Surface) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("saved.obj");
        io::save_surface(model, &path).unwrap();
        let (parts, materials) = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).unwrap();
        Self {
            folder,
            parts,
            materials: materials.unwrap(),
        }
    }

    /// The first pixel of the image that a map's statement names.
    fn pixel(&self, statement: &str) -> [u8; 4] {
        let file = statement.split(' ').next_back().unwrap();
        Texture::load(self.folder.path().join(file))
            .unwrap()
            .rgba()
            .as_chunks()
            .0[0]
    }

    /// The first material's alpha as Blender takes it: the image's alpha, or else `d`.
    fn alpha(&self) -> f32 {
        let material = &self.materials[0];
        match &material.dissolve_texture {
            Some(map) => f32::from(self.pixel(map)[3]) / 255.0,
            None => material.dissolve.unwrap_or(1.0),
        }
    }

    fn has_vertex_colors(&self) -> bool {
        !self.parts[0].mesh.vertex_color.is_empty()
    }
}

fn encoded(text: &str, encoding: &'static encoding_rs::Encoding) -> Vec<u8> {
    let (bytes, _, is_lossy) = encoding.encode(text);
    assert!(!is_lossy);
    bytes.into_owned()
}

/// Names that are too short to tell their code pages by.
const SHORT_NAMES: [(&encoding_rs::Encoding, [&str; 4]); 5] = [
    (encoding_rs::WINDOWS_1252, ["grün", "größe", "é", "Öl"]),
    (encoding_rs::WINDOWS_1250, ["kůže", "bőr", "čelo", "żółty"]),
    (encoding_rs::WINDOWS_1251, ["кожа", "тело", "мех", "я"]),
    (encoding_rs::SHIFT_JIS, ["肌", "表", "表情", "ｽｶｰﾄ"]),
    (encoding_rs::GBK, ["皮肤", "脸", "木", "材质"]),
];

#[test]
fn materials_named_in_a_code_page_stay_distinct() {
    for (encoding, names) in SHORT_NAMES {
        for &[first, second] in names.array_windows() {
            let obj =
                format!("mtllib m.mtl\n{CORNERS}usemtl {first}\n{FACE}usemtl {second}\n{FACE}");
            let mtl = format!("newmtl {second}\nKd 0 0 1\nnewmtl {first}\nKd 1 0 0\n");
            // A remark in another tongue makes the library look unlike its OBJ.
            for mtl in [
                encoded(&mtl, encoding),
                [b"# f\xfcr gr\xf6\xdfere\n", &encoded(&mtl, encoding)[..]].concat(),
            ] {
                let model = load(&tempfile::tempdir().unwrap(), encoded(&obj, encoding), mtl);
                assert_eq!(model.warnings(), [""; 0]);
                let colors: Vec<_> = Saved::of(&model)
                    .materials
                    .iter()
                    .map(|material| material.diffuse)
                    .collect();
                assert_eq!(
                    colors,
                    [Some([1.0, 0.0, 0.0]), Some([0.0, 0.0, 1.0])],
                    "{first}"
                );
            }
        }
    }
}

#[test]
fn a_texture_named_in_a_code_page_is_found() {
    let obj = format!("mtllib m.mtl\n{CORNERS}usemtl a\n{FACE}");
    for (encoding, name) in [
        (encoding_rs::WINDOWS_1252, "grün"),
        (encoding_rs::WINDOWS_1251, "текстура_печени"),
        (encoding_rs::SHIFT_JIS, "肝臓のテクスチャ"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        save_pixel(folder.path().join(format!("{name}.png")), [0, 200, 0, 255]);
        let mtl = encoded(
            &format!("newmtl a\nmap_Kd C:\\maps\\{name}.png\n"),
            encoding,
        );
        let model = load(&folder, &obj, mtl);
        assert_eq!(model.textures().len(), 1, "{:?}", model.warnings());
    }
}

#[test]
fn names_are_found_in_either_normal_form() {
    let forms = ["gr\u{fc}n", "gru\u{308}n"];
    for [named, on_disk] in [forms, [forms[1], forms[0]]] {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: String| folder.path().join(name);
        fs::create_dir(at(on_disk.into())).unwrap();
        save_pixel(at(format!("{on_disk}/{on_disk}.png")), [0, 200, 0, 255]);
        fs::write(
            at(format!("{on_disk}.mtl")),
            format!("newmtl {on_disk}\nmap_Kd {named}/{named}.png\n"),
        )
        .unwrap();
        let model = load(
            &folder,
            format!("mtllib {named}.mtl\n{CORNERS}usemtl {named}\n{FACE}"),
            "",
        );
        assert_eq!(model.textures().len(), 1, "{:?}", model.warnings());
    }
}

#[test]
fn a_material_that_is_used_but_missing_gets_one_warning() {
    let warnings = |library: &str, uses: &str| {
        let obj = format!("{library}\n{CORNERS}{uses}\n{FACE}");
        load(&folder_of_images(), obj, "newmtl skin\nmap_Kd red.png\n")
            .warnings()
            .to_vec()
    };
    let missing = warnings("mtllib m.mtl", "usemtl Skin");
    assert_eq!(missing.len(), 1);
    assert_mentions(&missing[0], &["\"Skin\"", "not in any material library"]);
    assert_eq!(
        warnings("mtllib m.mtl", "usemtl unused\nusemtl skin"),
        [""; 0]
    );
    assert_eq!(warnings("mtllib m.mtl", "usemtl (null)"), [""; 0]);
    // With no `mtllib`, the library of the model's own name is read.
    assert_eq!(warnings("", "usemtl skin"), [""; 0]);

    let no_library =
        io::surface_from_bytes(format!("mtllib m.mtl\n{CORNERS}usemtl a\n{FACE}").as_bytes());
    assert_eq!(
        no_library.unwrap().warnings(),
        ["the material library m.mtl was not found"]
    );
}

#[test]
fn alpha_is_read_as_exporters_mean_it_and_written_as_blender_reads_it() {
    for (statements, alpha) in [
        ("", 1.0),
        ("d 0.25", 0.25),
        ("d -halo 0.25", 0.25),
        ("d 0", 0.0),
        ("Tr 0.25", 0.75),
        ("d 0.25\nTr 0.25", 0.25),
        ("Tr 1", 1.0),
        ("d 1\nTr 1", 1.0),
        ("d 0\nTr 0", 1.0),
        ("map_Kd clear.png", 1.0),
        ("d 0\nmap_Kd clear.png\nmap_d clear.png", 60.0 / 255.0),
        ("map_Kd red.png\nmap_d red.png", 1.0),
        ("map_Kd red.png\nmap_d grey.png", 100.0 / 255.0),
        ("map_d -imfchan r clear.png", 200.0 / 255.0),
    ] {
        let model = with_statements(statements);
        assert_eq!(model.warnings(), [""; 0]);
        let saved = Saved::of(&model);
        assert_eq!(saved.alpha(), alpha, "{statements}");
        let again = io::load_surface(saved.folder.path().join("saved.obj")).unwrap();
        assert_eq!(Saved::of(&again).alpha(), alpha, "{statements}");
    }
}

#[test]
fn a_model_that_would_be_wholly_invisible_is_opaque() {
    let model = load(
        &folder_of_images(),
        format!("mtllib m.mtl\n{CORNERS}usemtl a\n{FACE}"),
        "newmtl a\nd 0\n",
    );
    assert_mentions(&model.warnings()[0], &["`d 0`", "opaque"]);
    assert_eq!(Saved::of(&model).alpha(), 1.0);
}

#[test]
fn a_normal_map_is_written_as_blender_reads_it() {
    // Blender gives a `map_Bump` that has no `-bm` a strength of 0. The last is what it writes.
    for (statement, options) in [
        ("norm normals.png", "-bm 1 "),
        ("bump normals.png", "-bm 1 "),
        ("map_Bump -bm 0.500000 normals.png", "-bm 0.5 "),
    ] {
        let saved = Saved::of(&with_statements(statement));
        let material = &saved.materials[0];
        let bump = material.normal_texture.as_ref().unwrap();
        assert!(bump.starts_with(options), "{bump}");
        assert_eq!(saved.pixel(bump), [128, 128, 255, 255]);
        assert_eq!(material.unknown_param["norm"], *bump);
    }
    let heights = with_statements("bump grey.png");
    assert_mentions(&heights.warnings()[0], &["grey.png", "heights"]);
    assert_eq!(Saved::of(&heights).materials[0].normal_texture, None);
}

#[test]
fn a_map_takes_the_place_of_its_value_except_in_our_own_files() {
    let mtl = "newmtl a\nPm 0.5\nmap_Pm grey.png\n";
    for (object, metal) in [("Cube", 100), ("model", 50)] {
        let obj = format!("mtllib m.mtl\no {object}\n{CORNERS}usemtl a\n{FACE}");
        let saved = Saved::of(&load(&folder_of_images(), obj, mtl));
        let statements = &saved.materials[0].unknown_param;
        assert_eq!(saved.pixel(&statements["map_Pm"])[0], metal);
        assert!(!statements.contains_key("Pm"));
    }
}

#[test]
fn a_scans_texture_takes_the_place_of_its_vertex_colours() {
    let folder = folder_of_images();
    let obj = format!("mtllib m.mtl\n{GREY_CORNERS}usemtl a\n{FACE}");
    let textured = load(&folder, &obj, "newmtl a\nmap_Kd red.png\n");
    assert!(!Saved::of(&textured).has_vertex_colors());

    let mut bare = load(&folder, &obj, "newmtl a\nmap_Kd lost.png\n");
    assert!(Saved::of(&bare).has_vertex_colors());
    bare.set_albedo(textured.textures()[0].clone()).unwrap();
    assert!(!Saved::of(&bare).has_vertex_colors());

    for (texture, keeps_colors) in [("red.png", false), ("lost.png", true)] {
        let properties: String = "x y z s t r g b"
            .split(' ')
            .map(|name| format!("property float {name}\n"))
            .collect();
        let ply = format!(
            "ply\nformat ascii 1.0\ncomment TextureFile {texture}\nelement vertex 3\n{properties}\
            element face 1\nproperty list uchar int vertex_indices\nend_header\n\
            0 0 0 0 0 .5 .5 .5\n1 0 0 1 0 .5 .5 .5\n0 1 0 0 1 .5 .5 .5\n3 0 1 2\n"
        );
        fs::write(folder.path().join("m.ply"), ply).unwrap();
        let model = io::load_surface(folder.path().join("m.ply")).unwrap();
        assert_eq!(Saved::of(&model).has_vertex_colors(), keeps_colors);
    }
}

#[test]
fn our_own_exports_keep_the_vertex_colours_that_multiply_their_textures() {
    // This is how the export of a skin has always started.
    let obj = format!("mtllib m.mtl\no body0\n{GREY_CORNERS}usemtl skin0\n{FACE}");
    let folder = folder_of_images();
    let model = load(&folder, obj, "newmtl skin0\nKd 1 1 1\nmap_Kd red.png\n");
    for name in ["a.obj", "b.ply"] {
        io::save_surface(&model, folder.path().join(name)).unwrap();
        let again = io::load_surface(folder.path().join(name)).unwrap();
        assert_eq!(again.textures().len(), 1);
        let grey = Saved::of(&again).parts[0].mesh.vertex_color[0];
        assert_close(grey.into(), 0.5, 0.01);
    }
}

#[test]
fn polypaint_colours_the_vertices_before_it() {
    let obj = "v 0 0 0\n#MRGB ffff0000\nv 9 9 9\nv 1 0 0\nv 0 1 0\n# A remark.\n#MRGB 0000FF00\n#MRGB ff000033\nf 1 3 4\n";
    let model = io::surface_from_bytes(obj.as_bytes()).unwrap();
    let colors = &Saved::of(&model).parts[0].mesh.vertex_color;
    assert_eq!(colors.len(), 9);
    for (found, expected) in colors
        .iter()
        .zip([1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.2])
    {
        assert!((found - expected).abs() < 1e-5, "{colors:?}");
    }
    for damaged in ["ffff00", "ffff00zz", "ffff0000ffff0000"] {
        let model = io::surface_from_bytes(obj.replace("ffff0000", damaged).as_bytes()).unwrap();
        assert_mentions(&model.warnings()[0], &["polypaint", "damaged"]);
    }
}

#[test]
fn ply_colours_are_on_whichever_scale_their_values_show() {
    for (kind, value) in [
        ("uchar", "204"),
        ("char", "-52"),
        ("ushort", "52428"),
        ("float", "0.8"),
        ("float", "204"),
    ] {
        let ply = format!(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
            property {kind} red\nproperty {kind} green\nproperty {kind} blue\n\
            element face 1\nproperty list uchar int vertex_indices\nend_header\n\
            0 0 0 {value} 0 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n"
        );
        let saved = Saved::of(&io::surface_from_bytes(ply.as_bytes()).unwrap());
        assert_close(saved.parts[0].mesh.vertex_color[0].into(), 0.8, 1e-5);
    }
}

#[test]
fn each_kind_of_tiff_has_the_pixels_that_were_written() {
    for (name, bytes) in fixtures("tiff") {
        let texture = Texture::from_bytes(&bytes).expect(&name);
        assert_eq!(texture.rgba().len(), 4 * 16 * 16);
        for (number, pixel) in (0..=255).zip(texture.rgba().as_chunks().0) {
            let column = 16 * (number % 16);
            let row = 16 * (number / 16);
            let [r, g, b] = if name.starts_with("grey") {
                [column; 3]
            } else {
                [column, row, 40]
            };
            let alpha = if name.contains("a_8") || name.contains("a_16") {
                255 - row
            } else {
                255
            };
            assert_eq!(*pixel, [r, g, b, alpha], "{name}");
        }
    }
    assert_mentions(
        Texture::load(fixture("other/palette.tif")).unwrap_err(),
        &["palette.tif", "save it as a PNG"],
    );
}

#[test]
fn a_tiff_is_found_by_its_name_or_its_stem() {
    for (named, lies_at) in [("red.tif", "red.tif"), ("skin.psd", "skin.TIFF")] {
        let folder = folder_of_images();
        fs::copy(
            fixture("tiff/rgb_8_tiff_lzw.tif"),
            folder.path().join(lies_at),
        )
        .unwrap();
        let model = load(
            &folder,
            format!("mtllib m.mtl\n{CORNERS}{FACE}"),
            format!("newmtl a\nmap_Kd {named}\n"),
        );
        assert_eq!(model.textures()[0].width(), 16);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_mangled_tiff_gives_an_image_or_an_error(which in any::<prop::sample::Index>(), damage in damage()) {
        thread_local!(static FILES: Vec<(String, Vec<u8>)> = fixtures("tiff"));
        let bytes = FILES.with(|files| damage.done_to(&which.get(files).1));
        if let Ok(texture) = Texture::from_bytes(&bytes) {
            prop_assert!(texture.rgba().len() <= 512 << 20);
        }
    }

    #[test]
    fn a_mangled_library_or_polypaint_loses_no_triangle(in_library in damage(), in_paint in damage()) {
        thread_local!(static FOLDER: TempDir = folder_of_images());
        let mtl = b"newmtl \xea\xee\xe6\xe0\nd -halo 0.5\nTr 0.5\nPr 0.5\nmap_Kd -o 0.5 0.5 -s 2 2 1 -clamp on red.png\n\
            map_d -imfchan m clear.png\nmap_Bump -bm 0.5 normals.png\nmap_Pr gr\xfcn.png\n";
        let paint = in_paint.done_to(b"ffff0000ff00ff00ff0000ff");
        let start = [b"mtllib m.mtl\nusemtl \xea\xee\xe6\xe0\n", CORNERS.as_bytes(), FACE.as_bytes(), b"#MRGB "];
        let paint: Vec<u8> = paint.into_iter().filter(|&byte| byte != b'\n').collect();
        let obj = [start.concat(), paint].concat();
        let model = FOLDER.with(|folder| load(folder, obj, in_library.done_to(mtl)));
        prop_assert_eq!(model.triangles().len(), 1);
        prop_assert!(model.uvs(0).is_some());
    }
}
