//! The three ways to cut, and the pieces that each leaves.

use tetskin::mesh::EllipsoidBuilder;
use tetskin::{Blade, Body, CutMode, Material, World};

fn main() -> tetskin::Result<()> {
    // An edge along Z comes down through x = 0.03.
    let edge_before = [[0.03, 1.0, -1.0], [0.03, 1.0, 1.0]];
    let edge_after = [[0.03, -1.0, -1.0], [0.03, -1.0, 1.0]];
    let blade = Blade::sweep(edge_before, edge_after);

    for mode in [CutMode::Exact, CutMode::Split, CutMode::Remove] {
        let mesh = EllipsoidBuilder::new([0.1; 3]).build()?;
        let mut world = World::default();
        let ball = world.add(Body::new(mesh, Material::default())?);
        world.cut(&blade, mode);

        println!("{mode:?} leaves {:.3} kg:", world.body(ball).mass());
        for piece in world.body(ball).pieces() {
            println!(
                "  {:5} tets, {:.3} kg, at {:.3}",
                piece.tets.len(),
                piece.mass,
                piece.center
            );
        }
    }
    Ok(())
}
