//! The camera and the lights of one picture, as `Frame` in common.wgsl has them.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::View;
use super::pipelines::SUN_MAP_SIZE;
use crate::{Camera, Scene};

const TO_SUN: Vec3 = Vec3::new(-0.42, 0.8, 0.43);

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
        let origin = camera.target.as_vec3();
        let local = |point: glam::DVec3| (point - origin.as_dvec3()).as_vec3();
        let (eye, axes) = (local(camera.eye), camera.axes().as_mat3());
        let (distance, slope, aspect) = (
            eye.length().max(1e-9),
            camera.slope() as f32,
            width as f32 / height as f32,
        );
        let lens =
            perspective_infinite_reverse(camera.fov.to_radians() as f32, aspect, distance / 200.0);

        // The maps cover the bodies, but not pieces that have flown far out of sight.
        let (bounds, sight) = (scene.bounds(), Vec3::splat(2.0 * distance));
        let [low, high] = [bounds.min, bounds.max].map(|corner| local(corner).clamp(-sight, sight));
        let (center, radius) = (
            low.midpoint(high),
            (low.distance(high) / 2.0).max(1e-3 * distance),
        );
        let square = |half: f32, near, far| orthographic(-half, half, -half, half, near, far);
        let (to_sun, sun_reach) = (TO_SUN.normalize(), 1.05 * radius);
        let ground = scene
            .world
            .settings()
            .ground
            .map(|ground| local(glam::DVec3::Y * ground).y);
        let floor = center.with_y(ground.unwrap_or(0.0));
        let drift = (to_sun * (floor.y - center.y) / to_sun.y).with_y(0.0);
        // Never so fine as to shimmer, nor so coarse as to say nothing of size.
        let grid_spacing = 10f32.powf((distance / 2.0).log10().floor());

        Self {
            camera: lens * look_to_mat4(eye, -axes.z_axis, axes.y_axis),
            sun: square(sun_reach, -radius, radius) * look_to_mat4(center, -to_sun, Vec3::Y),
            underside: square(1.3 * radius, -0.02 * radius, 0.6 * radius)
                * look_to_mat4(floor, Vec3::Y, Vec3::Z),
            origin: origin.extend(0.0),
            eye: eye.extend(0.0),
            right: (axes.x_axis * slope * aspect).extend(0.0),
            up: (axes.y_axis * slope).extend(0.0),
            forward: -axes.z_axis.extend(0.0),
            floor_patch: (floor + drift / 2.0)
                .xz()
                .extend(1.35 * radius + drift.length() / 2.0)
                .extend(0.0),
            to_sun,
            sun_texel: 2.0 * sun_reach / SUN_MAP_SIZE as f32,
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
