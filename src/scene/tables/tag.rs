//! The `tag` key, by which regions and pins select part of a mesh.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::mesh::{ParticleId, Tag, TetMesh, distinct};
use crate::scene::spelling::unknown;

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a tag's number, or its name in quotes")]
pub(super) enum TagKey {
    Number(Tag),
    /// The name of a Gmsh physical group or an Abaqus set. Several groups may share it.
    Name(String),
}

impl TagKey {
    /// The tags of the tets that it selects.
    pub fn regions(&self, mesh: &TetMesh) -> Result<Vec<Tag>> {
        match self {
            // No tet of such a mesh is in a group, which is what 0 means.
            Self::Number(0) if mesh.regions_are_entities() => {
                Ok(distinct(mesh.tets().map(|tet| mesh.tet_tag(tet))))
            }
            Self::Number(tag) => Ok(vec![*tag]),
            Self::Name(name) => regions_named(name, mesh),
        }
    }

    /// The particles that it selects. It is an error if there are none.
    pub fn particles(&self, mesh: &TetMesh) -> Result<Vec<ParticleId>> {
        match self {
            Self::Number(tag) => {
                let particles = mesh.particles_tagged(*tag);
                ensure!(
                    !particles.is_empty(),
                    "nothing in the mesh has the `tag` {tag}"
                );
                Ok(particles)
            }
            Self::Name(name) => {
                let particles = mesh.particles_named(name);
                let names = mesh.tag_names().iter().map(|group| group.name.as_str());
                let others = names.filter(|other| other != name);
                ensure!(
                    !particles.is_empty(),
                    "`tag`: {}",
                    unknown("name", name, others)
                );
                Ok(particles)
            }
        }
    }
}

fn regions_named(name: &str, mesh: &TetMesh) -> Result<Vec<Tag>> {
    let volumes = || mesh.tag_names().iter().filter(|group| group.dimension == 3);
    let tags: Vec<_> = volumes()
        .filter(|group| group.name == name)
        .map(|group| group.tag)
        .collect();
    let known = volumes().map(|group| group.name.as_str());
    ensure!(
        !tags.is_empty(),
        "`tag`: {}",
        unknown("region", name, known)
    );
    ensure!(
        mesh.tets().any(|tet| tags.contains(&mesh.tet_tag(tet))),
        "`tag`: no tet is left in `{name}`, since a tet in several groups keeps only the smallest"
    );
    Ok(tags)
}
