//! Adding, moving and removing a body's regions.

use super::field::Field;
use super::shape::Zone;
use super::split::divide;
use crate::cut::clean_up_around;
use crate::error::{Error, Result, ensure};
use crate::mesh::{Tag, distinct};
use crate::sim::{Body, Region};

/// In the mesh's mean edges. A thinner zone would need slivers that no number of substeps could serve.
const MIN_THICKNESS: f64 = 0.01;
/// In the zone's thickness: how far its border may be moved to give it its true volume.
const MAX_OFFSET: f64 = 0.25;
/// In the same: a border that is this near on average is kept. A ball's volume is then within 1%.
const CLOSE_ENOUGH: f64 = 0.003;
const MAX_TRIES: usize = 5;

impl Body {
    /// Splits the tets along a zone's border, and gives those inside a new tag with this material. They
    /// leave any region that they were in. The skin keeps its shape and its UVs.
    ///
    /// It fails, and changes nothing, if the zone has no flesh in it or is far thinner than the tets.
    ///
    /// ```
    /// # use tetskin::{mesh::BoxBuilder, *};
    /// let mut peach = Body::new(BoxBuilder::new([0.1; 3]).cells([8; 3]).build()?, Material::default())?;
    /// let mut stone = Region::default();
    /// stone.density = Some(2000.0);
    /// peach.add_region(&Zone::inside(Shape::Sphere(0.03)), stone)?;
    /// assert!((peach.mass() - 1.113).abs() < 0.003);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn add_region(&mut self, zone: &Zone, region: Region) -> Result<Tag> {
        region.over(self.material()).check()?;
        let tag = self.unused_tag()?;
        self.mark_zone(zone, tag)?;
        self.set_region(tag, region)?;
        Ok(tag)
    }

    /// A tag that no tet, face, particle or name has, so that it selects nothing else.
    fn unused_tag(&self) -> Result<Tag> {
        let mesh = self.mesh();
        let of_tets = mesh.tets().map(|tet| mesh.tet_tag(tet));
        let of_faces = mesh.tagged_faces().map(|(_, tag)| tag);
        let of_particles = mesh.particles().map(|particle| mesh.particle_tag(particle));
        let named = mesh.tag_names().iter().map(|name| name.tag);
        let tags = of_tets.chain(of_faces).chain(of_particles).chain(named);
        let highest = tags.chain(self.regions().keys().copied()).fold(0, Tag::max);
        highest
            .checked_add(1)
            .ok_or_else(|| Error::invalid("the mesh has no tag left for another region"))
    }

    /// Gives the flesh in a zone this tag. If it fails, nothing has changed.
    pub(crate) fn mark_zone(&mut self, zone: &Zone, tag: Tag) -> Result<()> {
        let mut field = Field::of(zone, self.mesh())?;
        let edge = self.rest_metrics().edge;
        ensure!(
            field.thickness >= MIN_THICKNESS * edge,
            "the region is too thin for tets whose edges are {edge:.1e} m long; use more tets"
        );

        // Flat faces cut the corners of a curved border. Each try says how far to move it to make up for them.
        let most = MAX_OFFSET * field.thickness;
        let mut best = None;
        let mut least_error = f64::INFINITY;
        for _ in 0..MAX_TRIES {
            let mut marked = self.clone();
            let shortfall = marked.split_along(&field, tag)?;
            let error = (shortfall - field.offset).abs();
            if error < least_error {
                best = Some(marked);
                least_error = error;
            }
            if error <= CLOSE_ENOUGH * field.thickness {
                break;
            }
            field.offset = shortfall.clamp(-most, most);
        }
        if let Some(best) = best {
            *self = best;
        }
        Ok(())
    }

    /// Gives how far the border must move outward to hold the zone's volume. If it fails, the body is of no use.
    fn split_along(&mut self, field: &Field, tag: Tag) -> Result<f64> {
        let mut shortfall = Ok(0.0);
        self.remesh(|edit| {
            shortfall = divide(edit, field).map(|division| {
                for tet in division.inside {
                    edit.set_tag(tet, tag);
                }
                clean_up_around(edit, division.border);
                division.shortfall
            });
        });
        shortfall
    }

    /// Gives a region's tets to the one that it has most faces with, and merges what its border needed.
    pub(crate) fn dissolve_region(&mut self, tag: Tag) {
        let mesh = self.mesh();
        let tets: Vec<_> = mesh
            .tets()
            .filter(|&tet| mesh.tet_tag(tet) == tag)
            .collect();
        let beside = tets.iter().flat_map(|&tet| mesh.glued_tets(tet));
        let mut tags: Vec<_> = beside
            .map(|tet| mesh.tet_tag(tet))
            .filter(|&other| other != tag)
            .collect();
        tags.sort_unstable();
        let most = tags.chunk_by(Tag::eq).max_by_key(|run| run.len());
        let heir = most.map_or(0, |run| run[0]);
        let particles = distinct(tets.iter().flat_map(|&tet| mesh.corners(tet)));
        self.remesh(|edit| {
            for tet in tets {
                edit.set_tag(tet, heir);
            }
            clean_up_around(edit, particles);
        });
    }
}
