//! From a file to a session. A bare mesh or model is scaled and placed to fit.

use std::path::Path;

use glam::{DAffine3, DVec3};

use super::session::Session;
use crate::error::{Error, ErrorKind, Result};
use crate::io;
use crate::mesh::Bounds;
use crate::progress::Progress;
use crate::scene::{Asset, Request, Scene, Up, placement};
use crate::sim::Material;
use crate::sim::rigged::DEFAULT_HOLD;
use crate::surface::Surface;

/// The lengths, in metres, at which a body of the default material can bear its own weight.
const NATURAL_LENGTHS: std::ops::RangeInclusive<f64> = 0.05..=0.6;
/// A bare mesh whose length is outside that range is scaled to this one.
const FITTED_LENGTH: f64 = 0.3;
/// How far above the origin a bare mesh starts, as a share of its length.
const DROP_HEIGHT: f64 = 0.1;

pub(super) struct Opened {
    pub session: Session,
    /// Why the `.tetuv` beside the mesh was left out.
    pub refusal: Option<Error>,
}

/// Where a bare mesh is put.
pub(super) struct Fit {
    pub placement: DAffine3,
    /// Tells the user of any scaling.
    pub note: Option<String>,
}

/// Opens a scene, a tet mesh or a model. If the `.tetuv` beside a mesh is refused, the mesh opens
/// without it.
pub(super) fn open(path: &Path, up: Option<Up>, progress: Progress) -> Result<Opened> {
    if !Scene::is_bare_mesh(path) {
        let scene = Scene::open_upright(path, up)?;
        progress.reach(1.0)?;
        return Ok(Opened {
            session: Session::new(scene).opened_from(path),
            refusal: None,
        });
    }
    let request = Request::watched(progress);
    let mut refusal = None;
    let asset = match Asset::load(path, &request) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::StampMismatch | ErrorKind::InvalidPayload
            ) =>
        {
            refusal = Some(error);
            Asset::plain(io::load_tets(path)?, path)
        }
        loaded => loaded?,
    };
    request.meshing.progress.reach(1.0)?;
    let mut session = fitted(asset).map_err(|error| error.in_file(path))?;
    if let Some(up) = up {
        session.stand_upright(up);
        session.frame_all();
    }
    Ok(Opened { session, refusal })
}

/// Opens a tet mesh with a model as its skin.
pub(super) fn open_under(model: &Surface, path: &Path, progress: Progress) -> Result<Opened> {
    let mut asset = Asset::load(path, &Request::watched(progress))?;
    asset.model = Some(model.clone());
    Ok(Opened {
        session: fitted(asset).map_err(|error| error.in_file(path))?,
        refusal: None,
    })
}

/// Makes a session whose only body is this one.
pub(super) fn fitted(asset: Asset) -> Result<Session> {
    let Fit { placement, note } = fit(&asset);
    let mut session = Session::new(Scene::of_asset(asset, placement, material())?);
    session.notes.splice(..0, note);
    Ok(session)
}

/// What a bare mesh or model is made of. Its hold lets it stand on thin legs.
pub(super) fn material() -> Material {
    Material {
        hold: DEFAULT_HOLD,
        ..Material::default()
    }
}

/// Scales a mesh to a size that the default material can bear, and puts it on the origin or just above.
pub(super) fn fit(asset: &Asset) -> Fit {
    let bounds = Bounds::around(asset.visible_points().iter().copied());
    let length = bounds.size().max_element();
    let scale = if NATURAL_LENGTHS.contains(&length) {
        1.0
    } else {
        FITTED_LENGTH / length
    };
    // A clip plays where the model starts, which must not be in the air.
    let mut rigs = asset.model.iter().filter_map(Surface::rig);
    let has_clips = rigs.any(|rig| rig.clips().len() > 0);
    let height = if has_clips { 0.0 } else { DROP_HEIGHT * length };
    let foot = bounds.center().with_y(bounds.min.y - height);
    let note = (scale != 1.0)
        .then(|| format!("Scaled by {scale:.3e} to fit: the file's mesh is {length:.4} long."));
    Fit {
        placement: placement(scale, DVec3::ZERO, -foot * scale),
        note,
    }
}
