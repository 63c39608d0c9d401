//! A model that is drawn, and not simulated.
#![cfg_attr(
    not(feature = "app"),
    allow(
        dead_code,
        reason = "the renderer reads props, and the app styles them"
    )
)]

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DVec2, Vec3};

use crate::mesh::Bounds;
use crate::mesh::geometry::{box_triangles, ray_triangle};
use crate::ring::Ring;
use crate::sim::{Collider, Ray, Shape};
use crate::skin::{Part, PartVertex};
use crate::surface::Surface;

/// For colliders.
const STEEL: Finish = Finish {
    color: Vec3::new(0.42, 0.5, 0.58),
    roughness: 0.35,
};
/// For rings.
const LEATHER: Finish = Finish {
    color: Vec3::new(0.035, 0.022, 0.02),
    roughness: 0.45,
};
/// Segments in a quarter circle of a sphere or a capsule: enough for its outline to look round.
const QUARTER_SEGMENTS: u32 = 12;

/// The look of a model that has no colour of its own.
struct Finish {
    /// In linear light.
    color: Vec3,
    roughness: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Prop {
    pub parts: Vec<Part>,
    /// It scales alike on every axis.
    pub placement: DAffine3,
    pub style: Style,
    pub is_visible: bool,
    pub(super) name: Option<String>,
    /// Before the placement.
    bounds: Bounds,
    /// What saves and exports write.
    pub(super) model: Arc<Surface>,
    /// Stand-ins and the app's previews are not saved.
    pub(super) is_saved: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Style {
    #[default]
    Solid,
    /// With its edges drawn.
    Wired,
    /// See-through, and with no shadow.
    Ghost,
}

impl Prop {
    pub fn of(model: &Surface, style: Style) -> Self {
        Self {
            parts: Part::all_of(model),
            placement: DAffine3::IDENTITY,
            style,
            is_visible: true,
            name: None,
            bounds: model.bounds(),
            model: Arc::new(model.clone()),
            is_saved: false,
        }
    }

    /// A solid prop that is saved with its scene.
    pub(super) fn kept(model: &Surface) -> Self {
        Self {
            // A file with no triangles could not be read again.
            is_saved: !model.triangles.is_empty(),
            ..Self::of(model, Style::Solid)
        }
    }

    /// A solid prop, which has this finish unless the model has a colour of its own.
    fn painted(mut model: Surface, finish: Finish) -> Self {
        if !model.has_color() {
            for material in &mut model.materials {
                material.color = Some(finish.color);
                material.roughness = Some(finish.roughness);
            }
        }
        Self::of(&model, Style::Solid)
    }

    pub fn of_ring(ring: &Ring, radius: f64) -> Self {
        Self::painted(ring.model(radius), LEATHER)
    }

    pub fn of_collider(collider: &Collider) -> Self {
        let mut model = match collider.shape() {
            &Shape::Sphere(radius) => capsule(radius, 0.0),
            &Shape::Capsule { radius, height } => capsule(radius, (height / 2.0 - radius).max(0.0)),
            &Shape::Box(size) => Surface::of_triangles(box_triangles(size)),
            Shape::Mesh(model) => model.clone(),
        };
        if let Some(color) = collider.color() {
            model.paint(color, STEEL.roughness);
        }
        let mut prop = Self::painted(model, STEEL);
        // A sheet has no inside, so it can be seen from behind.
        if collider.is_sheet() {
            for part in &mut prop.parts {
                part.add_backs();
            }
        }
        prop
    }

    /// How far along a ray it is first met.
    pub fn raycast(&self, ray: Ray) -> Option<f64> {
        let placed = |vertex: PartVertex| {
            self.placement
                .transform_point3(Vec3::from(vertex.position).as_dvec3())
        };
        self.parts
            .iter()
            .flat_map(|part| part.vertices.as_chunks().0)
            .filter_map(|corners| ray_triangle(ray.origin, ray.direction, corners.map(placed)))
            .map(|(distance, _)| distance)
            .min_by(f64::total_cmp)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds.transformed(self.placement)
    }
}

/// A capsule along Y, with its ends' centres `half_length` above and below the origin.
fn capsule(radius: f64, half_length: f64) -> Surface {
    // A quarter circle about a point on the axis. It starts `start` quarter turns above level.
    let quarter = |center_y: f64, start: f64| {
        (0..=QUARTER_SEGMENTS).map(move |step| {
            let angle = (start + f64::from(step) / f64::from(QUARTER_SEGMENTS)) * FRAC_PI_2;
            DVec2::Y * center_y + DVec2::from_angle(angle) * radius
        })
    };
    let profile: Vec<_> = quarter(-half_length, -1.0)
        .chain(quarter(half_length, 0.0))
        .collect();
    Surface::revolved(&profile, 4 * QUARTER_SEGMENTS)
}
