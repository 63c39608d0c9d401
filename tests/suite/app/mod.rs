//! The app, as a user drives it.

mod desktop;
mod objects;
mod tools;
mod windows;
