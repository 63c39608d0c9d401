//! Adding to a scene, and finding and removing what is in it.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use tetskin::io::Model;
use tetskin::{Item, Tables, TetMesh};

use crate::pointers::{TetskinVec3, offer, required, slice, text};
use crate::registry::{State, TetskinItem, TetskinScene, peek, work};
use crate::status::{Failure, Result, TetskinStatus, guard};

/// What messages call a mesh that has no file.
const GIVEN_MESH: &str = "the given mesh";

impl State {
    fn first_number(&mut self, added: tetskin::Result<Vec<Item>>) -> Result<TetskinItem> {
        Ok(added?.first().map_or(0, |&item| self.number_of(item)))
    }

    fn add(&mut self, tables: &Tables) -> Result<TetskinItem> {
        let added = self.scene.add_tables(tables);
        self.first_number(added)
    }
}

/// Applies any of a scene file's tables, such as "[[collider]]\nshape = 'sphere'" or "[world]\nground = false".
/// If it fails, nothing has changed. It copies the scene meanwhile, so it is not for every frame.
/// `item` gets what was added, or the first body among several things, or 0. It may be null.
///
/// # Safety
/// `toml` is text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tetskin_scene_add(
    scene: *mut TetskinScene,
    toml: *const c_char,
    item: Option<&mut MaybeUninit<TetskinItem>>,
) -> TetskinStatus {
    guard(|| {
        // SAFETY: the caller has promised it.
        let tables = Tables::new(unsafe { text(toml, "toml") }?);
        let added = work(scene, |state| state.add(&tables))?;
        offer(item, added);
        Ok(())
    })
}

/// Adds a body from your own tets, wound either way, with keys of a [[body]] such as "young = 2e4". Points that are
/// in no tet are dropped. `body` may be null.
///
/// # Safety
/// `points` has `point_count` points, `corners` has four indices for each of `tet_count` tets, and `keys` is text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tetskin_scene_add_tets(
    scene: *mut TetskinScene,
    points: *const TetskinVec3,
    point_count: usize,
    corners: *const u32,
    tet_count: usize,
    keys: *const c_char,
    body: Option<&mut MaybeUninit<TetskinItem>>,
) -> TetskinStatus {
    guard(|| {
        // SAFETY: the caller has promised all three.
        let (points, tets, keys) = unsafe {
            (
                slice(points, point_count, "points")?,
                slice(corners.cast::<[u32; 4]>(), tet_count, "corners")?,
                text(keys, "keys")?,
            )
        };
        let points = points
            .iter()
            .map(|point| point.finite("points"))
            .collect::<Result<Vec<_>>>()?;
        let mut tables = Tables::new(format!("[[body]]\nmesh = '{GIVEN_MESH}'\n{keys}"));
        tables.has_lines = false;
        let added = work(scene, |state| {
            let mesh = TetMesh::new(&points, tets)?;
            tables
                .models
                .insert(GIVEN_MESH.to_owned(), Model::Tets(mesh));
            state.add(&tables)
        })?;
        offer(body, added);
        Ok(())
    })
}

/// Changes a body by keys of a [[body]], such as "young = 2e4" or "animation = 'Run'", and adds its [[pin]],
/// [[region]] and [[force]] tables. The rest is as for tetskin_scene_add.
///
/// # Safety
/// `toml` is text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tetskin_body_change(
    scene: *mut TetskinScene,
    body: TetskinItem,
    toml: *const c_char,
    item: Option<&mut MaybeUninit<TetskinItem>>,
) -> TetskinStatus {
    guard(|| {
        // SAFETY: the caller has promised it.
        let tables = Tables::new(unsafe { text(toml, "toml") }?);
        let added = work(scene, |state| {
            let added = state.scene.change_body(state.body(body)?, &tables);
            state.first_number(added)
        })?;
        offer(item, added);
        Ok(())
    })
}

/// How many bodies it has.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_body_count(
    scene: *mut TetskinScene,
    count: Option<&mut MaybeUninit<usize>>,
) -> TetskinStatus {
    guard(|| {
        let count = required(count, "count")?;
        let bodies = peek(scene, |state| Ok(state.scene.world.bodies().count()))?;
        count.write(bodies);
        Ok(())
    })
}

/// One of its bodies, counted from 0 in the order that they were added.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_body(
    scene: *mut TetskinScene,
    index: usize,
    body: Option<&mut MaybeUninit<TetskinItem>>,
) -> TetskinStatus {
    guard(|| {
        let body = required(body, "body")?;
        peek(scene, |state| {
            let found = state.scene.world.bodies().nth(index).map(|(id, _)| id);
            let id = found
                .ok_or_else(|| Failure::invalid(format_args!("the scene has no body {index}")))?;
            body.write(state.number_of(Item::Body(id)));
            Ok(())
        })
    })
}

/// The first pin, collider, ring, tie or cut that has this name.
///
/// # Safety
/// `name` is text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tetskin_scene_find(
    scene: *mut TetskinScene,
    name: *const c_char,
    item: Option<&mut MaybeUninit<TetskinItem>>,
) -> TetskinStatus {
    guard(|| {
        // SAFETY: the caller has promised it.
        let name = unsafe { text(name, "name") }?;
        let item = required(item, "item")?;
        item.write(peek(scene, |state| {
            Ok(state.number_of(state.scene.find(name)?))
        })?);
        Ok(())
    })
}

/// Takes something out of its scene. A pin or a grab lets go. What a body has lent is freed.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_item_remove(
    scene: *mut TetskinScene,
    item: TetskinItem,
) -> TetskinStatus {
    guard(|| work(scene, |state| state.remove(item)))
}
