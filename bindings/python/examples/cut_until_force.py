"""Feeds a blade down through soft flesh, and stops when it feels the tough core."""

import tetskin

HEIGHT = 0.06
CORE_TOP = 0.025
FEED = 0.0003
FORCE_LIMIT = 9.0
MINUS_Y = 6


def edge_at(height: float) -> list[tuple[float, float, float]]:
    return [(0.001, height, -0.1), (0.001, height, 0.1)]


def main() -> None:
    world = tetskin.World(gravity=(0, 0, 0))
    block = tetskin.TetMesh.box((0.06, HEIGHT, 0.03), cells=(10, 10, 5))
    flesh = world.add(block, center=(0, HEIGHT / 2, 0), young=3e5, toughness=100)
    flesh.add_region(shape="box", size=(0.1, 2 * CORE_TOP, 0.1), toughness=2000)
    flesh.pin(tag=MINUS_Y)

    height = HEIGHT + FEED
    while world.blade_force[1] < FORCE_LIMIT and height > 0:
        world.cut(edge_at(height), edge_at(height - FEED), finished=False)
        world.step()
        height -= FEED

    print(f"Stopped {1000 * height:.1f} mm up, at {world.blade_force[1]:.1f} N")
    world.export("incised.glb")


if __name__ == "__main__":
    main()
