//! One frame: settle who is awake, run the substeps, then do what is done once a frame for each piece.

use glam::DVec3;
use rayon::prelude::*;

use super::contact::{Contacts, Member, Nearness, Touch};
use super::footing::{Mover, settle};
use super::reuse::Transient;
use super::rigid::RigidMotion;
use super::sleep::{self, Islands};
use super::solver::{self, Simd, Substeps};
use super::tally::Tally;
use super::{Body, Collider, FRAME, NoiseField};

/// What the world imposes on every body for one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conditions {
    pub gravity: DVec3,
    pub ground: Option<f64>,
    pub friction: f64,
    pub substeps: u32,
    pub simd: Simd,
    pub sleep: bool,
}

/// What a frame leaves for the next, besides the bodies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stepper {
    /// Set when something has changed that any piece might rest on.
    pub wakes_all: bool,
    contacts: Contacts,
    /// What each piece exerts on each collider, which goes on while the piece sleeps.
    loads: Vec<(Member, usize, DVec3)>,
    near: Transient<Nearness>,
    islands: Transient<Islands>,
}

impl Stepper {
    pub fn step(
        &mut self,
        bodies: &mut [Body],
        colliders: &mut [Collider],
        fields: &[NoiseField],
        conditions: &Conditions,
    ) {
        sleep::spread_stirs(bodies);
        if std::mem::take(&mut self.wakes_all)
            || !conditions.sleep
            || colliders.iter().any(|collider| collider.is_fresh)
        {
            bodies
                .iter_mut()
                .flat_map(|body| &mut body.tallies)
                .for_each(Tally::disturb);
        }
        bodies.iter_mut().for_each(|body| body.rouse(fields));
        let is_lively =
            |body: &&Body| !body.is_asleep() || body.tallies.len() != body.pieces.count();
        let tets: usize = bodies
            .iter()
            .filter(is_lively)
            .map(|body| body.mesh.tet_count())
            .sum();
        if solver::workers(tets) > 1 {
            // The pool is then woken once, rather than for each loop.
            rayon::scope(|_| self.run(bodies, colliders, fields, conditions));
        } else if tets > 0
            || colliders
                .iter()
                .any(|collider| collider.velocity() != DVec3::ZERO)
        {
            self.run(bodies, colliders, fields, conditions);
        } else {
            self.loads.retain(|load| load.0.sleeps(bodies));
        }

        colliders.iter_mut().for_each(Collider::arrive);
        for &(_, collider, force) in &self.loads {
            colliders[collider].force += force;
        }
    }

    fn run(
        &mut self,
        bodies: &mut [Body],
        colliders: &[Collider],
        fields: &[NoiseField],
        conditions: &Conditions,
    ) {
        bodies.par_iter_mut().for_each(Body::survey);
        self.near.find(bodies, colliders, conditions.gravity);
        self.islands.settle(bodies, colliders, &mut self.near);
        self.loads.retain(|load| load.0.sleeps(bodies));

        let count = conditions.substeps;
        each_awake(bodies, |body| body.launch(conditions, fields, count));
        let substeps = Substeps {
            count,
            dt: (FRAME / f64::from(count)) as f32,
            gravity: conditions.gravity.as_vec3a(),
            friction: conditions.friction as f32,
            simd: conditions.simd,
        };
        let touches = self.contacts.run(bodies, colliders, &self.near, &substeps);
        for member in touches
            .iter()
            .filter(|touch| touch.pressure.impulse != DVec3::ZERO)
            .flat_map(|touch| touch.members)
        {
            if let Member::Piece { body, piece } = member {
                bodies[body].tallies[piece].pushed = true;
            }
        }

        each_awake(bodies, |body| body.take_outcomes(conditions));
        for touch in touches {
            let impulse =
                touch.pressure.impulse + settle_touch(touch, bodies, colliders).unwrap_or_default();
            if let (Member::Collider(collider), true) = (touch.members[1], impulse.is_finite()) {
                self.loads
                    .push((touch.members[0], collider, -impulse / FRAME));
            }
        }
        each_awake(bodies, |body| body.end_frame(count));
    }
}

fn each_awake(bodies: &mut [Body], work: impl Fn(&mut Body) + Send + Sync) {
    bodies
        .par_iter_mut()
        .filter(|body| !body.is_asleep())
        .for_each(work);
}

/// Gives the impulse that damping adds to the first of two that touch.
fn settle_touch(touch: &Touch, bodies: &mut [Body], colliders: &[Collider]) -> Option<DVec3> {
    let up = touch
        .pressure
        .support
        .try_normalize()
        .filter(|_| touch.is_current && touch.members[0] != touch.members[1])?;
    let [ours, theirs] = touch.members.map(|member| match member {
        Member::Piece { body, piece } => Some((
            bodies[body].tallies[piece].due?,
            bodies[body].material().damping,
        )),
        Member::Collider(collider) => Some((
            Mover::driven(RigidMotion::steady(colliders[collider].velocity())),
            0.0,
        )),
    });
    let (mut both, damping) = ([ours?.0, theirs?.0], ours?.1.max(theirs?.1));
    let impulse = settle(
        &mut both,
        &touch.pressure.patch,
        up,
        damping,
        touch.friction,
    );
    for (member, mover) in touch.members.into_iter().zip(both) {
        if let Member::Piece { body, piece } = member {
            bodies[body].tallies[piece].due = Some(mover);
        }
    }
    Some(impulse)
}
