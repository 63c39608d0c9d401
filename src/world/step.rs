//! One step of the world, phase by phase. `docs/architecture.md` has a diagram.

use rayon::prelude::*;

use super::state::{Workspace, World};
use crate::sim::contact::{self, ContactScene};
use crate::sim::{Collider, constraints, parallel, rigged, sleep, solver};

/// Keeps a sum of exact steps from rounding to one too few.
const STEP_COUNT_SLACK: f64 = 1e-6;

impl World {
    /// Moves everything on by one [time step](crate::Settings::time_step), and tears what is stretched too far.
    pub fn step(&mut self) {
        // 1. Targets. Scripts and tools have already made their cuts, and said where pins, grabs
        //    and colliders are to go. Take in those changes, pose the rigs, and wake the pieces
        //    that they act on.
        self.follow_outside_edits();
        self.tied().follow_colliders();
        self.engage_blades();
        rigged::drive_rigs(&mut self.bodies.items, &self.settings);
        self.wake_pieces();

        let awake_tets = sleep::awake_tets(&self.bodies.items);
        if awake_tets > 0 || self.colliders.items.iter().any(Collider::is_moving) {
            parallel::in_pool(awake_tets, || {
                // 2. Broad phase. Each awake piece is measured afresh, and its box gives the pairs
                //    of pieces and colliders that may meet.
                solver::measure_pieces(&mut self.bodies.items, &self.settings);
                self.find_pairs();
                // 3. Islands: what those pairs and the constraints join. Each falls asleep, or
                //    picks its substeps. Smoothed flesh says what it needs, part by part.
                self.build_islands();
                // 4 and 5. Narrow phase and substeps, on each island that is awake. The substeps
                //    keep particles above the floor too, and move a copy of them in f32.
                self.solve_islands();
                // 6. Finish. The bodies take that motion, and are damped. Forces are summed.
                self.finish_islands();
                self.finish_constraints();
                //    Flesh that relaxes or yields takes on some of its new shape.
                solver::flow(&mut self.bodies.items, self.frame, &self.settings);
            });
            // The islands name pieces by number, so this comes before a tear renumbers them.
            self.queue_sleep_and_contact_events();
        } else {
            // All is asleep, but a body that has just lost its last tet may have left forces behind.
            self.contact_cache.drop_awake_forces(&self.bodies.items);
        }
        self.finish_colliders_and_fields();

        // 7. Edit. Blades cut the tough flesh that has given way. Cracks start and run, at most 60
        //    times a second.
        self.advance_blades();
        self.tear();

        // 8. Events. All that has been queued since the last step is handed to the user.
        self.queue_tie_events();
        self.events.publish();
        self.frame = self.frame.saturating_add(1);
    }

    fn wake_pieces(&mut self) {
        let Self {
            bodies,
            colliders,
            fields,
            settings,
            wake_list,
            ..
        } = self;
        wake_list.wake(
            &mut bodies.items,
            &bodies.ids,
            &colliders.items,
            &fields.items,
            settings,
        );
    }

    fn find_pairs(&mut self) {
        let Self {
            bodies,
            colliders,
            settings,
            workspace,
            ..
        } = self;
        workspace
            .broad_phase
            .find_pairs(&bodies.items, &colliders.items, settings);
    }

    fn build_islands(&mut self) {
        let Self {
            bodies,
            colliders,
            settings,
            workspace,
            ..
        } = self;
        let Workspace {
            broad_phase,
            islands,
        } = &mut **workspace;
        islands.update_sleep(
            &mut bodies.items,
            &bodies.ids,
            &colliders.items,
            broad_phase,
            settings,
        );
        solver::measure_needs(&mut bodies.items, broad_phase, settings);
        islands.plan(&bodies.items, broad_phase, settings);
    }

    fn solve_islands(&mut self) {
        let Self {
            bodies,
            colliders,
            fields,
            settings,
            workspace,
            ..
        } = self;
        let Workspace {
            broad_phase,
            islands,
        } = &mut **workspace;

        // Hand each stage what it needs for the whole step. The constraints go first, since they set
        // the velocities and the loads that the particles start with.
        for island in islands.awake() {
            for &body in &island.bodies {
                solver::plan_substeps(&mut bodies.items[body], island.substeps, settings);
                constraints::prepare(
                    &mut bodies.items,
                    &bodies.ids,
                    body,
                    island.substeps,
                    settings,
                );
            }
        }
        solver::load_bodies(&mut bodies.items, &fields.items, settings);
        contact::update_collision_meshes(&mut bodies.items, broad_phase);

        let scene = ContactScene {
            bodies: &bodies.items,
            colliders: &colliders.items,
            broad_phase,
            cache: &self.contact_cache,
            frame: self.frame,
            settings,
        };
        // An island has one pass, or several if things move too fast for one narrow phase to foresee.
        islands.awake_mut().par_iter_mut().for_each(|island| {
            for pass in island.passes() {
                // 4. Narrow phase: the contacts of this pass.
                let contacts = island.narrow_phase.find_contacts(scene, pass);
                // 5. Substeps: forces, prediction, elements, constraints, contacts and velocities.
                island.solver.run(
                    &island.bodies,
                    &bodies.items,
                    &bodies.ids,
                    &contacts,
                    pass,
                    settings,
                );
                island.narrow_phase.end_pass(scene, pass);
            }
        });
    }

    fn finish_islands(&mut self) {
        let Self {
            bodies,
            colliders,
            settings,
            records,
            contact_cache,
            workspace,
            ..
        } = self;
        let islands = &workspace.islands;
        for (body, record) in bodies.items.iter().zip(records) {
            if !body.is_asleep() {
                record.wounds.remember_flesh(body);
            }
        }
        islands.update_cache(contact_cache, &bodies.items);
        contact_cache.drop_awake_forces(&bodies.items);
        solver::finish(
            &mut bodies.items,
            &colliders.items,
            islands.manifolds(),
            contact_cache,
            settings,
        );
    }

    fn finish_constraints(&mut self) {
        let settings = self.settings;
        self.tied().damp(&settings);
        solver::damp_wobbles(&mut self.bodies.items, &settings);
        // These come last, since a pin feels the momentum that damping took from its piece.
        for island in self.workspace.islands.awake() {
            for &body in &island.bodies {
                constraints::finish(&mut self.bodies.items[body], island.substeps, &settings);
            }
        }
    }

    /// The substeps have seen each collider on its way. It now arrives, and is told the force on it.
    fn finish_colliders_and_fields(&mut self) {
        for collider in &mut self.colliders.items {
            collider.finish_step();
        }
        self.wake_list.follow_colliders(&self.colliders.items);
        self.contact_cache.report_forces(&mut self.colliders.items);
        self.tied().load_colliders();
        for field in &mut self.fields.items {
            field.drift(1.0, self.settings.time_step);
        }
    }

    /// Takes the whole steps that fit in `elapsed` seconds, and says how many. The remainder is
    /// kept for the next call. Time beyond [`Settings::max_steps`](crate::Settings::max_steps) is
    /// dropped, so a slow machine sees slow motion rather than ever longer frames.
    pub fn advance(&mut self, elapsed: f64) -> u32 {
        self.advance_with(elapsed, |_| {})
    }

    /// As [`advance`](Self::advance), with something to do before each step.
    pub(crate) fn advance_with(
        &mut self,
        elapsed: f64,
        mut before_step: impl FnMut(&mut Self),
    ) -> u32 {
        let steps = self.steps_due(elapsed);
        self.events.is_held = true;
        self.follow_outside_edits();
        for _ in 0..steps {
            before_step(self);
            self.step();
        }
        self.queue_tie_events();
        self.events.is_held = false;
        self.events.publish();
        steps
    }

    fn steps_due(&mut self, elapsed: f64) -> u32 {
        if elapsed > 0.0 && elapsed.is_finite() {
            self.unspent_time += elapsed;
        }
        let time_step = self.settings.time_step;
        let due = (self.unspent_time / time_step + STEP_COUNT_SLACK).floor();
        self.unspent_time = (self.unspent_time - due * time_step).clamp(0.0, time_step);
        let most = self
            .settings
            .max_steps
            .saturating_mul(self.settings.steps_per_frame());
        (due as u32).min(most)
    }
}
