//! What every kind of constraint says of itself, and what it is told.

use std::any::Any;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use glam::{DQuat, DVec3};

use super::anchor::Anchor;
use crate::mesh::{Changes, TetMesh};
use crate::sim::particles::Particles;
use crate::sim::piece_state::PieceSet;
use crate::sim::settings::Settings;
use crate::sim::substep::{Loads, SubstepParticles, Substeps};

/// Something that acts on flesh at its anchors. It belongs to one body, and its anchors may be in any.
///
/// A kind whose pieces can sleep under its load calls `Body::mark_changed` when one is added, edited
/// or removed. That wakes them, and is what the app's undo notices.
///
/// It has three ways to act, and overrides the methods of those that it uses:
///
/// | Way | Methods | Used by |
/// |---|---|---|
/// | hold its particles rigidly | [`kinematic_stride`](Self::kinematic_stride) | pins |
/// | load them for a whole step | [`prepare`](Self::prepare) | grabs, forces |
/// | correct them in each substep | [`is_projected`](Self::is_projected), [`project`](Self::project) | straps, ties, blades |
pub(crate) trait Constraint:
    Any + BoxedClone + Debug + Send + Sync + UnwindSafe + RefUnwindSafe
{
    fn anchors(&self) -> &[Anchor];

    fn anchors_mut(&mut self) -> &mut [Anchor];

    /// Whether it is about to change how it acts, so that its pieces must be awake.
    fn is_driving(&self) -> bool;

    /// Whether it does nothing for now, so that its pieces need not sleep and wake together.
    fn is_slack(&self) -> bool {
        false
    }

    /// If it holds its particles rigidly, how it moves them in the coming step. Whether it does so
    /// changes only if it is inserted again, and those particles must be in its own body.
    fn kinematic_stride(&self) -> Option<Stride> {
        None
    }

    /// The substeps in a frame that it needs, if the flesh might make do with fewer.
    fn least_rate(&self, _particles: &Particles) -> f32 {
        0.0
    }

    /// Is called before the substeps, if its pieces are awake. The loads are those of its own body.
    fn prepare(&mut self, _context: &Context, _loads: &mut Loads) {}

    /// Whether it wants a turn in each substep of this step.
    fn is_projected(&self) -> bool {
        false
    }

    /// Whether that turn may change the momentum of a piece, as a contact does.
    fn is_external(&self) -> bool {
        false
    }

    /// Its turn in a substep, after the elements and before the contacts.
    fn project(&self, _context: &Context) {}

    /// Is called after a step in which its pieces moved.
    fn finish(&mut self) {}

    /// Is called after an edit of its own body, once the anchors have followed that.
    fn after_edit(&mut self, _mesh: &TetMesh, _changes: &Changes) {}

    /// Is called when its body leaves a world, once the anchors have let go of the others there.
    fn leave_world(&mut self) {}
}

/// The rigid move of one step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stride {
    pub shift: DVec3,
    /// About the pivot, which is where that is as the step begins.
    pub turn: Option<DQuat>,
    pub pivot: DVec3,
}

impl Stride {
    /// How far it takes a point.
    #[inline]
    pub fn at(&self, point: DVec3) -> DVec3 {
        let arm = point - self.pivot;
        self.turn
            .map_or(self.shift, |turn| self.shift + (turn * arm - arm))
    }
}

/// Lets a body be cloned with constraints of any kind. Deriving `Clone` is all that a kind needs.
pub(crate) trait BoxedClone {
    fn boxed_clone(&self) -> Box<dyn Constraint>;
}

impl<T: Constraint + Clone> BoxedClone for T {
    fn boxed_clone(&self) -> Box<dyn Constraint> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Constraint> {
    fn clone(&self) -> Self {
        (**self).boxed_clone()
    }
}

/// The step, as a constraint sees it.
pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    pub substeps: Substeps,
    /// Which substep it is, counted from the start of the step. It is 0 before the first.
    pub substep: u32,
    pub(super) find_body: &'a dyn Fn(&Anchor) -> BodyView<'a>,
}

/// The body that an anchor is in.
#[derive(Clone, Copy)]
pub(crate) struct BodyView<'a> {
    /// As the step began.
    pub particles: &'a Particles,
    pub pieces: &'a PieceSet,
    /// Where the particles have got to. It is up to date only in [`Constraint::project`].
    pub substep: &'a SubstepParticles,
}

impl<'a> Context<'a> {
    /// The share of the step that is over once this substep is.
    pub fn progress(&self) -> f64 {
        f64::from(self.substep + 1) / f64::from(self.substeps.count)
    }

    pub fn view_of(&self, anchor: &Anchor) -> BodyView<'a> {
        (self.find_body)(anchor)
    }
}
