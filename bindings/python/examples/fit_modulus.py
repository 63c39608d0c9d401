"""Fits Young's modulus to a tension test of a strip that is 100 x 10 x 10 mm.

Give it a CSV of extension in metres and force in newtons. With none, it fits a curve made from the
formula for a neo-Hookean bar of 30 kPa, with noise.
"""

import sys

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import tetskin

Floats = NDArray[np.float64]

LENGTH = 0.1
WIDTH = 0.01
POISSON = 0.45
MADE_UP_YOUNG = 3e4
FIRST_GUESS = 1e5
FRAMES_TO_MOVE = 10
FRAMES_TO_SETTLE = 20
PLUS_X, MINUS_X = 3, 4


def simulate(young: float, extensions: Floats) -> Floats:
    """The force that holds the strip at each extension."""
    world = tetskin.World(gravity=(0, 0, 0), ground=None)
    mesh = tetskin.TetMesh.box((LENGTH, WIDTH, WIDTH), cells=(30, 3, 3))
    strip = world.add(mesh, young=young, poisson=POISSON, damping=0.5)
    strip.pin(tag=MINUS_X)
    grip = strip.pin(tag=PLUS_X)

    forces = []
    for start, end in zip([0, *extensions], extensions, strict=False):
        for extension in np.linspace(start, end, FRAMES_TO_MOVE):
            grip.move((extension, 0, 0))
            world.step()
        world.step(FRAMES_TO_SETTLE)
        forces.append(-grip.force[0])
    return np.array(forces)


def fit(extensions: Floats, forces: Floats) -> float:
    """The modulus whose curve is nearest. It is sought by its logarithm, which keeps it positive."""

    def residuals(logarithm: Floats) -> Floats:
        return simulate(float(np.exp(logarithm[0])), extensions) - forces

    # A step this long stands clear of the solver's rounding.
    result = least_squares(residuals, [np.log(FIRST_GUESS)], diff_step=1e-3, xtol=1e-4)
    return float(np.exp(result.x[0]))


def made_up_curve() -> tuple[Floats, Floats]:
    extensions = np.linspace(0.001, 0.006, 6)
    stretch = 1 + extensions / LENGTH
    forces = MADE_UP_YOUNG / 3 * (stretch - stretch**-2) * WIDTH**2
    noise = np.random.default_rng(0).normal(1, 0.005, len(forces))
    return extensions, forces * noise


def main() -> None:
    if len(sys.argv) > 1:
        extensions, forces = np.loadtxt(sys.argv[1], delimiter=",", unpack=True)
    else:
        extensions, forces = made_up_curve()
    print(f"Young's modulus: {fit(extensions, forces):.0f} Pa")


if __name__ == "__main__":
    main()
