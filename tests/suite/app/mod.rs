//! The app, as a user drives it.

mod desktop;
mod tools;
mod windows;
