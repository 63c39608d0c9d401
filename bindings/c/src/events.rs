//! What happened in the last step.

use std::mem::MaybeUninit;

use tetskin::{ContactPartner, Event, EventKind, Item};

use crate::pointers::{TetskinVec3, required};
use crate::registry::{State, TetskinItem, TetskinScene, peek};
use crate::status::{TetskinStatus, guard};

/// What an event is. Later versions may add to these.
#[repr(C)]
pub enum TetskinEventKind {
    /// One that this interface has no name for.
    Other = 0,
    Cut = 1,
    Tear = 2,
    /// The cut or the tear before it freed the piece with `particle`.
    NewPiece = 3,
    /// The piece with `particle` fell asleep.
    FellAsleep = 4,
    Woke = 5,
    /// The piece with `particle` began to press on `other`, which is 0 for the floor.
    Contact = 6,
    /// The tie `other` broke or was cut.
    TieParted = 7,
}

/// Something that happened to a body. What its kind does not have is zero.
#[repr(C)]
pub struct TetskinEvent {
    pub kind: TetskinEventKind,
    pub particle: u32,
    pub frame: u64,
    pub body: TetskinItem,
    pub other: TetskinItem,
    /// Of a contact.
    pub point: TetskinVec3,
    /// Of a contact, on the piece, in newton seconds.
    pub impulse: TetskinVec3,
}

impl TetskinEvent {
    fn of(event: &Event, state: &mut State) -> Self {
        let (kind, particle) = match event.kind {
            EventKind::Cut(_) => (TetskinEventKind::Cut, None),
            EventKind::Tear(_) => (TetskinEventKind::Tear, None),
            EventKind::NewPiece(particle) => (TetskinEventKind::NewPiece, Some(particle)),
            EventKind::FellAsleep(particle) => (TetskinEventKind::FellAsleep, Some(particle)),
            EventKind::Woke(particle) => (TetskinEventKind::Woke, Some(particle)),
            EventKind::Contact(contact) => (TetskinEventKind::Contact, Some(contact.piece)),
            EventKind::TieParted(_) => (TetskinEventKind::TieParted, None),
            _ => (TetskinEventKind::Other, None),
        };
        let mut told = Self {
            kind,
            particle: particle.map_or(0, |particle| particle.index() as u32),
            frame: event.frame,
            body: state.number_of(Item::Body(event.body)),
            other: 0,
            point: TetskinVec3::default(),
            impulse: TetskinVec3::default(),
        };
        match event.kind {
            EventKind::TieParted(tie) => told.other = state.number_of(Item::Tie(tie)),
            EventKind::Contact(contact) => {
                told.point = contact.point.into();
                told.impulse = contact.impulse.into();
                told.other = match contact.other {
                    ContactPartner::Collider(id) => state.number_of(Item::Collider(id)),
                    ContactPartner::Piece(id, _) => state.number_of(Item::Body(id)),
                    _ => 0,
                };
            }
            _ => {}
        }
        told
    }
}

/// What happened in the last step or advance, and in the cuts just before it. It is lent until this is next called.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_scene_events(
    scene: *mut TetskinScene,
    events: Option<&mut MaybeUninit<*const TetskinEvent>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> TetskinStatus {
    guard(|| {
        let events = required(events, "events")?;
        let count = required(count, "count")?;
        peek(scene, |state| {
            let happened = state.scene.world.events().to_vec();
            state.events = happened
                .iter()
                .map(|event| TetskinEvent::of(event, state))
                .collect();
            events.write(state.events.as_ptr());
            count.write(state.events.len());
            Ok(())
        })
    })
}
