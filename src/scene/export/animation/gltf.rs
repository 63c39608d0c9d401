//! A run as a glTF: a node for each actor, and under that one for each of its tracks.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::cast::{ActorId, Cast, Shape};
use super::exposed::ExposedTriangles;
use super::reel::Reel;
use super::tracks::{Playback, Track};
use crate::error::Result;
use crate::io::{FileTransaction, Lens, NodeContent, Shot, ShotMesh, ShotNode, Spool, Welded};
use crate::progress::Progress;
use crate::rig::Transform;
use crate::surface::Surface;
use crate::world::World;

/// The share of the work at the end that finding the tracks is.
const TRACKS_SHARE: f32 = 0.7;
/// A blend of two frames by this share goes on for half a frame past the second.
const HALF_A_FRAME_ON: f64 = 1.5;

pub(super) struct GltfRun {
    spool: Spool,
    /// Each frame's time, in seconds.
    times: Vec<f32>,
    actors: BTreeMap<ActorId, RecordedActor>,
    /// For each frame, or one for all.
    camera: Vec<Transform>,
}

struct RecordedActor {
    reel: Reel,
    /// For each frame, a point of its skin. Its node goes with that, so that tracks which are hidden stay within its
    /// bounds. It is the origin for all but a body.
    anchors: Vec<DVec3>,
}

impl GltfRun {
    pub fn start(path: &Path) -> io::Result<Self> {
        Ok(Self {
            spool: Spool::beside(path)?,
            times: Vec::new(),
            actors: BTreeMap::new(),
            camera: Vec::new(),
        })
    }

    pub fn add(
        &mut self,
        cast: &Cast,
        world: &World,
        camera: Option<DAffine3>,
        seconds: f64,
    ) -> io::Result<()> {
        let number = self.times.len();
        self.times.push(seconds as f32);
        if let Some(placement) = camera {
            self.camera.resize(number + 1, Transform::of(placement));
        }
        for (&id, actor) in &cast.actors {
            let recorded = self.actors.entry(id).or_insert_with(|| RecordedActor {
                reel: Reel::new(actor),
                anchors: Vec::new(),
            });
            let body = match id {
                ActorId::Body(body) => world.get(body),
                _ => None,
            };
            let anchor = body
                .and(actor.corners.first())
                .map(|corner| corner.position.into());
            recorded
                .anchors
                .resize(number + 1, anchor.unwrap_or_default());
            recorded
                .reel
                .add(actor, body, number, seconds, &mut self.spool)?;
        }
        Ok(())
    }

    /// `fixed_camera` is for a scene that had none of its own.
    pub fn stage(
        mut self,
        path: &Path,
        lens: Lens,
        fixed_camera: Option<DAffine3>,
        transaction: &mut FileTransaction,
        progress: &Progress,
    ) -> Result<()> {
        self.camera.extend(fixed_camera.map(Transform::of));
        let mut playback = Playback {
            spool: &mut self.spool,
            path,
            progress,
            frames_done: 0,
            frame_share: TRACKS_SHARE / (self.times.len() * self.actors.len()).max(1) as f32,
        };
        let mut builder = ShotBuilder::new(&self.times);
        for actor in self.actors.values() {
            let tracks = match Track::of_rigid(&actor.reel) {
                Some(track) => vec![track],
                None => playback.tracks_of(&actor.reel)?,
            };
            builder.add_actor(actor, tracks);
        }
        builder.shot.nodes.push(ShotNode {
            name: "Camera".to_owned(),
            parent: None,
            times: self.times[..self.camera.len()].to_vec(),
            transforms: self.camera,
            content: NodeContent::Camera(lens),
        });

        if let Some(interior) = builder.exposed.bake()? {
            interior.paint(&mut builder.surface, builder.atlas_places.into_iter());
        }
        progress.reach(TRACKS_SHARE.midpoint(1.0))?;
        let model = Welded::new(&builder.surface, builder.points, Vec::new());
        builder.shot.stage(&model, path, transaction, progress)
    }
}

struct ShotBuilder<'a> {
    times: &'a [f32],
    shot: Shot,
    /// The triangles of all the tracks, each about its own centre, and the numbers of their corners.
    surface: Surface,
    points: Vec<[u32; 3]>,
    next_point: u32,
    exposed: ExposedTriangles,
    /// The surface's triangles that cuts exposed, each with its place in the atlas.
    atlas_places: Vec<(usize, u32)>,
}

/// What the tracks of one shape share.
struct AddedShape {
    shape: Arc<Shape>,
    first_material: u32,
    atlas_places: Vec<u32>,
}

impl<'a> ShotBuilder<'a> {
    fn new(times: &'a [f32]) -> Self {
        Self {
            times,
            shot: Shot::default(),
            surface: Surface::empty(),
            points: Vec::new(),
            next_point: 0,
            exposed: ExposedTriangles::default(),
            atlas_places: Vec::new(),
        }
    }

    fn add_actor(&mut self, actor: &RecordedActor, tracks: Vec<Track>) {
        let parent = self.shot.nodes.len();
        let at_anchor = |&translation: &DVec3| Transform {
            translation,
            ..Transform::IDENTITY
        };
        self.shot.nodes.push(ShotNode {
            name: actor.reel.name.clone(),
            parent: None,
            times: self.times[..actor.anchors.len()].to_vec(),
            transforms: actor.anchors.iter().map(at_anchor).collect(),
            content: NodeContent::Nothing,
        });

        let mut last: Option<AddedShape> = None;
        for (number, track) in tracks.into_iter().enumerate() {
            let shape = &track.piece.shape;
            last.take_if(|last| !Arc::ptr_eq(&last.shape, shape));
            let added = last.get_or_insert_with(|| self.add_shape(parent, shape));
            let (times, transforms) = self.keys_of(&track, &actor.anchors);
            let mesh = self.add_mesh(track, added);
            self.shot.nodes.push(ShotNode {
                name: format!("{}_piece{number}", actor.reel.name),
                parent: Some(parent),
                times,
                transforms,
                content: NodeContent::Mesh(mesh),
            });
        }
    }

    fn add_shape(&mut self, actor: usize, shape: &Arc<Shape>) -> AddedShape {
        let own = &shape.skin.surface.materials;
        let all = &mut self.surface.materials;
        let known = all.windows(own.len()).position(|run| run == own);
        let first_material = known.unwrap_or_else(|| {
            all.extend_from_slice(own);
            all.len() - own.len()
        });
        AddedShape {
            shape: shape.clone(),
            first_material: first_material as u32,
            atlas_places: self.exposed.add(actor, shape),
        }
    }

    fn add_mesh(&mut self, track: Track, added: &AddedShape) -> ShotMesh {
        let piece = &track.piece;
        let first = self.surface.triangles.len();
        self.surface.append(
            &piece.shape.skin.surface,
            piece.triangles.iter().copied(),
            added.first_material,
        );
        self.surface
            .transform_from(first, DAffine3::from_translation(-track.center));
        for (triangle, own) in (first..).zip(&piece.triangles) {
            let exposed = own.checked_sub(piece.shape.first_exposed());
            self.atlas_places
                .extend(exposed.map(|exposed| (triangle, added.atlas_places[exposed])));
        }
        let first_point = self.next_point;
        let numbered = piece
            .corners
            .iter()
            .map(|corners| corners.map(|point| first_point + point));
        self.points.extend(numbered);
        self.next_point += piece
            .corners
            .as_flattened()
            .iter()
            .max()
            .map_or(0, |last| last + 1);

        ShotMesh {
            triangles: (first..self.surface.triangles.len()).collect(),
            first_point,
            times: self.times[track.first_frame..][..track.placements.len()].to_vec(),
            modes: track.modes,
        }
    }

    /// The times and the transforms of a track's node. It appears and vanishes half way between two frames.
    fn keys_of(&self, track: &Track, anchors: &[DVec3]) -> (Vec<f32>, Vec<Transform>) {
        let first = track.first_frame;
        let last = first + track.placements.len() - 1;
        let anchor_at = |frame: usize| anchors[frame.min(anchors.len() - 1)];
        let placement_at =
            |frame: usize| Transform::of(track.placements[frame.clamp(first, last) - first]);
        // The motion of the frame before is carried on to the moment of the change.
        let half_way = |inner: usize, edge: usize, outer: usize| {
            let from = placement_at(inner);
            let to = placement_at(edge);
            let translation = from.translation.lerp(to.translation, HALF_A_FRAME_ON);
            let transform = Transform {
                translation: translation - anchor_at(edge).midpoint(anchor_at(outer)),
                rotation: from
                    .rotation
                    .slerp(to.rotation, HALF_A_FRAME_ON)
                    .normalize(),
                scale: DVec3::ONE,
            };
            (self.times[edge].midpoint(self.times[outer]), transform)
        };
        let hidden = |translation: DVec3, near: Transform| Transform {
            translation,
            scale: DVec3::ZERO,
            ..near
        };

        let mut keys = Vec::new();
        if first > 0 {
            let (time, start) = half_way(first + 1, first, first - 1);
            keys.push((0.0, hidden(DVec3::ZERO, start)));
            if first > 1 {
                keys.push((self.times[first - 1], hidden(DVec3::ZERO, start)));
            }
            keys.push((time, start));
        }
        for frame in first..=last {
            let mut transform = placement_at(frame);
            transform.translation -= anchor_at(frame);
            transform.scale = DVec3::ONE;
            keys.push((self.times[frame], transform));
        }
        if last + 1 < self.times.len() {
            let (time, end) = half_way(last.saturating_sub(1), last, last + 1);
            keys.push((time, hidden(end.translation, end)));
            keys.push((self.times[last + 1], hidden(DVec3::ZERO, end)));
        }
        keys.into_iter().unzip()
    }
}
