"""The plain data that calls give. None of it changes with the world that it came from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetskin._tetskin import Body, Handle


@dataclass(frozen=True, eq=False)
class Skin:
    """A body's surface, with a row for each vertex. Vertices are apart along seams and creases.

    Attributes:
        positions: (n, 3).
        normals: (n, 3), of unit length.
        tangents: (n, 4): the way that u grows, and the sign that makes normal x tangent that of v.
        uvs: (n, 2). (0, 0) is the image's lower left corner.
        colors: (n, 4): linear RGBA, to multiply the texture.
        rest: (n, 3): where it is in the rest shape.
        depths: (n,): how far it is below the uncut skin.
        triangles: (m, 3): rows of the vertices, anticlockwise from outside.
        exposed: (m,): whether a cut exposed the triangle.
    """

    positions: NDArray[np.float32]
    normals: NDArray[np.float32]
    tangents: NDArray[np.float32]
    uvs: NDArray[np.float32]
    colors: NDArray[np.float32]
    rest: NDArray[np.float32]
    depths: NDArray[np.float32]
    triangles: NDArray[np.uint32]
    exposed: NDArray[np.bool_]

    def __repr__(self) -> str:
        return f"<Skin vertices={len(self.positions)} triangles={len(self.triangles)}>"


@dataclass(frozen=True, eq=False)
class Changes:
    """What an edit did to a body's particles, for carrying values of your own through it.

    Take the rows in order, since a particle may be a parent of a later one.

    Attributes:
        placed: (n,): the particles that were made or moved.
        parents: (n, 4): the particles that each lies among.
        weights: (n, 4): their shares, which sum to 1.
        removed: The particles that are gone.
    """

    placed: NDArray[np.int64]
    parents: NDArray[np.int64]
    weights: NDArray[np.float64]
    removed: NDArray[np.int64]

    def __repr__(self) -> str:
        return f"<Changes placed={len(self.placed)} removed={len(self.removed)}>"


@dataclass(frozen=True, eq=False)
class Event:
    """Something that happened to a body. What its kind does not have is None.

    Attributes:
        kind: "cut", "tear", "tets_removed", "remeshed", "replaced", "new_piece", "crumbs",
            "fell_asleep", "woke", "contact" or "tie_parted".
        frame: That of the step that it happened in, or just before.
        body: It may have been removed since.
        changes: Of the first four kinds.
        particle: One in the piece that was freed, fell asleep, woke or touched.
        other: The tie that parted, or what was touched. The floor is None.
        point: The middle of a contact.
        impulse: Of a contact, on the piece, in newton seconds.
    """

    kind: str
    frame: int
    body: Body
    changes: Changes | None = None
    particle: int | None = None
    other: Handle | None = None
    point: NDArray[np.float64] | None = None
    impulse: NDArray[np.float64] | None = None


@dataclass(frozen=True, eq=False)
class Hit:
    """Where a ray first meets a body."""

    body: Body
    distance: float
    point: NDArray[np.float64]
    normal: NDArray[np.float64]


class Pose(NamedTuple):
    """Where a rig is at one time, for `body.set_pose(*pose)`.

    Attributes:
        joints: (n, 4, 4): each one's transform in the model, times its inverse bind matrix.
        morphs: A weight for each morph target.
    """

    joints: NDArray[np.float64]
    morphs: NDArray[np.float64]
