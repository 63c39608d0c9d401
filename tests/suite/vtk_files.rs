//! VTK's polydata, its arrays of regions, and the arrays that are of no use.

use std::sync::LazyLock;

use proptest::prelude::*;
use tetskin::glam::{Vec3, vec3};
use tetskin::{ErrorKind, Surface, TetMesh, io};

use crate::cli::{call, folder_with};
use crate::common::*;
use crate::formats::plain_respellings;
use crate::solid_cells::{CUBE, grid};

/// Two tets, followed by this data.
fn two_tets(data: &str) -> TetMesh {
    let text = grid(&CUBE, &[(10, vec![0, 1, 3, 4]), (10, vec![1, 3, 4, 6])]) + data;
    io::tets_from_bytes(text.as_bytes()).unwrap()
}

fn tags(mesh: &TetMesh) -> Vec<i32> {
    mesh.tets().map(|tet| mesh.tet_tag(tet)).collect()
}

/// Checks a model's UVs, normals and colours in the OBJ that is written from it, as another parser reads that.
#[track_caller]
fn assert_is_the_painted_box(model: &Surface) {
    assert_eq!(model.triangles().len(), 12);
    assert_close(signed_volume(model.triangles()), 6.0, 1e-9);
    assert_eq!(model.warnings().len(), 1);
    assert_mentions(
        &model.warnings()[0],
        &["Slicer", "scale = 0.001", "up = \"z\""],
    );

    let folder = folder_with(&[]);
    let path = folder.path().join("box.obj");
    io::save_surface(model, &path).unwrap();
    let (parts, _) = tobj::load_obj(path, &Default::default()).unwrap();
    let mesh = &parts[0].mesh;
    let vector = |list: &[f32], index: u32| Vec3::from_slice(&list[3 * index as usize..]);
    for (corner, &vertex) in mesh.indices.iter().enumerate() {
        let at = vector(&mesh.positions, vertex);
        let uv = 2 * mesh.texcoord_indices[corner] as usize;
        assert_eq!(mesh.texcoords[uv..uv + 2], [at.x, at.y / 2.0]);
        assert!(vector(&mesh.vertex_color, vertex).abs_diff_eq(Vec3::X * at.x, 1e-3));
        let normal = vector(&mesh.normals, mesh.normal_indices[corner]);
        assert_eq!(normal.abs().max_element(), 1.0);
        assert!(normal.dot(at - vec3(0.5, 1.0, 1.5)) > 0.0);
    }
}

#[test]
fn polydata_is_a_model_in_every_encoding_that_vtk_writes() {
    for (name, bytes) in fixtures("polydata") {
        println!("{name}");
        let spellings = match std::str::from_utf8(&bytes) {
            Ok(text) => plain_respellings(text),
            _ => vec![bytes],
        };
        for bytes in spellings {
            assert_is_the_painted_box(&io::surface_from_bytes(&bytes).unwrap());
        }
    }
    let error = io::load_tets(fixture("polydata/ascii.vtp")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoSimulationMesh);
}

#[test]
fn the_hint_about_slicers_units_goes_once_the_body_is_scaled() {
    for (key, is_hinted) in [("", true), ("scale = 0.001", false)] {
        let text = format!("[[body]]\nmesh = 'plain.vtk'\ntets = 100\n{key}");
        let model = "# vtk DataFile Version 4.2\n3D Slicer output. SPACE=RAS\nASCII\nDATASET POLYDATA\n\
            POINTS 4 float\n0 0 0 9 0 0 0 9 0 0 0 9\nPOLYGONS 4 16\n3 0 2 1 3 0 1 3 3 0 3 2 3 1 2 3\n";
        let output = call(
            &folder_with(&[("a.toml", &text), ("plain.vtk", model)]),
            "run a.toml --frames 0",
        );
        assert!(output.status.success());
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).contains("Slicer"),
            is_hinted
        );
    }
}

#[test]
fn a_grid_with_only_faces_is_a_model() {
    let cells = [
        (9, vec![0, 3, 2, 1]),
        (8, vec![4, 5, 7, 6]),
        (7, vec![0, 1, 5, 4]),
        (6, vec![1, 2, 5, 6]),
        (23, vec![2, 3, 7, 6, 0, 0, 0, 0]),
        (5, vec![3, 0, 4]),
        (22, vec![3, 4, 7, 0, 0, 0]),
        (3, vec![0, 6]),
    ];
    let folder = folder_with(&[("m.vtk", &grid(&CUBE, &cells))]);
    let io::Model::Surface(model) = io::load(folder.path().join("m.vtk")).unwrap() else {
        panic!("it is not a surface");
    };
    assert_close(signed_volume(model.triangles()), 1.0, 1e-12);
    assert_close(
        model.triangles().iter().copied().map(area).sum(),
        6.0,
        1e-12,
    );
    assert_eq!(model.warnings(), ["points and lines left out: 1"]);
}

#[test]
fn a_file_with_neither_says_what_it_has() {
    let refusal = |text: &str| io::tets_from_bytes(text.as_bytes()).unwrap_err();
    assert_mentions(
        refusal(&grid(&CUBE, &[(3, vec![0, 1])])),
        &["8 points", "lines", "Delaunay"],
    );
    let image = grid(&[], &[]).replace("UNSTRUCTURED_GRID", "STRUCTURED_POINTS");
    assert_mentions(refusal(&image), &["STRUCTURED_POINTS", "Threshold"]);
    assert_mentions(
        refusal("<VTKFile type='ImageData'></VTKFile>"),
        &["ImageData", "Threshold"],
    );
}

#[test]
fn regions_come_from_the_arrays_that_meshers_write() {
    for name in [
        "labels",
        "cell_scalars",
        "CellEntityIds",
        "MaterialId",
        "Tissue%20Type",
    ] {
        let scalars = format!("CELL_DATA 2\nSCALARS {name} int 1\nLOOKUP_TABLE default\n1\n2\n");
        assert_eq!(tags(&two_tets(&scalars)), [1, 2], "{name}");
        let field = format!("CELL_DATA 2\nFIELD FieldData 1\n{name} 1 2 short\n1 2\n");
        assert_eq!(tags(&two_tets(&field)), [1, 2], "{name}");
    }
    let measures = "CELL_DATA 2\nFIELD f 2\nmaterial_strain 1 2 float\n1.5 2\nrank 1 2 int\n1 2\n";
    assert_eq!(tags(&two_tets(measures)), [0, 0]);
}

#[test]
fn an_array_that_is_of_no_use_never_stops_a_file() {
    for useless in [
        "SCALARS material string\nLOOKUP_TABLE default\nliver\ncells\n",
        "SCALARS label bit\nLOOKUP_TABLE default\n1 0\n",
        "PEDIGREE_IDS names string\na%20b\n\n",
        "SCALARS short float 1\nLOOKUP_TABLE default\n1\n",
        "SCALARS long float 1\nLOOKUP_TABLE default\n1 2 3\n",
        "VECTORS odd double\n-nan(ind) 1.#QNAN 0 ****** 0 0\n",
        "FIELD f 9\nany 1 2 variant\n13 x%20y\n6 2\npoints 1 2 int\n5 5\nNULL_ARRAY\nempty 0 0 float\n",
        "FIELD f 1\nhuge 4000000000 4000000000 quad_float\n1 2\n",
        "METADATA\nCOMPONENT_NAMES\n\ncells\n\nINFORMATION 1\nNAME A LOCATION B\nDATA 2 0 1\n\n",
        "FUTURE_KEYWORD a b\n1 2\n",
    ] {
        let mesh = two_tets(&format!(
            "CELL_DATA 2\n{useless}SCALARS labels int\nLOOKUP_TABLE default\n1 2\n{useless}"
        ));
        assert_eq!(tags(&mesh), [1, 2], "{useless}");
        assert_eq!(mesh.warnings(), [""; 0]);
    }
}

#[test]
fn a_broken_array_of_regions_is_a_warning_and_the_next_is_used() {
    let mesh = two_tets("CELL_DATA 2\nFIELD f 2\ntag 1 3 int\n7 8 9\nlabels 1 2 int\n1 2\n");
    assert_eq!(tags(&mesh), [1, 2]);
    assert_mentions(&mesh.warnings()[0], &["\"tag\"", "3 values where 2"]);

    let broken = "<DataArray type='String' Name='tag' format='ascii'>97 0 98 0 99 0</DataArray>\
        <DataArray type='Int32' Name='gmsh:physical' format='binary'>AAAA</DataArray></CellData>";
    let text = std::fs::read_to_string(fixture("tets/vtk_ascii.vtu")).unwrap();
    let mesh = io::tets_from_bytes(text.replace("</CellData>", broken).as_bytes()).unwrap();
    assert_eq!(tags(&mesh), [7, 8]);
    assert_mentions(&mesh.warnings()[0], &["line", "gmsh:physical"]);
}

#[test]
fn polygons_past_their_count_are_not_lost_silently() {
    let text = std::fs::read_to_string(fixture("polydata/42_ascii.vtk")).unwrap();
    let error = io::surface_from_bytes(text.replace("POLYGONS 3", "POLYGONS 2").as_bytes());
    assert_mentions(
        error.unwrap_err(),
        &["line", "POLYGONS has more than it declares"],
    );
}

#[test]
fn tets_that_share_no_points_get_a_warning() {
    let points = [0, 1, 3, 4, 1, 3, 4, 6].map(|corner| CUBE[corner]);
    let text = grid(&points, &[(10, vec![0, 1, 2, 3]), (10, vec![4, 5, 6, 7])]);
    let output = call(&folder_with(&[("m.vtk", &text)]), "info m.vtk");
    assert!(output.status.success());
    assert_mentions(
        String::from_utf8_lossy(&output.stderr),
        &["m.vtk", "share no points", "separate piece"],
    );
}

#[test]
fn compressed_polydata_keeps_to_the_limits() {
    let text = std::fs::read_to_string(fixture("polydata/lzma.vtp")).unwrap();
    let refusal = |from: &str, to: &str| {
        io::surface_from_bytes(text.replace(from, to).as_bytes()).unwrap_err()
    };
    assert_mentions(
        refusal("Points=\"24\"", "Points=\"90000000\""),
        &["limit of 250000000 numbers"],
    );
    assert_mentions(
        refusal("Polys=\"3\"", "Polys=\"25000001\""),
        &["limit of 25000000 cells"],
    );

    let long_strip = "<VTKFile type='PolyData'><Piece NumberOfPoints='1' NumberOfStrips='1'>\
        <Points><DataArray>0 0 0</DataArray></Points>\
        <Strips><DataArray Name='offsets'>20000003</DataArray></Strips></Piece></VTKFile>";
    assert_mentions(
        io::surface_from_bytes(long_strip.as_bytes()).unwrap_err(),
        &["limit of 20000000 triangles"],
    );
}

static POLYDATA: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| fixtures("polydata"));

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn mangled_polydata_gives_a_sound_model_or_an_error(which in any::<prop::sample::Index>(), damage in damage()) {
        let (_, bytes) = which.get(&POLYDATA);
        if let Ok(model) = io::surface_from_bytes(&damage.done_to(bytes)) {
            prop_assert!(model.triangles().len() < 100);
            prop_assert!(model.bounds().size().is_finite());
        }
    }
}
