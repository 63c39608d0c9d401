from pathlib import Path

import pytest

import tetskin


@pytest.fixture
def root():
    return Path(__file__).parents[3]


@pytest.fixture
def world():
    return tetskin.World()


@pytest.fixture
def block(world):
    """A cube of 1 kg and 10 cm on the floor."""
    return world.add(tetskin.TetMesh.box([0.1] * 3, cells=[4] * 3), center=(0, 0.05, 0))


@pytest.fixture
def sweep():
    """Down through the plane x = 0.01."""
    return [(0.01, 1, -1), (0.01, 1, 1)], [(0.01, -1, -1), (0.01, -1, 1)]
