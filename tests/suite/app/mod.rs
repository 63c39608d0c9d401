//! The real window, as a user drives it. The tests of its controls are in `src/app/tests`.

mod desktop;
mod files;
mod tools;
mod windows;
