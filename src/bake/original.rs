//! What a model looks like at a point of it.

use glam::{DVec3, Vec3, Vec3A, Vec4};

use crate::mesh::geometry::{area_vector, blend, closest_weights, mix};
use crate::surface::{
    ALPHA_CHANNEL, AlphaMode, Bvh, CornerFrames, Encoding, Map, Nearest, Sampler, Surface,
    SurfaceMaterial,
};

/// The model that is baked, made ready for rays and for sampling.
pub(super) struct Original<'a> {
    pub bvh: Bvh,
    /// One for each triangle, with a length of twice its area.
    pub face_normals: Vec<DVec3>,
    /// The diagonal of its bounds.
    pub size: f64,
    /// Whether any of its materials says anything of occlusion, roughness or metal.
    pub has_orm: bool,
    /// Whether any of it can be seen through.
    pub has_alpha: bool,
    model: &'a Surface,
    /// The shading normals at each triangle's corners.
    normals: Vec<[Vec3; 3]>,
    /// One for each triangle, or none if it has no normal map.
    frames: Vec<CornerFrames>,
    /// One for each material.
    maps: Vec<Maps>,
}

/// The textures of one material.
struct Maps {
    albedo: Option<Sampler>,
    /// Whether `albedo` has its alpha multiplied in, so that clear texels lend it no colour.
    is_premultiplied: bool,
    alpha: Option<Sampler>,
    normal: Option<Sampler>,
    orm: [Option<Sampler>; 3],
}

impl Maps {
    fn of(material: &SurfaceMaterial) -> Self {
        let linear =
            |map: &Option<Map>| map.as_ref().map(|map| Sampler::new(map, Encoding::Linear));
        let is_own_alpha = |albedo: &Map| {
            let alpha = material.alpha.map.as_ref();
            alpha.is_some_and(|alpha| {
                alpha.texture == albedo.texture && alpha.channel == ALPHA_CHANNEL
            })
        };
        let is_premultiplied = material.alpha.mode != AlphaMode::Opaque
            && material.albedo.as_ref().is_some_and(is_own_alpha);
        let albedo = material.albedo.clone().map(|mut map| {
            if is_premultiplied {
                map.texture = map.texture.premultiplied();
            }
            Sampler::new(&map, Encoding::Srgb)
        });
        Self {
            albedo,
            is_premultiplied,
            alpha: linear(&material.alpha.map),
            normal: linear(&material.normal),
            orm: material.orm_maps().map(linear),
        }
    }
}

impl<'a> Original<'a> {
    pub fn new(model: &'a Surface) -> Self {
        let normals = model.normals();
        let frames = model.normal_map_frames(&normals);
        Self {
            bvh: Bvh::new(model.triangles.clone()),
            face_normals: model.triangles.iter().copied().map(area_vector).collect(),
            size: model.bounds().size().length(),
            has_orm: model.used_materials().any(SurfaceMaterial::has_orm),
            has_alpha: is_see_through(model),
            normals,
            frames,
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

    /// Whether two triangles have the same material.
    pub fn look_alike(&self, a: usize, b: usize) -> bool {
        self.model.shading[a].material == self.model.shading[b].material
    }

    /// Whether a triangle's material heeds its alpha.
    pub fn heeds_alpha(&self, triangle: usize) -> bool {
        self.has_alpha && self.model.material(triangle).alpha.mode != AlphaMode::Opaque
    }

    /// The share of what is behind that it hides, averaged over about this much of the model's area.
    pub fn coverage(&self, at: &Nearest, area: f32) -> f32 {
        if !self.heeds_alpha(at.triangle) {
            return 1.0;
        }
        let alpha = &self.model.material(at.triangle).alpha;
        // A cutoff on a mipmap would thin out fine shapes, or fill fine holes.
        let area = match alpha.mode {
            AlphaMode::Mask { .. } => 0.0,
            _ => area,
        };
        let texel = self.value(&self.maps(at).alpha, at, area);
        let of_vertices = self.model.shading[at.triangle]
            .alphas
            .map(|alphas| mix(alphas.map(f32::from), at.weights) / 255.0);
        let product = alpha.factor * texel.unwrap_or(1.0) * of_vertices.unwrap_or(1.0);
        alpha.mode.coverage(product)
    }

    /// The colour in linear light, averaged over about this much of the model's area.
    pub fn albedo(&self, at: &Nearest, area: f32) -> Vec3A {
        let shading = &self.model.shading[at.triangle];
        let maps = self.maps(at);
        let mut texel = self.sample(&maps.albedo, at, area).unwrap_or(Vec4::ONE);
        if maps.is_premultiplied && texel.w > 0.0 {
            texel /= texel.w;
        }
        let vertex_color = shading
            .colors
            .map_or(Vec3A::ONE, |colors| mix(colors, at.weights).into());
        let tint = Vec3A::from(self.model.tint(at.triangle)) * vertex_color;
        tint * Vec3A::from_vec4(texel)
    }

    /// The shading normal, tilted by the model's own normal map if it has one.
    pub fn normal(&self, at: &Nearest, area: f32) -> Vec3A {
        let normal = Vec3A::from(mix(self.normals[at.triangle], at.weights)).normalize_or_zero();
        // Some files' normals face against their triangles.
        let facing = self.face_normals[at.triangle].dot(normal.as_dvec3());
        let side = facing.signum() as f32;
        self.mapped_normal(at, area, side).unwrap_or(normal * side)
    }

    /// `None` if there is no normal map. `side` is -1 if the triangle's normals are to be reversed.
    fn mapped_normal(&self, at: &Nearest, area: f32, side: f32) -> Option<Vec3A> {
        let sampler = &self.maps(at).normal;
        let strength = sampler.as_ref()?.map.strength;
        let local = 2.0 * Vec3A::from_vec4(self.sample(sampler, at, area)?) - 1.0;
        // The bitangent is made from the normal, so it is reversed with it.
        let scale = Vec3A::new(strength, strength * side, side);
        (self.frames[at.triangle].at(at.weights) * (local * scale)).try_normalize()
    }

    /// Occlusion, roughness and metal.
    pub fn orm(&self, at: &Nearest, area: f32) -> Vec3A {
        let samplers = self.maps(at).orm.each_ref();
        let values = samplers.map(|sampler| self.value(sampler, at, area));
        self.model.material(at.triangle).orm(values)
    }

    fn maps(&self, at: &Nearest) -> &Maps {
        &self.maps[self.model.shading[at.triangle].material as usize]
    }

    /// The one channel that a map uses.
    fn value(&self, sampler: &Option<Sampler>, at: &Nearest, area: f32) -> Option<f32> {
        let channel = sampler.as_ref()?.map.channel;
        Some(self.sample(sampler, at, area)?[channel])
    }

    /// Samples the mip level that suits this much of the model's area. `None` if there is no map, or
    /// the triangle has no UVs for it.
    fn sample(&self, sampler: &Option<Sampler>, at: &Nearest, area: f32) -> Option<Vec4> {
        let sampler = sampler.as_ref()?;
        let uvs @ [a, b, c] = self.model.uvs_in_set(at.triangle, sampler.map.uv_set)?;
        let density =
            (b - a).perp_dot(c - a).abs() / self.face_normals[at.triangle].length() as f32;
        Some(sampler.sample_rgba(mix(uvs, at.weights), sampler.level_for(area * density)))
    }
}

/// Whether any of a model can be seen through. Exporters often ask for blending where every alpha is 1.
pub(super) fn is_see_through(model: &Surface) -> bool {
    let lowest_texel = |map: &Map| {
        let values = map.texture.pixels().iter().map(|texel| texel[map.channel]);
        values.min().unwrap_or(u8::MAX)
    };
    let mut lowest_vertex = vec![u8::MAX; model.materials.len()];
    for shading in &model.shading {
        let lowest = &mut lowest_vertex[shading.material as usize];
        *lowest = shading.alphas.into_iter().flatten().fold(*lowest, u8::min);
    }
    model.used_material_numbers().into_iter().any(|number| {
        let alpha = &model.materials[number as usize].alpha;
        if alpha.mode == AlphaMode::Opaque {
            return false;
        }
        let texel = f32::from(alpha.map.as_ref().map_or(u8::MAX, lowest_texel)) / 255.0;
        let vertex = f32::from(lowest_vertex[number as usize]) / 255.0;
        alpha.mode.coverage(alpha.factor * texel * vertex) < 1.0
    })
}

/// Whether any image lies on a model.
pub(super) fn has_texture(model: &Surface) -> bool {
    let has_map = |material: &SurfaceMaterial| {
        let maps = [&material.albedo, &material.normal].into_iter();
        maps.chain(material.orm_maps()).any(Option::is_some)
    };
    model.has_uvs() && model.used_materials().any(has_map)
}
