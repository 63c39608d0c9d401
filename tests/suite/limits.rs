//! Input that asks for too much, and names that could be taken for something else.

use std::fs;

use serde_json::{Value, json};
use tetskin::io;

use crate::cli::{folder_with, json_of, tetskin};
use crate::common::*;

/// Its one mesh has so many corners, all at the origin.
fn gltf(nodes: Value, roots: Value, corners: u64) -> Value {
    json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": roots}], "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": corners}],
        "buffers": [{"byteLength": 30_000, "uri": format!("data:;base64,{}", "A".repeat(40_000))}]})
}

/// Without the limits, each of these would run into the caps, or go on for hours.
#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_by_name_in_little_memory_and_time() {
    let chain: Vec<_> = (1..=1001).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]).collect();
    let mut buffers = gltf(json!([]), json!([]), 3);
    buffers["buffers"] = json!(vec![json!({"byteLength": 1, "uri": "large.bin"}); 3]);
    let mut sparse = gltf(json!([{"mesh": 0}]), json!([0]), 3);
    sparse["buffers"] = json!([{"byteLength": 20_000_000, "uri": "faces.ply"}]);
    sparse["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = json!(1);
    sparse["accessors"] = json!([sparse["accessors"][0], {"componentType": 5126, "type": "MAT4", "count": 20_000_000}]);
    let grid = |inside: &str| {
        format!("<VTKFile type='UnstructuredGrid' compressor='vtkZLibDataCompressor'>{inside}</VTKFile>")
    };
    let body = "[[body]]\nmesh = 'builtin:cube'\n";
    let folder = folder_with(&[
        (
            "instances.gltf",
            &gltf(json!(vec![json!({"mesh": 0}); 2001]), json!(Vec::from_iter(0..2001)), 30_000).to_string(),
        ),
        ("chain.gltf", &gltf(json!(chain), json!([0]), 3).to_string()),
        ("buffers.gltf", &buffers.to_string()),
        ("sparse.gltf", &sparse.to_string()),
        ("deep.gltf", &format!("{{\"asset\": {}", "[".repeat(100_000))),
        ("deep.vtu", &grid(&"<a>".repeat(100_000))),
        (
            "packed.vtu",
            &grid(
                "<Piece NumberOfPoints='900000000' NumberOfCells='1'>\
            <Points><DataArray type='Float32' format='binary'/></Points></Piece>",
            ),
        ),
        ("deep.toml", &format!("a = {}", "[".repeat(100_000))),
        ("dotted.toml", &format!("{}a = 1", "a.".repeat(100_000))),
        ("crowd.toml", &body.repeat(2001)),
        ("substeps.toml", "[world]\nsubsteps = 4000000000"),
        ("noise.toml", "[[noise]]\nimage_size = 5000"),
        ("image.toml", &format!("{body}albedo = 'wide.tga'")),
        ("fan.obj", &format!("v 0 0 0\nf{}", " 1".repeat(20_000_003))),
    ]);
    // These take no room on the disk.
    let padded = |name: &str, start: &[u8], length: u64| {
        fs::write(folder.path().join(name), start).unwrap();
        fs::File::options().write(true).open(folder.path().join(name)).unwrap().set_len(length).unwrap();
    };
    padded("huge.msh", b"$MeshFormat", 3 << 30);
    padded("huge.toml", b"#", 17 << 20);
    padded("large.bin", b"", 1 << 30);
    padded("faces.ply", b"ply\nformat binary_little_endian 1.0\nelement face 20000001\nend_header\n", 21_000_000);
    // Grey, and 20,000 pixels a side.
    padded("wide.tga", &[0, 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x20, 0x4e, 0x20, 0x4e, 8, 0], 64);

    for (arguments, parts) in [
        ("info huge.msh", ["huge.msh", "limit of 2048 MiB in a file"]),
        ("run huge.toml", ["huge.toml", "limit of 16 MiB"]),
        ("info buffers.gltf", ["buffers.gltf", "limit of 2048 MiB in a glTF's buffers"]),
        ("run image.toml", ["wide.tga", "limit of 512 MiB"]),
        ("info instances.gltf", ["instances.gltf", "limit of 20000000 triangles"]),
        ("info fan.obj", ["fan.obj", "limit of 20000000 triangles"]),
        ("info faces.ply", ["faces.ply", "limit of 20000000 triangles"]),
        ("info sparse.gltf", ["sparse.gltf", "limit of 250000000 numbers"]),
        ("info packed.vtu", ["packed.vtu", "limit of 250000000 numbers"]),
        ("info chain.gltf", ["chain.gltf", "limit of 1000 levels"]),
        ("info deep.gltf", ["deep.gltf", "limit of 127 levels"]),
        ("info deep.vtu", ["deep.vtu", "limit of 128 levels"]),
        ("run deep.toml", ["deep.toml", "limit of 80 levels"]),
        ("run dotted.toml", ["dotted.toml", "limit of 80 levels"]),
        ("run crowd.toml", ["crowd.toml", "limit of 2000 bodies"]),
        ("run substeps.toml", ["`substeps`", "10000"]),
        ("run noise.toml", ["`image_size`", "256"]),
        ("run cube --frames 18446744073709551615", ["--frames", "limit of 10000000 frames"]),
        ("run cube --frames 100000 --export a.pvd", ["a.pvd", "limit of 100000 steps"]),
        #[cfg(feature = "render")]
        ("run cube --frames 40000 --render a.gif", ["a.gif", "limit of 20000 pictures"]),
        ("run cube --size 9000x10", ["--size", "8192"]),
        ("run cube --threads 5000", ["--threads", "1024"]),
        ("tetrahedralize fan.obj -o a.vtu --tets 3000000", ["`tets`", "2000000"]),
        ("bake huge.msh --original fan.obj --resolution 100000", ["resolution", "4096"]),
    ] {
        // 600 MB of address space, and ten seconds of the processor. Each thread reserves some of the first.
        let output = std::process::Command::new("sh")
            .args(["-c", &format!("ulimit -v 600000 && ulimit -t 10 && exec \"$0\" {arguments}")])
            .arg(tetskin(folder.path()).get_program())
            .envs([("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")])
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert_mentions(String::from_utf8_lossy(&output.stderr), &parts);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}");
    }
    let too_fine = tetskin::mesh::BoxBuilder::new([1.0; 3]).cells([150; 3]).build();
    assert_mentions(too_fine.unwrap_err(), &["limit of 20000000 tets"]);
}

const AWKWARD: &str = "a \"b\" <c> & #d\nmap_Kd e.png\\";

#[test]
fn a_materials_name_stays_one_name_in_mtl_and_json() {
    let mut model = gltf(json!([{"mesh": 0}]), json!([0]), 3);
    (model["materials"], model["meshes"][0]["primitives"][0]["material"]) = (json!([{"name": AWKWARD}]), json!(0));
    let (model, folder) = (io::surface_from_bytes(model.to_string().as_bytes()).unwrap(), folder_with(&[]));
    let [gltf, obj] = ["a.gltf", "a.obj"].map(|name| folder.path().join(name));
    io::save_surface(&model, &gltf).and(io::save_surface(&model, &obj)).unwrap();

    assert_eq!(serde_json::from_slice::<Value>(&fs::read(gltf).unwrap()).unwrap()["materials"][0]["name"], AWKWARD);
    let (parts, materials) = tobj::load_obj(obj, &Default::default()).unwrap();
    let material = &materials.unwrap()[parts[0].mesh.material_id.unwrap()];
    assert_eq!(material.name, "a \"b\" <c> & _d map_Kd e.png_");
    assert_eq!((&material.diffuse_texture, material.diffuse), (&None, Some([1.0; 3])));
}

#[test]
fn a_tags_name_stays_text_in_xml_gmsh_and_json() {
    let named = "<FieldData><DataArray type='Int32' Name='a&quot;/&gt;&lt;b&gt;&amp;&#10;$End' format='ascii'>7 3\
        </DataArray></FieldData><Piece";
    let folder = folder_with(&[]);
    let path = folder.path().join("a.vtu");
    io::save_tets(&io::tets_from_bytes(crate::formats::MEDIT.as_bytes()).unwrap(), &path).unwrap();
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("<Piece", named)).unwrap();
    for (file, name) in [("b.vtu", "a\"/><b>& $End"), ("b.msh", "a'/><b>& $End")] {
        json_of(&folder, &format!("run a.vtu --frames 0 --export {file} --report -"));
        assert_eq!(json_of(&folder, &format!("info {file} --json"))["tag_names"][0]["name"], name);
    }
}

#[test]
fn no_name_becomes_a_formula_or_breaks_a_row_in_the_trace() {
    let names = [AWKWARD, "=1+1", "+1", "-1", "@a", "\t=1", "\r\n=1", "\u{1}=1", "＝1", "a\n=1,=2"];
    let collider = |name: &&str| format!("[[collider]]\nshape = 'sphere'\nname = {}\n", json!(name));
    let folder = folder_with(&[("a.toml", &names.iter().map(collider).collect::<String>())]);
    let report = json_of(&folder, "run a.toml --frames 2 --trace a.csv --report -");
    assert!(names.iter().all(|name| report["forces"][name].is_array()));

    let mut trace = csv::Reader::from_path(folder.path().join("a.csv")).unwrap();
    let headers = trace.headers().unwrap().clone();
    assert_eq!((headers.len(), trace.records().map(Result::unwrap).count()), (2 + 3 * names.len(), 2));
    assert!(headers.iter().all(|cell| cell.starts_with(|c: char| c.is_ascii_alphabetic() || c == '\'')));
    assert!(names.iter().all(|name| headers.iter().any(|cell| cell.trim_start_matches('\'') == format!("{name}_x"))));
}
