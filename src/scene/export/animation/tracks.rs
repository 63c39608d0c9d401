//! A reel as tracks: for each piece, a rigid motion, and morph targets for what that leaves.
//!
//! A piece that a cut leaves alone keeps its track from one segment to the next.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::cast::Shape;
use super::earlier::{EarlierShape, Lookup};
use super::modes::{Deformation, modes_of};
use super::reel::{Frame, Reel, Segment};
use crate::error::{Error, Result};
use crate::io::{Mode, Numbering, Record, Spool, bits};
use crate::mesh::rigid_fit::{Correspondence, rigid_fit};
use crate::progress::Progress;

/// As a share of the body's longest side: how far from the simulation a point may be.
const TOLERANCE: f64 = 0.0045;
/// The share of that in frames that are looked up, where errors would open a seam ahead of the blade.
const SEAM_STRICTNESS: f64 = 0.5;
/// The most positions of one actor that wait in memory. A track that would take more is ended, and another begun.
const MAX_POSITIONS: usize = 20_000_000;
/// The most frames in a track. Its time grows with their number times that of its targets.
const MAX_FRAMES: usize = 1200;

/// Some of a shape's triangles, which are joined.
#[derive(Clone)]
pub(super) struct Piece {
    pub shape: Arc<Shape>,
    pub triangles: Vec<usize>,
    /// For each of those, its corners' places among the piece's own points.
    pub corners: Vec<[u32; 3]>,
    /// The shape's number for each of those points.
    points: Vec<u32>,
    /// Pieces that have the same triangles in the rest shape have the same.
    fingerprint: u64,
}

/// One piece through a run of frames.
pub(super) struct Track {
    pub piece: Piece,
    /// The mean of its points, as its shape has them. Its placements and its modes are measured from there.
    pub center: DVec3,
    /// The number of its first frame. The others follow on.
    pub first_frame: usize,
    pub placements: Vec<DAffine3>,
    pub modes: Vec<Mode>,
}

struct OpenTrack {
    track: Track,
    /// Its points as its shape has them, measured from the centre.
    base: Vec<DVec3>,
    deformations: Vec<Deformation>,
}

/// Reads a run's frames back.
pub(super) struct Playback<'a> {
    pub spool: &'a mut Spool,
    /// For errors.
    pub path: &'a Path,
    pub progress: &'a Progress,
    pub frames_done: usize,
    /// The share of the progress that each frame is.
    pub frame_share: f32,
}

impl Playback<'_> {
    pub fn tracks_of(&mut self, reel: &Reel) -> Result<Vec<Track>> {
        let mut tracks = Vec::new();
        let mut open: Vec<OpenTrack> = Vec::new();
        for segment in &reel.segments {
            let pieces = Piece::all_of(&segment.shape);
            let most_frames =
                (MAX_POSITIONS / segment.shape.rest.len().max(1)).clamp(1, MAX_FRAMES);
            let mut lookups = Lookups::default();
            for frames in segment.frames.chunks(most_frames) {
                let mut earlier = std::mem::take(&mut open);
                for piece in &pieces {
                    let goes_on = |open: &OpenTrack| open.can_take(piece, frames, most_frames);
                    open.push(match earlier.iter().position(goes_on) {
                        Some(place) => earlier.swap_remove(place),
                        None => OpenTrack::new(piece.clone(), frames[0].number),
                    });
                }
                self.close(earlier, &mut tracks)?;
                for frame in frames {
                    let points = self.points_in(frame, segment, reel.size, &mut lookups)?;
                    let is_looked_up = frame.shape < segment.earlier.len();
                    let tolerance =
                        TOLERANCE * reel.size * if is_looked_up { SEAM_STRICTNESS } else { 1.0 };
                    for (open, piece) in open.iter_mut().zip(&pieces) {
                        open.add(
                            piece.points.iter().map(|&point| points[point as usize]),
                            frame,
                            tolerance,
                        );
                    }
                    self.frames_done += 1;
                    self.progress
                        .reach(self.frames_done as f32 * self.frame_share)?;
                }
            }
        }
        self.close(open, &mut tracks)?;
        tracks.sort_by_key(|track| track.first_frame);
        Ok(tracks)
    }

    fn close(&self, ended: Vec<OpenTrack>, tracks: &mut Vec<Track>) -> Result<()> {
        for open in ended {
            tracks.push(Track {
                modes: modes_of(open.deformations, self.progress)?,
                ..open.track
            });
        }
        Ok(())
    }

    /// Where the points of a segment's shape were in one of its frames.
    fn points_in(
        &mut self,
        frame: &Frame,
        segment: &Segment,
        size: f64,
        lookups: &mut Lookups,
    ) -> Result<Vec<Vec3>> {
        let positions = bytemuck::pod_collect_to_vec(&self.read(frame.positions)?);
        let Some(&record) = segment.earlier.get(frame.shape) else {
            return Ok(positions);
        };
        if lookups.shape != Some(record) {
            let earlier: EarlierShape =
                postcard::from_bytes(&self.read(record)?).map_err(Error::invalid)?;
            lookups.points = earlier.look_up(&segment.shape, size)?;
            lookups.shape = Some(record);
        }
        Ok(lookups
            .points
            .iter()
            .map(|lookup| lookup.of(&positions))
            .collect())
    }

    fn read(&mut self, record: Record) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.spool.read(record, &mut bytes);
        read.map_err(|cause| Error::io_failure(self.path, "write", cause))?;
        Ok(bytes)
    }
}

/// Those for the earlier shape that was last needed.
#[derive(Default)]
struct Lookups {
    shape: Option<Record>,
    points: Vec<Lookup>,
}

impl Piece {
    pub fn all_of(shape: &Arc<Shape>) -> Vec<Self> {
        let mut by_piece = BTreeMap::<_, Vec<_>>::new();
        for (triangle, &piece) in shape.skin.pieces.iter().enumerate() {
            by_piece.entry(piece).or_default().push(triangle);
        }
        by_piece
            .into_values()
            .map(|triangles| Self::new(shape, triangles))
            .collect()
    }

    fn new(shape: &Arc<Shape>, triangles: Vec<usize>) -> Self {
        let mut numbering = Numbering::default();
        let mut points = Vec::new();
        let mut hasher = DefaultHasher::new();
        let mut own_number = |point: u32| {
            let (number, is_new) = numbering.number(point);
            if is_new {
                points.push(point);
            }
            (number, bits(shape.rest[point as usize])).hash(&mut hasher);
            number
        };
        let corners = triangles
            .iter()
            .map(|&each| shape.skin.points[each].map(&mut own_number));
        Self {
            shape: shape.clone(),
            corners: corners.collect(),
            triangles,
            points,
            fingerprint: hasher.finish(),
        }
    }
}

impl OpenTrack {
    fn new(piece: Piece, first_frame: usize) -> Self {
        let mut base = vec![DVec3::ZERO; piece.points.len()];
        for (&triangle, corners) in piece.triangles.iter().zip(&piece.corners) {
            for (&point, at) in corners
                .iter()
                .zip(piece.shape.skin.surface.triangles[triangle])
            {
                base[point as usize] = at;
            }
        }
        let center = base.iter().sum::<DVec3>() / base.len() as f64;
        Self {
            base: base.iter().map(|at| at - center).collect(),
            deformations: Vec::new(),
            track: Track {
                piece,
                center,
                first_frame,
                placements: Vec::new(),
                modes: Vec::new(),
            },
        }
    }

    fn can_take(&self, piece: &Piece, frames: &[Frame], most_frames: usize) -> bool {
        let count = self.track.placements.len();
        self.track.piece.fingerprint == piece.fingerprint
            && self.track.first_frame + count == frames[0].number
            && count + frames.len() <= most_frames
    }

    fn add(&mut self, points: impl Iterator<Item = Vec3> + Clone, frame: &Frame, tolerance: f64) {
        let pairs = self
            .base
            .iter()
            .zip(points)
            .map(|(&rest, now)| Correspondence {
                weight: 1.0,
                rest,
                now: now.into(),
            });
        let motion = rigid_fit(pairs.clone());
        let back = motion.inverse();
        let offsets = pairs.map(|pair| (back.transform_point3(pair.now) - pair.rest).as_vec3());
        self.deformations.push(Deformation {
            offsets: offsets.collect(),
            tolerance: tolerance as f32,
        });
        self.track.placements.push(frame.placement * motion);
    }
}

impl Track {
    /// The one track of an actor that only moves as a whole.
    pub fn of_rigid(reel: &Reel) -> Option<Self> {
        let [segment] = &reel.segments[..] else {
            return None;
        };
        let first = segment.frames.first()?;
        let is_rigid = segment.shape.flesh.is_none()
            && segment
                .frames
                .iter()
                .all(|frame| frame.positions == first.positions);
        Some(Self {
            piece: Piece::all_of(&segment.shape).pop().filter(|_| is_rigid)?,
            center: DVec3::ZERO,
            first_frame: first.number,
            placements: segment.frames.iter().map(|frame| frame.placement).collect(),
            modes: Vec::new(),
        })
    }
}
