//! One side of a contact, a piece or a collider, during some of a frame's substeps.

use std::sync::Arc;

use glam::{DVec3, Vec3A};

use super::hull::Hull;
use super::shell::Shell;
use crate::mesh::geometry::mean;
use crate::sim::reuse::refill;
use crate::sim::solver::Handle;
use crate::sim::{Body, Collider, FRAME};
use crate::surface::Aabb;

pub(super) struct Party<'a> {
    pub hull: &'a Hull,
    /// The place in the world that its points are measured from.
    pub anchor: DVec3,
    /// Around its vertices' velocities.
    pub velocities: Aabb,
    pub kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    /// With each vertex's displacement when the hull was made.
    Flesh(&'a Body, &'a [Vec3A]),
    Rigid(&'a Collider),
}

/// Where a piece's party keeps its hull from pass to pass.
#[derive(Default)]
pub(super) struct Posed(Option<Hull>, Vec<Vec3A>);

impl<'a> Party<'a> {
    pub fn of_piece(body: &'a Body, shell: &Arc<Shell>, Posed(hull, moved): &'a mut Posed) -> Self {
        let anchor = shell
            .particles
            .first()
            .map_or(DVec3::ZERO, |&first| body.positions[first]);
        refill(
            moved,
            shell
                .particles
                .iter()
                .map(|&p| body.solver.handle(p).displacement()),
        );
        let points = shell
            .particles
            .iter()
            .zip(&*moved)
            .map(|(&p, moved)| (body.positions[p] - anchor).as_vec3a() + moved);
        let hull = match hull {
            Some(hull) => {
                hull.refit(shell, points);
                hull
            }
            None => hull.insert(Hull::new(shell, points)),
        };
        Self {
            hull,
            anchor,
            velocities: body.solver.velocities(&shell.particles),
            kind: Kind::Flesh(body, moved),
        }
    }

    /// As it is so many seconds into the frame.
    pub fn of_collider(collider: &'a Collider, time: f64) -> Self {
        let anchor = collider.position().lerp(collider.target, time / FRAME);
        Self {
            hull: &collider.hull,
            anchor,
            velocities: collider.velocities(),
            kind: Kind::Rigid(collider),
        }
    }

    pub fn is_flesh(&self) -> bool {
        matches!(self.kind, Kind::Flesh(..))
    }

    /// The velocity that all its vertices share.
    pub fn drift(&self) -> Vec3A {
        if let Kind::Rigid(collider) = self.kind {
            collider.velocity().as_vec3a()
        } else {
            Vec3A::ZERO
        }
    }

    /// A sphere or a capsule is the two points of its hull, and this much around the line between them.
    pub fn radius(&self) -> Option<f32> {
        if let Kind::Rigid(collider) = self.kind {
            collider.radius()
        } else {
            None
        }
    }

    #[inline]
    pub fn handle(&self, vertex: usize) -> Handle<'a> {
        match self.kind {
            Kind::Flesh(body, _) => body.solver.handle(self.hull.shell.particles[vertex]),
            Kind::Rigid(_) => Handle::fixed(),
        }
    }

    /// Where a vertex is now, leaving out the drift.
    #[inline]
    pub fn point(&self, vertex: usize) -> Vec3A {
        match &self.kind {
            Kind::Flesh(_, moved) => {
                self.hull.points[vertex] + (self.handle(vertex).displacement() - moved[vertex])
            }
            Kind::Rigid(_) => self.hull.points[vertex],
        }
    }

    /// From a vertex to the middle of the flesh around it.
    pub fn inward(&self, vertex: usize) -> Vec3A {
        let Kind::Flesh(body, _) = self.kind else {
            return Vec3A::ZERO;
        };
        let particle = self.hull.shell.particles[vertex];
        let at = |p| body.positions[p] + body.solver.handle(p).displacement().as_dvec3();
        let middles = body
            .mesh
            .tets_around(particle)
            .map(|tet| mean(body.mesh.corners(tet).map(at)).extend(1.0));
        (middles.sum::<glam::DVec4>().project() - at(particle)).as_vec3a()
    }
}
