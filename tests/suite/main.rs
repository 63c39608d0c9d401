//! The tests that use the crate from outside, as one program so that it is linked once.

#[cfg(all(feature = "app", target_os = "linux"))]
mod app;
mod cli;
mod common;
mod cutting;
mod cutting_properties;
mod dynamics;
mod embedding;
mod formats;
mod mesh;
#[cfg(feature = "render")]
mod pixels;
mod samples;
mod scenes;
mod skin;
mod statics;
mod tearing;
