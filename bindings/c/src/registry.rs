//! The scenes that exist, and the numbers by which C knows them and their items.
//!
//! No number is used twice, so a stale one is always found out.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tetskin::{Blade, BodyId, Item, Scene};

use crate::bodies::MeshBuffers;
use crate::events::TetskinEvent;
use crate::pool::Pool;
use crate::skins::SkinBuffers;
use crate::status::{Failure, Result, TetskinStatus};

/// A world with its skins, names and timeline.
pub struct TetskinScene {}

/// A body, a pin, a collider or anything else in one scene. 0 is none.
pub type TetskinItem = u64;

static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
static SCENES: Mutex<BTreeMap<usize, Arc<Entry>>> = Mutex::new(BTreeMap::new());

struct Entry {
    state: Mutex<State>,
    pool: Arc<Pool>,
}

/// A scene, with all that it has lent.
#[derive(Default)]
pub struct State {
    pub scene: Scene,
    items: BTreeMap<TetskinItem, Item>,
    numbers: BTreeMap<Item, TetskinItem>,
    /// The latest that the program cut with.
    pub blade: Option<Blade>,
    pub skins: BTreeMap<BodyId, SkinBuffers>,
    pub meshes: BTreeMap<BodyId, MeshBuffers>,
    pub events: Vec<TetskinEvent>,
    pub warnings: CString,
    pub joint_name: Option<CString>,
}

fn bad_handle(message: impl ToString) -> Failure {
    Failure::new(TetskinStatus::BadHandle, message)
}

impl State {
    pub fn number_of(&mut self, item: Item) -> TetskinItem {
        let number = *self
            .numbers
            .entry(item)
            .or_insert_with(|| NEXT_NUMBER.fetch_add(1, Relaxed));
        self.items.insert(number, item);
        number
    }

    pub fn item(&self, number: TetskinItem) -> Result<Item> {
        let item = *self
            .items
            .get(&number)
            .ok_or_else(|| bad_handle("the item is not one of this scene's"))?;
        self.scene.require(item).map_err(bad_handle)?;
        Ok(item)
    }

    pub fn body(&self, number: TetskinItem) -> Result<BodyId> {
        match self.item(number)? {
            Item::Body(id) => Ok(id),
            other => Err(bad_handle(format_args!(
                "the item is a {}, and not a body",
                other.kind()
            ))),
        }
    }

    pub fn remove(&mut self, number: TetskinItem) -> Result<()> {
        let item = self.item(number)?;
        self.scene.remove(item);
        self.items.remove(&number);
        self.numbers.remove(&item);
        if let Item::Body(id) = item {
            self.skins.remove(&id);
            self.meshes.remove(&id);
        }
        Ok(())
    }
}

fn scenes() -> MutexGuard<'static, BTreeMap<usize, Arc<Entry>>> {
    SCENES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unknown_scene() -> Failure {
    bad_handle("the scene is null, or has been freed")
}

/// Makes a scene on the pool, and gives its handle.
pub fn register(make: impl FnOnce() -> tetskin::Result<Scene> + Send) -> Result<*mut TetskinScene> {
    let pool = Pool::shared()?;
    let state = Mutex::new(State {
        scene: pool.run(make)?,
        ..State::default()
    });
    let key = NEXT_NUMBER.fetch_add(1, Relaxed) as usize;
    scenes().insert(key, Arc::new(Entry { state, pool }));
    Ok(std::ptr::without_provenance_mut(key))
}

/// A call that another thread is making on it still finishes.
pub fn unregister(scene: *mut TetskinScene) -> Result<()> {
    let entry = scenes().remove(&scene.addr());
    entry.map(drop).ok_or_else(unknown_scene)
}

fn with_lock<T>(
    scene: *mut TetskinScene,
    call: impl FnOnce(&mut State, &Pool) -> Result<T>,
) -> Result<T> {
    let entry = scenes()
        .get(&scene.addr())
        .cloned()
        .ok_or_else(unknown_scene)?;
    let broken = |_| {
        Failure::new(
            TetskinStatus::Internal,
            "an earlier call left the scene unusable",
        )
    };
    let mut state = entry.state.lock().map_err(broken)?;
    call(&mut state, &entry.pool)
}

/// For quick work that starts no threads.
pub fn peek<T>(scene: *mut TetskinScene, look: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
    with_lock(scene, |state, _| look(state))
}

/// Runs a job on the pool.
pub fn work<T: Send>(
    scene: *mut TetskinScene,
    job: impl FnOnce(&mut State) -> Result<T> + Send,
) -> Result<T> {
    with_lock(scene, |state, pool| pool.run(|| job(state)))
}
