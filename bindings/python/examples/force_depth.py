"""Presses a probe into liver, beside a stiff lump and over it, and plots force against depth."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import tetskin

HEIGHT = 0.04
PROBE_RADIUS = 0.01
LUMP_X = 0.025
DEPTHS = np.linspace(0, 0.008, 90)


def palpate(world: tetskin.World, x: float) -> NDArray[np.float64]:
    """The upward force on a probe at each depth."""
    top = np.array([x, HEIGHT + PROBE_RADIUS, 0])
    probe = world.add_collider("sphere", radius=PROBE_RADIUS, position=top)
    forces = []
    for depth in DEPTHS:
        probe.move_to(top - [0, depth, 0])
        world.step()
        forces.append(probe.force[1])
    return np.array(forces)


def main() -> None:
    world = tetskin.World(gravity=(0, 0, 0))
    block = tetskin.TetMesh.box((0.1, HEIGHT, 0.06), cells=(15, 6, 9))
    liver = world.add(block, material="liver", center=(0, HEIGHT / 2, 0))
    liver.add_region(shape="sphere", radius=0.012, position=(LUMP_X, 0.022, 0), young=2e5)
    liver.pin(liver.positions[:, 1] < 1e-6)

    for label, x in [("beside the lump", -LUMP_X), ("over the lump", LUMP_X)]:
        forces = palpate(world.copy(), x)
        print(f"{label}: {forces[-1]:.2f} N")
        plt.plot(1000 * DEPTHS, forces, label=label)
    plt.xlabel("Depth (mm)")
    plt.ylabel("Force (N)")
    plt.legend()
    plt.savefig("force_depth.png")


if __name__ == "__main__":
    main()
