//! The names of a scene's objects.

use super::contents::Scene;
use super::items::Item;
use super::object::Object;
use crate::error::{Result, ensure};

impl Scene {
    /// Names or renames an object, as a scene file's `name` does, so that [`forces`](Self::forces)
    /// or [`tensions`](Self::tensions) reports it. Objects may share a name. Fails if the object
    /// is not in the scene.
    ///
    /// ```
    /// use tetskin::{Collider, Object, Scene, Shape};
    ///
    /// let mut scene = Scene::default();
    /// let ball = Object::Collider(scene.world.add_collider(Collider::new(Shape::Sphere(0.1))?));
    /// scene.set_name(ball, "probe")?;
    /// assert_eq!(scene.name(ball), Some("probe"));
    /// assert_eq!(scene.named("probe").next(), Some(ball));
    /// assert!(scene.forces().contains_key("probe"));
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn set_name(&mut self, object: Object, name: impl Into<String>) -> Result<()> {
        self.check_known(object)?;
        self.names.insert(object, name.into());
        Ok(())
    }

    /// Takes an object's name away, and returns it.
    pub fn remove_name(&mut self, object: Object) -> Option<String> {
        self.names.remove(&object)
    }

    /// The name that an object was given. It keeps it after it has let go or been removed.
    pub fn name(&self, object: Object) -> Option<&str> {
        self.names.get(&object).map(String::as_str)
    }

    /// Every object that has a name, with that name.
    pub fn names(&self) -> impl Iterator<Item = (Object, &str)> {
        self.names
            .iter()
            .map(|(&object, name)| (object, name.as_str()))
    }

    /// The objects that were given this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Object> {
        self.names()
            .filter(move |&(_, other)| other == name)
            .map(|(object, _)| object)
    }

    /// The name of any kind of item.
    pub(super) fn name_of(&self, item: Item) -> Option<&str> {
        match item.object() {
            Some(object) => self.name(object),
            None => self.labels.get(&item).map(String::as_str),
        }
    }

    /// Gives any kind of item a name, or takes its name away.
    pub(super) fn rename(&mut self, item: Item, name: Option<&str>) {
        match (item.object(), name.map(str::to_owned)) {
            (Some(object), Some(name)) => self.names.insert(object, name),
            (Some(object), None) => self.names.remove(&object),
            (None, Some(name)) => self.labels.insert(item, name),
            (None, None) => self.labels.remove(&item),
        };
    }

    /// Refuses an object that the scene knows nothing of. One that has left the world can still be
    /// edited while it has a name or a script, since a rewind may bring it back.
    pub(super) fn check_known(&self, object: Object) -> Result<()> {
        let is_known = object.is_in(&self.world)
            || self.names.contains_key(&object)
            || self.timeline.has_script(object);
        ensure!(is_known, "the {} is not in the scene", object.kind());
        Ok(())
    }
}
