//! From sets, which may overlap, to tags, of which each cell or node has one.
//!
//! All that are in exactly the same sets share a tag, and a set's name is given to each tag in it.
//! So a name selects just what its set holds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cards::key;
use super::scope::Geometry;
use super::sets::{FACES_PER_ELEMENT, Kind, Set};
use crate::error::Result;
use crate::limits::TAG_NAMES;
use crate::mesh::{PARTICLES, REGION, RawMesh, SURFACE, Tag, TagName, distinct};

/// Regions, surfaces and particles: the values of [`TagName::dimension`].
const DIMENSIONS: [u8; 3] = [REGION, SURFACE, PARTICLES];

/// Some things of one dimension that have a name.
struct Group {
    name: String,
    members: Vec<u32>,
}

/// Makes the mesh, with the sets as its tags. `instances` has the instances' names.
pub(super) fn tagged_mesh(geometry: Geometry, sets: &[Set], instances: &[&str]) -> Result<RawMesh> {
    let mut faces = Faces::default();
    let is_solid = |element: &u32| geometry.elements[*element as usize].shape.is_solid();
    let shells = (0..geometry.elements.len() as u32).filter(|element| !is_solid(element));
    for shell in shells {
        faces.index_of(shell * FACES_PER_ELEMENT, &geometry);
    }

    // Sort each set's members by their dimension.
    let mut groups: [Vec<Group>; 3] = Default::default();
    let [regions, surfaces, particles] = &mut groups;
    let of_assembly = sets
        .iter()
        .filter(|set| set.instance.is_none() && set.kind != Kind::Material);
    let assembly_names: FxHashSet<_> = of_assembly.map(|set| key(&set.name)).collect();
    for set in sets
        .iter()
        .filter(|set| !(set.is_internal && set.kind == Kind::Elements))
    {
        let mut face = |member: u32| faces.index_of(member, &geometry);
        let add = |groups: &mut Vec<Group>, members: Vec<u32>| {
            for name in names_of(set, instances, &assembly_names) {
                let members = members.clone();
                groups.push(Group { name, members });
            }
        };
        match set.kind {
            Kind::Nodes => add(particles, set.members.clone()),
            Kind::Faces => add(
                surfaces,
                set.members.iter().map(|&member| face(member)).collect(),
            ),
            Kind::Elements | Kind::Material => {
                let (solids, shells): (Vec<u32>, Vec<u32>) =
                    set.members.iter().partition(|element| is_solid(element));
                add(regions, solids);
                add(
                    surfaces,
                    shells
                        .iter()
                        .map(|shell| face(shell * FACES_PER_ELEMENT))
                        .collect(),
                );
            }
        }
    }

    let mut mesh = RawMesh::default();
    let counts = [
        geometry.elements.len(),
        faces.corners.len(),
        geometry.points.len(),
    ];
    let mut tags: [Vec<Tag>; 3] = Default::default();
    // The dimensions share no numbers, so that a number selects one thing.
    let mut last_tag = 0;
    for (i, dimension) in DIMENSIONS.into_iter().enumerate() {
        tags[i] = number_classes(&groups[i], counts[i], &mut last_tag);
        name_tags(&groups[i], &tags[i], dimension, &mut mesh.tag_names)?;
    }
    let [region_tags, face_tags, point_tags] = tags;

    mesh.points = geometry.points;
    mesh.point_tags = point_tags;
    for (element, tag) in geometry.elements.iter().zip(region_tags) {
        if element.shape.is_solid() {
            mesh.add_cell(element.shape, &element.corners, tag);
        }
    }
    for (corners, tag) in faces.corners.iter().zip(face_tags) {
        mesh.add_face(corners, tag);
    }
    Ok(mesh)
}

/// An instance's set has its own name, unless the assembly has taken that. Where that name would not
/// tell it from others, it is also `INSTANCE.NAME`, as Abaqus has it.
fn names_of(set: &Set, instances: &[&str], assembly_names: &FxHashSet<String>) -> Vec<String> {
    let Some(instance) = set.instance else {
        return vec![set.name.clone()];
    };
    let is_taken = assembly_names.contains(&key(&set.name));
    let mut names = Vec::new();
    if !is_taken {
        names.push(set.name.clone());
    }
    if is_taken || instances.len() > 1 {
        names.push(format!("{}.{}", instances[instance], set.name));
    }
    names
}

/// The faces that are shells or are in surfaces, each once.
#[derive(Default)]
struct Faces {
    corners: Vec<Vec<u32>>,
    /// Each one's index by its distinct corners.
    indices: FxHashMap<Vec<u32>, u32>,
}

impl Faces {
    /// `member` is a face as a surface has it.
    fn index_of(&mut self, member: u32, geometry: &Geometry) -> u32 {
        let element = &geometry.elements[(member / FACES_PER_ELEMENT) as usize];
        let places = element.shape.faces()[(member % FACES_PER_ELEMENT) as usize];
        let corners: Vec<_> = places.iter().map(|&i| element.corners[i]).collect();
        *self
            .indices
            .entry(distinct(corners.clone()))
            .or_insert_with(|| {
                self.corners.push(corners);
                self.corners.len() as u32 - 1
            })
    }
}

/// The tag of each of so many things. The tags follow `last_tag`, in the order of the groups.
fn number_classes(groups: &[Group], count: usize, last_tag: &mut Tag) -> Vec<Tag> {
    // Each group divides every class that it meets in two (partition refinement).
    let mut classes = vec![0u32; count];
    let mut class_count = 1;
    for group in groups {
        let first_new = class_count;
        let mut divided = FxHashMap::default();
        for &member in &group.members {
            let class = &mut classes[member as usize];
            if *class < first_new {
                *class = *divided.entry(*class).or_insert_with(|| {
                    class_count += 1;
                    class_count - 1
                });
            }
        }
    }

    let mut tag_of_class = FxHashMap::default();
    let mut tags = vec![0; count];
    for &member in groups.iter().flat_map(|group| &group.members) {
        tags[member as usize] =
            *tag_of_class
                .entry(classes[member as usize])
                .or_insert_with(|| {
                    *last_tag += 1;
                    *last_tag
                });
    }
    tags
}

fn name_tags(
    groups: &[Group],
    tags: &[Tag],
    dimension: u8,
    names: &mut Vec<TagName>,
) -> Result<()> {
    // A material often has the name of its set.
    let mut seen = FxHashSet::default();
    for group in groups {
        for tag in distinct(group.members.iter().map(|&member| tags[member as usize])) {
            if seen.insert((&group.name, tag)) {
                names.push(TagName::new(&group.name, dimension, tag));
            }
        }
        TAG_NAMES.check(names.len())?;
    }
    Ok(())
}
