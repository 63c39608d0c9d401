//! Cutting, pointing at, holding and moving things, and reading what they feel.

use std::mem::MaybeUninit;

use tetskin::glam::DQuat;
use tetskin::{Blade, CutMode, Item, Ray};

use crate::pointers::{TetskinVec3, required};
use crate::registry::{TetskinItem, TetskinScene, peek, work};
use crate::status::{Failure, Result, TetskinStatus, guard};

/// The cut follows the blade, through the tets.
pub const TETSKIN_CUT_EXACT: u32 = 0;
/// It parts the nearest faces, and adds no tets.
pub const TETSKIN_CUT_SPLIT: u32 = 1;
/// It removes the tets that it touches.
pub const TETSKIN_CUT_REMOVE: u32 = 2;

/// One sweep of an edge. Start from zeros, which are the defaults.
#[repr(C)]
pub struct TetskinBlade {
    /// The edge's two ends, as it was.
    pub before: [TetskinVec3; 2],
    /// And as it is.
    pub after: [TetskinVec3; 2],
    /// The speed at which the pieces that it frees move apart.
    pub push: f64,
    /// One of TETSKIN_CUT_EXACT, TETSKIN_CUT_SPLIT and TETSKIN_CUT_REMOVE.
    pub mode: u32,
    /// Not 0 if the stroke goes on in the next frame.
    pub unfinished: u32,
}

/// A rotation.
#[repr(C)]
pub struct TetskinQuat {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

/// What something felt in the last step. What its kind cannot feel is zero.
#[repr(C)]
pub struct TetskinLoad {
    /// Of the flesh on a pin, a collider or a scheduled cut.
    pub force: TetskinVec3,
    /// Likewise on a pin or a collider, about its pivot.
    pub torque: TetskinVec3,
    /// In a tie or a physical ring.
    pub tension: f64,
}

/// Where a ray first meets a body's boundary.
#[repr(C)]
#[derive(Default)]
pub struct TetskinHit {
    /// It is 0 if the ray meets none, as is all the rest.
    pub body: TetskinItem,
    pub distance: f64,
    pub point: TetskinVec3,
    pub normal: TetskinVec3,
}

impl TetskinBlade {
    fn blade(&self) -> Result<Blade> {
        let ends =
            |[a, b]: [TetskinVec3; 2], name| Ok::<_, Failure>([a.finite(name)?, b.finite(name)?]);
        let blade =
            Blade::sweep(ends(self.before, "before")?, ends(self.after, "after")?).push(self.push);
        blade.check()?;
        Ok(if self.unfinished == 0 {
            blade
        } else {
            blade.unfinished()
        })
    }

    fn mode(&self) -> Result<CutMode> {
        match self.mode {
            TETSKIN_CUT_EXACT => Ok(CutMode::Exact),
            TETSKIN_CUT_SPLIT => Ok(CutMode::Split),
            TETSKIN_CUT_REMOVE => Ok(CutMode::Remove),
            other => Err(Failure::invalid(format_args!("there is no `mode` {other}"))),
        }
    }
}

/// Cuts all that the blade sweeps. Tough flesh is cut only after the next step.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_cut(
    scene: *mut TetskinScene,
    blade: Option<&TetskinBlade>,
) -> TetskinStatus {
    guard(|| {
        let given = blade.ok_or_else(|| Failure::invalid("`blade` is null"))?;
        let blade = given.blade()?;
        let mode = given.mode()?;
        work(scene, |state| {
            state.blade = Some(blade);
            state.scene.world.cut(&blade, mode);
            Ok(())
        })
    })
}

/// The force with which tough flesh resisted the latest tetskin_scene_cut, in the last step.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_blade_force(
    scene: *mut TetskinScene,
    force: Option<&mut MaybeUninit<TetskinVec3>>,
) -> TetskinStatus {
    guard(|| {
        let force = required(force, "force")?;
        let felt = peek(scene, |state| {
            Ok(state
                .blade
                .map(|blade| state.scene.world.blade_force(&blade)))
        })?;
        force.write(felt.unwrap_or_default().into());
        Ok(())
    })
}

/// Finds what is under a pointer.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_raycast(
    scene: *mut TetskinScene,
    origin: TetskinVec3,
    direction: TetskinVec3,
    hit: Option<&mut MaybeUninit<TetskinHit>>,
) -> TetskinStatus {
    guard(|| {
        let hit = required(hit, "hit")?;
        let ray = Ray {
            origin: origin.finite("origin")?,
            direction: direction.finite("direction")?,
        };
        let nearest = work(scene, |state| {
            Ok(match state.scene.world.raycast(ray) {
                Some((id, found)) => TetskinHit {
                    body: state.number_of(Item::Body(id)),
                    distance: found.distance,
                    point: found.point.into(),
                    normal: found.normal.into(),
                },
                None => TetskinHit::default(),
            })
        })?;
        hit.write(nearest);
        Ok(())
    })
}

/// Takes a soft hold of the flesh within `radius` of the particle nearest `point`.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_body_grab(
    scene: *mut TetskinScene,
    body: TetskinItem,
    point: TetskinVec3,
    radius: f64,
    grab: Option<&mut MaybeUninit<TetskinItem>>,
) -> TetskinStatus {
    guard(|| {
        let grab = required(grab, "grab")?;
        let point = point.finite("point")?;
        if radius.is_nan() || radius < 0.0 {
            return Err(Failure::invalid(format_args!(
                "`radius` must be at least 0, not {radius}"
            )));
        }
        let number = work(scene, |state| {
            let id = state.body(body)?;
            let made = state.scene.world.body_mut(id).grab(point, radius);
            Ok(state.number_of(Item::Grab(id, made)))
        })?;
        grab.write(number);
        Ok(())
    })
}

/// Over the next step, moves a collider or a grab to a point, or a pin to an offset from where it was made.
/// A collider or a pin also turns, unless `rotation` is null.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_item_move(
    scene: *mut TetskinScene,
    item: TetskinItem,
    to: TetskinVec3,
    rotation: Option<&TetskinQuat>,
) -> TetskinStatus {
    guard(|| {
        let to = to.finite("to")?;
        let rotation = rotation.map(|&TetskinQuat { x, y, z, w }| DQuat::from_xyzw(x, y, z, w));
        peek(scene, |state| {
            Ok(state.scene.steer(state.item(item)?, to, rotation)?)
        })
    })
}

/// What something felt in the last step.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_item_load(
    scene: *mut TetskinScene,
    item: TetskinItem,
    load: Option<&mut MaybeUninit<TetskinLoad>>,
) -> TetskinStatus {
    guard(|| {
        let load = required(load, "load")?;
        let felt = peek(scene, |state| Ok(state.scene.load_on(state.item(item)?)?))?;
        load.write(TetskinLoad {
            force: felt.force.into(),
            torque: felt.torque.into(),
            tension: felt.tension,
        });
        Ok(())
    })
}
