"""Copies, pickles, processes, threads and Ctrl+C."""

import copy
import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tetskin


def run_on(body):
    body.world.step(10)
    return body.positions


@pytest.fixture
def moving(world, block, sweep):
    world.add("builtin:cube", size=0.05, center=(1, 1, 0)).remove()
    block.pin(min=(-1, -1, -1), max=(-0.04, 1, 1), velocity=(0, 0.1, 0))
    world.cut(*sweep, push=0.2)
    world.step(3)
    return block


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda body: pickle.loads(pickle.dumps(body))])
def test_a_duplicate_goes_on_the_same_and_apart(moving, duplicate):
    twin = duplicate(moving)
    positions = run_on(twin)
    assert moving.world.frame == 3
    assert twin != moving
    assert (run_on(moving) == positions).all()


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_another_process_goes_on_the_same(moving, method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        there = pool.apply_async(run_on, [moving]).get(timeout=120)
    assert (run_on(moving) == there).all()


def test_meshes_and_errors_are_pickled():
    mesh = tetskin.TetMesh([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 1, 2, 3]], tags=[7])
    twin = pickle.loads(pickle.dumps(mesh))
    assert (twin.volume, twin.tags.tolist()) == (mesh.volume, [7])
    assert isinstance(pickle.loads(pickle.dumps(tetskin.Error("why"))), tetskin.Error)


def test_threads_share_a_world_or_have_their_own(moving):
    twins = [copy.deepcopy(moving) for _ in range(2)]
    with ThreadPoolExecutor(4) as threads:
        first, second, *_ = threads.map(run_on, [*twins, moving, moving])
    assert (first == second).all()
    assert moving.world.frame == 23


@pytest.mark.parametrize(
    "call",
    [
        lambda body: body.world.step(10**12),
        lambda body: tetskin.tetrahedralize(body.mesh.boundary(), 2_000_000),
        lambda body: body.world.add(body.mesh.boundary(), tets=2_000_000),
    ],
)
def test_ctrl_c_stops_a_long_call(world, block, call):
    # A shell has its background jobs ignore the signal, and this would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can fire only if the call has let go of the GIL.
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        call(block)
    world.step()
    assert world.bodies == [block]
