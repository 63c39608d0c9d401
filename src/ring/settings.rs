//! A ring's settings, and the measures that follow from them.

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::refinement::{Refinement, check_range};
use super::section::{Section, WeldedSurface};
use super::shape::RingShape;
use crate::error::{Result, ensure};
use crate::mesh::MAX_COORDINATE;

/// The share of a limb's radius that a ring takes off, unless it is given a radius.
pub(crate) const DEFAULT_SQUEEZE: f64 = 0.2;

/// The greatest `tightness`, and so the furthest that a physical ring's strings can close.
pub(super) const MAX_TIGHTNESS: f64 = 2.0;
/// At a `detail` of 1, this many edges span the falloff, so that the wall of the groove looks curved.
const EDGES_PER_FALLOFF: f64 = 5.0;
/// However wide the falloff is, edges stay short enough for the limb to look round.
const MIN_EDGES_PER_RADIUS: f64 = 7.0;
/// However narrow the falloff is, the number of triangles stays bounded.
const MAX_EDGES_PER_RADIUS: f64 = 20.0;

/// How a ring acts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RingMode {
    /// It deforms the skin after each step, and the simulation does not feel it.
    #[default]
    Surface,
    /// It squeezes the tets, and has a tension. Only its shape, place, size and tightness count.
    Physical,
}

/// Where the flesh bulges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BulgeSide {
    /// Above and below.
    #[default]
    Both,
    /// Only on the side that the axis points to.
    Top,
    /// Only on the side that the axis points away from.
    Bottom,
}

/// A ring around a limb. Its place is in the coordinates of the body's rest shape, or of the model.
///
/// ```
/// use tetskin::{Body, Material, mesh::CylinderBuilder, ring::Ring};
///
/// let mut limb = Body::new(CylinderBuilder::new(0.05, 0.3).build()?, Material::default())?;
/// let mut strap = Ring::new([0.0; 3], [0.0, 1.0, 0.0], 0.04);
/// strap.bulge = 1.5;
/// limb.add_ring(strap)?;
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ring {
    /// How it acts.
    pub mode: RingMode,
    /// The shape of its inner side.
    pub shape: RingShape,
    /// Its centre. It grips the skin that goes around this point, and no other limb.
    pub position: DVec3,
    /// Along the limb, toward the top. Its length does not matter.
    pub axis: DVec3,
    /// The radius that it squeezes the flesh to.
    pub radius: f64,
    /// Its size along the axis.
    pub height: f64,
    /// 0 leaves the flesh as it is, and 1 pulls it in to the radius. It may be up to 2.
    pub tightness: f64,
    /// How far beyond its edges the pull fades out.
    pub falloff: f64,
    /// From 0 to 10. At 1 the flesh beside it rises by about a third of the groove's depth.
    pub bulge: f64,
    /// How far beyond the falloff the bulge fades out.
    pub bulge_width: f64,
    /// Where the flesh bulges.
    pub bulge_side: BulgeSide,
    /// How finely the skin near it is divided, from 0, not at all, to 4.
    pub detail: f64,
    /// Whether a [`Scene`](crate::Scene) draws the ring itself.
    pub visible: bool,
    /// How the raw groove is cleaned up.
    pub refine: Refinement,
}

impl Ring {
    /// A band, with its height, falloff and bulge in proportion to its radius.
    pub fn new(position: impl Into<DVec3>, axis: impl Into<DVec3>, radius: f64) -> Self {
        Self {
            mode: RingMode::default(),
            shape: RingShape::default(),
            position: position.into(),
            axis: axis.into(),
            radius,
            height: 0.5 * radius,
            tightness: 1.0,
            falloff: 0.7 * radius,
            bulge: 1.0,
            bulge_width: 0.8 * radius,
            bulge_side: BulgeSide::default(),
            detail: 1.0,
            visible: true,
            refine: Refinement::default(),
        }
    }

    /// Fails if any setting is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_place()?;
        for (key, length) in [("radius", self.radius), ("height", self.height)] {
            ensure!(
                length > 0.0 && length <= MAX_COORDINATE,
                "`{key}` must be above 0 and finite, not {length}"
            );
        }
        check_range("falloff", self.falloff, 0.0, MAX_COORDINATE)?;
        check_range("bulge_width", self.bulge_width, 0.0, MAX_COORDINATE)?;
        check_range("tightness", self.tightness, 0.0, MAX_TIGHTNESS)?;
        check_range("bulge", self.bulge, 0.0, 10.0)?;
        check_range("detail", self.detail, 0.0, 4.0)?;
        self.refine.check()
    }

    /// Checks only the position and the axis, which is enough to call [`Self::frame`].
    pub(super) fn check_place(&self) -> Result<()> {
        let Self { position, axis, .. } = *self;
        ensure!(
            axis.try_normalize().is_some(),
            "`axis` must be finite and not zero, and is {axis}"
        );
        ensure!(
            position.length() <= MAX_COORDINATE,
            "`position` must be within {MAX_COORDINATE:e}, not {position}"
        );
        Ok(())
    }

    /// The transform from ring space to the rest shape. In ring space, the centre is the origin and the axis is Y.
    pub(crate) fn frame(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(
            DQuat::from_rotation_arc(DVec3::Y, self.axis.normalize()),
            self.position,
        )
    }

    /// How far along the axis the pull and the bulge reach.
    pub(super) fn extent(&self) -> f64 {
        self.height / 2.0 + self.falloff + self.bulge_width
    }

    /// The longest that an edge of the skin may be and still show the groove.
    pub(super) fn finest_edge(&self) -> f64 {
        let shortest = self.radius / MAX_EDGES_PER_RADIUS;
        let longest = self.radius / MIN_EDGES_PER_RADIUS;
        (self.falloff / EDGES_PER_FALLOFF).clamp(shortest, longest) / self.detail
    }

    /// The warning for a ring that has no effect on this skin.
    pub(crate) fn idle_warning(&self, surface: WeldedSurface) -> Option<String> {
        let Some(section) = Section::of(surface, self.frame(), 0.0) else {
            return Some("the ring touches nothing: no skin goes around its position".to_owned());
        };
        let limb_radius = section.greatest_radius();
        let radius = self.radius;
        (limb_radius <= radius).then(|| {
            format!("the ring touches nothing: its radius is {radius}, and the flesh reaches {limb_radius:.4} from its axis")
        })
    }
}
