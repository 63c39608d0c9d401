"""Meshing, baking, pictures and files."""

import json
import struct

import numpy as np
import pytest
from pytest import approx

import tetskin


def test_a_surface_is_filled_saved_and_loaded(tmp_path):
    ball = tetskin.TetMesh.ellipsoid((0.1, 0.05, 0.05), cells=12).boundary()
    corners = ball.transformed(np.diag([1, 2, 2, 1])).corners.reshape(-1, 3)
    model = tetskin.Surface(corners, np.arange(len(corners)).reshape(-1, 3))
    mesh = tetskin.tetrahedralize(model, 1500)
    assert mesh.volume == approx(4 / 3 * np.pi * 0.1**3, rel=0.05)
    mesh.save(tmp_path / "ball.vtu")
    loaded = tetskin.load_tets(tmp_path / "ball.vtu")
    assert (loaded.points == mesh.points).all() and (loaded.tets == mesh.tets).all()


def test_a_bake_keeps_the_models_colour_in_a_picture(tmp_path, world):
    tetskin.TetMesh.box([0.1] * 3, cells=[1] * 3).boundary().save(tmp_path / "plain.obj")
    lines = (tmp_path / "plain.obj").read_text().splitlines()
    geometry = [line for line in lines if line.startswith(("v", "f "))]
    (tmp_path / "green.obj").write_text("\n".join(["mtllib green.mtl", "usemtl green", *geometry]))
    (tmp_path / "green.mtl").write_text("newmtl green\nKd 0 1 0\n")
    mesh = tetskin.TetMesh.box([0.1] * 3, cells=[2] * 3)
    with pytest.warns(tetskin.InputWarning, match="no texture"):
        baked = tetskin.bake(mesh, tetskin.load_surface(tmp_path / "green.obj"), resolution=256)
    assert baked.albedo.shape == (256, 256, 4)
    baked.save(tmp_path / "green.vtu")

    for source in (baked, tmp_path / "green.vtu"):
        body = world.add(source, size=0.3, center=(0, 0.2, 0), rotation=(0, 30, 0))
        picture = world.render(64, 48, view="albedo", transparent=True)
        assert picture.shape == (48, 64, 4)
        assert picture[24, 32] == approx([0, 255, 0, 255], abs=2)
        assert picture[0, 0, 3] == 0
        body.remove()


def test_a_recording_has_the_steps_of_its_block(tmp_path, world, block, sweep):
    with world.record(tmp_path / "shot.glb"), world.record(tmp_path / "shot.usda", every=4):
        block.set(velocity=(0, 1, 0))
        world.step(3)
        world.cut(*sweep)
        world.step(3)
    glb = (tmp_path / "shot.glb").read_bytes()
    (length,) = struct.unpack_from("<I", glb, 12)
    gltf = json.loads(glb[20 : 20 + length])
    ends = [gltf["accessors"][sampler["input"]]["max"][0] for sampler in gltf["animations"][0]["samplers"]]
    assert max(ends) == approx(0.1)
    assert "timeSamples" in (tmp_path / "shot.usda").read_text()


def test_a_recording_that_fails_leaves_nothing(tmp_path, world, block):
    with pytest.raises(ZeroDivisionError), world.record(tmp_path / "shot.glb"):
        world.step(2)
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == []


def test_a_saved_world_goes_on_the_same(tmp_path, world, block, sweep):
    world.cut(*sweep, push=0.3)
    world.step(5)
    world.save(tmp_path / "cut.toml")
    opened = tetskin.Scene.open(tmp_path / "cut.toml")
    world.step(10)
    opened.step(10)
    assert (opened.bodies[0].positions == block.positions).all()
    assert repr(opened) == "<Scene frame=15 bodies=1 colliders=0>"
