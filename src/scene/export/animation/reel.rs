//! One actor's frames, kept for a glTF until the run is over.
//!
//! A glTF's triangles cannot change, so each *segment* of the run gets a mesh of its own, which is shown only
//! then. A blade that takes many frames would make a segment of each. So a shape that is soon cut again joins
//! the next one's segment, whose points are then looked up in it.

use std::io;
use std::sync::Arc;

use glam::DAffine3;

use super::cast::{Actor, Shape};
use super::earlier::EarlierShape;
use crate::io::{Record, Spool};
use crate::mesh::geometry::area_vector;
use crate::mesh::{Bounds, TetMesh};
use crate::sim::Body;
use crate::skin::SkinChange;

/// A shape that lasts no longer than this many seconds is part of a cut that is still going on.
const BRIEF: f64 = 0.2;
/// A shape with fewer triangles always has a mesh of its own. That costs little, and a later one that is as coarse
/// would stand in for it badly.
const FEW_TRIANGLES: usize = 1000;
/// A shape cannot stand for an earlier one if it has lost more than this share of its outer or its inner area.
const MAX_AREA_LOSS: f64 = 0.005;

pub(super) struct Reel {
    pub name: String,
    /// The longest side of its first shape.
    pub size: f64,
    pub segments: Vec<Segment>,
    /// The last shape's tets, while it may yet join a later segment.
    mesh: Option<TetMesh>,
}

pub(super) struct Segment {
    /// The last that it had, which is what it shows.
    pub shape: Arc<Shape>,
    /// The shapes that it had before, in the spool.
    pub earlier: Vec<Record>,
    pub frames: Vec<Frame>,
    /// The most that any of its shapes had.
    areas: Areas,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Among all the run's.
    pub number: usize,
    pub seconds: f64,
    /// Its place in `earlier`, or that list's length for the last shape.
    pub shape: usize,
    /// That shape's points, and then, if it is brief, the body's particles.
    pub positions: Record,
    pub placement: DAffine3,
}

#[derive(Clone, Copy)]
struct Areas {
    outer: f64,
    inner: f64,
}

impl Areas {
    fn of(shape: &Shape) -> Self {
        let area = |points: &[u32; 3]| {
            area_vector(points.map(|point| shape.rest[point as usize].into())).length()
        };
        let (outer, inner) = shape.skin.points.split_at(shape.first_exposed());
        Self {
            outer: outer.iter().map(area).sum(),
            inner: inner.iter().map(area).sum(),
        }
    }

    fn covers(self, earlier: Self) -> bool {
        let kept = 1.0 - MAX_AREA_LOSS;
        self.outer >= kept * earlier.outer && self.inner >= kept * earlier.inner
    }
}

impl Reel {
    pub fn new(actor: &Actor) -> Self {
        let rest = actor.shape.rest.iter().map(|at| at.as_dvec3());
        Self {
            name: actor.name.clone(),
            size: Bounds::around(rest).size().max_element(),
            segments: Vec::new(),
            mesh: None,
        }
    }

    /// Adds the run's frame with this number.
    pub fn add(
        &mut self,
        actor: &Actor,
        body: Option<&Body>,
        number: usize,
        seconds: f64,
        spool: &mut Spool,
    ) -> io::Result<()> {
        if self
            .last_shape_began()
            .is_some_and(|began| seconds - began > BRIEF)
        {
            self.mesh = None;
        }
        if actor.change == SkinChange::Layout {
            let is_first = self.segments.is_empty();
            self.take_shape(&actor.shape, spool)?;
            // The first shape is uncut, and always has a mesh of its own, with no seams that could show.
            let may_join = !is_first && actor.shape.skin.points.len() >= FEW_TRIANGLES;
            self.mesh = body.filter(|_| may_join).map(|body| body.mesh().clone());
        }

        let Some(segment) = self.segments.last_mut() else {
            return Ok(());
        };
        let positions = match segment.frames.last() {
            Some(last) if actor.change == SkinChange::Nothing => last.positions,
            _ => {
                let mut positions = actor.points();
                let particles = body.filter(|_| self.mesh.is_some()).map(Body::positions);
                positions.extend(particles.unwrap_or_default().iter().map(|at| at.as_vec3()));
                spool.add(bytemuck::cast_slice(&positions))?
            }
        };
        segment.frames.push(Frame {
            number,
            seconds,
            shape: segment.earlier.len(),
            positions,
            placement: actor.placement,
        });
        Ok(())
    }

    fn last_shape_began(&self) -> Option<f64> {
        let segment = self.segments.last()?;
        let first = segment
            .frames
            .partition_point(|frame| frame.shape < segment.earlier.len());
        Some(segment.frames.get(first)?.seconds)
    }

    fn take_shape(&mut self, shape: &Arc<Shape>, spool: &mut Spool) -> io::Result<()> {
        let areas = Areas::of(shape);
        let open = self
            .segments
            .last_mut()
            .filter(|open| areas.covers(open.areas));
        if let Some((open, mesh)) = open.zip(self.mesh.take()) {
            let earlier = postcard::to_stdvec(&EarlierShape::of(&open.shape, &mesh));
            open.earlier
                .push(spool.add(&earlier.map_err(io::Error::other)?)?);
            open.shape = shape.clone();
            open.areas = Areas {
                outer: areas.outer.max(open.areas.outer),
                inner: areas.inner.max(open.areas.inner),
            };
        } else {
            self.segments.push(Segment {
                shape: shape.clone(),
                earlier: Vec::new(),
                frames: Vec::new(),
                areas,
            });
        }
        Ok(())
    }
}
