"""A real-time softbody simulator that you can cut.

Units are metres, kilograms, seconds and degrees, and Y is up. Keyword arguments are spelled as a
scene file's keys are. Bad input raises `Error`, and what is ignored gives an `InputWarning`.

>>> import tetskin
>>> world = tetskin.World()
>>> jelly = world.add("builtin:cube", size=0.2, center=(0, 0.1, 0), material="jelly")
>>> cut = world.cut([(0.01, 1, -1), (0.01, 1, 1)], [(0.01, -1, -1), (0.01, -1, 1)])
>>> world.step(10)
>>> jelly.piece_count
2
"""

from tetskin._records import Changes, Event, Hit, Pose, Skin
from tetskin._tetskin import (
    Baked,
    Body,
    Collider,
    Cut,
    Error,
    Force,
    Grab,
    Handle,
    InputWarning,
    Noise,
    Pin,
    Recording,
    Region,
    Rig,
    Ring,
    Scene,
    Surface,
    TetMesh,
    Tie,
    World,
    __version__,
    bake,
    load_surface,
    load_tets,
    tetrahedralize,
)

__all__ = [
    "Baked",
    "Body",
    "Changes",
    "Collider",
    "Cut",
    "Error",
    "Event",
    "Force",
    "Grab",
    "Handle",
    "Hit",
    "InputWarning",
    "Noise",
    "Pin",
    "Pose",
    "Recording",
    "Region",
    "Rig",
    "Ring",
    "Scene",
    "Skin",
    "Surface",
    "TetMesh",
    "Tie",
    "World",
    "__version__",
    "bake",
    "load_surface",
    "load_tets",
    "tetrahedralize",
]
