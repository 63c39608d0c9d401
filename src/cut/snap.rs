//! How near an earlier cut must be for a blade to join it.

use super::sweep::Sweep;
use crate::mesh::TetId;

/// In spacings: the automatic distance for a blade whose tip is in the flesh. A hand that goes over an
/// incision again means to deepen it, and not to shave its wall.
const SCALPEL_SNAP: f64 = 0.35;
/// The same for one that goes right through, whose slices are meant to be as thin as they are.
const KNIFE_SNAP: f64 = 0.05;
/// The same where that one's stroke curves. A loop that runs on along its own start is meant to close.
const CURVED_SNAP: f64 = 0.2;
/// In spacings: the gap straight ahead of a cut that is closed by default, and whatever the blade says.
/// A rim is put only so exactly, so strokes that meet may leave that much between them.
const AUTOMATIC_GAP: f64 = 0.35;
const LEAST_GAP: f64 = 0.2;

/// The distances for one sweep, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Snap {
    /// To a wall that it runs beside.
    pub beside: f64,
    /// To a wall that is straight ahead of where it ends. It is no less.
    pub ahead: f64,
    /// The mean spacing near the blade.
    pub spacing: f64,
    /// Whether a tip of the blade is in the flesh.
    pub is_scalpel: bool,
}

impl Snap {
    /// `tets` are those near the blade.
    pub fn of(sweep: &Sweep, tets: &[TetId], is_curved: bool) -> Self {
        let body = sweep.body;
        let spacings = tets
            .iter()
            .map(|&tet| body.spacing_at(sweep.mesh.corners(tet)[0]));
        let spacing = match tets.len() {
            0 => body.rest_metrics().edge,
            count => spacings.sum::<f64>() / count as f64,
        };
        let is_scalpel = tets.iter().any(|&tet| sweep.has_tip_in(tet));
        if let Some(distance) = sweep.blade.snap.filter(|&distance| distance >= 0.0) {
            let beside = distance.min(body.rest_metrics().size);
            return Self {
                beside,
                spacing,
                is_scalpel,
                ahead: beside.max(LEAST_GAP * spacing),
            };
        }
        let automatic = if is_scalpel {
            SCALPEL_SNAP
        } else if is_curved {
            CURVED_SNAP
        } else {
            KNIFE_SNAP
        };
        Self {
            beside: spacing * automatic,
            spacing,
            is_scalpel,
            ahead: AUTOMATIC_GAP * spacing,
        }
    }
}
