//! Cutting with a blade, and tearing.
//!
//! A *sweep* is one move of a blade's edge, and a *stroke* is a run of sweeps that follow on from
//! each other. The *rim* of a cut is the boundary of the surface that the edge sweeps: the paths of
//! its two tips, and the edge itself where the stroke starts and finishes.
//!
//! | file | job |
//! |---|---|
//! | `wounds` | The entry point: keeps one body's strokes and cracks, and picks the kind of cut. |
//! | `blade`, `stroke`, `sweep` | The blade, what is kept between sweeps, and where it meets the mesh. |
//! | `exact`, `refine`, `open` | [`CutMode::Exact`], and its first and last phases. |
//! | `split`, `remove` | [`CutMode::Split`] and [`CutMode::Remove`]. |
//! | `tear`, `strain` | Cracks, and the strain that drives them. |

mod blade;
mod exact;
mod open;
mod refine;
mod remove;
mod split;
mod stored;
mod strain;
mod stroke;
mod sweep;
mod tear;
mod wounds;

pub use blade::{Blade, CutMode};
pub(crate) use stored::{StoredCracks, StoredStrokes};
pub(crate) use wounds::Wounds;
