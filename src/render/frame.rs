//! The camera and the lights of one picture, as `Frame` in common.wgsl has them.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{DVec3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::scene::{Camera, Scene};

/// The side of the sun's shadow map, in texels.
pub(super) const SUN_MAP_SIZE: u32 = 1024;
const TO_SUN: Vec3 = Vec3::new(-0.42, 0.8, 0.43);

/// Keeps the projection finite when the eye is at the camera's target.
const MIN_DISTANCE: f32 = 1e-9;
/// How many times further off the camera's target is than the near plane.
const TARGET_TO_NEAR: f32 = 200.0;
/// Limits on what the shadow maps cover, in distances from the eye to the target. Pieces that have
/// flown far out of sight would otherwise make the shadows coarse.
const MAX_SHADOW_REACH: f32 = 2.0;
const MIN_SHADOW_RADIUS: f32 = 1e-3;

/// Half the sides of the sun's map, the underside's and the floor's, in radii of the scene. Each has
/// a margin for its blur.
const SUN_HALF_SIDE: f32 = 1.05;
const UNDERSIDE_HALF_SIDE: f32 = 1.3;
const FLOOR_HALF_SIDE: f32 = 1.35;
/// The heights above the floor between which a body darkens it, in radii of the scene.
const UNDERSIDE_NEAR: f32 = -0.02;
const UNDERSIDE_FAR: f32 = 0.6;

/// What the pixels of a body show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// Its materials, lit.
    #[default]
    Shaded,
    /// Its colours, with no lighting.
    Albedo,
    /// Its normals, as red, green and blue.
    Normals,
    /// A checkerboard in place of its texture.
    Checker,
}

/// `Frame` in common.wgsl, which says what each field is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FrameUniform {
    camera: Mat4,
    sun: Mat4,
    underside: Mat4,
    origin: Vec4,
    eye: Vec4,
    right: Vec4,
    up: Vec4,
    forward: Vec4,
    floor_patch: Vec4,
    to_sun: Vec3,
    sun_texel: f32,
    grid_offset: Vec2,
    grid_spacing: f32,
    ground: f32,
    has_ground: u32,
    view: u32,
    wireframe: u32,
    padding: u32,
}

impl FrameUniform {
    pub fn new(
        scene: &Scene,
        camera: &Camera,
        [width, height]: [u32; 2],
        view: View,
        wireframe: bool,
    ) -> Self {
        // Positions are measured from the camera's target, so that single precision is enough.
        let origin = camera.target.as_vec3();
        let local = |point: DVec3| (point - origin.as_dvec3()).as_vec3();

        // The camera.
        let eye = local(camera.eye);
        let axes = camera.axes().as_mat3();
        let distance = eye.length().max(MIN_DISTANCE);
        let slope = camera.slope() as f32;
        let aspect = width as f32 / height as f32;
        let near = distance / TARGET_TO_NEAR;
        let lens = perspective_infinite_reverse(camera.fov.to_radians() as f32, aspect, near);

        // The sphere that the shadow maps cover.
        let bounds = scene.bounds();
        let reach = Vec3::splat(MAX_SHADOW_REACH * distance);
        let low = local(bounds.min).clamp(-reach, reach);
        let high = local(bounds.max).clamp(-reach, reach);
        let center = low.midpoint(high);
        let radius = (low.distance(high) / 2.0).max(MIN_SHADOW_RADIUS * distance);

        // The sun looks at that sphere, and the floor looks up at it.
        let to_sun = TO_SUN.normalize();
        let sun_half_side = SUN_HALF_SIDE * radius;
        let sun_lens = square_lens(sun_half_side, -radius, radius);
        let underside_lens = square_lens(
            UNDERSIDE_HALF_SIDE * radius,
            UNDERSIDE_NEAR * radius,
            UNDERSIDE_FAR * radius,
        );

        // The floor's map covers the spot under the sphere, and the spot where its shadow falls.
        let ground = scene.world.settings().ground;
        let floor = center.with_y(ground.map_or(0.0, |height| local(DVec3::Y * height).y));
        let to_shadow = (to_sun * (floor.y - center.y) / to_sun.y).with_y(0.0);
        let patch_center = (floor + to_shadow / 2.0).xz();
        let patch_half_side = FLOOR_HALF_SIDE * radius + to_shadow.length() / 2.0;
        // The floor's grid is never so fine as to shimmer, nor so coarse as to say nothing of size.
        let grid_spacing = 10f32.powf((distance / 2.0).log10().floor());

        Self {
            camera: lens * look_to_mat4(eye, -axes.z_axis, axes.y_axis),
            sun: sun_lens * look_to_mat4(center, -to_sun, Vec3::Y),
            underside: underside_lens * look_to_mat4(floor, Vec3::Y, Vec3::Z),
            origin: origin.extend(0.0),
            eye: eye.extend(0.0),
            right: (axes.x_axis * slope * aspect).extend(0.0),
            up: (axes.y_axis * slope).extend(0.0),
            forward: -axes.z_axis.extend(0.0),
            floor_patch: patch_center.extend(patch_half_side).extend(0.0),
            to_sun,
            sun_texel: 2.0 * sun_half_side / SUN_MAP_SIZE as f32,
            grid_offset: origin.xz() % grid_spacing,
            grid_spacing,
            ground: floor.y,
            has_ground: ground.is_some().into(),
            view: view as u32,
            wireframe: wireframe.into(),
            padding: 0,
        }
    }
}

/// An orthographic projection of a square.
fn square_lens(half_side: f32, near: f32, far: f32) -> Mat4 {
    orthographic(-half_side, half_side, -half_side, half_side, near, far)
}
