//! Ties: threads between flesh, colliders and the world.

use glam::DVec3;

use super::events::EventKind;
use super::state::World;
use super::tie::{Tie, TieEnd, check_length};
use crate::cut::Blade;
use crate::error::{Error, Result};
use crate::mesh::distinct;
use crate::sim::constraints::threads::{Tied, body_at};
use crate::sim::constraints::{Anchor, End, Thread};
use crate::sim::{BodyId, TieId, next_constraint_id};

/// Its ties.
impl World {
    /// Ties a thread between what is now at its two ends.
    ///
    /// Fails if neither end is in flesh, if what an end names is not in the world, or if a value is out of range.
    ///
    /// ```
    /// # use tetskin::{glam::dvec3, mesh::BoxBuilder, *};
    /// # let mut world = World::default();
    /// # world.configure(|settings| settings.ground = None)?;
    /// let block = world.add(Body::new(BoxBuilder::new([0.1; 3]).cells([4; 3]).build()?, Material::default())?);
    /// let top = TieEnd::Flesh(block, dvec3(0.0, 0.05, 0.0));
    /// let tie = world.add_tie(&Tie::new(top, TieEnd::World(dvec3(0.0, 0.3, 0.0))))?;
    /// for _ in 0..120 {
    ///     world.step();
    /// }
    /// assert!((world.tie_tension(tie) - 9.81).abs() < 0.1);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn add_tie(&mut self, tie: &Tie) -> Result<TieId> {
        let id = TieId(next_constraint_id());
        self.insert_tie(id, tie)?;
        Ok(id)
    }

    /// The same, under an id that has been set aside for it.
    pub(crate) fn insert_tie(&mut self, id: TieId, tie: &Tie) -> Result<()> {
        let owner = self.check_tie(tie)?;
        self.follow_outside_edits();
        let (first, first_anchor) = self.take_hold(tie.from, owner)?;
        let (second, second_anchor) = self.take_hold(tie.to, owner)?;
        let mut thread = Thread::new([first, second], [first_anchor, second_anchor], 0.0);
        let index = self.index_of(owner);
        let [from, to] = self.points_of(&thread, index);
        thread.length = tie.length.unwrap_or(from.distance(to));
        thread.next_length = thread.length;
        thread.stiffness = tie.stiffness;
        thread.break_force = tie.break_force;
        let body = &mut self.bodies.items[index];
        body.insert_constraint(id.0, thread);
        body.mark_changed();
        Ok(())
    }

    /// Fails if a tie cannot be made. Otherwise gives the body that is to own it.
    pub(crate) fn check_tie(&self, tie: &Tie) -> Result<BodyId> {
        tie.check()?;
        let is_missing = |end: TieEnd| match end {
            TieEnd::Flesh(body, _) | TieEnd::Rest(body, _) => self.get(body).is_none(),
            TieEnd::Collider(collider, _) => self.collider(collider).is_none(),
            TieEnd::World(_) => false,
        };
        if is_missing(tie.from) || is_missing(tie.to) {
            return Err(Error::invalid("what a tie is tied to is not in the world"));
        }
        tie.from
            .body()
            .or(tie.to.body())
            .ok_or_else(|| Error::invalid("a tie needs flesh at one end at least"))
    }

    fn take_hold(&self, end: TieEnd, owner: BodyId) -> Result<(End, Anchor)> {
        let no_flesh = || Error::invalid("there is no flesh where the tie is to take hold");
        let (id, mut point) = match end {
            TieEnd::Flesh(id, at) => (id, self.body(id).rest_point_near(at).ok_or_else(no_flesh)?),
            TieEnd::Rest(id, point) => (id, point),
            TieEnd::World(at) => return Ok((End::Fixed(at), Anchor::sharp(Vec::new()))),
            TieEnd::Collider(id, at) => {
                let collider = self.collider(id).ok_or_else(no_flesh)?;
                let point = collider.rotation().inverse() * (at - collider.position());
                let path = [collider.path_of(point)[0]; 2];
                return Ok((End::Collider { id, point, path }, Anchor::sharp(Vec::new())));
            }
        };
        let body = self.body(id);
        let mut anchor = body
            .bite_at(&mut point, body.mesh().tets())
            .ok_or_else(no_flesh)?;
        anchor.body = (id != owner).then_some(id);
        Ok((End::Flesh(point), anchor))
    }

    /// Takes a tie out, if it is there.
    pub fn remove_tie(&mut self, id: TieId) {
        self.tied().each(|tied, owner, own, thread| {
            if own == id.0 {
                tied.part(owner, thread);
                thread.is_told = true;
            }
        });
    }

    /// The ties that hold, in the order of their ids.
    pub fn ties(&self) -> impl Iterator<Item = TieId> + use<> {
        let threads = self
            .bodies
            .items
            .iter()
            .flat_map(|body| body.constraints_of_kind::<Thread>());
        let whole = threads.filter(|(_, thread)| thread.is_whole());
        distinct(whole.map(|(id, _)| TieId(id))).into_iter()
    }

    /// A tie as it is now, with its ends where they are. `None` once it has broken, or been cut or removed.
    pub fn tie(&self, id: TieId) -> Option<Tie> {
        let (owner, thread) = self.thread(id).filter(|(_, thread)| thread.is_whole())?;
        let points = self.points_of(thread, owner);
        let end = |side: usize| match thread.ends[side] {
            End::Flesh(_) => {
                let body = body_at(thread, side, owner, &self.bodies.ids);
                TieEnd::Flesh(self.bodies.ids[body], points[side])
            }
            End::Collider { id, .. } => TieEnd::Collider(id, points[side]),
            End::Fixed(point) => TieEnd::World(point),
        };
        Some(Tie {
            length: Some(thread.length),
            stiffness: thread.stiffness,
            break_force: thread.break_force,
            ..Tie::new(end(0), end(1))
        })
    }

    /// The same, with its ends in flesh given by their points in the rest shape.
    pub(crate) fn tie_at_rest(&self, id: TieId) -> Option<Tie> {
        let mut tie = self.tie(id)?;
        let (_, thread) = self.thread(id)?;
        for (end, own) in [&mut tie.from, &mut tie.to].into_iter().zip(thread.ends) {
            if let (TieEnd::Flesh(body, _), End::Flesh(point)) = (*end, own) {
                *end = TieEnd::Rest(body, point);
            }
        }
        Some(tie)
    }

    /// The way out of the flesh at each end of a tie, or zero for an end that is in none.
    pub(crate) fn tie_normals(&self, id: TieId) -> Option<[DVec3; 2]> {
        let (owner, thread) = self.thread(id)?;
        let points = self.points_of(thread, owner);
        Some([0, 1].map(|side| {
            let body = &self.bodies.items[body_at(thread, side, owner, &self.bodies.ids)];
            let around = thread.anchors[side].particles().iter();
            let arms = around.map(|&p| (points[side] - body.positions()[p]) * body.masses()[p]);
            arms.sum::<DVec3>().normalize_or_zero()
        }))
    }

    /// Over the next step, draws a tie in or lets it out to this length. One that is negative or not finite is ignored.
    pub fn set_tie_length(&mut self, id: TieId, length: f64) {
        if check_length(length).is_ok()
            && let Some(thread) = self.thread_mut(id)
        {
            thread.next_length = length;
        }
    }

    /// In newtons, averaged over the last step. It is 0 for a tie that is slack or gone.
    pub fn tie_tension(&self, id: TieId) -> f64 {
        let whole = self.thread(id).filter(|(_, thread)| thread.is_whole());
        whole.map_or(0.0, |(_, thread)| thread.pull.length())
    }

    /// Whether it has been made, even if it has parted since.
    pub(crate) fn has_had_tie(&self, id: TieId) -> bool {
        self.thread(id).is_some()
    }

    /// A tie's thread, with the index of the body that owns it.
    pub(super) fn thread(&self, id: TieId) -> Option<(usize, &Thread)> {
        let mut bodies = self.bodies.items.iter().enumerate();
        bodies.find_map(|(index, body)| Some((index, body.constraint(id.0)?)))
    }

    pub(super) fn thread_mut(&mut self, id: TieId) -> Option<&mut Thread> {
        self.bodies
            .items
            .iter_mut()
            .find_map(|body| body.constraint_mut(id.0))
    }

    fn points_of(&self, thread: &Thread, owner: usize) -> [DVec3; 2] {
        [0, 1].map(|side| {
            if let End::Collider { id, point, .. } = thread.ends[side]
                && let Some(collider) = self.collider(id)
            {
                return collider.path_of(point)[0];
            }
            let body = &self.bodies.items[body_at(thread, side, owner, &self.bodies.ids)];
            thread.ends[side].point(&thread.anchors[side], body.positions())
        })
    }

    pub(super) fn tied(&mut self) -> Tied<'_> {
        Tied {
            bodies: &mut self.bodies.items,
            body_ids: &self.bodies.ids,
            colliders: &mut self.colliders.items,
            collider_ids: &self.colliders.ids,
        }
    }

    /// Parts the ties of one body that a blade passes through.
    pub(super) fn cut_ties(&mut self, owner: usize, blade: &Blade) {
        let threads = self.bodies.items[owner].constraints_of_kind::<Thread>();
        let is_cut = |thread: &Thread| {
            let now = self.points_of(thread, owner);
            // A thread that has moved toward the blade in the last step may be past it already.
            let mut starts = [now].into_iter().chain(thread.earlier_points);
            thread.is_whole()
                && starts.any(|start| blade.crosses([[start[0], now[0]], [start[1], now[1]]]))
        };
        let cut: Vec<_> = threads
            .filter(|(_, thread)| is_cut(thread))
            .map(|(id, _)| id)
            .collect();
        if !cut.is_empty() {
            self.tied().each(|tied, owner, id, thread| {
                if cut.contains(&id) {
                    tied.part(owner, thread);
                }
            });
        }
    }

    /// Tells of the ties that have parted since the last call.
    pub(super) fn queue_tie_events(&mut self) {
        let mut parted = Vec::new();
        self.tied().each(|tied, owner, id, thread| {
            if !thread.is_whole() {
                thread.part();
                thread.is_told = true;
                parted.push((tied.body_ids[owner], TieId(id)));
            }
        });
        for (body, tie) in parted {
            self.events
                .push(self.frame, body, EventKind::TieParted(tie));
        }
    }
}
