//! The app, as a user drives it.

mod desktop;
mod files;
mod objects;
mod rings;
mod tools;
mod windows;
