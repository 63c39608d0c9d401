//! The weights of a saved body's skin. The skin's own file has only its rest shape.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::rig::{Influences, Rigging};
use crate::sim::Body;
use crate::surface::Surface;

/// A triangle's corners as its file has them, in the bits of floats. That file has them in another order.
type TriangleKey = [[u32; 3]; 3];

/// The order of these fields is the file's.
#[derive(Deserialize, Serialize)]
pub(in crate::scene) struct StoredSkinWeights {
    influences: Arc<Vec<Influences>>,
    /// Each with the places of its corners' influences.
    triangles: Vec<(TriangleKey, [u32; 3])>,
}

impl StoredSkinWeights {
    /// `None` unless the model has the body's rig.
    pub fn of(model: &Surface, body: &Body) -> Option<Self> {
        let rigging = model.rigging.as_ref()?;
        let (rig, _) = body.bound_rig()?;
        let corners = model.shading.iter().map(|shading| shading.influences);
        Arc::ptr_eq(&rig, &rigging.rig).then(|| Self {
            influences: rigging.influences.clone(),
            triangles: model.triangles.iter().map(key_of).zip(corners).collect(),
        })
    }

    /// Gives a model the body's rig, if it is still the one that was saved. Any other just follows the tets.
    pub fn restore(self, model: &mut Surface, body: &Body) {
        let Some((rig, placement)) = body.bound_rig() else {
            return;
        };
        let is_sound = |&place: &u32| {
            let influences = self.influences.get(place as usize);
            influences.is_some_and(|influences| rig.can_move(influences))
        };
        let by_key: FxHashMap<_, _> = self.triangles.into_iter().collect();
        let corners_of = |triangle| {
            by_key
                .get(&key_of(triangle))
                .filter(|all| all.iter().all(is_sound))
        };
        let Some(corners) = model
            .triangles
            .iter()
            .map(corners_of)
            .collect::<Option<Vec<_>>>()
        else {
            return;
        };
        for (shading, &corners) in model.shading.iter_mut().zip(corners) {
            shading.influences = corners;
        }
        model.rigging = Some(Rigging {
            rig,
            influences: self.influences,
            placement,
        });
    }
}

fn key_of(triangle: &[DVec3; 3]) -> TriangleKey {
    // Adding 0 turns -0 into 0.
    triangle.map(|corner| (corner.as_vec3() + 0.0).to_array().map(f32::to_bits))
}
