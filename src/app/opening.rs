//! From a file to a session. A bare mesh or model is scaled and placed to fit.

use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::session::Session;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{self, Model};
use crate::mesh::Bounds;
use crate::progress::Progress;
use crate::scene::setup::{Keys, Kind, Setup, Stage, number, point, rounded};
use crate::scene::{Asset, Loaded, Scene, Up, placement};
use crate::sim::rigged::DEFAULT_HOLD;
use crate::surface::Surface;

/// The lengths, in metres, at which a body of the default material can bear its own weight.
const NATURAL_LENGTHS: std::ops::RangeInclusive<f64> = 0.05..=0.6;
/// A bare mesh whose length is outside that range is scaled to this one.
const FITTED_LENGTH: f64 = 0.3;
/// How far above the floor a bare mesh starts, as a share of its length.
const DROP_HEIGHT: f64 = 0.1;

pub(super) struct Opened {
    pub session: Session,
    /// Why the `.tetuv` beside the mesh was left out.
    pub refusal: Option<Error>,
}

/// The table of a bare mesh, which puts it on the origin or just above.
pub(super) struct Fitted {
    pub keys: Keys,
    pub bounds: Bounds,
    /// Tells the user of any scaling.
    pub note: Option<String>,
    pub refusal: Option<Error>,
}

impl From<Session> for Opened {
    fn from(session: Session) -> Self {
        Self {
            session,
            refusal: None,
        }
    }
}

/// A scene with nothing in it.
pub(super) fn empty() -> Result<Session> {
    Session::build(
        Setup::new(Setup::folder_of(Path::new("scene.toml"))?),
        Progress::default(),
    )
}

/// Opens a scene, a tet mesh or a model, and has it play.
pub(super) fn open(path: &Path, up: Option<Up>, progress: Progress) -> Result<Opened> {
    if up.is_some() {
        Scene::check_takes_up(path)?;
    }
    let mut opened = if Scene::is_described(path) {
        open_scene(path, progress)?.into()
    } else {
        Scene::check_is_no_misspelt_name(path)?;
        let mut keys = Keys::default();
        if let Some(up) = up {
            keys.set("up", toml::Value::try_from(up).map_err(Error::invalid)?);
        }
        open_bare(path, keys, progress)?
    };
    opened.session.playing = true;
    Ok(opened)
}

fn open_scene(path: &Path, progress: Progress) -> Result<Session> {
    let built = Session::build(Setup::open(path)?, progress);
    let mut session = built.map_err(|error| error.in_file(path))?;
    session.opened_from = path.is_file().then(|| path.to_owned());
    // A file that a person wrote is not replaced without asking.
    session.file = Scene::is_saved_file(path).then(|| path.to_owned());
    Ok(session)
}

/// Opens a tet mesh or a model as the only body, whose table starts with some keys.
pub(super) fn open_bare(path: &Path, keys: Keys, progress: Progress) -> Result<Opened> {
    let mut setup = Setup::new(Setup::folder_of(path)?);
    let loaded = Arc::default();
    let fitted = fit_file(path, keys, &setup, &loaded, progress.clone())?;
    let body = setup.add(Kind::Body, None, fitted.keys);
    let stage = Stage::build(setup, loaded, progress).map_err(|error| error.in_file(path))?;
    let mut session = Session::new(stage);
    session.selection = Some(body);
    session.notes.splice(..0, fitted.note);
    Ok(Opened {
        session,
        refusal: fitted.refusal,
    })
}

/// A model keeps its own skin. If the `.tetuv` beside a mesh is refused, the mesh goes without it.
pub(super) fn fit_file(
    path: &Path,
    keys: Keys,
    setup: &Setup,
    loaded: &Arc<Loaded>,
    progress: Progress,
) -> Result<Fitted> {
    let mut keys = Keys(
        std::iter::once(("mesh".to_owned(), setup.name_for(path)?.into()))
            .chain(keys.0)
            .collect(),
    );
    if matches!(io::load(path)?, Model::Surface(_)) {
        keys.set("skin", "model");
    }
    // Its hold lets it stand on thin legs.
    keys.set("hold", DEFAULT_HOLD);
    match setup.asset(&keys, loaded, progress.clone()) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::StampMismatch | ErrorKind::InvalidPayload
            ) =>
        {
            keys.set("wedge_coords", "");
            Ok(Fitted {
                refusal: Some(error),
                ..fit(&setup.asset(&keys, loaded, progress)?, keys)
            })
        }
        asset => Ok(fit(&asset?, keys)),
    }
}

/// Scales a mesh to a size that the default material can bear.
pub(super) fn fit(asset: &Asset, mut keys: Keys) -> Fitted {
    let length = placed_bounds(asset, &keys).size().max_element();
    let mut note = None;
    if !NATURAL_LENGTHS.contains(&length) {
        keys.set("size", number(FITTED_LENGTH));
        note = Some(format!(
            "It is {length:.4} m long in its file, and has been scaled to {} mm. Its Size is under Place.",
            1e3 * FITTED_LENGTH
        ));
    }
    // A clip plays where the model starts, which must not be in the air.
    let mut rigs = asset.model.iter().filter_map(Surface::rig);
    let has_clips = rigs.any(|rig| rig.clips().len() > 0);
    let length = placed_bounds(asset, &keys).size().max_element();
    let height = if has_clips { 0.0 } else { DROP_HEIGHT * length };
    stand_at(DVec3::Y * height, asset, &mut keys);
    Fitted {
        bounds: placed_bounds(asset, &keys),
        keys,
        note,
        refusal: None,
    }
}

/// The middle of the bottom of a body's bounds.
pub(super) fn foot_of(asset: &Asset, keys: &Keys) -> DVec3 {
    let bounds = placed_bounds(asset, keys);
    bounds.center().with_y(bounds.min.y)
}

/// Sets a body's `position` so that its foot is at a point.
pub(super) fn stand_at(foot: DVec3, asset: &Asset, keys: &mut Keys) {
    let position = keys.vector("position").unwrap_or_default() + foot - foot_of(asset, keys);
    let size = placed_bounds(asset, keys).size().length();
    keys.set("position", point(rounded(position, size)));
}

/// Where a body's keys put it, if it has a `position` rather than a `center`.
fn placed_bounds(asset: &Asset, keys: &Keys) -> Bounds {
    let points = asset.visible_points();
    let bounds =
        |at: DAffine3| Bounds::around(points.iter().map(|&point| at.transform_point3(point)));
    let by_size = keys
        .number("size")
        .map(|size| size / bounds(DAffine3::IDENTITY).size().max_element());
    let scale = by_size.or(keys.number("scale")).unwrap_or(1.0);
    let [rotation, position] =
        ["rotation", "position"].map(|name| keys.vector(name).unwrap_or_default());
    bounds(placement(scale, rotation, position) * keys.up().to_upright())
}
