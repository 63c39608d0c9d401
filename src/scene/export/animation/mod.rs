//! Writing a whole run, as USD or as an animated glTF. `docs/animation.md` has the methods.

mod cast;
mod earlier;
mod export;
mod exposed;
mod gltf;
mod modes;
mod reel;
mod tracks;
mod usd;

pub use export::AnimationExport;
