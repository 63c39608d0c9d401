//! Tet files as they are saved, and as they are damaged.

use proptest::prelude::*;
use tetskin::glam::{DVec3, Vec2, dvec3};
use tetskin::{TetMesh, io};

use crate::common::*;

// Each holds the same two tets, with tags 7 and 8, and a first point that neither uses.
pub const MEDIT: &str = "MeshVersionFormatted 2\nDimension 3\nVertices\n6\n9 9 9 0\n0 0 0 0\n1.0e-1 0 0 0\n0 0.2 0 0\n\
    0 0 0.3 4\n0 0 -0.3 0\nEdges\n1\n2 3 0\nTriangles\n1\n2 3 5 3\nTetrahedra\n2\n2 3 4 5 7\n2 4 3 6 8\nEnd\n";
pub const NODE: &str = "6 3 0 1\n0 9 9 9 0\n1 0 0 0 0\n2 1.0e-1 0 0 0\n3 0 0.2 0 0\n4 0 0 0.3 4\n5 0 0 -0.3 0\n";
pub const ELE: &str = "2 4 1\n0 1 2 3 4 7\n1 1 3 2 5 8\n";

/// Written by VTK and by meshio, with `tests/fixtures/make_vtu.py`.
fn vtu_fixtures() -> Vec<(String, Vec<u8>)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap();
    let mut paths: Vec<_> =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "vtu").collect();
    paths.sort();
    assert!(paths.len() >= 8);
    paths.into_iter().map(|path| (path.display().to_string(), std::fs::read(path).unwrap())).collect()
}

#[track_caller]
fn assert_is_the_sample(mesh: tetskin::Result<TetMesh>) {
    let mesh = mesh.unwrap();
    mesh.validate().unwrap();
    let expected =
        [DVec3::ZERO, dvec3(0.1, 0.0, 0.0), dvec3(0.0, 0.2, 0.0), dvec3(0.0, 0.0, 0.3), dvec3(0.0, 0.0, -0.3)];
    assert!(mesh.particle_count() == 5 && mesh.positions().iter().zip(expected).all(|(p, q)| p.abs_diff_eq(q, 1e-7)));
    assert_eq!(mesh.tets().map(|tet| mesh.tet_tag(tet)).collect::<Vec<_>>(), [7, 8]);
    assert_eq!(mesh.boundary().count(), 6);
    assert_close(mesh.volume(), 0.002, 1e-6);
}

fn respellings(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.replace(' ', "\t "),
        format!("# a comment\n\n{}", text.replace('\n', "  # 1 2 3\n\n")),
        text.replace("e-1", "D-01"),
        text.to_uppercase(),
        text.trim_end().to_owned(),
    ];
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.map(String::into_bytes).into_iter().chain([wide]).collect()
}

#[test]
fn text_files_read_the_same_however_they_are_spelt() {
    respellings(MEDIT).iter().for_each(|bytes| assert_is_the_sample(io::tets_from_bytes(bytes)));
    for (node, ele) in respellings(NODE).iter().zip(respellings(ELE)) {
        assert_is_the_sample(io::tets_from_tetgen(node, &ele));
    }
}

#[test]
fn tetgen_may_count_from_one_have_second_order_tets_and_be_in_capitals() {
    let folder = tempfile::tempdir().unwrap();
    let node = "5 3 1 0\n1 0 0 0 .5\n2 .1 0 0 .5\n3 0 .2 0 .5\n4 0 0 .3 .5\n5 0 0 -.3 .5\n";
    let ele = "2 10 1\n1 1 3 2 4 1 1 1 1 1 1 7.0\n2 1 2 3 5 1 1 1 1 1 1 8.0\n";
    for (name, text) in [("a.1.NODE", node), ("a.1.ELE", ele), ("a.1.face", "1 1\n1 1 2 4 3\n")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_is_the_sample(io::load_tets(folder.path().join("a.1.NODE")));
    let mesh = io::load_tets(folder.path().join("a.1.ELE")).unwrap();
    assert_eq!((mesh.repairs().inverted_tets, mesh.particles_tagged(3).len()), (0, 3));
}

#[test]
fn tags_pick_a_surface_or_else_particles_or_else_a_region() {
    let mesh = io::tets_from_bytes(MEDIT.as_bytes()).unwrap();
    let tagged = |tag| mesh.particles_tagged(tag).iter().map(|p| p.index()).collect::<Vec<_>>();
    assert_eq!([tagged(3), tagged(4), tagged(8), tagged(5)], [vec![0, 1, 3], vec![3], vec![0, 1, 2, 4], vec![]]);
}

#[test]
fn solid_cells_that_are_not_tets_are_counted() {
    let mixed = MEDIT.replace("End", "Pyramids\n1\n1 2 3 4 5 0\nEnd");
    assert_eq!(io::tets_from_bytes(mixed.as_bytes()).unwrap().repairs().skipped_solids, 1);
}

#[test]
fn vtu_reads_in_every_encoding_that_vtk_and_meshio_write() {
    for (name, bytes) in vtu_fixtures() {
        println!("{name}");
        assert_is_the_sample(io::tets_from_bytes(&bytes));
    }
}

#[test]
fn a_saved_vtu_reads_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut mesh) = (folder.path().join("saved.VTU"), potato(2));
    mesh.set_particle_uvs(|p| Vec2::splat(p.index() as f32 / 7.0));
    let tagged = mesh.tets().nth(3).unwrap();
    mesh.set_tet_tag(tagged, -5);
    io::save_tets(&mesh, &path).unwrap();
    let read = io::load_tets(&path).unwrap();
    assert_eq!((read.positions(), read.particle_uvs()), (mesh.positions(), mesh.particle_uvs()));
    assert!(mesh.tets().all(|tet| read.corners(tet) == mesh.corners(tet) && read.tet_tag(tet) == mesh.tet_tag(tet)));
}

#[test]
fn damage_is_reported_with_its_place_and_cause() {
    let medit = |from: &str, to: &str| io::tets_from_bytes(MEDIT.replace(from, to).as_bytes()).unwrap_err();
    assert_mentions(medit("2 4 3 6 8", "2 4 3 7 8"), &["line 20", "index 7 is out of range"]);
    assert_mentions(medit("2 4 3 6 8", "0 4 3 6 8"), &["line 20", "index 0", "from 1"]);
    assert_mentions(medit("0 0.2 0 0", "0 NaN 0 0"), &["line 8", "finite", "NaN"]);
    assert_mentions(medit("0.2", "0,2"), &["line 8", "0,2"]);
    assert_mentions(medit("3 6 8\nEnd\n", ""), &["line 20", "cut short"]);
    assert_mentions(medit("Vertices\n6", "Vertices\n6000000000"), &["line 11", "Edges"]);
    assert_mentions(medit("Tetrahedra\n2", "Tetrahedra\n1"), &["line 20", "more than the 1"]);
    assert_mentions(medit("Dimension 3", "Dimension 2"), &["line 2", "2 dimensions"]);
    assert_mentions(medit("Tetrahedra", "Hexahedra"), &["no tetrahedra"]);

    let tetgen = |node: &str, ele: &str| io::tets_from_tetgen(node.as_bytes(), ele.as_bytes()).unwrap_err();
    assert_mentions(tetgen(NODE, &ELE.replace("2 5 8", "2 6 8")), &[".ele: line 3", "index 6", "0 to 5"]);
    assert_mentions(tetgen(&NODE.replace("6 3", "9000000000 3"), ELE), &[".node: line 7", "cut short after 6"]);
    assert_mentions(tetgen(&NODE.replace("3 0 0.2 0 0", "3 0 0.2"), ELE), &[".node: line 5", "the line ends"]);

    let (_, ascii) = vtu_fixtures().into_iter().find(|(name, _)| name.ends_with("vtk_ascii.vtu")).unwrap();
    let vtu = |from: &str, to: &str| {
        io::tets_from_bytes(String::from_utf8_lossy(&ascii).replace(from, to).as_bytes()).unwrap_err()
    };
    assert_mentions(vtu("9 9 9", "9 nan 9"), &["line", "point 0", "not finite"]);
    assert_mentions(vtu("4 1 3 2 5", "6 1 3 2 5"), &["connectivity", "cell 1", "index 6 is out of range"]);
    assert_mentions(vtu("NumberOfPoints=\"6\"", "NumberOfPoints=\"6000000000\""), &["Points", "18 values"]);
    assert_mentions(io::tets_from_bytes(&ascii[..ascii.len() / 2]).unwrap_err(), &["line", "cut short"]);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_mangled_file_gives_a_sound_mesh_or_an_error(
        which in any::<prop::sample::Index>(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"0199-.e \n<\"=A\xff\x00".to_vec())), 0..4),
        cut in prop::option::of(any::<prop::sample::Index>()),
    ) {
        static FILES: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
            [NODE, ELE, MEDIT].map(Vec::from).into_iter().chain(vtu_fixtures().into_iter().map(|file| file.1)).collect()
        });
        let mut bytes = which.get(&FILES).clone();
        edits.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        let mesh = match which.index(FILES.len()) {
            0 => io::tets_from_tetgen(&bytes, ELE.as_bytes()),
            1 => io::tets_from_tetgen(NODE.as_bytes(), &bytes),
            _ => io::tets_from_bytes(&bytes),
        };
        prop_assert!(mesh.map_or(true, |mesh| mesh.validate().is_ok()));
    }
}
