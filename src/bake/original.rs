//! What a model looks like at a point of it.

use glam::{DVec3, Vec2, Vec3, Vec3A};

use crate::Surface;
use crate::mesh::geometry::{area_vector, blend, closest_weights, mix, tangent};
use crate::surface::{Bvh, Encoding, Map, Nearest, Sampler, SurfaceMaterial};

pub(super) struct Original<'a> {
    pub bvh: Bvh,
    pub face_normals: Vec<DVec3>,
    pub has_orm: bool,
    model: &'a Surface,
    normals: Vec<[Vec3; 3]>,
    /// For each triangle, its area in UV space over its area in the model.
    uv_densities: Vec<f32>,
    maps: Vec<Maps>,
}

struct Maps {
    albedo: Option<Sampler>,
    normal: Option<Sampler>,
    orm: [Option<Sampler>; 3],
}

impl Maps {
    fn of(material: &SurfaceMaterial) -> Self {
        let linear =
            |map: &Option<Map>| map.as_ref().map(|map| Sampler::new(map, Encoding::Linear));
        let albedo = material
            .albedo
            .as_ref()
            .map(|map| Sampler::new(map, Encoding::Srgb));
        Self {
            albedo,
            normal: linear(&material.normal),
            orm: material.orm_maps().map(linear),
        }
    }
}

impl<'a> Original<'a> {
    pub fn new(model: &'a Surface) -> Self {
        let face_normals: Vec<_> = model
            .triangles
            .iter()
            .map(|&triangle| area_vector(triangle))
            .collect();
        let uv_areas = model.shading.iter().map(|shading| {
            shading
                .uvs
                .map_or(0.0, |[a, b, c]| (b - a).perp_dot(c - a).abs())
        });
        Self {
            bvh: Bvh::new(model.triangles.clone()),
            uv_densities: uv_areas
                .zip(&face_normals)
                .map(|(area, normal)| area / normal.length() as f32)
                .collect(),
            face_normals,
            has_orm: model.used_materials().any(SurfaceMaterial::has_orm),
            normals: model.normals(),
            maps: model.materials.iter().map(Maps::of).collect(),
            model,
        }
    }

    pub fn closest_on(&self, triangle: usize, point: DVec3) -> Nearest {
        let weights = closest_weights(point, self.model.triangles[triangle]);
        Nearest {
            triangle,
            weights,
            distance: blend(self.model.triangles[triangle], weights).distance(point),
        }
    }

    /// In linear light, averaged over about this much area.
    pub fn albedo(&self, at: &Nearest, area: f32) -> Vec3A {
        let shading = &self.model.shading[at.triangle];
        let texel = self.sample(&self.maps(at).albedo, at, area);
        let tint = Vec3A::from(self.model.tint(at.triangle))
            * shading
                .colors
                .map_or(Vec3A::ONE, |colors| mix(colors, at.weights).into());
        tint * texel.unwrap_or(Vec3A::ONE)
    }

    /// With its own normal map.
    pub fn normal(&self, at: &Nearest, area: f32) -> Vec3A {
        let normal = Vec3A::from(mix(self.normals[at.triangle], at.weights)).normalize_or_zero();
        // Some files' normals face against their triangles.
        let normal = normal
            * (self.face_normals[at.triangle]
                .dot(normal.as_dvec3())
                .signum() as f32);
        let tilted = || {
            let sampler = &self.maps(at).normal;
            let (local, map) = (
                2.0 * self.sample(sampler, at, area)? - 1.0,
                &sampler.as_ref()?.map,
            );
            let uvs = self.model.shading[at.triangle]
                .uvs?
                .map(|uv| map.transform.transform_point2(uv));
            let (along, sign) = tangent(self.model.triangles[at.triangle], uvs);
            let along = along.reject_from_normalized(normal).try_normalize()?;
            ((along * local.x + normal.cross(along) * sign * local.y) * map.strength
                + normal * local.z)
                .try_normalize()
        };
        tilted().unwrap_or(normal)
    }

    /// Occlusion, roughness and metal.
    pub fn orm(&self, at: &Nearest, area: f32) -> Vec3A {
        if !self.has_orm {
            return Vec3A::ZERO;
        }
        let value = |sampler: &Option<Sampler>| {
            Some(self.sample(sampler, at, area)?[sampler.as_ref()?.map.channel])
        };
        self.model
            .material(at.triangle)
            .orm(self.maps(at).orm.each_ref().map(value))
    }

    fn maps(&self, at: &Nearest) -> &Maps {
        &self.maps[self.model.shading[at.triangle].material as usize]
    }

    fn sample(&self, sampler: &Option<Sampler>, at: &Nearest, area: f32) -> Option<Vec3A> {
        let (sampler, uv): (_, Vec2) = (
            sampler.as_ref()?,
            mix(self.model.shading[at.triangle].uvs?, at.weights),
        );
        Some(sampler.sample(uv, sampler.level_for(area * self.uv_densities[at.triangle])))
    }
}
