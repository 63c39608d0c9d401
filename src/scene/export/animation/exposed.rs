//! Every triangle that cuts have exposed in a run, for one atlas that paints them all.
//!
//! A later cut divides some of an earlier one's triangles. The whole ones and their parts each get room, so that
//! every frame has UVs, and no texture has to change.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::cast::{Flesh, Shape};
use crate::error::Result;
use crate::io::bits;
use crate::scene::export::interior_atlas::{BakedInterior, InteriorAtlas};
use crate::skin::{Inside, Vertex};

#[derive(Default)]
pub(super) struct ExposedTriangles {
    /// Each triangle's place in the atlas.
    places: FxHashMap<TriangleKey, u32>,
    batches: Vec<Batch>,
    /// The first number that no point has.
    next_point: u32,
}

/// The arrays are the bits of floats.
#[derive(PartialEq, Eq, Hash)]
struct TriangleKey {
    actor: usize,
    rest: [[u32; 3]; 3],
    color: [u32; 4],
}

/// The triangles that were new in one shape.
struct Batch {
    flesh: Flesh,
    triangles: Vec<[Vertex; 3]>,
    points: Vec<[u32; 3]>,
}

impl ExposedTriangles {
    /// Gives the place in the atlas of each of a shape's exposed triangles. `actor` tells the bodies apart.
    pub fn add(&mut self, actor: usize, shape: &Shape) -> Vec<u32> {
        let Some(flesh) = shape.flesh.clone() else {
            return Vec::new();
        };
        let mut batch = Batch {
            flesh,
            triangles: Vec::new(),
            points: Vec::new(),
        };
        let mut places = Vec::new();
        let points = &shape.skin.points[shape.first_exposed()..];
        for (corners, points) in shape.skin.exposed.iter().zip(points) {
            let key = TriangleKey {
                actor,
                rest: corners.map(|corner| bits(Vec3::from(corner.rest))),
                color: bits(corners[0].color),
            };
            let next = self.places.len() as u32;
            let place = *self.places.entry(key).or_insert(next);
            if place == next {
                batch.triangles.push(*corners);
                batch
                    .points
                    .push(points.map(|point| self.next_point + point));
            }
            places.push(place);
        }
        if !batch.triangles.is_empty() {
            self.next_point += shape.rest.len() as u32;
            self.batches.push(batch);
        }
        places
    }

    /// `None` if nothing was exposed.
    pub fn bake(&self) -> Result<Option<BakedInterior>> {
        let mut atlas = InteriorAtlas::default();
        for batch in &self.batches {
            let inside = Inside::new(&batch.flesh.interior, &batch.flesh.depths);
            atlas.add(inside, &batch.triangles, &batch.points);
        }
        atlas.bake()
    }
}
