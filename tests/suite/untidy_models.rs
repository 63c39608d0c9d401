//! OBJ, STL and PLY files that bend their formats, or hold more than we read.

use std::fs;

use tetskin::glam::{DVec3, Vec2};
use tetskin::{Surface, io};

use crate::common::*;

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn read(bytes: impl AsRef<[u8]>) -> Surface {
    io::surface_from_bytes(bytes.as_ref()).unwrap()
}

#[test]
fn the_forms_of_obj_that_exporters_write_give_the_same_triangle() {
    for text in [
        format!(
            "{}f 1 2 3 # a remark",
            CORNERS.replace('\n', " # a remark\n")
        ),
        format!("{}f 1 2 3", CORNERS.replace('\n', " 1 0 0 1\n")),
        format!("{}f 1 2 3", CORNERS.replace('\n', " 2\n")),
        format!("{}f 1 2 3", CORNERS.replacen('\n', " 1 0 0\n", 1)),
        format!("{CORNERS}vt 0.5\nf 1/1 2/1 3/1"),
        format!("{CORNERS}vn -nan(ind) -1.#IND nan\nf 1//1 2//1 3//1"),
        format!("{CORNERS}f 1/1/1 2/2/2 3/3/3"),
        format!("{CORNERS}usemtl\nFO -3 -2 -1"),
        format!("f 1 2 3\ng later\n{CORNERS}"),
    ] {
        let model = read(&text);
        assert_eq!(
            model.triangles(),
            [[DVec3::ZERO, DVec3::X, DVec3::Y]],
            "{text}"
        );
        assert_eq!(model.warnings(), [""; 0], "{text}");
    }
}

#[test]
fn a_face_with_no_uvs_borrows_none() {
    let model = read(format!(
        "{CORNERS}vt 1 1\nf 1/1 2/1 3/1\nf 3 2 1\nf 1/2 2/2 3/2\n"
    ));
    assert_eq!(
        [0, 1, 2].map(|face| model.uvs(face)),
        [Some([Vec2::ONE; 3]), None, None]
    );
    assert_mentions(&model.warnings()[0], &["UVs that it does not have"]);
}

#[test]
fn free_form_surfaces_are_not_left_out_silently() {
    let patch = format!("{CORNERS}v 1 1 0\ncstype bezier\ndeg 1 1\nsurf 0 1 0 1 1 2 3 4\nend\n");
    assert_mentions(
        io::surface_from_bytes(patch.as_bytes()).unwrap_err(),
        &["NURBS", "polygons"],
    );
    assert_mentions(&read(patch + "f 1 2 3\n").warnings()[0], &["NURBS"]);
}

#[test]
fn a_binary_stl_whose_count_is_too_low_loses_nothing_silently() {
    let folder = tempfile::tempdir().unwrap();
    let with_count = |count: u32| {
        let mut bytes = fs::read(fixture("models/plain.stl")).unwrap();
        bytes[80..84].copy_from_slice(&count.to_le_bytes());
        fs::write(folder.path().join("m.stl"), bytes).unwrap();
        io::load_surface(folder.path().join("m.stl")).unwrap()
    };
    assert_close(signed_volume(with_count(0).triangles()), 6.0, 1e-6);
    assert_mentions(&with_count(10).warnings()[0], &["declares 10", "12"]);
}

#[test]
fn a_text_stl_may_lack_its_first_line_but_not_a_vertex() {
    let text = fs::read_to_string(fixture("models/plain_ascii.stl")).unwrap();
    let (_, facets) = text.split_once('\n').unwrap();
    assert_eq!(read(facets).triangles().len(), 12);
    let damaged = read(text.replacen("vertex", "vortex", 1));
    assert_mentions(&damaged.warnings()[0], &["fewer than three"]);
}

#[test]
fn a_ply_whose_count_is_too_low_gets_a_warning() {
    for name in ["models/colored.ply", "models/colored_ascii.ply"] {
        let mut bytes = fs::read(fixture(name)).unwrap();
        let at = bytes
            .array_windows()
            .position(|part| part == b"face 12")
            .unwrap();
        bytes[at..][..7].copy_from_slice(b"face 10");
        assert_mentions(&read(bytes).warnings()[0], &["more data than its header"]);
    }
}
