//! The layout that a mesh already has, as an editor left it.

use glam::{DVec3, Vec2};

use super::fitting::extent;
use super::layout::{Layout, LayoutOptions, uv_area};
use crate::error::{Result, ensure};
use crate::mesh::{DisjointSets, Labels, TetMesh};
use crate::surface::Adjacency;

/// UVs that cover the texture more often than this were not laid out for a bake.
const MAX_LAYERS: f64 = 16.0;
/// The most area, in textures, that the boxes around the faces may have. A bake visits all of it.
const MAX_BOX_AREA: f64 = 256.0;

/// The wedge UVs of a mesh's boundary. Faces that cuts exposed show the interior, and get no space.
///
/// Fails if there are none, or if they cover the texture many times over.
pub(crate) fn kept_layout(mesh: &TetMesh) -> Result<Layout> {
    let mut uvs = Vec::new();
    let mut skin_faces = 0;
    let mut mapped_faces = 0;
    for face in mesh.boundary() {
        let is_skin = !mesh.is_exposed(face);
        let own = mesh.wedge_uvs(face);
        let own = own.filter(|&own| is_skin && uv_area(own).is_normal());
        skin_faces += usize::from(is_skin);
        mapped_faces += usize::from(own.is_some());
        uvs.push(own.unwrap_or_default());
    }
    ensure!(
        mapped_faces > 0,
        "the mesh has no wedge UVs to keep. Export it as an OBJ, unwrap that in an editor, and \
         import its UVs by the wedge method; or choose a mapping that makes new ones"
    );
    check_extent(&uvs)?;

    let mut warnings = Vec::new();
    if mapped_faces < skin_faces {
        warnings.push(format!(
            "{} of the skin's {skin_faces} faces have no UVs, or UVs with no area, and were not baked",
            skin_faces - mapped_faces
        ));
    }
    let labels = islands(&mesh.boundary_triangles(), &uvs);
    Ok(Layout {
        // Each face without UVs is a set by itself.
        islands: labels.count - (uvs.len() - mapped_faces),
        uvs,
        buried: 0,
        warnings,
    })
}

/// Fails if the faces cover so much that painting them would take very long.
pub(crate) fn check_extent(uvs: &[[Vec2; 3]]) -> Result<()> {
    const ADVICE: &str = "Unwrap the mesh, and pack its islands into the unit square";
    let layers: f64 = uvs.iter().map(|&uvs| uv_area(uvs)).sum();
    ensure!(
        layers <= MAX_LAYERS,
        "the mesh's UVs cover the texture {layers:.0} times over, so no bake can show on them. {ADVICE}"
    );
    let texel = f64::from(*LayoutOptions::RESOLUTIONS.start()).recip();
    let box_area = |uvs: &[Vec2; 3]| {
        let [low, high] = extent(uvs.map(|uv| uv.as_dvec2()));
        (high - low + texel).element_product()
    };
    ensure!(
        uvs.iter().map(box_area).sum::<f64>() <= MAX_BOX_AREA,
        "the mesh's faces are stretched far across the texture. {ADVICE}"
    );
    Ok(())
}

/// Numbers each triangle's island. Two are in one if they share an edge, and its UVs.
pub(crate) fn islands(triangles: &[[DVec3; 3]], uvs: &[[Vec2; 3]]) -> Labels {
    debug_assert_eq!(triangles.len(), uvs.len());
    let adjacency = Adjacency::of(triangles);
    let corners = uvs.as_flattened();
    let mut sets = DisjointSets::new(triangles.len());
    for side in 0..corners.len() {
        let Some(twin) = adjacency.agreeing_twin(side) else {
            continue;
        };
        let is_joined = corners[side] == corners[Adjacency::next(twin)]
            && corners[twin] == corners[Adjacency::next(side)];
        let pair = [side / 3, twin / 3];
        if is_joined && pair.iter().all(|&triangle| uv_area(uvs[triangle]) > 0.0) {
            sets.join(pair);
        }
    }
    sets.into_labels()
}
