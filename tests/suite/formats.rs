//! Tet files as they are saved, and as they are damaged.

use std::sync::LazyLock;

use proptest::prelude::*;
use tetskin::glam::{DVec3, Vec2, dvec3};
use tetskin::{TetMesh, io};

use crate::common::*;

// Each holds the same two tets, with tags 7 and 8, and a first point that neither uses.
pub const MEDIT: &str = "MeshVersionFormatted 2\nDimension 3\nVertices\n6\n9 9 9 0\n0 0 0 0\n1.0e-1 0 0 0\n0 0.2 0 0\n\
    0 0 0.3 4\n0 0 -0.3 0\nEdges\n1\n2 3 0\nTriangles\n1\n2 3 5 3\nTetrahedra\n2\n2 3 4 5 7\n2 4 3 6 8\nEnd\n";
pub const NODE: &str =
    "6 3 0 1\n0 9 9 9 0\n1 0 0 0 0\n2 1.0e-1 0 0 0\n3 0 0.2 0 0\n4 0 0 0.3 4\n5 0 0 -0.3 0\n";
pub const ELE: &str = "2 4 1\n0 1 2 3 4 7\n1 1 3 2 5 8\n";

#[track_caller]
fn assert_is_the_sample(mesh: tetskin::Result<TetMesh>) {
    let mesh = mesh.unwrap();
    mesh.validate().unwrap();
    let expected = [
        DVec3::ZERO,
        dvec3(0.1, 0.0, 0.0),
        dvec3(0.0, 0.2, 0.0),
        dvec3(0.0, 0.0, 0.3),
        dvec3(0.0, 0.0, -0.3),
    ];
    assert_eq!(mesh.particle_count(), 5);
    assert!(
        mesh.positions()
            .iter()
            .zip(expected)
            .all(|(p, q)| p.abs_diff_eq(q, 1e-7))
    );
    assert_eq!(
        mesh.tets().map(|tet| mesh.tet_tag(tet)).collect::<Vec<_>>(),
        [7, 8]
    );
    assert_eq!(mesh.boundary().count(), 6);
    assert_close(mesh.volume(), 0.002, 1e-6);
}

/// The text in each of the ways that any text file may be saved.
pub fn plain_respellings(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace(" 0", "\t 0").replace(" 1", "\t1"),
        text.replace("0\n", "0 \n\n"),
        text.trim_end().to_owned(),
    ];
    let wide = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain([wide])
        .collect()
}

/// The same, and the further spellings that the Medit and TetGen formats allow.
fn respellings(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.replace('\n', "\r"),
        text.replace(' ', "\t "),
        format!("# a comment\n\n{}", text.replace('\n', "  # 1 2 3\n\n")),
        text.replace("e-1", "D-01"),
        text.to_uppercase(),
    ];
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain(plain_respellings(text))
        .collect()
}

#[test]
fn text_files_read_the_same_however_they_are_spelt() {
    for bytes in &respellings(MEDIT) {
        assert_is_the_sample(io::tets_from_bytes(bytes));
    }
    for (node, ele) in respellings(NODE).iter().zip(respellings(ELE)) {
        assert_is_the_sample(io::tets_from_tetgen(node, &ele));
    }
}

#[test]
fn tetgen_may_count_from_one_have_second_order_tets_and_be_in_capitals() {
    let folder = tempfile::tempdir().unwrap();
    let node = "5 3 1 0\n1 0 0 0 .5\n2 .1 0 0 .5\n3 0 .2 0 .5\n4 0 0 .3 .5\n5 0 0 -.3 .5\n";
    let ele = "2 10 1\n1 1 3 2 4 1 1 1 1 1 1 7.0\n2 1 2 3 5 1 1 1 1 1 1 8.0\n";
    for (name, text) in [
        ("a.1.NODE", node),
        ("a.1.ELE", ele),
        ("a.1.face", "1 1\n1 1 2 4 3\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_is_the_sample(io::load_tets(folder.path().join("a.1.NODE")));
    let mesh = io::load_tets(folder.path().join("a.1.ELE")).unwrap();
    assert_eq!(mesh.repairs().inverted_tets, 0);
    assert_eq!(mesh.particles_tagged(3).len(), 3);
}

#[test]
fn tags_pick_a_surface_or_else_particles_or_else_a_region() {
    let mesh = io::tets_from_bytes(MEDIT.as_bytes()).unwrap();
    let tagged = |tag| {
        mesh.particles_tagged(tag)
            .iter()
            .map(|p| p.index())
            .collect::<Vec<_>>()
    };
    assert_eq!(tagged(3), [0, 1, 3]);
    assert_eq!(tagged(4), [3]);
    assert_eq!(tagged(8), [0, 1, 2, 4]);
    assert!(tagged(5).is_empty());
}

#[test]
fn solid_cells_that_cannot_be_split_are_counted() {
    let mixed = MEDIT.replace("End", "Polyhedra\n1\n1 2 3 4 5 0\nEnd");
    let mesh = io::tets_from_bytes(mixed.as_bytes()).unwrap();
    assert_eq!(mesh.repairs().skipped_solids, 1);
}

#[test]
fn every_encoding_that_vtk_and_meshio_write_is_read() {
    for (name, bytes) in fixtures("tets") {
        println!("{name}");
        assert_is_the_sample(io::tets_from_bytes(&bytes));
    }
}

#[track_caller]
fn assert_is_the_gmsh_box(mesh: &TetMesh, has_names: bool) {
    assert_eq!(mesh.particle_count(), 23);
    assert_eq!(mesh.tet_count(), 48);
    for tag in [7, 8] {
        let tagged = mesh.tets().filter(|&tet| mesh.tet_tag(tet) == tag);
        assert_close(tagged.map(|tet| mesh.tet_volume(tet)).sum(), 1.0, 1e-9);
    }
    let end: Vec<_> = mesh
        .particles()
        .filter(|&p| mesh.positions()[p].x == 0.0)
        .collect();
    assert_eq!(mesh.particles_tagged(7), end);
    if has_names {
        assert_eq!(mesh.particles_named("clamp"), end);
        assert_eq!(mesh.particles_named("soft <tissue> & fat").len(), 14);
    }
}

#[test]
fn every_version_that_gmsh_writes_is_read_with_its_groups() {
    for (name, bytes) in fixtures("gmsh") {
        println!("{name}");
        let spellings = match std::str::from_utf8(&bytes) {
            Ok(text) if name.contains("ascii") => plain_respellings(text),
            _ => vec![bytes],
        };
        for bytes in spellings {
            assert_is_the_gmsh_box(
                &io::tets_from_bytes(&bytes).unwrap(),
                !name.starts_with("1_"),
            );
        }
    }
}

#[test]
fn vtk_text_reads_the_same_however_it_is_spelt() {
    for (_, bytes) in fixtures("tets")
        .into_iter()
        .filter(|(name, _)| name.contains("ascii"))
    {
        let text = String::from_utf8(bytes).unwrap().replace("0.2", "2.0D-01");
        for bytes in &plain_respellings(&text) {
            assert_is_the_sample(io::tets_from_bytes(bytes));
        }
    }
}

#[test]
fn a_vtu_in_pieces_with_ghost_cells_is_one_mesh() {
    let mesh = io::load_tets(fixture("other/pieces.vtu")).unwrap();
    assert_eq!(mesh.tet_count(), 48);
    assert_eq!(mesh.particle_count(), 23);
    assert_eq!(mesh.boundary().count(), 40);
}

#[test]
fn content_counts_for_more_than_the_extension() {
    let folder = crate::cli::folder_with(&[("medit.msh", MEDIT), ("medit.OBJ", MEDIT)]);
    for name in ["medit.msh", "medit.OBJ"] {
        assert_is_the_sample(io::load_tets(folder.path().join(name)));
    }
}

#[test]
fn every_format_that_is_written_reads_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let grouped = io::load_tets(fixture("gmsh/4.1_ascii_order1.msh")).unwrap();
    let mut mesh = potato(2);
    mesh.set_particle_uvs(|p| Vec2::splat(p.index() as f32 / 7.0));
    let tagged = mesh.tets().nth(3).unwrap();
    mesh.set_tet_tag(tagged, 5);
    for extension in ["VTU", "msh", "mesh", "node"] {
        let path = folder.path().join("saved").with_extension(extension);
        let round_trip = |mesh: &TetMesh| {
            io::save_tets(mesh, &path).unwrap();
            io::load_tets(&path).unwrap()
        };
        assert_is_the_gmsh_box(&round_trip(&grouped), ["VTU", "msh"].contains(&extension));

        let read = round_trip(&mesh);
        assert_eq!(read.positions(), mesh.positions());
        // Only a VTU file holds UVs.
        let uvs = if extension == "VTU" {
            mesh.particle_uvs()
        } else {
            None
        };
        assert_eq!(read.particle_uvs(), uvs);
        for tet in mesh.tets() {
            assert_eq!(read.corners(tet), mesh.corners(tet));
            assert_eq!(read.tet_tag(tet), mesh.tet_tag(tet));
        }
    }
}

#[test]
fn a_header_that_claims_billions_is_refused() {
    for (name, honest, lie) in [
        (
            "gmsh/2.2_ascii_order1.msh",
            "$Nodes\n23",
            "$Nodes\n4000000000",
        ),
        (
            "gmsh/2.2_binary_order1.msh",
            "$Nodes\n23",
            "$Nodes\n4000000000",
        ),
        ("gmsh/4.1_ascii_order1.msh", "3 1 4 24", "3 1 4 4000000000"),
        ("tets/vtk_42_ascii.vtk", "POINTS 6", "POINTS 4000000000"),
        ("tets/vtk_51_binary.vtk", "POINTS 6", "POINTS 4000000000"),
        ("models/colored.ply", "vertex 8", "vertex 4000000000"),
        (
            "models/textured.gltf",
            "\"count\": 36",
            "\"count\": 4000000000",
        ),
    ] {
        let bytes = std::fs::read(fixture(name)).unwrap();
        let at = bytes
            .windows(honest.len())
            .position(|part| part == honest.as_bytes())
            .expect(name);
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(
            fixture("models/textured.bin"),
            folder.path().join("textured.bin"),
        )
        .unwrap();
        std::fs::write(
            folder.path().join("lie"),
            [&bytes[..at], lie.as_bytes(), &bytes[at + honest.len()..]].concat(),
        )
        .unwrap();
        assert_mentions(
            io::load(folder.path().join("lie")).unwrap_err(),
            &["lie: ", "4000000000"],
        );
    }
}

#[test]
fn damage_to_a_medit_file_is_reported_with_its_place_and_cause() {
    let medit =
        |from: &str, to: &str| io::tets_from_bytes(MEDIT.replace(from, to).as_bytes()).unwrap_err();
    assert_mentions(
        medit("2 4 3 6 8", "2 4 3 7 8"),
        &["line 20", "index 7 is out of range"],
    );
    assert_mentions(
        medit("2 4 3 6 8", "0 4 3 6 8"),
        &["line 20", "index 0", "from 1"],
    );
    assert_mentions(
        medit("0 0.2 0 0", "0 NaN 0 0"),
        &["line 8", "finite", "NaN"],
    );
    assert_mentions(medit("0.2", "0,2"), &["line 8", "0,2"]);
    assert_mentions(medit("3 6 8\nEnd\n", ""), &["line 20", "cut short"]);
    assert_mentions(
        medit("Vertices\n6", "Vertices\n6000000000"),
        &["line 11", "Edges"],
    );
    assert_mentions(
        medit("Tetrahedra\n2", "Tetrahedra\n1"),
        &["line 20", "more than the 1"],
    );
    assert_mentions(
        medit("Dimension 3", "Dimension 2"),
        &["line 2", "2 dimensions"],
    );
    assert_mentions(medit("Tetrahedra", "Quadrilaterals"), &["no tetrahedra"]);
}

#[test]
fn damage_to_tetgen_files_is_reported_with_its_place_and_cause() {
    let tetgen =
        |node: &str, ele: &str| io::tets_from_tetgen(node.as_bytes(), ele.as_bytes()).unwrap_err();
    assert_mentions(
        tetgen(NODE, &ELE.replace("2 5 8", "2 6 8")),
        &[".ele: line 3", "index 6", "0 to 5"],
    );
    assert_mentions(
        tetgen(&NODE.replace("6 3", "9000000000 3"), ELE),
        &[".node: line 7", "cut short after 6"],
    );
    assert_mentions(
        tetgen(&NODE.replace("3 0 0.2 0 0", "3 0 0.2"), ELE),
        &[".node: line 5", "the line ends"],
    );
}

#[test]
fn damage_to_a_vtu_file_is_reported_with_its_place_and_cause() {
    let (_, ascii) = fixtures("tets")
        .into_iter()
        .find(|(name, _)| name.ends_with("vtk_ascii.vtu"))
        .unwrap();
    let vtu = |from: &str, to: &str| {
        io::tets_from_bytes(String::from_utf8_lossy(&ascii).replace(from, to).as_bytes())
            .unwrap_err()
    };
    assert_mentions(vtu("9 9 9", "9 nan 9"), &["line", "point 0", "not finite"]);
    assert_mentions(
        vtu("4 1 3 2 5", "6 1 3 2 5"),
        &["connectivity", "cell 1", "index 6 is out of range"],
    );
    assert_mentions(
        vtu("NumberOfPoints=\"6\"", "NumberOfPoints=\"6000000000\""),
        &["Points", "18 values"],
    );
    assert_mentions(
        io::tets_from_bytes(&ascii[..ascii.len() / 2]).unwrap_err(),
        &["line", "cut short"],
    );
}

/// The files to mangle. The two halves of the TetGen mesh come first.
static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut files = [NODE, ELE, MEDIT].map(Vec::from).to_vec();
    for folder in ["tets", "gmsh"] {
        files.extend(fixtures(folder).into_iter().map(|(_, bytes)| bytes));
    }
    files
});

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn a_mangled_file_gives_a_sound_mesh_or_an_error(
        which in any::<prop::sample::Index>(),
        damage in damage(),
    ) {
        let bytes = damage.done_to(which.get::<Vec<u8>>(&FILES));
        let mesh = match which.index(FILES.len()) {
            0 => io::tets_from_tetgen(&bytes, ELE.as_bytes()),
            1 => io::tets_from_tetgen(NODE.as_bytes(), &bytes),
            _ => io::tets_from_bytes(&bytes),
        };
        prop_assert!(mesh.map_or(true, |mesh| mesh.validate().is_ok()));
    }
}
