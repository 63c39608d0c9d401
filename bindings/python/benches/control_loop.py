"""Times a control loop on 10,368 tets, beside `cargo bench --bench control_loop`, which is the same loop.

It then times two worlds on two threads. With RAYON_NUM_THREADS=1 they have one core between them.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import tetskin

FRAMES = 200
RUNS = 7


def start() -> tetskin.World:
    world = tetskin.World(sleep=False)
    world.add(tetskin.TetMesh.box([0.2] * 3, cells=[12] * 3), center=(0, 0.1, 0)).pin(tag=6)
    world.add_collider("sphere", radius=0.03, position=(0, 0.23, 0))
    return world


def run(world: tetskin.World) -> float:
    (body,), (probe,) = world.bodies, world.colliders
    total = 0.0
    for frame in range(FRAMES):
        probe.move_to((0, 0.23 - 1e-4 * frame, 0))
        world.step()
        total += probe.force[1] + body.positions[0, 1]
    return total


def frame_time(worlds: int) -> float:
    """In milliseconds, for a frame of all the worlds."""
    starts = [start() for _ in range(worlds)]
    with ThreadPoolExecutor(worlds) as threads:
        clock = time.perf_counter()
        list(threads.map(run, starts))
        return 1e3 * (time.perf_counter() - clock) / FRAMES


if __name__ == "__main__":
    print(f"one world: {min(frame_time(1) for _ in range(RUNS)):.3f} ms a frame")
    print(f"two worlds: {min(frame_time(2) for _ in range(RUNS)):.3f} ms a frame of both")
