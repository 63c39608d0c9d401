//! The tools, and their settings.

use eframe::egui::Key;

use crate::cut::CutMode;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::app) enum Tool {
    Move,
    Grab,
    Pin,
    #[default]
    Knife,
    Scalpel,
    Probe,
    Grasp,
    Suture,
    Ring,
}

impl Tool {
    pub const ALL: [Self; 9] = [
        Self::Move,
        Self::Grab,
        Self::Pin,
        Self::Knife,
        Self::Scalpel,
        Self::Probe,
        Self::Grasp,
        Self::Suture,
        Self::Ring,
    ];

    pub fn key(self) -> Key {
        match self {
            Self::Move => Key::M,
            Self::Grab => Key::G,
            Self::Pin => Key::P,
            Self::Knife => Key::K,
            Self::Scalpel => Key::S,
            Self::Probe => Key::B,
            Self::Grasp => Key::J,
            Self::Suture => Key::X,
            Self::Ring => Key::T,
        }
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::Move => "Click something to select it, and drag its handles",
            Self::Grab => "Drag the body to lift and shake it",
            Self::Pin => "Brush the body to pin it, or click a pin to let it go",
            Self::Knife => "Drag across the body to slice it",
            Self::Scalpel => "Drag over the body to make an incision",
            Self::Probe => "Hold the button on the body to press a sphere into it",
            Self::Grasp => "Drag the flesh to take hold of it with forceps, and pull",
            Self::Suture => "Drag from one lip of a wound to the other to stitch it",
            Self::Ring => "Click a limb to put a ring around it",
        }
    }

    /// The others add to a body's own table, which a window's preview does not have.
    pub fn works_on_previews(self) -> bool {
        !matches!(self, Self::Move | Self::Pin | Self::Grasp | Self::Ring)
    }
}

pub(in crate::app) struct Settings {
    pub mode: CutMode,
    pub incision_mm: f64,
    /// `None` leaves it to the mesh.
    pub snap_mm: Option<f64>,
    /// In metres a second: how fast the pieces that a knife frees move apart.
    pub push: f64,
    pub probe_radius_mm: f64,
    pub probe_depth_mm: f64,
    /// The radius of a grab, as a share of the body's length.
    pub reach_percent: f64,
    pub brush_mm: f64,
    pub jaw_radius_mm: f64,
    /// Whether a grasp goes on holding once the button is let go.
    pub keeps_hold: bool,
    /// A stitch is drawn in to this share of the length that it is made with.
    pub stitch_percent: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: CutMode::default(),
            incision_mm: 25.0,
            snap_mm: None,
            push: 0.4,
            probe_radius_mm: 15.0,
            probe_depth_mm: 15.0,
            reach_percent: 30.0,
            brush_mm: 15.0,
            jaw_radius_mm: 8.0,
            keeps_hold: false,
            stitch_percent: 60.0,
        }
    }
}
