//! What is drawn over the viewport for the scene's objects, and the handles that move them.

mod boxes;
mod field_overlay;
mod gizmo;
mod overlay;
mod placing;
mod region_overlay;

pub(super) use gizmo::Gizmo;
