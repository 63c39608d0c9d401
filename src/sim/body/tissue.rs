//! What a body is told, and can be asked, about its living flesh.

use glam::{DMat3, DQuat};

use super::state::Body;
use crate::error::Result;
use crate::mesh::TetId;
use crate::sim::rest_strain::{RestStrains, StoredStrains};
use crate::sim::solver::cavity_walls;

impl Body {
    /// Whether [`World::settle`](crate::World::settle) has made its mesh the shape that it has under its loads.
    pub fn is_settled(&self) -> bool {
        self.materials.strains.is_settled()
    }

    /// Takes back [`World::settle`](crate::World::settle), so that it sags again.
    pub fn unsettle(&mut self) {
        if self.is_settled() {
            self.set_settled_strains(Vec::new());
        }
    }

    /// One for each tet's slot, as [`RestStrains`] keeps them.
    pub(crate) fn set_settled_strains(&mut self, strains: Vec<DMat3>) {
        self.materials.strains.settled = strains;
        self.reweigh_all();
    }

    /// Whether it has a closed cavity, for its material's `pressure` to act in.
    pub fn has_cavity(&self) -> bool {
        !cavity_walls(&self.mesh).is_empty()
    }

    /// Says how the mesh has been turned from the axes that `prestretch` is along.
    pub(crate) fn set_material_axes(&mut self, axes: DQuat) {
        self.materials.strains.axes = axes;
        if self.materials.strains.is_in_use() {
            self.reweigh_all();
        }
    }

    pub(crate) fn is_tough(&self) -> bool {
        self.materials
            .all()
            .any(|material| material.toughness > 0.0)
    }

    pub(crate) fn toughness(&self, tet: TetId) -> f64 {
        self.materials.of(self.mesh.tet_tag(tet)).toughness
    }

    pub(crate) fn stored_strains(&self) -> Option<StoredStrains> {
        self.materials.strains.stored()
    }

    /// It comes after the materials, which say whether the flesh still flows.
    pub(crate) fn restore_strains(&mut self, stored: &StoredStrains) -> Result<()> {
        self.materials.strains = RestStrains::restore(stored, &self.mesh)?;
        self.reweigh_all();
        Ok(())
    }
}
