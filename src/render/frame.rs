//! The camera and the lights of one picture, as `Frame` in common.wgsl has them.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{DVec3, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::sky::Sky;
use crate::scene::{Camera, Scene};

/// The side of the sun's shadow map, in texels.
pub(super) const SUN_MAP_SIZE: u32 = 1024;
/// The floor's map has room for the shadows of a sun whose height has this sine, and no lower.
const MIN_SUN_HEIGHT: f32 = 0.3;
/// How far off flesh may be and still hide the sky, as a share of the picture's height at the camera's target.
const OCCLUSION_REACH: f32 = 0.17;

/// The bits of `Frame::flags` in common.wgsl.
const HAS_FLOOR: u32 = 1;
const HAS_GRID: u32 = 2;
const HAS_BACKGROUND: u32 = 4;
const HAS_WIREFRAME: u32 = 8;
const IS_FINE: u32 = 16;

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

/// How carefully a picture is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Quality {
    /// One sample of the light for each pixel, and coarse occlusion. It suits a software adapter.
    Fast,
    /// Four samples for each pixel, softer shadows, and light that spreads under the skin.
    #[default]
    Good,
    /// The same with sixteen samples, for stills. It is no more than `Good` where the picture is not read back.
    Best,
}

/// How a scene is to be drawn.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub camera: &'a Camera,
    /// In pixels.
    pub size: [u32; 2],
    pub view: View,
    pub quality: Quality,
    pub wireframe: bool,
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
    sun_color: Vec3,
    sun_depth: f32,
    sky: [Vec4; 9],
    floor_color: [f32; 3],
    ambient: f32,
    sky_on_floor: Vec3,
    exposure: f32,
    sky_turn: Vec2,
    size: Vec2,
    near: f32,
    occlusion_radius: f32,
    view: u32,
    flags: u32,
}

impl FrameUniform {
    pub fn new(scene: &Scene, sky: &Sky, shot: Shot) -> Self {
        let mut uniform = Self::zeroed();
        uniform.set_lighting(scene, sky);
        uniform.set_camera(shot);
        uniform.aim_shadow_maps(scene);
        let lighting = &scene.lighting;
        let has_floor = lighting.floor && scene.world.settings().ground.is_some();
        let flag = |bit: u32, is_set: bool| if is_set { bit } else { 0 };
        uniform.view = shot.view as u32;
        uniform.flags = flag(HAS_FLOOR, has_floor)
            | flag(HAS_GRID, lighting.grid)
            | flag(HAS_BACKGROUND, lighting.background)
            | flag(HAS_WIREFRAME, shot.wireframe)
            | flag(IS_FINE, shot.quality != Quality::Fast);
        uniform
    }

    fn set_lighting(&mut self, scene: &Scene, sky: &Sky) {
        let lighting = &scene.lighting;
        let turn = lighting.turn.to_radians() as f32;
        let own_sun = (Quat::from_rotation_y(turn) * sky.sun.direction).normalize();
        let chosen_sun = lighting.sun.and_then(DVec3::try_normalize);
        self.to_sun = chosen_sun.map_or(own_sun, |way| way.as_vec3());
        self.sun_color = sky.sun.color * lighting.sun_strength as f32;
        self.ambient = lighting.ambient as f32;
        self.sky = sky.harmonics.map(|factor| factor * self.ambient);
        self.sky_on_floor = sky.on(Vec3::Y) * self.ambient;
        self.sky_turn = Vec2::from_angle(turn);
        self.floor_color = lighting.floor_color;
        self.exposure = lighting.exposure.exp2() as f32;
    }

    fn set_camera(&mut self, shot: Shot) {
        let camera = shot.camera;
        // Positions are measured from the camera's target, so that single precision is enough.
        let origin = camera.target.as_vec3();
        self.origin = origin.extend(0.0);
        let eye = self.local(camera.eye);
        let axes = camera.axes().as_mat3();
        let distance = eye.length().max(MIN_DISTANCE);
        let slope = camera.slope() as f32;
        self.size = shot.size.map(|side| side as f32).into();
        let aspect = self.size.x / self.size.y;
        self.near = distance / TARGET_TO_NEAR;
        let lens = perspective_infinite_reverse(camera.fov.to_radians() as f32, aspect, self.near);

        self.camera = lens * look_to_mat4(eye, -axes.z_axis, axes.y_axis);
        self.eye = eye.extend(0.0);
        self.right = (axes.x_axis * slope * aspect).extend(0.0);
        self.up = (axes.y_axis * slope).extend(0.0);
        self.forward = -axes.z_axis.extend(0.0);
        self.occlusion_radius = OCCLUSION_REACH * 2.0 * slope * distance;
        // The floor's grid is never so fine as to shimmer, nor so coarse as to say nothing of size.
        self.grid_spacing = 10f32.powf((distance / 2.0).log10().floor());
        self.grid_offset = origin.xz() % self.grid_spacing;
    }

    /// It needs the camera and the sun.
    fn aim_shadow_maps(&mut self, scene: &Scene) {
        // The sphere that they cover.
        let distance = self.eye.length().max(MIN_DISTANCE);
        let bounds = scene.visible_bounds();
        let reach = Vec3::splat(MAX_SHADOW_REACH * distance);
        let low = self.local(bounds.min).clamp(-reach, reach);
        let high = self.local(bounds.max).clamp(-reach, reach);
        let center = low.midpoint(high);
        let radius = (low.distance(high) / 2.0).max(MIN_SHADOW_RADIUS * distance);

        // The sun looks at that sphere.
        let to_sun = self.to_sun;
        let sun_half_side = SUN_HALF_SIDE * radius;
        let sun_view = look_to_mat4(center, -to_sun, to_sun.any_orthonormal_vector());
        self.sun = square_lens(sun_half_side, -radius, radius) * sun_view;
        self.sun_texel = 2.0 * sun_half_side / SUN_MAP_SIZE as f32;
        self.sun_depth = 2.0 * radius;

        // The floor looks up at it.
        let ground = scene.world.settings().ground;
        self.ground = ground.map_or(0.0, |height| self.local(DVec3::Y * height).y);
        let floor = center.with_y(self.ground);
        let underside_lens = square_lens(
            UNDERSIDE_HALF_SIDE * radius,
            UNDERSIDE_NEAR * radius,
            UNDERSIDE_FAR * radius,
        );
        self.underside = underside_lens * look_to_mat4(floor, Vec3::Y, Vec3::Z);

        // The floor's map covers the spot under the sphere, and the spot where its shadow falls.
        let sun_height = to_sun.y.max(MIN_SUN_HEIGHT);
        let to_shadow = to_sun.xz() * (floor.y - center.y) / sun_height;
        let half_side = (FLOOR_HALF_SIDE * radius).max(sun_half_side / sun_height);
        let patch_center = floor.xz() + to_shadow / 2.0;
        self.floor_patch = patch_center
            .extend(half_side + to_shadow.length() / 2.0)
            .extend(0.0);
    }

    fn local(&self, point: DVec3) -> Vec3 {
        (point - self.origin.truncate().as_dvec3()).as_vec3()
    }
}

/// An orthographic projection of a square.
fn square_lens(half_side: f32, near: f32, far: f32) -> Mat4 {
    orthographic(-half_side, half_side, -half_side, half_side, near, far)
}
