//! Cutting and tearing a world's bodies.

use glam::DVec3;

use super::events::EventKind;
use super::state::World;
use crate::cut::{Blade, CutMode};
use crate::mesh::Changes;
use crate::sim::BodyId;

/// What tough flesh does to a sweep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Toughness {
    Resists,
    /// It is cut at once, as other flesh is.
    Ignored,
}

impl World {
    /// Cuts every body that the blade meets, at once, and says what changed in each.
    ///
    /// A blade that sweeps no area, or has a corner that is not within 1e9 m, cuts nothing.
    ///
    /// A body with some [`toughness`](crate::Material::toughness) is not cut at once. The blade makes its move
    /// during the next step, while the flesh resists it, and [`events`](Self::events) tells what it has cut.
    pub fn cut(&mut self, blade: &Blade, mode: CutMode) -> Vec<(BodyId, Changes)> {
        self.cut_where(blade, mode, |_| true)
    }

    /// As [`cut`](Self::cut), through only the bodies that pass a test.
    pub fn cut_where(
        &mut self,
        blade: &Blade,
        mode: CutMode,
        test: impl FnMut(BodyId) -> bool,
    ) -> Vec<(BodyId, Changes)> {
        self.cut_bodies(blade, mode, Toughness::Resists, test)
    }

    pub(crate) fn cut_bodies(
        &mut self,
        blade: &Blade,
        mode: CutMode,
        toughness: Toughness,
        mut test: impl FnMut(BodyId) -> bool,
    ) -> Vec<(BodyId, Changes)> {
        let mut cuts = Vec::new();
        if !blade.is_in_range() {
            return cuts;
        }
        self.follow_outside_edits();
        for index in 0..self.bodies.items.len() {
            let id = self.bodies.ids[index];
            if !test(id) {
                continue;
            }
            self.cut_ties(index, blade);
            if toughness == Toughness::Resists && self.bodies.items[index].is_tough() {
                self.records[index].wounds.queue(blade, mode);
                continue;
            }
            for (earlier, mode) in self.records[index].wounds.take_waiting() {
                self.sweep(index, &earlier, mode);
            }
            let changes = self.sweep(index, blade, mode);
            if !changes.is_empty() {
                cuts.push((id, changes));
            }
        }
        cuts
    }

    fn sweep(&mut self, index: usize, blade: &Blade, mode: CutMode) -> Changes {
        let body = &mut self.bodies.items[index];
        let changes = self.records[index]
            .wounds
            .cut(body, blade, mode, &self.settings);
        self.follow_edits(index, EventKind::Cut);
        changes
    }

    /// What tough flesh exerted on a blade, in newtons, averaged over the last step. `blade` is the last sweep
    /// of it that was given before that step.
    ///
    /// The edge dents the flesh, and cuts only once the force on each metre of it reaches the flesh's
    /// [`toughness`](crate::Material::toughness). A blade whose last sweep was [`unfinished`](Blade::unfinished)
    /// goes on pressing for up to eight frames with no other.
    ///
    /// ```
    /// # use tetskin::{mesh::BoxBuilder, *};
    /// # let mut world = World::default();
    /// # world.configure(|settings| settings.ground = Some(-0.05))?;
    /// let mut liver = Material::default();
    /// liver.toughness = 200.0;
    /// let id = world.add(Body::new(BoxBuilder::new([0.1; 3]).cells([4; 3]).build()?, liver)?);
    ///
    /// let touch = Blade::sweep([[0.01, 0.05, -1.0], [0.01, 0.05, 1.0]], [[0.01, 0.046, -1.0], [0.01, 0.046, 1.0]]);
    /// for frame in 0..20 {
    ///     world.cut(&touch.part(frame, 20), CutMode::Exact);
    ///     world.step();
    /// }
    /// assert!(world.blade_force(&touch).y > 1.0);
    /// assert_eq!(world.body(id).mesh().tet_count(), 384);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn blade_force(&self, blade: &Blade) -> DVec3 {
        let records = self.records.iter();
        records
            .map(|record| record.wounds.force_on(blade.after))
            .sum()
    }

    /// Has the blades that are in tough flesh press on it in the coming step.
    pub(super) fn engage_blades(&mut self) {
        for (body, record) in self.bodies.items.iter_mut().zip(&mut self.records) {
            record.wounds.engage(body);
        }
    }

    /// Makes the sweeps of those that the flesh has given way to.
    pub(super) fn advance_blades(&mut self) {
        for index in 0..self.bodies.items.len() {
            let body = &mut self.bodies.items[index];
            for (blade, mode) in self.records[index].wounds.disengage(body, &self.settings) {
                self.sweep(index, &blade, mode);
            }
        }
    }

    /// Ages the strokes, and starts and grows cracks.
    ///
    /// A crack advances by one tet at a time. So that short steps do not speed it up, this is done
    /// at most once in a [`FRAME`](crate::FRAME).
    pub(super) fn tear(&mut self) {
        if !self.settings.completes_frame(self.frame) {
            return;
        }
        for index in 0..self.bodies.items.len() {
            let wounds = &mut self.records[index].wounds;
            wounds.end_frame();
            if wounds.tear(&mut self.bodies.items[index], &self.settings) {
                self.tears += 1;
                self.follow_edits(index, EventKind::Tear);
            }
        }
    }
}
