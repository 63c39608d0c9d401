//! Making, stepping and writing scenes.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use tetskin::Scene;

use crate::pointers::{offer, required, text};
use crate::registry::{TetskinScene, peek, register, unregister, work};
use crate::status::{Failure, TetskinStatus, c_string, guard};

/// Makes an empty scene.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_new(
    scene: Option<&mut MaybeUninit<*mut TetskinScene>>,
) -> TetskinStatus {
    guard(|| {
        let scene = required(scene, "scene")?;
        scene.write(register(|| Ok(Scene::default()))?);
        Ok(())
    })
}

/// Opens a scene file, a mesh, a model, or a built-in scene by its name.
///
/// # Safety
/// `path` is text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tetskin_scene_open(
    path: *const c_char,
    scene: Option<&mut MaybeUninit<*mut TetskinScene>>,
) -> TetskinStatus {
    guard(|| {
        // SAFETY: the caller has promised it.
        let path = unsafe { text(path, "path") }?;
        let scene = required(scene, "scene")?;
        scene.write(register(|| Scene::open(path))?);
        Ok(())
    })
}

/// Makes a scene that goes on exactly as this one would, as for undo. Its items have numbers of their own.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_copy(
    scene: *mut TetskinScene,
    copy: Option<&mut MaybeUninit<*mut TetskinScene>>,
) -> TetskinStatus {
    guard(|| {
        let copy = required(copy, "copy")?;
        let copied = work(scene, |state| Ok(state.scene.clone()))?;
        copy.write(register(|| Ok(copied))?);
        Ok(())
    })
}

/// Frees a scene and all that it has lent. Null is allowed. Freeing the last one ends the library's threads.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_free(scene: *mut TetskinScene) -> TetskinStatus {
    guard(|| {
        if scene.is_null() {
            Ok(())
        } else {
            unregister(scene)
        }
    })
}

/// Takes one step.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_step(scene: *mut TetskinScene) -> TetskinStatus {
    guard(|| {
        work(scene, |state| {
            state.scene.step();
            Ok(())
        })
    })
}

/// Takes the whole steps that fit in so many seconds, and keeps the rest for the next call. A machine that cannot
/// keep up sees slow motion. `steps` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_advance(
    scene: *mut TetskinScene,
    seconds: f64,
    steps: Option<&mut MaybeUninit<u32>>,
) -> TetskinStatus {
    guard(|| {
        if !(seconds >= 0.0 && seconds.is_finite()) {
            return Err(Failure::invalid(format_args!(
                "`seconds` must be finite and at least 0, not {seconds}"
            )));
        }
        let taken = work(scene, |state| Ok(state.scene.advance(seconds)))?;
        offer(steps, taken);
        Ok(())
    })
}

/// How many steps it has taken.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_frame(
    scene: *mut TetskinScene,
    frame: Option<&mut MaybeUninit<u64>>,
) -> TetskinStatus {
    guard(|| {
        let frame = required(frame, "frame")?;
        let taken = peek(scene, |state| Ok(state.scene.world.frame()))?;
        frame.write(taken);
        Ok(())
    })
}

/// Writes the present state: the tets as .vtu, .msh, .mesh or .node; the skins as .glb, .gltf, .obj, .ply, .stl or
/// .usda; or the whole scene as .toml, which tetskin_scene_open goes on from.
///
/// # Safety
/// `path` is text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tetskin_scene_export(
    scene: *mut TetskinScene,
    path: *const c_char,
) -> TetskinStatus {
    guard(|| {
        // SAFETY: the caller has promised it.
        let path = unsafe { text(path, "path") }?;
        work(scene, |state| Ok(state.scene.export(path)?))
    })
}

/// What has been ignored or approximated since this was last called, a line for each. It is lent until then again.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_warnings(
    scene: *mut TetskinScene,
    warnings: Option<&mut MaybeUninit<*const c_char>>,
) -> TetskinStatus {
    guard(|| {
        let warnings = required(warnings, "warnings")?;
        peek(scene, |state| {
            let lines = state
                .scene
                .take_warnings()
                .into_iter()
                .map(|line| line + "\n");
            state.warnings = c_string(&lines.collect::<String>());
            warnings.write(state.warnings.as_ptr());
            Ok(())
        })
    })
}
