//! Sharing the substeps among threads, so that their number changes no result.

mod order;
mod schedule;
mod shared;
mod workers;

pub(super) use order::Order;
pub(super) use schedule::{Duration, Schedule};
pub(super) use shared::{SharedVec4, lock};
pub(crate) use workers::in_pool;
pub(super) use workers::workers_for;
