//! The attributes of the few faces that have any: most are buried, and have nothing to say.

use super::FaceId;
use super::attributes::FaceData;

const ABSENT: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct FaceTable {
    /// Each face's place in `entries`.
    places: Vec<u32>,
    entries: Vec<(FaceId, FaceData)>,
}

impl FaceTable {
    pub fn get(&self, face: FaceId) -> Option<&FaceData> {
        Some(
            &self
                .entries
                .get(*self.places.get(face.index())? as usize)?
                .1,
        )
    }

    pub fn get_or_default(&mut self, face: FaceId) -> &mut FaceData {
        self.places
            .resize(self.places.len().max(face.index() + 1), ABSENT);
        if self.places[face.index()] == ABSENT {
            self.places[face.index()] = self.entries.len() as u32;
            self.entries.push((face, FaceData::default()));
        }
        &mut self.entries[self.places[face.index()] as usize].1
    }

    pub fn remove(&mut self, face: FaceId) -> Option<FaceData> {
        self.get(face)?;
        let place = std::mem::replace(&mut self.places[face.index()], ABSENT);
        let (_, data) = self.entries.swap_remove(place as usize);
        if let Some((moved, _)) = self.entries.get(place as usize) {
            self.places[moved.index()] = place;
        }
        Some(data)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FaceId, &FaceData)> {
        self.entries.iter().map(|(face, data)| (*face, data))
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.places[..]) + size_of_val(&self.entries[..])
    }
}
