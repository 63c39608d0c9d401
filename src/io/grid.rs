//! Tets as every writer wants them: numbered without gaps, with their tags and data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use glam::DVec3;

use crate::mesh::{Cell, SURFACE, Tag, TagName, TetMesh};

/// One or more tet meshes that are ready to be written. VTK calls this an unstructured grid.
#[derive(Default)]
pub(crate) struct Grid {
    pub(super) points: Vec<Point>,
    pub(super) tets: Vec<Cell<4>>,
    /// The faces that have tags.
    pub(super) triangles: Vec<Cell<3>>,
    pub(super) tag_names: Vec<TagName>,
    /// Named values for each point. Only a `.vtu` holds them.
    pub(super) point_data: BTreeMap<&'static str, Measure>,
    /// Named values for each tet. Only a `.vtu` holds them.
    pub(super) tet_data: BTreeMap<&'static str, Vec<i32>>,
    /// The same, for values that are not whole numbers.
    pub(super) tet_measures: BTreeMap<&'static str, Measure>,
}

pub(super) struct Point {
    pub position: DVec3,
    pub tag: Tag,
}

/// A cell of any shape, for formats that put them all in one list. `K` is the format's code for the shape.
pub(super) struct MixedCell<'a, K> {
    pub kind: K,
    pub corners: &'a [u32],
    pub tag: Tag,
}

impl<const N: usize> Cell<N> {
    pub(super) fn with_kind<K>(&self, kind: K) -> MixedCell<'_, K> {
        MixedCell {
            kind,
            corners: &self.corners,
            tag: self.tag,
        }
    }
}

/// `components` values for each point, one point after another.
pub(super) struct Measure {
    pub components: usize,
    pub values: Vec<f64>,
}

impl Grid {
    /// A mesh in its rest shape, with its tags and particle UVs.
    pub fn of(mesh: &TetMesh) -> Self {
        let mut grid = Self::default();
        grid.add_mesh(mesh, mesh.positions());
        if let Some(uvs) = mesh.particle_uvs() {
            grid.add_point_data("uv", mesh.particles().map(|p| uvs[p].as_dvec2().to_array()));
        }
        grid
    }

    /// Appends a mesh whose particles are at these positions.
    pub fn add_mesh(&mut self, mesh: &TetMesh, positions: &[DVec3]) {
        let first = self.points.len() as u32;
        let numbers = mesh.particle_numbers();
        self.points.extend(mesh.particles().map(|p| Point {
            position: positions[p],
            tag: mesh.particle_tag(p),
        }));
        self.tets.extend(mesh.tets().map(|tet| Cell {
            corners: mesh.corners(tet).map(|p| first + numbers[p]),
            tag: mesh.tet_tag(tet),
        }));
        for (face, tag) in mesh.tagged_faces() {
            // A face between two tets is listed from one side only.
            if mesh.neighbor(face).is_none_or(|other| face < other) {
                let corners = mesh.face_corners(face).map(|p| first + numbers[p]);
                self.triangles.push(Cell { corners, tag });
            }
        }
        // A tag may have several names in one mesh, but a later mesh does not rename it.
        let key = |name: &TagName| (name.dimension, name.tag);
        let named: BTreeSet<_> = self.tag_names.iter().map(key).collect();
        let new_names = mesh
            .tag_names()
            .iter()
            .filter(|name| !named.contains(&key(name)));
        self.tag_names.extend(new_names.cloned());
    }

    /// Leaves only tets, so that data for each tet is data for each cell.
    pub fn drop_surfaces(&mut self) {
        self.triangles.clear();
        self.tag_names.retain(|name| name.dimension != SURFACE);
    }

    /// Appends to a named array, which must get a value for each point that is added.
    pub fn add_point_data<const N: usize>(
        &mut self,
        name: &'static str,
        values: impl Iterator<Item = [f64; N]>,
    ) {
        append_measure(&mut self.point_data, name, values);
    }

    /// As [`add_tet_data`](Self::add_tet_data), for values that are not whole numbers.
    pub fn add_tet_measure<const N: usize>(
        &mut self,
        name: &'static str,
        values: impl Iterator<Item = [f64; N]>,
    ) {
        append_measure(&mut self.tet_measures, name, values);
    }

    /// Appends to a named array, which must get a value for each tet that is added.
    pub fn add_tet_data(&mut self, name: &'static str, values: impl Iterator<Item = i32>) {
        self.tet_data.entry(name).or_default().extend(values);
    }
}

fn append_measure<const N: usize>(
    measures: &mut BTreeMap<&'static str, Measure>,
    name: &'static str,
    values: impl Iterator<Item = [f64; N]>,
) {
    let measure = measures.entry(name).or_insert(Measure {
        components: N,
        values: Vec::new(),
    });
    debug_assert_eq!(measure.components, N, "`{name}` changed its width");
    measure.values.extend(values.flatten());
}

/// Displays indices with spaces between them, counting from 1 as most text formats do.
pub(super) fn numbered_from_1(corners: &[u32]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (i, corner) in corners.iter().enumerate() {
            let separator = if i > 0 { " " } else { "" };
            write!(f, "{separator}{}", corner + 1)?;
        }
        Ok(())
    })
}

/// The name on one line, with a space for each character that XML forbids.
pub(super) fn plain_name(name: &str) -> String {
    name.replace(
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}
