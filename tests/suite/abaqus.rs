//! Abaqus's input decks.

use proptest::prelude::*;
use tetskin::glam::{DVec3, dvec3};
use tetskin::{TetMesh, io};

use crate::cli::{call, folder_with, json_of};
use crate::common::*;
use crate::formats::plain_respellings;
use crate::solid_cells::{assert_fills, volume_of};

const NODES: &str = "1, 0., 0., 0.\n2, 1., 0., 0.\n3, 1., 1., 0.\n4, 0., 1., 0.\n\
    5, 0., 0., 1.\n6, 1., 0., 1.\n7, 1., 1., 1.\n8, 0., 1., 1.\n";
const TET: &str =
    "*NODE\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,0,0,1\n*ELEMENT,TYPE=C3D4,ELSET=liver\n1,1,2,3,4\n";

/// A unit cube twice, laid out as Abaqus/CAE does. The second is moved to x = 3, and then turned about an upright line there.
fn assembly() -> String {
    format!(
        "*Heading\n** Job name: a, b\n*Preprint, echo=NO\n*Part, name=Cube\n*Node\n{NODES}\
        *Element, type=C3D8RH\n10, 1, 2, 3, 4,\n** The rest\n5, 6, 7, 8\n\
        *Nset, nset=Set-1, generate\n 1, 8, 1\n*Elset, elset=_PickedSet2, internal\n 10,\n\
        *Nset, nset=Corner\n 7,\n*Solid Section, elset=_pickedset2, material=\"Soft, wet\"\n,\n*End Part\n\
        *Part, name=Unused\n{TET}*End Part\n*Assembly, name=Assembly\n\
        *Instance, name=A, part=Cube\n*End Instance\n\
        *Instance, name=B,\n part=CUBE\n 3., 0., 0.\n 3., 0., 0., 3., 0., 1., 90.\n*End Instance\n\
        *Node\n 1, 9., 9., 9.\n\
        *Nset, nset=Set-1, instance=A, generate\n 1, 4, 1\n*Nset, nset=Odd, instance=B, generate\n 1, 4000000000, 2\n\
        *Nset, nset=Both\n A.Corner, B.7, Set-1\n*Elset, elset=_Top_S2, internal, instance=B\n 10,\n\
        *Surface, type=ELEMENT, name=Top\n_Top_S2, S2\n*End Assembly\n\
        *Material, name=\"Soft, wet\"\n*Elastic\n1e4, 0.45\n*Step\n*Node Output\nU, RF\n*Element Output\nS\n*End Step\n"
    )
}

fn read(text: &str) -> TetMesh {
    io::tets_from_bytes(text.as_bytes()).unwrap()
}

fn regions_named(mesh: &TetMesh, name: &str) -> Vec<i32> {
    let named = mesh
        .tag_names()
        .iter()
        .filter(|group| group.dimension == 3 && group.name == name);
    named.map(|group| group.tag).collect()
}

/// Where the particles with this name are, to the nearest whole numbers and in order.
fn places(mesh: &TetMesh, name: &str) -> Vec<[i32; 3]> {
    let place = |particle| -> DVec3 { mesh.positions()[particle] };
    let mut places: Vec<_> = mesh
        .particles_named(name)
        .into_iter()
        .map(|p| place(p).round().as_ivec3().to_array())
        .collect();
    places.sort_unstable();
    places
}

#[test]
fn info_reads_a_deck_and_names_its_set() {
    let facts = json_of(&folder_with(&[("m.inp", TET)]), "info m.inp --json");
    assert_eq!(facts["tets"], 1);
    assert_eq!(
        facts["tag_names"],
        serde_json::json!([{"name": "liver", "dimension": 3, "tag": 1}])
    );
}

#[test]
fn instances_are_placed_and_each_name_selects_exactly_its_set() {
    let text = assembly();
    let others = [text.replace('\n', "\r"), text.replace(", ", " ,\t")];
    for bytes in plain_respellings(&text)
        .into_iter()
        .chain(others.map(String::into_bytes))
    {
        let mesh = io::tets_from_bytes(&bytes).unwrap();
        mesh.validate().unwrap();
        assert_eq!(mesh.warnings(), [""; 0]);
        assert_eq!(mesh.piece_count(), 2);
        assert!(mesh.bounds().max.abs_diff_eq(dvec3(3.0, 1.0, 1.0), 1e-12));
        assert_close(volume_of(&mesh, &regions_named(&mesh, "B")), 1.0, 1e-12);
        assert_eq!(
            mesh.tag_names()
                .iter()
                .filter(|group| group.name.starts_with('_'))
                .count(),
            0
        );

        let base = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]];
        assert_eq!(places(&mesh, "Set-1"), base);
        assert_eq!(places(&mesh, "B.Set-1").len(), 8);
        assert_eq!(places(&mesh, "Corner"), [[1, 1, 1], [2, 1, 1]]);
        assert_eq!(
            places(&mesh, "Both"),
            [&base[..], &[[1, 1, 1], [2, 1, 1]]].concat()
        );
        assert_eq!(
            places(&mesh, "Odd"),
            [[2, 1, 0], [2, 1, 1], [3, 0, 0], [3, 0, 1]]
        );
        assert_eq!(
            places(&mesh, "Top"),
            [[2, 0, 1], [2, 1, 1], [3, 0, 1], [3, 1, 1]]
        );
    }
    let mesh = read(&text);
    assert_close(
        volume_of(&mesh, &regions_named(&mesh, "Soft, wet")),
        2.0,
        1e-12,
    );
    assert_eq!(read(&text.to_uppercase()).positions(), mesh.positions());
}

#[test]
fn names_that_overlap_survive_an_export() {
    let mesh = read(&assembly());
    let folder = folder_with(&[]);
    for name in ["a.vtu", "a.msh"] {
        io::save_tets(&mesh, folder.path().join(name)).unwrap();
        assert_eq!(
            io::load_tets(folder.path().join(name)).unwrap().tag_names(),
            mesh.tag_names()
        );
    }
}

#[test]
fn gmshs_groups_are_named_sets() {
    let mesh = io::load_tets(fixture("solids/order2.inp")).unwrap();
    for name in ["bricks", "wedges", "rest", "Volume1"] {
        assert_close(volume_of(&mesh, &regions_named(&mesh, name)), 1.0, 1e-9);
    }
    let base = mesh.particles_named("base");
    assert_eq!(base.len(), 15);
    assert!(base.iter().all(|&p| mesh.positions()[p].z == 0.0));
}

#[test]
fn element_names_give_their_shapes_and_numbers_of_nodes() {
    let root = 2f64.sqrt();
    let tet = ("1, 2, 4, 5", 1.0 / 6.0, 1.5 + 0.75f64.sqrt());
    let prism = ("1, 2, 4, 5, 6, 8", 0.5, 3.0 + root);
    let brick = ("1, 2, 3, 4, 5, 6, 7, 8", 1.0, 6.0);
    for (name, extra_nodes, (corners, volume, skin_area)) in [
        ("c3d4h", 0, tet),
        ("C3D10MH", 6, tet),
        ("DC3D10", 6, tet),
        ("C3D15", 9, prism),
        ("C3D15VH", 12, prism),
        ("SC6R", 0, prism),
        ("C3D8I", 0, brick),
        ("COH3D8", 0, brick),
        ("C3D20RH", 12, brick),
        ("C3D27R", 14, brick),
    ] {
        println!("{name}");
        let text = format!(
            "*NODE\n{NODES}*ELEMENT, TYPE={name}\n1, {corners},\n{}",
            vec!["1"; extra_nodes].join(",")
        );
        assert_fills(&read(&text), volume, skin_area);
    }
}

#[test]
fn nodes_may_be_in_a_local_or_a_curved_system() {
    let mesh = read(
        "*NODE\n1,,,0\n*NODE, SYSTEM=C\n2, 2, 90, 0\n*NODE, SYSTEM=S\n3, 3, 0, 90\n\
        *SYSTEM\n1, 0, 0, 1, 1, 0\n*NODE\n4, 1, -4\n*ELEMENT, TYPE=C3D4\n1, 1, 2, 3, 4\n",
    );
    let expected = [
        DVec3::ZERO,
        DVec3::Y * 2.0,
        DVec3::Z * 3.0,
        dvec3(5.0, 1.0, 0.0),
    ];
    for (found, expected) in mesh.positions().iter().zip(expected) {
        assert!(found.abs_diff_eq(expected, 1e-12), "{found}");
    }
}

#[test]
fn included_files_are_read_and_never_overwritten() {
    let deck = "*NODE\n*INCLUDE, INPUT=C:\\job\\Nodes.mesh\n*ELEMENT, TYPE=C3D8, INPUT=elements.inp\n*INCLUDE, INPUT=steps.inp\n";
    let folder = folder_with(&[
        ("m.inp", deck),
        ("nodes.mesh", NODES),
        ("elements.inp", "1, 1, 2, 3, 4, 5, 6, 7, 8\n"),
    ]);
    let mesh = io::load_tets(folder.path().join("m.inp")).unwrap();
    assert_close(mesh.volume(), 1.0, 1e-12);
    assert_mentions(&mesh.warnings()[0], &["not found", "steps.inp"]);
    for command in [
        "export m.inp -o nodes.mesh",
        "run m.inp --frames 0 --export nodes.mesh",
    ] {
        assert!(!call(&folder, command).status.success(), "{command}");
        assert_eq!(
            std::fs::read_to_string(folder.path().join("nodes.mesh")).unwrap(),
            NODES
        );
    }

    let refusal = |elements: &str| {
        std::fs::write(folder.path().join("elements.inp"), elements).unwrap();
        io::load_tets(folder.path().join("m.inp")).unwrap_err()
    };
    assert_mentions(
        refusal("\n1, 1, 2, 3, 4, 5, 6, 7, 9"),
        &["m.inp", "elements.inp: line 2", "node 9"],
    );
    assert_mentions(refusal("*INCLUDE, INPUT=m.inp"), &["includes itself"]);
    assert_mentions(
        refusal(&"*INCLUDE, INPUT=nodes.mesh\n".repeat(1000)),
        &["limit of 1000 includes"],
    );
}

#[test]
fn what_is_not_read_is_named() {
    let mesh = read(&format!(
        "{TET}*ELEMENT, TYPE=B31\n2, 1, 2\n*NSET, NSET=a\nlost\n*TIE, NAME=b\nc, d\n"
    ));
    assert_mentions(
        mesh.warnings().join("\n"),
        &["1 of \"B31\"", "\"lost\"", "ties"],
    );

    let refusal = |text: String| io::tets_from_bytes(text.as_bytes()).unwrap_err();
    assert_mentions(
        refusal(format!("{TET}*ELGEN\n1, 2\n")),
        &["line 8", "*ELGEN"],
    );
    assert_mentions(
        refusal(TET.replace("C3D4", "S4R")),
        &["no tetrahedra", "1 quads", "solid elements"],
    );
    assert_mentions(
        refusal(TET.replace("C3D4", "C3D8")),
        &["line 6", "element 1 is cut short"],
    );
    assert_mentions(
        refusal(TET.replace("3,0,1,0", "3,0,nan,0")),
        &["line 4", "finite"],
    );
    assert_mentions(
        refusal(assembly().replace("part=Cube", "part=Ball")),
        &["no part named \"Ball\""],
    );
}

#[test]
fn instances_cannot_multiply_a_small_deck_past_the_limit() {
    let instances = "*Instance, part=a\n*End Instance\n".repeat(5001);
    let text = format!(
        "*Part, name=a\n*Node\n{}*End Part\n{instances}",
        "1,0\n".repeat(10_000)
    );
    assert_mentions(
        io::tets_from_bytes(text.as_bytes()).unwrap_err(),
        &["limit of 50000000 lines"],
    );
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_mangled_deck_gives_a_sound_mesh_or_an_error(damage in damage(), lost in any::<prop::sample::Index>()) {
        let text = assembly();
        let mut lines: Vec<_> = text.lines().collect();
        lines.remove(lost.index(lines.len()));
        let mesh = io::tets_from_bytes(&damage.done_to(lines.join("\n").as_bytes()));
        prop_assert!(mesh.map_or(true, |mesh| mesh.validate().is_ok()));
    }
}
