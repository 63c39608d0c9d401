//! A world's colliders and noise fields.

use super::World;
use crate::{Collider, NoiseField};

/// Names a collider in a [`World`]. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId(u32);

/// Names a noise field in a [`World`]. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(u32);

impl World {
    /// Adds a collider.
    pub fn add_collider(&mut self, collider: Collider) -> ColliderId {
        self.others_made += 1;
        self.stepper.wakes_all = true;
        self.colliders
            .insert(ColliderId(self.others_made), collider);
        ColliderId(self.others_made)
    }

    /// Takes a collider out, if it is there.
    pub fn remove_collider(&mut self, id: ColliderId) -> Option<Collider> {
        self.stepper.wakes_all = true;
        self.colliders.remove(id)
    }

    /// A collider, if it is there.
    pub fn collider(&self, id: ColliderId) -> Option<&Collider> {
        self.colliders.get(id)
    }

    /// A collider to change, if it is there.
    pub fn collider_mut(&mut self, id: ColliderId) -> Option<&mut Collider> {
        self.colliders.get_mut(id)
    }

    /// The colliders, in the order that they were added.
    pub fn colliders(&self) -> impl Iterator<Item = (ColliderId, &Collider)> {
        self.colliders.iter()
    }

    /// Adds a field.
    pub fn add_field(&mut self, field: NoiseField) -> FieldId {
        self.others_made += 1;
        self.fields.insert(FieldId(self.others_made), field);
        FieldId(self.others_made)
    }

    /// Takes a field out, if it is there.
    pub fn remove_field(&mut self, id: FieldId) -> Option<NoiseField> {
        self.fields.remove(id)
    }

    /// A field, if it is there.
    pub fn field(&self, id: FieldId) -> Option<&NoiseField> {
        self.fields.get(id)
    }

    /// A field to change, if it is there.
    pub fn field_mut(&mut self, id: FieldId) -> Option<&mut NoiseField> {
        self.fields.get_mut(id)
    }

    /// The fields, in the order that they were added.
    pub fn fields(&self) -> impl Iterator<Item = (FieldId, &NoiseField)> {
        self.fields.iter()
    }
}
