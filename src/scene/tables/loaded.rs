//! What has been read from files for a scene, so that none is read, or meshed, twice.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crate::error::Result;
use crate::scene::asset::Asset;
use crate::scene::origin::Origin;
use crate::surface::{Environment, Surface, Texture};

/// The app keeps one from each build of its scene to the next.
#[derive(Default)]
pub(crate) struct Loaded {
    /// By the keys that say what a body is made from.
    pub(super) assets: Memo<String, Asset>,
    pub(super) models: Memo<PathBuf, Surface>,
    pub(super) textures: Memo<PathBuf, Texture>,
    pub(super) environments: Memo<PathBuf, Environment>,
    pub(super) origins: Memo<PathBuf, Origin>,
}

#[cfg(feature = "app")]
impl Loaded {
    /// Follows a build. What neither it nor the one before has used is forgotten.
    pub fn age(&self) {
        self.assets.age();
        self.models.age();
        self.textures.age();
        self.environments.age();
        self.origins.age();
    }
}

pub(super) struct Memo<K, V>(Mutex<Generations<K, V>>);

struct Generations<K, V> {
    used: BTreeMap<K, V>,
    unused: BTreeMap<K, V>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Generations {
            used: BTreeMap::new(),
            unused: BTreeMap::new(),
        }))
    }
}

impl<K: Ord, V: Clone> Memo<K, V> {
    /// It is not locked during `load`, which may take long.
    pub fn get(&self, key: K, load: impl FnOnce(&K) -> Result<V>) -> Result<V> {
        let known = self.with(|all| all.used.get(&key).or(all.unused.get(&key)).cloned());
        let value = known.map_or_else(|| load(&key), Ok)?;
        Ok(self.with(|all| all.used.entry(key).or_insert(value).clone()))
    }

    #[cfg(feature = "app")]
    fn age(&self) {
        self.with(|all| all.unused = std::mem::take(&mut all.used));
    }

    fn with<T>(&self, work: impl FnOnce(&mut Generations<K, V>) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
