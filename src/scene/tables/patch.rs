//! The `at`, `rest` and `radius` keys, which pins and grabs share.

use serde::{Deserialize, Serialize};

use super::values::Vector;
use crate::error::{Error, Result, ensure};
use crate::sim::Patch;

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a point, or a list of points")]
pub(super) enum Points {
    One(Vector),
    Many(Vec<Vector>),
}

/// The patch that the keys describe, if they are given.
pub(super) fn read(
    at: Option<&Points>,
    rest: Option<&Points>,
    radius: Option<f64>,
) -> Result<Option<Patch>> {
    ensure!(
        at.is_none() || rest.is_none(),
        "give `at` or `rest`, not both"
    );
    let Some(points) = at.or(rest) else {
        ensure!(radius.is_none(), "`radius` needs an `at` or a `rest`");
        return Ok(None);
    };
    let patch = Patch {
        points: match points {
            Points::One(point) => vec![(*point).into()],
            Points::Many(points) => points.iter().map(|&point| point.into()).collect(),
        },
        is_at_rest: rest.is_some(),
        radius: radius.ok_or_else(|| Error::invalid("the key `radius` is missing"))?,
    };
    patch.check()?;
    Ok(Some(patch))
}

pub(super) fn at_of(patch: &Patch) -> Option<Points> {
    (!patch.is_at_rest).then(|| points_of(patch))
}

pub(super) fn rest_of(patch: &Patch) -> Option<Points> {
    patch.is_at_rest.then(|| points_of(patch))
}

fn points_of(patch: &Patch) -> Points {
    match patch.points[..] {
        [point] => Points::One(point.into()),
        _ => Points::Many(patch.points.iter().map(|&point| point.into()).collect()),
    }
}
