//! Going to any frame of a scene, from snapshots that are kept as it plays.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::contents::Scene;
use crate::world::World;

const DEFAULT_MAX_BYTES: usize = 512 << 20;
/// A snapshot is taken after this much stepping. So going back costs about this much, and frames in
/// which all sleeps take no memory.
const SNAPSHOT_SPACING: Duration = Duration::from_millis(40);

/// Scrubs a [`Scene`]: takes it to any frame, where it is the same bytes as in an unbroken run.
///
/// It keeps snapshots of the world, and steps on from the nearest. Past its cap on memory it thins them out, most of
/// all far from the present frame. The start is always kept. Only the timeline is played again, so a change that a
/// program makes to the world itself is lost by going back.
///
/// ```
/// use tetskin::{Playback, Scene};
///
/// let mut scene = Scene::open("cube")?;
/// let mut playback = Playback::new(&scene);
/// playback.seek(&mut scene, 10);
/// let first = scene.bounds();
/// playback.seek(&mut scene, 30);
/// playback.seek(&mut scene, 10);
/// assert_eq!(scene.bounds(), first);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Playback {
    start: World,
    snapshots: BTreeMap<u64, Snapshot>,
    max_bytes: usize,
    /// The stepping since the scene was last at a snapshot.
    unsaved_work: Duration,
}

#[derive(Clone, Debug)]
struct Snapshot {
    world: World,
    bytes: usize,
    /// What it takes to get here from the snapshot before.
    work: Duration,
}

impl Playback {
    /// Starts from the scene as it is now, with a cap of 512 MiB.
    pub fn new(scene: &Scene) -> Self {
        Self {
            start: scene.world.clone(),
            snapshots: BTreeMap::new(),
            max_bytes: DEFAULT_MAX_BYTES,
            unsaved_work: Duration::ZERO,
        }
    }

    /// Sets the cap on [`bytes`](Self::bytes).
    pub fn set_max_bytes(&mut self, max_bytes: usize) {
        self.max_bytes = max_bytes;
        self.thin_out(self.start.frame());
    }

    /// The cap on the memory of its snapshots.
    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    /// About how much memory the snapshots take, besides the start.
    pub fn bytes(&self) -> usize {
        self.snapshots.values().map(|snapshot| snapshot.bytes).sum()
    }

    /// Takes the scene to a frame, or to the start if that is later.
    pub fn seek(&mut self, scene: &mut Scene, frame: u64) {
        self.jump_toward(scene, frame);
        while scene.world.frame() < frame {
            self.step(scene);
        }
    }

    /// As [`Scene::step`], with a snapshot now and then.
    pub fn step(&mut self, scene: &mut Scene) {
        let began = Instant::now();
        scene.step();
        self.unsaved_work += began.elapsed();
        let is_kept = self.snapshots.contains_key(&scene.world.frame());
        if is_kept || self.unsaved_work >= SNAPSHOT_SPACING {
            self.keep(scene);
        }
    }

    /// Follows an edit of the timeline, whose first effect is in this frame's step. If the scene is past that, it is
    /// taken back to a state that still holds, from which [`seek`](Self::seek) goes on.
    pub fn forget_after(&mut self, scene: &mut Scene, frame: u64) {
        self.snapshots.retain(|&kept, _| kept <= frame);
        if scene.world.frame() > frame {
            self.jump_toward(scene, frame);
        }
    }

    /// Goes to the latest state that is not after a frame, without stepping.
    pub(crate) fn jump_toward(&mut self, scene: &mut Scene, frame: u64) {
        let frame = frame.max(self.start.frame());
        let latest = self.snapshots.range(..=frame).next_back();
        let nearest = latest.map_or(&self.start, |(_, snapshot)| &snapshot.world);
        if !(nearest.frame()..=frame).contains(&scene.world.frame()) {
            scene.world = nearest.clone();
            self.unsaved_work = Duration::ZERO;
        }
    }

    /// Makes sure that there is a snapshot of the present frame.
    pub(crate) fn keep(&mut self, scene: &Scene) {
        let frame = scene.world.frame();
        let work = std::mem::take(&mut self.unsaved_work);
        if frame == self.start.frame() {
            return;
        }
        self.snapshots.entry(frame).or_insert_with(|| Snapshot {
            world: scene.world.clone(),
            bytes: scene.world.bytes(),
            work,
        });
        self.thin_out(frame);
    }

    #[cfg(feature = "app")]
    pub(crate) fn start(&self) -> &World {
        &self.start
    }

    /// Runs something on the scene with its world at the start, which that must not change.
    #[cfg(feature = "app")]
    pub(super) fn at_start<T>(
        &mut self,
        scene: &mut Scene,
        read: impl FnOnce(&mut Scene) -> T,
    ) -> T {
        std::mem::swap(&mut scene.world, &mut self.start);
        let result = read(scene);
        std::mem::swap(&mut scene.world, &mut self.start);
        result
    }

    /// Drops the snapshots that save the least work for their distance from a frame, until the rest fit.
    fn thin_out(&mut self, present: u64) {
        let worth = |frame: u64, snapshot: &Snapshot| {
            snapshot.work.as_secs_f64() / (frame.abs_diff(present) as f64).sqrt()
        };
        while self.bytes() > self.max_bytes {
            let worths = self
                .snapshots
                .iter()
                .map(|(&frame, kept)| (frame, worth(frame, kept)));
            let least = worths.min_by(|(_, a), (_, b)| a.total_cmp(b));
            let Some((frame, dropped)) = least.and_then(|(at, _)| self.snapshots.remove_entry(&at))
            else {
                return;
            };
            if let Some((_, next)) = self.snapshots.range_mut(frame..).next() {
                next.work += dropped.work;
            }
        }
    }
}
