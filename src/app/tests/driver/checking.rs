//! Telling whether the scene is the same as it was.

use super::running::Driver;
use crate::world::World;

impl Driver {
    /// Makes a change, and checks that it is exactly one step of undo. It is left redone.
    #[track_caller]
    pub fn edit(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.description();
        let version = self.session().version();
        change(self);
        let after = self.description();
        assert!(
            self.session().version() != version,
            "nothing changed\n{}",
            self.listing()
        );
        assert!(self.session().is_unsaved(), "the change was not noticed");

        self.undo();
        assert_eq!(self.description(), before, "an undo did not put all back");
        self.redo();
        assert_eq!(self.description(), after, "a redo did not put all back");
    }

    /// The setup's text, the running scene's settings and motion, and the vertices that are drawn.
    pub fn description(&self) -> String {
        let scene = self.session().scene();
        let world = self.world();
        let mut parts = vec![self.session().setup().to_toml(), Self::motion_of(world)];
        parts.push(format!("{:?} {:?}", world.settings(), scene.lighting));
        for (id, skin) in scene.skins() {
            let body = world.body(id);
            let shown = skin
                .shown_model()
                .map_or(skin.vertices(), |model| model.vertices());
            let vertices = crc32fast::hash(bytemuck::cast_slice(shown));
            parts.push(format!("{:?} {:?} {vertices}", skin.look, body.material()));
            parts.push(format!(
                "{:?} {:?}",
                body.collision_groups(),
                body.regions()
            ));
        }
        for (_, collider) in world.colliders() {
            parts.push(format!("{:?} {:?}", collider.bounds(), collider.color()));
        }
        parts.extend(
            world
                .fields()
                .map(|(_, field)| format!("{:?}", field.noise())),
        );
        parts.join("\n")
    }

    /// The frame, and a checksum of every bit of every particle's position.
    pub fn motion_of(world: &World) -> String {
        let mut checksum = crc32fast::Hasher::new();
        for (_, body) in world.bodies() {
            for particle in body.mesh().particles() {
                checksum.update(bytemuck::cast_slice(&body.positions()[particle].to_array()));
            }
        }
        format!("frame {}: {:x}", world.frame(), checksum.finalize())
    }
}
