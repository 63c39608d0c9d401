//! What a model looks like at a point of it.

use glam::{DVec3, Vec2, Vec3, Vec3A};

use crate::mesh::geometry::{area_vector, blend, closest_weights, mix, tangent};
use crate::surface::{Bvh, Encoding, Map, Nearest, Sampler, Surface, SurfaceMaterial};

/// The model that is baked, made ready for rays and for sampling.
pub(super) struct Original<'a> {
    pub bvh: Bvh,
    /// One for each triangle, with a length of twice its area.
    pub face_normals: Vec<DVec3>,
    /// Whether any of its materials says anything of occlusion, roughness or metal.
    pub has_orm: bool,
    model: &'a Surface,
    /// The shading normals at each triangle's corners.
    normals: Vec<[Vec3; 3]>,
    /// For each triangle, its area in UV space over its area in the model.
    uv_densities: Vec<f32>,
    /// One for each material.
    maps: Vec<Maps>,
}

/// The textures of one material.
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

    /// The closest point on one triangle.
    pub fn closest_on(&self, triangle: usize, point: DVec3) -> Nearest {
        let weights = closest_weights(point, self.model.triangles[triangle]);
        Nearest {
            triangle,
            weights,
            distance: blend(self.model.triangles[triangle], weights).distance(point),
        }
    }

    /// The colour in linear light, averaged over about this much of the model's area.
    pub fn albedo(&self, at: &Nearest, area: f32) -> Vec3A {
        let shading = &self.model.shading[at.triangle];
        let sampler = self.maps(at).albedo.as_ref();
        let texel = sampler.and_then(|sampler| self.sample(sampler, at, area));
        let vertex_color = shading
            .colors
            .map_or(Vec3A::ONE, |colors| mix(colors, at.weights).into());
        let tint = Vec3A::from(self.model.tint(at.triangle)) * vertex_color;
        tint * texel.unwrap_or(Vec3A::ONE)
    }

    /// The shading normal, tilted by the model's own normal map if it has one.
    pub fn normal(&self, at: &Nearest, area: f32) -> Vec3A {
        let normal = Vec3A::from(mix(self.normals[at.triangle], at.weights)).normalize_or_zero();
        // Some files' normals face against their triangles.
        let facing = self.face_normals[at.triangle].dot(normal.as_dvec3());
        let normal = normal * facing.signum() as f32;
        self.apply_normal_map(normal, at, area).unwrap_or(normal)
    }

    /// `None` if there is no normal map, or the triangle's UVs give it no tangent.
    fn apply_normal_map(&self, normal: Vec3A, at: &Nearest, area: f32) -> Option<Vec3A> {
        let sampler = self.maps(at).normal.as_ref()?;
        let local = 2.0 * self.sample(sampler, at, area)? - 1.0;
        let uvs = self.model.shading[at.triangle].uvs?;
        let uvs = uvs.map(|uv| sampler.map.transform.transform_point2(uv));
        let tangent = tangent(self.model.triangles[at.triangle], uvs);
        let along = tangent
            .direction
            .reject_from_normalized(normal)
            .try_normalize()?;
        let tilt = along * local.x + normal.cross(along) * tangent.handedness * local.y;
        (tilt * sampler.map.strength + normal * local.z).try_normalize()
    }

    /// Occlusion, roughness and metal.
    pub fn orm(&self, at: &Nearest, area: f32) -> Vec3A {
        if !self.has_orm {
            return Vec3A::ZERO;
        }
        let value = |sampler: &Option<Sampler>| {
            let sampler = sampler.as_ref()?;
            Some(self.sample(sampler, at, area)?[sampler.map.channel])
        };
        self.model
            .material(at.triangle)
            .orm(self.maps(at).orm.each_ref().map(value))
    }

    fn maps(&self, at: &Nearest) -> &Maps {
        &self.maps[self.model.shading[at.triangle].material as usize]
    }

    /// Samples the mip level that suits this much of the model's area. `None` if the triangle has no UVs.
    fn sample(&self, sampler: &Sampler, at: &Nearest, area: f32) -> Option<Vec3A> {
        let uv: Vec2 = mix(self.model.shading[at.triangle].uvs?, at.weights);
        Some(sampler.sample(uv, sampler.level_for(area * self.uv_densities[at.triangle])))
    }
}
