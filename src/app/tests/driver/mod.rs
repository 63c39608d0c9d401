//! Finding the app's controls by their labels, and using them as a user does.

mod checking;
mod finding;
mod running;
mod using;

pub use finding::{name_of, role_of};
pub use running::Driver;
