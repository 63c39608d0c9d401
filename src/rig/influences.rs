//! What moves one point: its joints, and its offsets in morph targets.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Influences {
    /// Once it is [normalised](Self::normalized), the heaviest is first, and the weights add up to 1.
    pub joints: SmallVec<[JointWeight; 4]>,
    /// They are in the order of the targets.
    pub morphs: Vec<MorphOffset>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct JointWeight {
    pub joint: u32,
    pub weight: f32,
}

/// How far a morph target at a weight of 1 moves a point, before the joints do.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct MorphOffset {
    pub morph: u32,
    pub offset: Vec3,
}

impl Influences {
    /// Those of a point that only one joint moves.
    pub fn of_joint(joint: u32) -> Self {
        let mut influences = Self::default();
        influences.add_joint(joint, 1.0);
        influences
    }

    /// A weighted mean, with no more than so many joints. The shares must add up to 1.
    pub fn blend<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>, most_joints: usize) -> Self {
        let mut sum = Self::default();
        for (part, share) in parts {
            sum.add(part, share);
        }
        sum.normalized(most_joints)
    }

    pub fn add(&mut self, other: &Self, share: f32) {
        for &JointWeight { joint, weight } in &other.joints {
            self.add_joint(joint, weight * share);
        }
        for &MorphOffset { morph, offset } in &other.morphs {
            self.add_morph(morph, offset * share);
        }
    }

    /// A weight that is not above 0, or is not finite, is ignored.
    pub fn add_joint(&mut self, joint: u32, weight: f32) {
        if !weight.is_normal() || weight < 0.0 {
            return;
        }
        match self.joints.iter_mut().find(|known| known.joint == joint) {
            Some(known) => known.weight += weight,
            None => self.joints.push(JointWeight { joint, weight }),
        }
    }

    /// An offset that is zero, or is not finite, is ignored.
    pub fn add_morph(&mut self, morph: u32, offset: Vec3) {
        if offset == Vec3::ZERO || !offset.is_finite() {
            return;
        }
        match self
            .morphs
            .binary_search_by_key(&morph, |known| known.morph)
        {
            Ok(place) => self.morphs[place].offset += offset,
            Err(place) => self.morphs.insert(place, MorphOffset { morph, offset }),
        }
    }

    /// With only its heaviest joints, whose weights then add up to 1.
    pub fn normalized(mut self, most_joints: usize) -> Self {
        self.joints.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.joints.truncate(most_joints);
        let total: f32 = self.joints.iter().map(|each| each.weight).sum();
        for each in &mut self.joints {
            each.weight /= total;
        }
        self
    }

    /// The weighted mean of its joints' matrices, as in linear blend skinning.
    #[inline]
    pub fn matrix(&self, joints: &[DAffine3]) -> DAffine3 {
        let mut matrix3 = DMat3::ZERO;
        let mut translation = DVec3::ZERO;
        // Weights in single precision add up to 1 only roughly, which would show far from the origin.
        let mut total = 0.0;
        for each in &self.joints {
            let joint = &joints[each.joint as usize];
            let weight = f64::from(each.weight);
            matrix3 += joint.matrix3 * weight;
            translation += joint.translation * weight;
            total += weight;
        }
        DAffine3::from_mat3_translation(matrix3 * total.recip(), translation * total.recip())
    }

    /// How far the morph targets move it, at these weights.
    #[inline]
    pub fn morph_offset(&self, weights: &[f64]) -> DVec3 {
        let weighted = |each: &MorphOffset| each.offset.as_dvec3() * weights[each.morph as usize];
        self.morphs.iter().map(weighted).sum()
    }

    /// Its offset in one morph target.
    pub fn offset_in(&self, morph: u32) -> Vec3 {
        let place = self.morphs.binary_search_by_key(&morph, |each| each.morph);
        place.map_or(Vec3::ZERO, |place| self.morphs[place].offset)
    }
}
