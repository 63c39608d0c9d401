//! The `.tetuv` file, and putting it on a body.

use proptest::prelude::*;
use tetskin::bake::Texturing;
use tetskin::glam::{DVec3, Vec2, Vec4};
use tetskin::uv::WedgeCoords;
use tetskin::{ErrorKind, Look, Scene, TetMesh, UvStorage, io};

use crate::common::*;
use crate::formats::MEDIT;

/// A `.tetuv` file for the mesh in `MEDIT`, put together as docs/formats.md says.
fn by_the_manual(version: u32, chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let words = |words: &[u32]| {
        words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<_>>()
    };
    let crc = |bytes: &[u8]| {
        let bit = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
        !bytes
            .iter()
            .fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), bit))
    };
    let mut bytes = [
        &b"TETUV\r\n\0"[..],
        &words(&[version, 2, 5, crc(&words(&[0, 1, 2, 3, 0, 2, 1, 4]))]),
    ]
    .concat();
    for (name, data) in chunks {
        bytes.extend([&name[..], &words(&[data.len() as u32]), data].concat());
    }
    [&bytes[..], &words(&[crc(&bytes)])].concat()
}

/// The name and the data of a chunk that gives UVs to one face.
fn uv_chunk(face: u32) -> (&'static [u8; 4], Vec<u8>) {
    let mut data = face.to_le_bytes().to_vec();
    for value in [0.1f32, 0.2, 0.3, 0.4, 0.5, 0.6] {
        data.extend(value.to_le_bytes());
    }
    (b"UVS ", data)
}

fn two_tets() -> TetMesh {
    io::tets_from_bytes(MEDIT.as_bytes()).unwrap()
}

fn texturing(coords: WedgeCoords) -> Texturing {
    let mut texturing = Texturing::default();
    texturing.wedge_coords = Some(coords);
    texturing
}

#[test]
fn version_1_is_read_and_written_as_documented() {
    let mut mesh = two_tets();
    let with_extra = by_the_manual(1, &[(b"DPTH", vec![1, 2, 3]), uv_chunk(5)]);
    WedgeCoords::from_bytes(&with_extra)
        .unwrap()
        .apply(&mut mesh)
        .unwrap();
    let face = mesh.tets().nth(1).unwrap().faces()[1];
    assert_eq!(
        mesh.wedge_uvs(face),
        Some([
            Vec2::new(0.1, 0.2),
            Vec2::new(0.3, 0.4),
            Vec2::new(0.5, 0.6)
        ])
    );
    assert_eq!(
        WedgeCoords::of(&mesh).to_bytes(),
        by_the_manual(1, &[uv_chunk(5)])
    );
}

#[test]
fn colours_and_exposed_faces_survive_a_save_of_a_cut_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let mut mesh = potato(3);
    let face = mesh.boundary().last().unwrap();
    let doomed = mesh.tets().take(5).collect::<Vec<_>>();
    mesh.set_wedge_colors(face, [Vec4::X, Vec4::Y, Vec4::Z]);
    mesh.remove_tets(doomed);
    io::save_tets(&mesh, folder.path().join("cut.msh")).unwrap();
    let mut read = moved(
        io::load_tets(folder.path().join("cut.msh")).unwrap(),
        DVec3::ONE,
    );
    WedgeCoords::from_bytes(&WedgeCoords::of(&mesh).to_bytes())
        .unwrap()
        .apply(&mut read)
        .unwrap();
    let facts = |mesh: &TetMesh| {
        mesh.boundary()
            .map(|face| (mesh.wedge_colors(face), mesh.is_exposed(face)))
            .collect::<Vec<_>>()
    };
    assert!(facts(&read) == facts(&mesh));
    assert!(!exposed_triangles(&read).is_empty());
}

#[test]
fn assigning_switches_to_per_wedge_and_clearing_goes_back() {
    let mut scene = Scene::default();
    let id = scene.add(body(two_tets()), Look::default());
    let uvs = |scene: &mut Scene| {
        scene
            .rebuild_skins()
            .flat_map(|(_, skin)| skin.vertices())
            .map(|vertex| vertex.uv)
            .collect::<Vec<_>>()
    };
    let before = uvs(&mut scene);
    let coords = WedgeCoords::from_bytes(&by_the_manual(1, &[uv_chunk(5)])).unwrap();
    scene.assign(id, &texturing(coords)).unwrap();
    assert_eq!(scene.look_mut(id).uv_storage, UvStorage::PerWedge);
    assert!(uvs(&mut scene).contains(&[0.3, 0.4]));
    scene.clear_wedge_coords(id);
    assert_eq!(scene.look_mut(id).uv_storage, UvStorage::PerParticle);
    assert!(uvs(&mut scene) == before);
    let mesh = scene.world.body(id).mesh();
    assert!(mesh.boundary().all(|face| mesh.wedge_uvs(face).is_none()));
}

#[test]
fn each_rejection_has_its_kind_and_leaves_the_body_as_it_was() {
    let good = by_the_manual(1, &[uv_chunk(5)]);
    let mut scene = Scene::default();
    let id = scene.add(body(block([1.0; 3], [1; 3])), Look::default());
    let before = WedgeCoords::of(scene.world.body(id).mesh());
    let coords = texturing(WedgeCoords::from_bytes(&good).unwrap());
    let mismatch = scene.assign(id, &coords).unwrap_err();
    assert_eq!(mismatch.kind(), ErrorKind::StampMismatch);
    assert_mentions(
        mismatch,
        &[
            "2 tets and 5 particles",
            "6 tets and 8 particles",
            "Bake it again",
        ],
    );
    assert!(WedgeCoords::of(scene.world.body(id).mesh()) == before);
    assert!(*scene.look_mut(id) == Look::default());
    scene.world.remove(id);
    assert_eq!(
        scene.assign(id, &coords).unwrap_err().kind(),
        ErrorKind::NoSimulationMesh
    );

    let mut reordered =
        io::tets_from_bytes(MEDIT.replace("2 3 4 5 7", "3 4 2 5 7").as_bytes()).unwrap();
    assert_mentions(
        coords
            .wedge_coords
            .unwrap()
            .apply(&mut reordered)
            .unwrap_err(),
        &["joined in another way"],
    );
    for (bytes, cause) in [
        (Vec::new(), "empty"),
        (by_the_manual(1, &[]), "empty"),
        (by_the_manual(2, &[uv_chunk(5)]), "version 2"),
        (by_the_manual(1, &[uv_chunk(8)]), "out of range"),
        (good[..40].to_vec(), "cut short"),
    ] {
        let error = WedgeCoords::from_bytes(&bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidPayload);
        assert_mentions(error, &[cause]);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn damage_never_gets_past_the_checksum_nor_panics_behind_it(damage in damage()) {
        let good = by_the_manual(1, &[uv_chunk(5)]);
        let bytes = damage.done_to(&good);
        prop_assert_eq!(WedgeCoords::from_bytes(&bytes).is_ok(), bytes == good);

        let (name, data) = uv_chunk(5);
        let resealed = by_the_manual(1, &[(name, damage.done_to(&data))]);
        if let Ok(coords) = WedgeCoords::from_bytes(&resealed) {
            prop_assert!(coords.apply(&mut two_tets()).is_ok());
        }
    }
}
