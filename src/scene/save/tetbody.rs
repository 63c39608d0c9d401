//! `.tetbody`: one body of a saved scene. `docs/formats.md` has the layout.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::chunks::{Chunks, Need};
use super::skin_weights::StoredSkinWeights;
use crate::cut::{StoredCleanUp, StoredCracks, StoredResisted, StoredStrokes};
use crate::error::{Error, Result, ensure};
use crate::io;
use crate::mesh::{StoredFrames, StoredMesh, StoredTopology, TetMesh};
use crate::ring::StoredRing;
use crate::scene::contents::Scene;
use crate::sim::rigged::StoredRig;
use crate::sim::{Body, Material, StoredGrab, StoredPacking, StoredState, StoredStrains};
use crate::skin::{DepthGrid, ModelSkin, StoredGrid};
use crate::world::{BodyId, StoredResting, StoredTools, World};

const MAGIC: &[u8; 8] = b"TETBODY\n";
const VERSION: u32 = 2;

// Where each part of the file starts, in bytes.
const VERSION_AT: usize = 8;
const CHECKSUM_AT: usize = 12;
const PAYLOAD_AT: usize = 16;

/// What both versions hold. Version 1 is these fields in order, and version 2 has a chunk for each.
#[derive(Deserialize)]
struct Basics {
    mesh: StoredMesh,
    motion: StoredState,
    rings: Vec<StoredRing>,
    depths: StoredGrid,
}

pub(in crate::scene) struct SavedBody {
    pub body: Body,
    /// Depths below the skin of the uncut body, which cannot be computed from the cut one.
    pub depths: DepthGrid,
    pub skin: SavedSkin,
    pub running: RunningState,
    pub warnings: Vec<String>,
}

/// What a saved body knows of its model's skin, if it has one.
pub(in crate::scene) struct SavedSkin {
    /// The mesh that the skin was bound to.
    pub uncut: Option<TetMesh>,
    pub weights: Option<StoredSkinWeights>,
}

/// What is restored only once the scene's tables have made everything that it refers to.
pub(in crate::scene) struct RunningState {
    file: PathBuf,
    rings: Vec<StoredRing>,
    packing: Option<StoredPacking>,
    needs: Option<Vec<f32>>,
    strokes: Option<StoredStrokes>,
    cracks: Option<StoredCracks>,
    clean_up: Option<StoredCleanUp>,
    strains: Option<StoredStrains>,
    blades: Option<Vec<StoredResisted>>,
    /// What the body rests on and whether it sleeps. That holds only in the scene with this checksum.
    resting: Option<StoredResting>,
    tools: Option<StoredTools>,
    grabs: Option<Vec<StoredGrab>>,
    scene_checksum: Option<u32>,
}

/// What a body's skins know of it as it was before any cut.
pub(super) struct Uncut<'a> {
    pub depths: &'a DepthGrid,
    pub skin: Option<&'a ModelSkin>,
}

/// A checksum of a scene file's text that does not depend on its line endings.
pub(in crate::scene) fn scene_checksum(text: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for line in text.lines() {
        hasher.update(line.as_bytes());
        hasher.update(b"\n");
    }
    hasher.finalize()
}

pub(super) fn write(
    scene: &Scene,
    id: BodyId,
    uncut: &Uncut,
    scene_checksum: u32,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    let chunks = chunks_of(scene, id, uncut, scene_checksum);
    let payload = chunks
        .and_then(|chunks| postcard::to_stdvec(&chunks))
        .map_err(std::io::Error::other)?;
    out.write_all(MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    out.write_all(&crc32fast::hash(&payload).to_le_bytes())?;
    out.write_all(&payload)
}

fn chunks_of(
    scene: &Scene,
    id: BodyId,
    uncut: &Uncut,
    scene_checksum: u32,
) -> postcard::Result<Chunks> {
    let world = &scene.world;
    let body = world.body(id);
    let wounds = world.wounds(id);
    let mut chunks = Chunks::default();
    chunks.put("mesh", Need::Required, &StoredMesh::of(body.mesh()))?;
    chunks.put("topology", Need::Required, &StoredTopology::of(body.mesh()))?;
    chunks.put("motion", Need::Required, &StoredState::of(body))?;
    chunks.put("rings", Need::Required, &body.stored_rings())?;
    chunks.put("depths", Need::Required, &uncut.depths.stored())?;
    if let Some(fit) = body.skin_fit() {
        chunks.put("fit", Need::Required, &fit)?;
    }
    if let Some(rig) = StoredRig::of(body) {
        chunks.put("rig", Need::Optional, &rig)?;
    }
    if let Some(skin) = uncut.skin {
        if let Some(weights) = StoredSkinWeights::of(skin.model(), body) {
            chunks.put("skin weights", Need::Optional, &weights)?;
        }
        let mesh = &skin.binding().uncut;
        let stored = (StoredMesh::of(mesh), StoredTopology::of(mesh));
        chunks.put("uncut", Need::Optional, &stored)?;
    }
    if let Some(frames) = StoredFrames::of(body.mesh()) {
        chunks.put("frames", Need::Optional, &frames)?;
    }
    chunks.put("packing", Need::Optional, &body.stored_packing())?;
    let needs = body.stored_needs();
    if !needs.is_empty() {
        chunks.put("needs", Need::Optional, &needs)?;
    }
    chunks.put("strokes", Need::Optional, &wounds.stored_strokes(body))?;
    chunks.put("cracks", Need::Optional, &wounds.stored_cracks())?;
    chunks.put("clean-up", Need::Optional, &wounds.stored_clean_up())?;
    chunks.put("spacings", Need::Optional, &body.stored_spacings())?;
    if let Some(strains) = body.stored_strains() {
        chunks.put("strains", Need::Optional, &strains)?;
    }
    let blades = wounds.stored_resisted();
    if !blades.is_empty() {
        chunks.put("blades", Need::Optional, &blades)?;
    }
    chunks.put("tools", Need::Optional, &world.stored_tools(id))?;
    let grabs = stored_grabs(scene, body);
    if !grabs.is_empty() {
        chunks.put("grabs", Need::Optional, &grabs)?;
    }
    chunks.put("resting", Need::Optional, &world.stored_resting(id))?;
    chunks.put("scene", Need::Optional, &scene_checksum)?;
    Ok(chunks)
}

/// The timeline's grabs that hold a body, and will go on holding it.
fn stored_grabs(scene: &Scene, body: &Body) -> Vec<StoredGrab> {
    scene
        .timeline
        .grabs()
        .filter(|(_, grab)| !grab.has_let_go(scene.world.frame()))
        .filter_map(|(id, _)| body.stored_grab(id))
        .collect()
}

impl SavedBody {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&io::read_file(path)?, path).map_err(|error| error.in_file(path))
    }

    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let (version, payload) = read_header(bytes)?;
        let damaged = |cause| {
            Error::invalid(format_args!(
                "it is damaged, or is not in format {version} as it says: {cause}"
            ))
        };
        let mut chunks = Chunks::default();
        let basics = if version == 1 {
            postcard::from_bytes(payload).map_err(damaged)?
        } else {
            chunks = postcard::from_bytes(payload).map_err(damaged)?;
            Basics {
                mesh: chunks.take_required("mesh")?,
                motion: chunks.take_required("motion")?,
                rings: chunks.take_required("rings")?,
                depths: chunks.take_required("depths")?,
            }
        };

        let topology = chunks.take("topology")?;
        let frames: Option<StoredFrames> = chunks.take("frames")?;
        let spacings = chunks.take("spacings")?;
        let fit = chunks.take("fit")?;
        let rig: Option<StoredRig> = chunks.take("rig")?;
        let weights = chunks.take("skin weights")?;
        let uncut: Option<(StoredMesh, StoredTopology)> = chunks.take("uncut")?;
        let uncut = uncut.map(|(mesh, topology)| mesh.restore(Some(&topology)));
        let running = RunningState {
            file: path.to_owned(),
            rings: basics.rings,
            packing: chunks.take("packing")?,
            needs: chunks.take("needs")?,
            strokes: chunks.take("strokes")?,
            cracks: chunks.take("cracks")?,
            clean_up: chunks.take("clean-up")?,
            strains: chunks.take("strains")?,
            blades: chunks.take("blades")?,
            tools: chunks.take("tools")?,
            grabs: chunks.take("grabs")?,
            resting: chunks.take("resting")?,
            scene_checksum: chunks.take("scene")?,
        };
        let warnings = chunks.finish()?;

        let mut mesh = basics.mesh.restore(topology.as_ref())?;
        if let Some(frames) = frames {
            frames.restore(&mut mesh)?;
        }
        let mut body = Body::new(mesh, Material::default())?;
        basics.motion.restore(&mut body)?;
        if let Some(spacings) = spacings {
            body.restore_spacings(spacings)?;
        }
        if let Some(fit) = fit {
            body.set_skin_fit(fit)?;
        }
        if let Some(rig) = rig {
            rig.restore(&mut body)?;
        }
        Ok(Self {
            body,
            skin: SavedSkin {
                uncut: uncut.transpose()?,
                weights,
            },
            depths: DepthGrid::restore(basics.depths)?,
            running,
            warnings,
        })
    }
}

/// Checks the header. Gives the version, and the bytes that follow the header.
fn read_header(bytes: &[u8]) -> Result<(u32, &[u8])> {
    ensure!(
        bytes.starts_with(MAGIC) && bytes.len() >= PAYLOAD_AT,
        "it is not a saved body, or is cut short"
    );
    let u32_at = |at: usize| u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4]));
    let version = u32_at(VERSION_AT);
    ensure!(
        (1..=VERSION).contains(&version),
        "the file has format {version}, and this version of tetskin reads formats 1 to {VERSION}"
    );
    let payload = &bytes[PAYLOAD_AT..];
    ensure!(
        u32_at(CHECKSUM_AT) == crc32fast::hash(payload),
        "it is damaged or cut short: its checksum is wrong"
    );
    Ok((version, payload))
}

impl RunningState {
    /// It comes after the body's regions, and before the rest.
    pub fn restore_strains(&self, body: &mut Body) -> Result<()> {
        let restored = self
            .strains
            .as_ref()
            .map(|strains| body.restore_strains(strains));
        restored
            .unwrap_or(Ok(()))
            .map_err(|error| error.in_file(&self.file))
    }

    fn restore(&self, world: &mut World, id: BodyId) -> Result<()> {
        let body = world.body_mut(id);
        body.restore_rings(&self.rings);
        if let Some(packing) = &self.packing {
            body.restore_packing(packing)?;
        }
        if let Some(needs) = &self.needs {
            body.restore_needs(needs);
        }
        world.restore_wounds(
            id,
            self.strokes.as_ref(),
            self.cracks.as_ref(),
            self.clean_up.as_ref(),
        )?;
        world.restore_blades(id, self.blades.as_deref().unwrap_or_default())
    }
}

/// Lets saved bodies go on from where they were, once the scene with this checksum is built. Gives a
/// warning if they cannot quite.
pub(in crate::scene) fn resume(
    world: &mut World,
    saved: &[(BodyId, RunningState)],
    scene_checksum: u32,
) -> Result<Option<String>> {
    for (id, state) in saved {
        state
            .restore(world, *id)
            .map_err(|error| error.in_file(&state.file))?;
    }

    // Any change to the scene file may have taken away what a body rests on.
    let is_as_saved =
        |(_, state): &(BodyId, RunningState)| state.scene_checksum == Some(scene_checksum);
    if saved.len() != world.bodies().count() || !saved.iter().all(is_as_saved) {
        let mut resting = saved.iter().filter_map(|(_, state)| state.resting.as_ref());
        let warning =
            "the scene file is not as it was saved, so the bodies that were asleep start awake";
        return Ok(resting
            .any(StoredResting::has_sleepers)
            .then(|| warning.to_owned()));
    }
    for (id, state) in saved {
        if let Some(grabs) = &state.grabs {
            (world.body_mut(*id).restore_grabs(grabs))
                .map_err(|error| error.in_file(&state.file))?;
        }
        if let Some(resting) = &state.resting {
            world
                .restore_resting(*id, resting, state.tools.as_ref())
                .map_err(|error| error.in_file(&state.file))?;
        }
    }
    Ok(None)
}
