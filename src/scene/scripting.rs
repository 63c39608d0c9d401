//! Editing a scene's timeline. Scene files go through these calls too.

use super::contents::Scene;
use super::items::Item;
use super::object::{CutId, Object};
use super::scripts::{
    ColliderScript, PinScript, RingScript, ScheduledCut, ScheduledGrab, ScheduledTie,
};
use super::timeline::Timeline;
use crate::error::{Result, ensure};
use crate::ring::RingId;
use crate::sim::{Collider, GrabId, PinId, TieId, next_constraint_id};
use crate::world::{BodyId, ColliderId};

impl Scene {
    /// The scripts and cuts that [`step`](Self::step) plays.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// Gives a pin a script, in place of any that it had. Part way through a run, the pin is taken
    /// to have followed the motion so far, and so carries on from where it is. If its `frame` is yet to
    /// come, it lets go until then.
    ///
    /// Fails, and changes nothing, if the pin is not in the scene, a number is not finite or the
    /// frames of a path do not rise.
    ///
    /// ```
    /// use tetskin::{Body, Look, Material, Motion, PinScript, Scene, mesh::BoxBuilder};
    ///
    /// let mut scene = Scene::default();
    /// let mesh = BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?;
    /// let top = mesh.particles_tagged(5);
    /// let body = scene.add(Body::new(mesh, Material::default())?, Look::default());
    /// let pin = scene.world.body_mut(body).pin(top);
    ///
    /// // Lift it by 0.3 m over a second, and drop it a second later.
    /// let mut lift = PinScript::new(Motion::path([(60.0, [0.0, 0.3, 0.0])]));
    /// lift.until = Some(120);
    /// scene.script_pin(body, pin, lift)?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn script_pin(&mut self, body: BodyId, pin: PinId, script: PinScript) -> Result<()> {
        script.check()?;
        self.check_known(Object::Pin(body, pin))?;
        let frame = self.world.frame();
        let time_step = self.world.settings().time_step;
        if let Some(body) = self.world.get_mut(body) {
            if frame > 0 {
                body.set_pin_offset(pin, script.motion.offset_before(frame, time_step));
            }
            let takes_more = script.bounds.is_some() || script.patch.is_some();
            if script.frame > frame || (takes_more && script.frame == frame) {
                body.put_off_pin(pin);
            }
        }
        self.timeline.set_pin(body, pin, script);
        Ok(())
    }

    /// Gives a collider a script, in place of any that it had. It carries on from where it is.
    /// Fails as [`script_pin`](Self::script_pin) does.
    ///
    /// ```
    /// use tetskin::{Collider, ColliderScript, Motion, Scene, Shape};
    ///
    /// let mut scene = Scene::default();
    /// let ball = scene.world.add_collider(Collider::new(Shape::Sphere(0.1))?);
    /// scene.script_collider(ball, ColliderScript::new(Motion::steady([0.6, 0.0, 0.0])))?;
    /// scene.step();
    /// assert!((scene.world.collider(ball).unwrap().position().x - 0.01).abs() < 1e-12);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn script_collider(&mut self, collider: ColliderId, script: ColliderScript) -> Result<()> {
        script.check()?;
        self.check_known(Object::Collider(collider))?;
        self.timeline.set_collider(collider, script);
        Ok(())
    }

    /// Gives a ring a script, in place of any that it had. The ring is at once as far closed as
    /// the script has it now.
    ///
    /// Fails, and changes nothing, if the ring is not in the scene or `frames` is 0.
    ///
    /// ```
    /// use tetskin::{RingScript, Scene};
    ///
    /// let mut scene = Scene::open("tourniquet")?;
    /// let (body, ring, _) = scene.timeline().rings().next().unwrap();
    /// scene.script_ring(body, ring, RingScript::new(30, 120))?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn script_ring(&mut self, body: BodyId, ring: RingId, script: RingScript) -> Result<()> {
        script.check()?;
        self.check_known(Object::Ring(body, ring))?;
        let last_frame = self.world.frame().saturating_sub(1);
        if let Some(body) = self.world.get_mut(body) {
            body.set_ring_progress(ring, script.progress(last_frame));
        }
        self.timeline.set_ring(body, ring, script);
        Ok(())
    }

    /// Takes an object's script away, and says whether it had one. A pin or a collider stays where
    /// it is, a tie that has been made keeps its length, and a ring closes fully, as one that was never
    /// scripted is. Its name is kept.
    pub fn remove_script(&mut self, object: Object) -> bool {
        let had_script = self.timeline.remove_script(object);
        if let Object::Ring(body, ring) = object
            && let Some(body) = self.world.get_mut(body)
        {
            body.set_ring_progress(ring, 1.0);
        }
        had_script
    }

    /// Puts a cut on the timeline. Any part of it that belongs to frames already past is not made.
    ///
    /// Fails if `frames` is 0, or if the blade is unfinished or has a corner that is not within 1e9 m.
    ///
    /// ```
    /// use tetskin::{Blade, Scene, ScheduledCut};
    ///
    /// let mut scene = Scene::open("cube")?;
    /// let above = [[0.01, 1.0, -1.0], [0.01, 1.0, 1.0]];
    /// let below = [[0.01, -1.0, -1.0], [0.01, -1.0, 1.0]];
    /// let mut cut = ScheduledCut::new(Blade::sweep(above, below), 30);
    /// cut.frames = 20;
    /// let id = scene.schedule_cut(cut.clone())?;
    /// assert_eq!(scene.remove_cut(id), Some(cut));
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn schedule_cut(&mut self, cut: ScheduledCut) -> Result<CutId> {
        cut.check()?;
        let id = self.timeline.reserve_cut_id();
        self.timeline.set_cut(id, cut);
        Ok(id)
    }

    /// Puts a grab on the timeline. If its frame has passed, it takes hold at once.
    ///
    /// Fails if its body is not in the scene, or if a number is out of range.
    ///
    /// ```
    /// use tetskin::{Motion, Patch, Scene, ScheduledGrab};
    ///
    /// let mut scene = Scene::open("cube")?;
    /// let (cube, body) = scene.world.bodies().next().unwrap();
    /// let mut lift = ScheduledGrab::new(cube, Patch::at_rest(body.bounds().max, 0.2), 5);
    /// lift.motion = Motion::path([(5.0, [0.0; 3]), (25.0, [0.0, 0.5, 0.0])]);
    /// scene.schedule_grab(lift)?;
    /// for _ in 0..30 {
    ///     scene.step();
    /// }
    /// assert!(scene.world.body(cube).bounds().min.y > 0.05);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn schedule_grab(&mut self, grab: ScheduledGrab) -> Result<GrabId> {
        grab.check()?;
        self.require(Item::Body(grab.body))?;
        let id = GrabId(next_constraint_id());
        let frame = self.world.frame();
        if frame > grab.frame && !grab.has_let_go(frame) {
            self.world.body_mut(grab.body).grab_patch(id, &grab.patch);
        }
        self.timeline.set_grab(id, grab);
        Ok(id)
    }

    /// Puts a pin on the timeline, which makes it from the script's `patch` at the script's `frame`.
    ///
    /// Fails as [`script_pin`](Self::script_pin) does, if it has no patch, or if that frame has passed.
    pub fn schedule_pin(&mut self, body: BodyId, script: PinScript) -> Result<PinId> {
        script.check()?;
        self.require(Item::Body(body))?;
        ensure!(script.patch.is_some(), "a scheduled pin needs a patch");
        self.check_to_come(script.frame)?;
        let id = PinId(next_constraint_id());
        self.timeline.set_pin(body, id, script);
        Ok(id)
    }

    /// Puts a collider on the timeline, which adds it to the world at the script's `frame`.
    ///
    /// Fails as [`script_collider`](Self::script_collider) does, or if that frame has passed.
    pub fn schedule_collider(
        &mut self,
        collider: Collider,
        script: ColliderScript,
    ) -> Result<ColliderId> {
        script.check()?;
        self.check_to_come(script.frame)?;
        let id = self.world.reserve_collider_id();
        self.timeline.set_visitor(id, collider);
        self.timeline.set_collider(id, script);
        Ok(id)
    }

    fn check_to_come(&self, frame: u64) -> Result<()> {
        let now = self.world.frame();
        ensure!(
            frame >= now,
            "`frame` is {frame}, and the scene is at {now} already"
        );
        Ok(())
    }

    /// Puts a tie on the timeline. If its frame has come, it is made at once. Fails as
    /// [`World::add_tie`](crate::World::add_tie) does, or if `frames` is 0.
    ///
    /// ```
    /// use tetskin::{Object, Scene, ScheduledTie, Tie, TieEnd, glam::dvec3};
    ///
    /// let mut scene = Scene::open("cube")?;
    /// let (cube, _) = scene.world.bodies().next().unwrap();
    /// let ends = Tie::new(TieEnd::Flesh(cube, dvec3(0.0, 0.3, 0.0)), TieEnd::World(dvec3(0.0, 1.0, 0.0)));
    /// let mut hoist = ScheduledTie::new(ends, 30);
    /// hoist.length = Some(0.4);
    /// hoist.frames = 60;
    /// let id = scene.schedule_tie(hoist)?;
    /// scene.set_name(Object::Tie(id), "hoist")?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn schedule_tie(&mut self, tie: ScheduledTie) -> Result<TieId> {
        tie.check()?;
        self.world.check_tie(&tie.tie)?;
        let id = TieId(next_constraint_id());
        let frame = self.world.frame();
        if frame >= tie.frame && !tie.has_let_go(frame) {
            self.world.insert_tie(id, &tie.tie)?;
        }
        self.timeline.set_tie(id, tie);
        Ok(id)
    }

    /// Takes a cut off the timeline, if it is there. What it has cut already stays cut.
    pub fn remove_cut(&mut self, id: CutId) -> Option<ScheduledCut> {
        self.timeline.remove_cut(id)
    }
}
