//! Keeps drags whole when frames are slow.
//!
//! egui finds what was pressed from where the pointer is at the end of a frame. If the pointer had
//! moved on by then, a handle or a slider would be missed, and a later key would change the tool
//! too early. So button events are given frames of their own.

use eframe::egui::Event;

#[derive(Default)]
pub(super) struct InputQueue {
    waiting: Vec<Event>,
}

impl InputQueue {
    /// Queues a frame's events, and leaves in `events` only those that are due now. Says whether
    /// others are waiting for the next frame.
    pub fn release_due(&mut self, events: &mut Vec<Event>) -> bool {
        self.waiting.append(events);
        let first = |is_kind: fn(&Event) -> bool| {
            self.waiting
                .iter()
                .position(is_kind)
                .unwrap_or(self.waiting.len())
        };
        let first_button = first(|event| matches!(event, Event::PointerButton { .. }));
        let first_other =
            first(|event| matches!(event, Event::PointerMoved(_) | Event::Key { .. }));
        // A frame gets either the buttons up to the next move or key, or the reverse.
        events.extend(self.waiting.drain(..first_button.max(first_other)));
        !self.waiting.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{Context, Id, PointerButton, RawInput, Rect, Sense, Vec2, pos2, vec2};

    use super::*;

    #[test]
    fn a_drag_that_falls_within_one_frame_moves_its_handle_all_the_way() {
        let from = pos2(50.0, 50.0);
        let to = pos2(50.0, 140.0);
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        let drag = vec![
            Event::PointerMoved(from),
            button(from, true),
            Event::PointerMoved(to),
            button(to, false),
        ];
        let ctx = Context::default();
        let mut queue = InputQueue::default();
        let mut moved = Vec2::ZERO;
        for mut events in [
            vec![Event::PointerMoved(pos2(5.0, 5.0))],
            drag,
            vec![],
            vec![],
            vec![],
        ] {
            queue.release_due(&mut events);
            let mut output = ctx.run_ui(
                RawInput {
                    events,
                    ..RawInput::default()
                },
                |ui| {
                    let handle = Rect::from_center_size(from, Vec2::splat(20.0));
                    moved += ui
                        .interact(handle, Id::unique("handle"), Sense::DRAG)
                        .drag_delta();
                },
            );
            output.textures_delta.clear();
        }
        assert_eq!(moved, vec2(0.0, 90.0));
        assert!(queue.waiting.is_empty());
    }
}
