"""Mistakes give clear errors, and spoil nothing."""

import pickle
import random

import numpy as np
import pytest

import tetskin

POINTS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
EDGE = [[0, 0, 0], [0, 0, 1]]
ENDLESS = []
ENDLESS.append(ENDLESS)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda b: tetskin.TetMesh(np.zeros((4, 2)), [[0, 1, 2, 3]]), r"`points`.*\(n, 3\), not \(4, 2\)"),
        (lambda b: tetskin.TetMesh(POINTS, [[0.0, 1, 2, 3]]), "`tets` must hold integers, not float64"),
        (lambda b: tetskin.TetMesh(POINTS, [[0, 1, 2, 4]]), "index 4"),
        (lambda b: tetskin.TetMesh(np.array(POINTS) * 1j, [[0, 1, 2, 3]]), "real numbers, not complex"),
        (lambda b: tetskin.TetMesh([[0, 0, 0], [1]], []), "`points` is not an array"),
        (lambda b: tetskin.load_tets("absent.msh"), "absent.msh"),
        (lambda b: tetskin.World(time_step=0), "time_step"),
        (lambda b: tetskin.World(gravity=ENDLESS), "nested too deeply"),
        (lambda b: b.world.add(b.mesh, yung=1), "yung"),
        (lambda b: b.world.add(b.mesh, young=np.nan), "young"),
        (lambda b: b.world.add(b.mesh, young=object()), "`young` cannot be a object"),
        (lambda b: b.world.add(b.mesh, pin=[{"particles": [999]}]), "no particle 999"),
        (lambda b: b.world.step(-1), "at least 0"),
        (lambda b: b.world.cut(EDGE, [[0, np.nan, 0], [0, 0, 1]]), "`after` must be finite"),
        (lambda b: b.world.cut(EDGE, EDGE, mode="saw"), "exact"),
        (lambda b: b.world.cut(EDGE, np.full((2, 3), 1e300)), "within"),
        (lambda b: b.world.find("probe"), "nothing is named"),
        (lambda b: b.world.render(0, 10), "sides must be from 1"),
        (lambda b: b.world.export("out.xyz"), "out.xyz"),
        (lambda b: b.world.copy().cut(EDGE, EDGE, bodies=[b]), "another world"),
        (lambda b: b.pin([125]), "index 125"),
        (lambda b: b.pin([-1]), "index -1"),
        (lambda b: b.pin([True, False]), r"\(125,\)"),
        (lambda b: b.set(scale=2), "only as a body is added"),
        (lambda b: b.skin("model"), "no model"),
        (lambda b: b.play("Run"), "rig"),
        (lambda b: setattr(b, "positions", np.zeros((3, 3))), r"\(125, 3\)"),
        (lambda b: setattr(b, "positions", np.full((125, 3), 1e300)), "within"),
        (lambda b: b.world.__setstate__(b"junk"), "not those of a scene"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(world, block, call, message):
    before = pickle.dumps(world)
    with pytest.raises(tetskin.Error, match=message):
        call(block)
    assert pickle.dumps(world) == before


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "i1", "u8"])
@pytest.mark.parametrize("order", "CF")
def test_any_dtype_and_layout_gives_the_same_mesh(dtype, order):
    strided = np.array(POINTS, dtype, order=order).repeat(2, axis=0)[::2]
    for points in (np.array(POINTS, dtype, order=order), strided):
        assert tetskin.TetMesh(points, np.array([[0, 1, 2, 3]], ">u2")).points.tolist() == POINTS


def test_what_is_ignored_gives_a_warning(block):
    with pytest.warns(tetskin.InputWarning, match="holds nothing"):
        block.pin(min=(5, 5, 5), max=(6, 6, 6))
    with pytest.warns(tetskin.InputWarning, match="other indices"):
        tetskin.TetMesh([[9, 9, 9], *POINTS], [[1, 2, 3, 4]])


def test_a_removed_body_takes_its_handles_with_it(world, block):
    pin = block.pin(tag=5)
    block.remove()
    world.add("builtin:cube")
    assert (block.exists, repr(block), repr(pin)) == (False, "<Body removed>", "<Pin removed>")
    for call in (lambda: block.positions, block.skin, lambda: pin.force, lambda: pin.move((0, 0, 0))):
        with pytest.raises(tetskin.Error, match="no longer in the scene"):
            call()


def test_arrays_outlive_cuts_and_their_body(world, block, sweep):
    kept = [block.positions, block.tets, block.skin().positions]
    copies = [array.copy() for array in kept]
    world.cut(*sweep)
    world.step(3)
    block.skin()
    block.remove()
    assert all((array == copy).all() for array, copy in zip(kept, copies, strict=True))
    with pytest.raises(ValueError, match="read-only"):
        kept[0][0] = 1


class Monkey:
    """Makes random calls, of which about one in five has a bad argument or a stale handle."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.world = tetskin.World()
        self.handles = []

    def number(self, low=-0.06, high=0.12):
        if self.random.random() < 0.02:
            return self.random.choice([np.nan, np.inf, -1, 0, 1e-300, 1e300])
        return self.random.uniform(low, high)

    def point(self):
        if self.random.random() < 0.05:
            return self.random.choice([[], [1, 2], "abc", np.zeros((3, 3)), [None] * 3])
        return [self.number() for _ in range(3)]

    def edge(self):
        return [[self.number(), self.number(), z] for z in (-1, self.random.choice([0, 1]))]

    def calls_on_world(self):
        world, mode = self.world, self.random.choice(["exact", "split", "remove"])
        return [
            lambda: world.add(tetskin.TetMesh.box([0.1] * 3, [2] * 3), center=self.point()),
            lambda: world.add_collider("sphere", radius=self.number(0.01, 0.03), position=self.point()),
            lambda: world.cut(self.edge(), self.edge(), mode, finished=self.random.random() < 0.7),
            lambda: world.schedule_cut([self.edge(), self.edge()], frames=2),
            lambda: world.raycast(self.point(), self.point()),
            lambda: world.step(2),
            lambda: world.advance(self.number(0, 0.03)),
            lambda: (world.events, world.forces, world.blade_force),
            lambda: self.reopen(),
        ]

    def reopen(self):
        assert len(pickle.loads(pickle.dumps(self.world)).bodies) == len(self.world.bodies)

    def calls_on(self, it):
        indices = [self.random.randrange(-1, 30) for _ in range(3)]
        readable = [name for name in dir(it) if not name.startswith("_")]
        calls = [it.remove, lambda: [getattr(it, name) for name in readable], lambda: repr(it)]
        if isinstance(it, tetskin.Body):
            calls += [
                it.skin,
                lambda: it.pin(indices),
                lambda: it.remove_tets(indices),
                lambda: it.remove_tets(np.arange(len(it.tets))),
                lambda: it.grab(self.point(), self.number(0, 0.1)),
                lambda: it.set(young=self.number(1e3, 1e5), toughness=self.random.choice([0, 50])),
                lambda: it.add_force(self.point(), at=self.point(), radius=self.number(0, 0.1)),
                lambda: it.add_region(shape="sphere", radius=0.04, position=self.point(), young=1e4),
                lambda: it.add_ring(mode=self.random.choice(["surface", "physical"])),
                lambda: it.apply_impulse(self.point(), self.point(), self.number(0, 0.1)),
                lambda: setattr(it, "velocities", it.velocities + self.number()),
                lambda: self.world.add_tie({"body": it, "at": self.point()}, {"at": self.point()}),
            ]
        for name in {"move", "move_to"} & set(readable):
            calls += [lambda name=name: getattr(it, name)(self.point())] * 3
        if isinstance(it, tetskin.Tie):
            calls.append(lambda: it.draw_to(self.number()))
        return calls

    def act(self):
        """Gives whether the call worked."""
        on_handle = self.handles and self.random.random() < 0.6
        calls = self.calls_on(self.random.choice(self.handles[-6:])) if on_handle else self.calls_on_world()
        try:
            result = self.random.choice(calls)()
        except tetskin.Error as error:
            assert "fault" not in str(error)
            return False
        if isinstance(result, tetskin.Handle):
            self.handles += [result, *self.world.bodies[-1:]]
        return True


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.filterwarnings("ignore::tetskin.InputWarning")
def test_random_calls_work_or_raise_error(seed):
    monkey = Monkey(seed)
    worked = sum(monkey.act() for _ in range(150))
    assert 50 < worked < 150
    for body in monkey.world.bodies:
        assert np.isfinite(body.positions).all()
