//! Reading tables one at a time, for a setup that is being edited.

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::body::BodyTable;
use super::collider::ColliderTable;
use super::cut::CutTable;
use super::file::SceneFile;
use super::grab::GrabTable;
use super::pin::PinTable;
use super::source::Source;
use super::tie::TieTable;
use super::values::Color;
use crate::error::Result;
use crate::scene::asset::Asset;
use crate::scene::contents::Scene;
use crate::scene::event::Event;
use crate::scene::setup::Kind;
use crate::skin::Look;
use crate::world::BodyId;

/// The text is that of a body's keys.
pub(in crate::scene) fn asset(source: &Source) -> Result<Asset> {
    source.parse::<BodyTable>()?.load_asset(source)
}

/// Likewise.
pub(in crate::scene) fn look(source: &Source) -> Result<Look> {
    source.parse::<BodyTable>()?.whole_look(source)
}

/// The text is that of a scene file, which need have no body.
pub(in crate::scene) fn scene(source: &Source) -> Result<Scene> {
    let mut scene = Scene::default();
    SceneFile::parse(source)?.apply(&mut scene, source)?;
    Ok(scene)
}

pub(crate) fn linear_color(value: &Value) -> Option<[f32; 3]> {
    Color::try_from(value.clone())
        .ok()
        .map(|color| color.linear)
}

/// What a table puts on the timeline of a scene that is at its start. `None` if the table is wrong.
pub(in crate::scene) fn event(
    kind: Kind,
    keys: &Table,
    owner: Option<BodyId>,
    scene: &mut Scene,
    source: &Source,
) -> Option<Event> {
    let now = scene.world.frame();
    let event = match kind {
        Kind::Cut => Event::Cut(read::<CutTable>(keys)?.scheduled(&scene.world).ok()?),
        Kind::Tie => Event::Tie(read::<TieTable>(keys)?.scheduled(scene).ok()??),
        Kind::Grab => Event::Grab(read::<GrabTable>(keys)?.scheduled(&scene.world).ok()?),
        Kind::Pin => {
            let table: PinTable = read(keys)?;
            Event::Pin {
                body: owner?,
                script: table.script(scene.world.get(owner?)?.mesh(), now).ok()?,
                is_to_come: table.is_to_come(now),
            }
        }
        Kind::Collider => {
            let table: ColliderTable = read(keys)?;
            let visitor = table.is_to_come(now).then(|| table.collider(scene, source));
            Event::Collider {
                script: table.script().ok()?,
                visitor: visitor.transpose().ok()?,
            }
        }
        _ => return None,
    };
    event.is_valid(scene).then_some(event)
}

fn read<T: DeserializeOwned>(keys: &Table) -> Option<T> {
    keys.clone().try_into().ok()
}
