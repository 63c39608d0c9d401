//! A game's loop at 90 Hz: a sustained force, collision groups, a cut through one body, and the events of it all.

use tetskin::glam::{DAffine3, DVec3};
use tetskin::mesh::BoxBuilder;
use tetskin::{Blade, Body, CollisionGroups, CutMode, EventKind, Material, World};

const RATE: u32 = 90;
const DEBRIS: u32 = 1 << 1;

fn block_at(x: f64) -> tetskin::Result<Body> {
    let mut mesh = BoxBuilder::new([0.1; 3]).cells([4; 3]).build()?;
    mesh.transform(DAffine3::from_translation(DVec3::new(x, 0.1, 0.0)))?;
    Body::new(mesh, Material::new(2e5, 0.4, 1000.0))
}

fn main() -> tetskin::Result<()> {
    let mut world = World::default();
    world.configure(|settings| settings.time_step = 1.0 / f64::from(RATE))?;
    let pushed = world.add(block_at(0.0)?);
    let target = world.add(block_at(0.2)?);

    // The target's pieces will meet everything except each other.
    let debris = CollisionGroups::new(DEBRIS, !DEBRIS);
    world.body_mut(target).set_collision_groups(debris);

    // Friction holds about 5 N of this back.
    let push = world
        .body_mut(pushed)
        .add_force(DVec3::ZERO, f64::INFINITY, DVec3::X * 7.0);

    // This level blade passes through both blocks, and cuts only the target.
    let before = [[-1.0, 0.06, -1.0], [-1.0, 0.06, 1.0]];
    let after = [[1.0, 0.06, -1.0], [1.0, 0.06, 1.0]];
    let blade = Blade::sweep(before, after);

    for frame in 0..4 * RATE {
        if frame == RATE / 2 {
            world.body_mut(pushed).remove_force(push);
        }
        if frame == 2 * RATE {
            world.cut_where(&blade, CutMode::Exact, |id| id == target);
        }
        world.step();
        for event in world.events() {
            println!(
                "frame {:3}, body {}: {}",
                event.frame,
                event.body.to_bits(),
                describe(&event.kind)
            );
        }
    }
    Ok(())
}

fn describe(kind: &EventKind) -> String {
    match kind {
        EventKind::Cut(changes) => format!("cut, exposing {} faces", changes.faces_exposed.len()),
        EventKind::Contact(contact) => format!(
            "met {:?} with {:.3} N s",
            contact.other,
            contact.impulse.length()
        ),
        other => format!("{other:?}"),
    }
}
