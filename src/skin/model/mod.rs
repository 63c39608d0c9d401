//! A model's own triangles as a body's skin.
//!
//! All is worked out in the rest shape, where a cut is only a set of exposed faces, or *walls*. Each
//! point of the model has an *anchor* in the tets, and follows the tet that holds that, its *host*.
//! A triangle that a wall crosses is replaced by a *patch*, and the part of a wall that is inside the
//! model is a *cap*.

mod anchors;
mod binding;
mod caps;
mod corrections;
mod deform;
mod divided;
mod ear_clipping;
mod fit;
mod grooves;
mod hosts;
mod layout;
mod patches;
mod skin;
mod wall;
mod walls;

#[cfg(feature = "render")]
pub(crate) use binding::Binding;
pub(crate) use divided::Source;
pub use layout::MaterialRange;
pub use skin::ModelSkin;
