//! Hexahedra, prisms, pyramids and polyhedra, which are split into tets, and the regions that files give them.

use std::fmt::Write;

use proptest::prelude::*;
use tetskin::glam::{DVec3, UVec3, dvec3};
use tetskin::{Scene, TetMesh, io};

use crate::cli::{call, folder_with, json_of};
use crate::common::*;
use crate::formats::plain_respellings;

/// A cell's type in VTK, and its points.
pub type VtkCell = (u8, Vec<usize>);

/// The unit cube's corners, in a hexahedron's order.
pub const CUBE: [[f64; 3]; 8] = [
    [0.0, 0.0, 0.0],
    [1.0, 0.0, 0.0],
    [1.0, 1.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, 0.0, 1.0],
    [1.0, 0.0, 1.0],
    [1.0, 1.0, 1.0],
    [0.0, 1.0, 1.0],
];
const CUBE_FACES: [[usize; 4]; 6] = [
    [0, 3, 2, 1],
    [4, 5, 6, 7],
    [0, 1, 5, 4],
    [1, 2, 6, 5],
    [2, 3, 7, 6],
    [3, 0, 4, 7],
];

/// A legacy VTK file.
pub fn grid(points: &[[f64; 3]], cells: &[VtkCell]) -> String {
    let mut text =
        "# vtk DataFile Version 4.2\ntitle\nASCII\nDATASET UNSTRUCTURED_GRID\n".to_owned();
    writeln!(text, "POINTS {} double", points.len()).unwrap();
    for [x, y, z] in points {
        writeln!(text, "{x} {y} {z}").unwrap();
    }
    let size: usize = cells.iter().map(|(_, nodes)| 1 + nodes.len()).sum();
    writeln!(text, "CELLS {} {size}", cells.len()).unwrap();
    for (_, nodes) in cells {
        let words: Vec<_> = nodes.iter().map(usize::to_string).collect();
        writeln!(text, "{} {}", nodes.len(), words.join(" ")).unwrap();
    }
    writeln!(text, "CELL_TYPES {}", cells.len()).unwrap();
    for (kind, _) in cells {
        writeln!(text, "{kind}").unwrap();
    }
    text
}

fn polyhedron(faces: &[Vec<usize>]) -> VtkCell {
    let mut stream = vec![faces.len()];
    for face in faces {
        stream.push(face.len());
        stream.extend(face);
    }
    (42, stream)
}

/// Checks that the tets fill this volume once. A face that did not match would add to the area.
#[track_caller]
pub fn assert_fills(mesh: &TetMesh, volume: f64, skin_area: f64) {
    mesh.validate().unwrap();
    assert_close(mesh.volume(), volume, 1e-6);
    let skin = mesh.boundary().map(|face| area(rest_triangle(mesh, face)));
    assert_close(skin.sum(), skin_area, 1e-6);
    assert_eq!(mesh.piece_count(), 1);
    let repairs = mesh.repairs();
    assert_eq!(repairs.inverted_tets, 0);
    assert_eq!(repairs.flat_tets, 0);
    assert_eq!(repairs.dropped_tets, 0);
    assert_eq!(repairs.skipped_solids, 0);
    assert_eq!(mesh.warnings(), [""; 0]);
}

/// The volume of the tets that have any of these tags.
pub fn volume_of(mesh: &TetMesh, tags: &[i32]) -> f64 {
    let tagged = mesh.tets().filter(|&tet| tags.contains(&mesh.tet_tag(tet)));
    tagged.map(|tet| mesh.tet_volume(tet)).sum()
}

#[test]
fn gmshs_mixed_mesh_is_split_alike_in_every_format() {
    for (name, bytes) in fixtures("solids") {
        println!("{name}");
        let spellings = match std::str::from_utf8(&bytes) {
            Ok(text) => plain_respellings(text),
            _ => vec![bytes],
        };
        for bytes in spellings {
            let mesh = io::tets_from_bytes(&bytes).unwrap();
            assert_fills(&mesh, 3.0, 14.0);
            for tag in 1..=3 {
                assert_close(volume_of(&mesh, &[tag]), 1.0, 1e-6);
            }
            // The base's quads and triangles are tagged, unless the file has no groups.
            let tagged = mesh.boundary().filter(|&face| mesh.face_tag(face) != 0);
            let tagged_area: f64 = tagged.map(|face| area(rest_triangle(&mesh, face))).sum();
            if name.starts_with("entities") {
                assert_eq!(tagged_area, 0.0);
            } else if !name.starts_with("polyhedra") {
                assert_close(tagged_area, 2.0, 1e-6);
            }
        }
    }
}

#[test]
fn every_type_of_solid_that_vtk_has_is_split() {
    let with_extra_nodes =
        |corners: &[usize], nodes: usize| [corners, &vec![0; nodes - corners.len()]].concat();
    let all = [0, 1, 2, 3, 4, 5, 6, 7];
    let wedge = [0, 1, 3, 4, 5, 7];
    let pyramid = [0, 1, 2, 3, 4];
    let root = 2f64.sqrt();
    let mut cases = vec![
        ((11, vec![0, 1, 3, 2, 4, 5, 7, 6]), 1.0, 6.0),
        // Hexahedra that are collapsed to a prism, a pyramid, and in two ways to a tet.
        ((12, vec![0, 1, 3, 3, 4, 5, 7, 7]), 0.5, 3.0 + root),
        ((12, vec![0, 1, 2, 3, 4, 4, 4, 4]), 1.0 / 3.0, 2.0 + root),
        (
            (12, vec![0, 1, 3, 3, 4, 4, 4, 4]),
            1.0 / 6.0,
            1.5 + 0.75f64.sqrt(),
        ),
        (
            (12, vec![0, 1, 3, 4, 4, 4, 4, 4]),
            1.0 / 6.0,
            1.5 + 0.75f64.sqrt(),
        ),
    ];
    for (kind, nodes) in [(12, 8), (25, 20), (29, 27), (33, 24), (72, 8), (79, 64)] {
        cases.push(((kind, with_extra_nodes(&all, nodes)), 1.0, 6.0));
    }
    for (kind, nodes) in [(13, 6), (26, 15), (31, 12), (32, 18), (73, 18), (80, 18)] {
        cases.push(((kind, with_extra_nodes(&wedge, nodes)), 0.5, 3.0 + root));
    }
    for (kind, nodes) in [(14, 5), (27, 13), (37, 19)] {
        cases.push((
            (kind, with_extra_nodes(&pyramid, nodes)),
            1.0 / 3.0,
            2.0 + root,
        ));
    }
    for (cell, volume, skin_area) in cases {
        println!("{cell:?}");
        let mesh = io::tets_from_bytes(grid(&CUBE, &[cell]).as_bytes()).unwrap();
        assert_fills(&mesh, volume, skin_area);
        assert_eq!(mesh.repairs().split_solids, 1);
    }

    // Prisms on a pentagon and on a hexagon, which are squares with corners along their sides.
    let outline = [
        [0.0, 0.0],
        [0.5, 0.0],
        [1.0, 0.0],
        [1.0, 1.0],
        [0.0, 1.0],
        [0.0, 0.5],
    ];
    for (kind, sides) in [(15, 5), (16, 6)] {
        let end = |z: f64| outline[..sides].iter().map(move |&[x, y]| [x, y, z]);
        let points: Vec<_> = end(0.0).chain(end(1.0)).collect();
        let text = grid(&points, &[(kind, (0..2 * sides).collect())]);
        assert_fills(&io::tets_from_bytes(text.as_bytes()).unwrap(), 1.0, 6.0);
    }
}

#[test]
fn a_vtu_may_list_a_polyhedrons_faces_as_older_versions_do() {
    let array = |name: &str, values: &str| format!("<DataArray Name='{name}'>{values}</DataArray>");
    let cells = [
        array("types", "10 42 5"),
        array("offsets", "4 8 11"),
        array("connectivity", "0 1 2 3  1 2 3 4  0 1 2"),
        array("faceoffsets", "-1 17 -1"),
        array("faces", "4  3 1 2 3  3 1 2 4  3 1 3 4  3 2 3 4"),
    ];
    let text = format!(
        "<VTKFile type='UnstructuredGrid'><Piece NumberOfPoints='5' NumberOfCells='3'>\
        <Points>{}</Points><Cells>{}</Cells></Piece></VTKFile>",
        array("Points", "0 0 0  1 0 0  0 1 0  0 0 1  1 1 1"),
        cells.concat()
    );
    let mesh = io::tets_from_bytes(text.as_bytes()).unwrap();
    assert_fills(&mesh, 0.5, 1.5 + 3.0 * 0.75f64.sqrt());
}

#[test]
fn a_quad_takes_the_diagonal_of_the_tets_that_lie_against_it() {
    let points = [&CUBE[..], &[[0.5, 0.5, 2.0]]].concat();
    for [a, b, c, d] in [[4, 5, 6, 7], [5, 6, 7, 4]] {
        let cells = [
            (72, (0..8).collect()),
            (10, vec![a, b, c, 8]),
            (10, vec![a, c, d, 8]),
        ];
        let mesh = io::tets_from_bytes(grid(&points, &cells).as_bytes()).unwrap();
        assert_fills(&mesh, 4.0 / 3.0, 5.0 + 5f64.sqrt());
    }
}

#[test]
fn cells_that_are_left_out_or_overlap_get_a_warning() {
    let open: Vec<_> = CUBE_FACES[1..].iter().map(|face| face.to_vec()).collect();
    let points = [&CUBE[..], &[[0.5, 0.5, -1.0]]].concat();
    let cells = [
        (10, vec![0, 1, 3, 4]),
        (41, (0..8).collect()),
        polyhedron(&open),
        (5, vec![2, 5, 6]),
        // One corner is pushed right through the base.
        (12, vec![0, 1, 2, 3, 4, 5, 8, 7]),
    ];
    let folder = folder_with(&[("m.vtk", &grid(&points, &cells))]);
    assert_mentions(
        String::from_utf8_lossy(&call(&folder, "info m.vtk").stderr),
        &[
            "cannot be split into tets: 2",
            "no face of a tet: 1",
            "overlap: 1",
        ],
    );
}

/// One of the ways to fill a cube whose corners are in a hexahedron's order. `center` is a point in its middle.
fn cells_of_cube(corners: [usize; 8], center: usize, way: usize) -> Vec<VtkCell> {
    let pick = |places: &[usize]| -> Vec<usize> { places.iter().map(|&i| corners[i]).collect() };
    match way {
        0 => vec![(12, corners.to_vec())],
        1 => vec![(12, pick(&[4, 5, 6, 7, 0, 1, 2, 3]))],
        2 => vec![(11, pick(&[0, 1, 3, 2, 4, 5, 7, 6]))],
        3 => CUBE_FACES
            .map(|face| (14, [pick(&face), vec![center]].concat()))
            .into(),
        4 => {
            let mut faces = CUBE_FACES.map(|face| pick(&face));
            faces[2].reverse();
            vec![polyhedron(&faces)]
        }
        5 => vec![
            (13, pick(&[0, 1, 2, 4, 5, 6])),
            (13, pick(&[0, 2, 3, 4, 6, 7])),
        ],
        _ => vec![
            (12, pick(&[0, 1, 2, 2, 4, 5, 6, 6])),
            (12, pick(&[0, 2, 3, 3, 4, 6, 7, 7])),
        ],
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    /// The inner points are shaken, which warps the faces and keeps the whole volume.
    #[test]
    fn a_block_of_mixed_cells_in_any_numbering_is_filled_exactly(seed: u64, shake in 0.0..0.25) {
        const SIDE: u32 = 3;
        let mut random = Random(seed);
        let lattice = |side: u32| (0..side.pow(3)).map(move |i| UVec3::new(i % side, i / side % side, i / side / side));
        let mut points: Vec<_> = lattice(SIDE + 1).map(|at| at.as_dvec3()).collect();
        for point in &mut points {
            if point.min_element() > 0.0 && point.max_element() < f64::from(SIDE) {
                *point += random.vector() * shake;
            }
        }
        let cube_count = SIDE.pow(3) as usize;
        let mut numbers: Vec<_> = (0..points.len() + cube_count).collect();
        for i in 1..numbers.len() {
            numbers.swap(i, random.between(0.0, i as f64 + 1.0) as usize);
        }

        let mut cells = Vec::new();
        for low in lattice(SIDE) {
            let index = |at: UVec3| (at.x + (SIDE + 1) * (at.y + (SIDE + 1) * at.z)) as usize;
            let corners = CUBE.map(|offset| index(low + DVec3::from(offset).as_uvec3()));
            let center = numbers[points.len()];
            points.push(corners.iter().map(|&i| points[i]).sum::<DVec3>() / 8.0);
            cells.extend(cells_of_cube(corners.map(|i| numbers[i]), center, random.between(0.0, 7.0) as usize));
        }
        let mut shuffled = vec![[0.0; 3]; points.len()];
        for (point, number) in points.iter().zip(numbers) {
            shuffled[number] = (*point * dvec3(1.0, 2.0, 0.5)).to_array();
        }
        let mesh = io::tets_from_bytes(grid(&shuffled, &cells).as_bytes()).unwrap();
        assert_fills(&mesh, 27.0, 63.0);
    }
}

#[test]
fn a_scene_that_names_region_0_of_a_file_with_no_groups_has_all_of_it() {
    let scene = "[[body]]\nmesh = 'entities_4.1.msh'\n[[body.region]]\ntag = 0\ndensity = 500\n";
    let scene = Scene::from_toml(scene, fixture("solids")).unwrap();
    assert_close(first_body(&scene.world).mass(), 1500.0, 1e-9);
}

#[test]
fn one_entity_alone_is_no_region() {
    let folder = folder_with(&[]);
    io::save_tets(&block([1.0; 3], [1; 3]), folder.path().join("a.msh")).unwrap();
    assert_eq!(
        json_of(&folder, "info a.msh --json")["region_tags"],
        serde_json::json!([])
    );
}

#[test]
fn a_mesh_of_faces_says_how_to_get_tets_and_can_be_filled() {
    let gmsh = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n\
        $Elements\n4\n1 2 2 1 1 1 3 2\n2 2 2 1 1 1 2 4\n3 2 2 1 1 1 4 3\n4 2 2 1 1 2 3 4\n$EndElements\n";
    let folder = folder_with(&[("m.msh", gmsh)]);
    let path = folder.path().join("m.msh");
    assert_mentions(
        io::load(&path).unwrap_err(),
        &[
            "m.msh",
            "4 triangles",
            "add a Physical Volume",
            "tetrahedralize",
        ],
    );
    assert_close(
        signed_volume(io::load_surface(&path).unwrap().triangles()),
        1.0 / 6.0,
        1e-12,
    );
}

#[test]
fn a_meshb_keeps_the_tets_of_all_its_sections() {
    let mut words = vec![1, 1];
    let mut section = |keyword: u32, content: &[u32]| {
        let next = 4 * (words.len() + 2 + content.len()) as u32;
        words.extend([keyword, next]);
        words.extend(content);
    };
    let vertices = CUBE
        .iter()
        .flat_map(|&[x, y, z]| [x, y, z, 0.0].map(|at| (at as f32).to_bits()));
    section(4, &[8].into_iter().chain(vertices).collect::<Vec<_>>());
    section(8, &[1, 1, 2, 4, 5, 7]);
    section(8, &[1, 2, 4, 5, 7, 8]);
    words.push(54);
    let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let mesh = io::tets_from_bytes(&bytes).unwrap();
    assert_close(volume_of(&mesh, &[7]), 1.0 / 6.0, 1e-12);
    assert_close(volume_of(&mesh, &[8]), 1.0 / 3.0, 1e-12);
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_mangled_file_of_solids_gives_a_sound_mesh_or_an_error(which in any::<prop::sample::Index>(), damage in damage()) {
        static FILES: std::sync::LazyLock<Vec<(String, Vec<u8>)>> = std::sync::LazyLock::new(|| fixtures("solids"));
        let (_, bytes) = which.get(&FILES);
        let mesh = io::tets_from_bytes(&damage.done_to(bytes));
        prop_assert!(mesh.map_or(true, |mesh| mesh.validate().is_ok()));
    }
}
