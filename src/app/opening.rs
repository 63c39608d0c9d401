//! From a file to a session. A bare mesh or model is scaled and placed to fit.

use std::path::Path;

use glam::{DAffine3, DVec3};

use super::{Opened, Session};
use crate::mesh::Bounds;
use crate::scene::{Asset, Request, placement};
use crate::{ErrorKind, Progress, Result, Scene, io};

/// A bare mesh whose length is outside this range, in metres, is scaled to the figure after it.
const NATURAL_LENGTHS: std::ops::RangeInclusive<f64> = 0.05..=0.6;
const FITTED_LENGTH: f64 = 0.3;

/// A mesh opens without the `.tetuv` beside it, if that is refused.
pub(super) fn open(path: &Path, progress: Progress) -> Result<Opened> {
    if !Scene::is_bare_mesh(path) {
        let scene = Scene::open(path)?;
        return progress.reach(1.0).map(|()| Opened {
            session: Session::new(scene).opened_from(path),
            refusal: None,
        });
    }
    let request = Request::watched(progress);
    let (asset, refusal) = match Asset::load(path, &request) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::StampMismatch | ErrorKind::InvalidPayload
            ) =>
        {
            (Asset::plain(io::load_tets(path)?, path), Some(error))
        }
        loaded => (loaded?, None),
    };
    request.meshing.progress.reach(1.0)?;
    Ok(Opened {
        session: fitted(asset).map_err(|error| error.in_file(path))?,
        refusal,
    })
}

pub(super) fn fitted(asset: Asset) -> Result<Session> {
    let (placement, note) = fit(asset.mesh.bounds());
    let mut session = Session::new(Scene::of_asset(asset, placement)?);
    session.notes.splice(..0, note);
    Ok(session)
}

/// To a size that the default material can bear, just above the origin; and a note of any scaling.
pub(super) fn fit(bounds: Bounds) -> (DAffine3, Option<String>) {
    let length = bounds.size().max_element();
    let scale = if NATURAL_LENGTHS.contains(&length) {
        1.0
    } else {
        FITTED_LENGTH / length
    };
    let foot = bounds.center().with_y(bounds.min.y - 0.1 * length);
    let note = (scale != 1.0)
        .then(|| format!("Scaled by {scale:.3e} to fit: the file's mesh is {length:.4} long."));
    (placement(scale, DVec3::ZERO, -foot * scale), note)
}
