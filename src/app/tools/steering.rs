//! Recording a hand's moves as keyframes.

use glam::DVec3;

use crate::app::session::Session;
use crate::scene::setup::{Channel, EntryId, Track, rounded};

/// The time between keyframes, in seconds. It is also how far the tool lags behind the hand.
const KEY_INTERVAL: f64 = 0.05;

/// Has a table keep still from the playhead on, so that a hand can take it from there.
pub(in crate::app) fn start_keying(
    session: &mut Session,
    name: &str,
    entry: EntryId,
    channel: Channel,
) {
    let now = session.playhead();
    let time_step = session.time_step();
    session.edit_keys(name, entry, |keys| {
        let mut track = Track::of(keys, channel);
        track
            .keyframes
            .retain(|keyframe| keyframe.frame < now as f64);
        track.set(now as f64, channel.offset_at(keys, now, time_step));
        track.write(keys, channel);
    });
}

/// Before a step: adds a keyframe toward an offset, at no more than a speed, unless one is still to be reached.
pub(in crate::app) fn head_for(
    session: &mut Session,
    name: &str,
    entry: EntryId,
    channel: Channel,
    goal: DVec3,
    speed: f64,
) {
    let now = session.playhead() as f64;
    let frames = session.frames_in(KEY_INTERVAL) as f64;
    let stride = speed * frames * session.time_step();
    let size = match channel {
        Channel::Moving => session.camera.eye.distance(session.camera.target),
        Channel::Turning => 360.0,
    };
    session.edit_keys(name, entry, |keys| {
        let mut track = Track::of(keys, channel);
        let last = track.keyframes.last();
        let from = last.map_or(DVec3::ZERO, |last| last.offset);
        let to = rounded(from + (goal - from).clamp_length_max(stride), size);
        if last.is_none_or(|last| last.frame <= now) && to != rounded(from, size) {
            track.set(now, from);
            track.set(now + frames, to);
            track.write(keys, channel);
        }
    });
}
