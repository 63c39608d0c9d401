"""What is read through the binding, against formulas."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

import tetskin


def enclosed_volume(skin):
    return np.linalg.det(skin.positions[skin.triangles].astype(float)).sum() / 6


def test_a_body_falls_freely_with_no_ground():
    world = tetskin.World(gravity=(0, -2, 0), ground=None, time_step=0.01)
    body = world.add(tetskin.TetMesh([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 1, 2, 3]]))
    world.step(50)
    assert (world.frame, world.ground, world.time_step) == (50, None, 0.01)
    assert body.velocities == approx(np.tile([0, -1, 0], (4, 1)), abs=1e-4)
    assert body.mass == approx(1000 / 6)


@pytest.mark.parametrize("choose", [np.asarray, np.flatnonzero, lambda mask: np.flatnonzero(mask).tolist()])
def test_a_pin_bears_the_weight(world, block, choose):
    world.set(ground=None)
    clamp = block.pin(choose(block.positions[:, 1] > 0.099), name="clamp")
    world.step(120)
    assert len(clamp.particles) == 25
    assert clamp.force == approx([0, -9.81, 0], abs=0.05)
    assert world.find("clamp") == clamp == block.pins[0]
    assert (world.forces["clamp"] == clamp.force).all()
    # The stress times the volume balances the weight's moment about the top.
    assert block.stress[:, 1, 1].mean() == approx(1000 * 9.81 * 0.05, rel=0.03)


def test_a_tie_bears_the_weight_and_is_drawn_in(world, block):
    world.set(ground=None)
    world.step()
    block.set(velocity=(0, 0, 0), drag=3)
    tie = world.add_tie({"body": block, "at": (0, 0.1, 0)}, {"at": (0, 0.3, 0)})
    world.step(180)
    assert tie.tension == approx(9.81, rel=0.02)
    before = block.center_of_mass[1]
    for _ in range(50):
        tie.draw_to(tie.length - 0.001)
        world.step()
    world.step(60)
    assert block.center_of_mass[1] - before == approx(0.05, abs=0.002)


def test_a_collider_bears_the_weight_and_lifts(world, block):
    world.set(ground=None)
    table = world.add_collider("box", size=(1, 0.1, 1), position=(0, -0.05, 0))
    for frame in range(100):
        table.move_to((0, -0.05 + 0.001 * frame, 0))
        world.step()
    assert table.force[1] == approx(-9.81, rel=0.03)
    assert block.positions[:, 1].min() == approx(0.099, abs=0.001)


def test_rotations_are_scipys_and_the_scene_files(world):
    angles = (20, -35, 50)
    wanted = Rotation.from_euler("xyz", angles, degrees=True)
    by_key, by_angles, by_quaternion = (world.add_collider("box", rotation=r) for r in (angles, None, None))
    by_angles.move_to((0, 0, 0), angles)
    by_quaternion.move_to((0, 0, 0), wanted.as_quat())
    world.step()
    for collider in (by_key, by_angles, by_quaternion):
        assert (Rotation.from_quat(collider.rotation) * wanted.inv()).magnitude() < 1e-7


def test_impulses_and_forces_add_momentum(world, block):
    world.set(ground=None, gravity=(0, 0, 0))
    block.apply_impulse((0.2, 0, 0), (0, 0.1, 0), 0.05)
    push = block.add_force((0, 0, 5), at=(0, 0, 0), radius=np.inf)
    push.force = (0, 0, 1)
    world.step(30)
    assert block.masses @ block.velocities == approx([0.2, 0, 0.5], abs=1e-3)


def test_a_grab_lifts_until_it_is_removed(world, block):
    grab = block.grab((0, 0.1, 0), 0.05)
    grab.move_to((0, 0.3, 0))
    world.step(60)
    assert block.positions[:, 1].min() > 0.1
    grab.remove()
    world.step(90)
    assert block.positions[:, 1].min() < 0.01
    assert any(event.kind == "contact" and event.other is None for event in world.events)


def test_a_cut_keeps_the_volume_and_closes_the_skin(world, block, sweep):
    assert world.cut(*sweep, mode="exact") == [block]
    skin = block.skin()
    assert block.piece_count == 2
    assert enclosed_volume(skin) == approx(1e-3, rel=1e-5)
    assert skin.positions[skin.triangles[skin.exposed], 0] == approx(0.01, abs=1e-6)
    assert sorted(np.bincount(block.pieces, block.masses)) == approx([0.4, 0.6])
    corners = block.positions[block.tets]
    assert np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 6 == approx(1e-3)


def test_events_carry_a_linear_field_through_a_cut(world, block, sweep):
    heat = dict(enumerate(block.rest_positions @ [1, 2, 3]))
    world.cut(*sweep)
    world.step(3)
    assert [event.kind for event in world.events][:2] == ["cut", "new_piece"]
    changes = world.events[0].changes
    for particle, parents, weights in zip(changes.placed, changes.parents, changes.weights, strict=True):
        heat[particle] = weights @ [heat[parent] for parent in parents]
    remaining = block.particles
    assert [heat[particle] for particle in remaining] == approx(block.rest_positions[remaining] @ [1, 2, 3])


def test_a_scheduled_cut_starts_now_and_spares_other_bodies(world, block, sweep):
    other = world.add(block.mesh, position=(0, 0, 0.3))
    world.step(5)
    world.schedule_cut(sweep, frames=4, bodies=[other])
    world.step(4)
    assert (block.piece_count, other.piece_count) == (1, 2)


def test_a_region_has_its_mass_until_it_is_removed(block):
    lump = block.add_region(shape="sphere", radius=0.03, position=(0, 0.05, 0), density=2000)
    assert block.mass == approx(1 + 4000 / 3 * np.pi * 0.03**3, rel=0.005)
    assert lump.tag in block.tags
    lump.remove()
    assert block.mass == approx(1)
    assert lump.tag not in block.tags


def test_a_ray_meets_the_top_and_then_what_was_under_it(world, block):
    hit = world.raycast((0.01, 1, 0.02), (0, -1, 0))
    assert (hit.body, hit.distance) == (block, approx(0.9))
    block.remove_tets(block.positions[block.tets, 1].mean(axis=1) > 0.05)
    assert world.raycast((0.01, 1, 0.02), (0, -1, 0)).point == approx([0.01, 0.05, 0.02])
    assert world.raycast((1, 1, 1), (0, 1, 0)) is None


def test_a_ring_squeezes_to_its_radius(world):
    limb = world.add(tetskin.TetMesh.cylinder(0.05, 0.3), center=(0, 0.15, 0))
    ring = limb.add_ring(radius=0.045)
    ring.radius = 0.04
    world.set(gravity=(0, 0, 0))
    world.step()
    x, y, z = limb.skin().positions.T
    assert np.hypot(x, z)[abs(y - 0.15) < 0.004].mean() == approx(0.04, rel=0.03)


def test_noise_stirs_a_body(world, block):
    world.set(gravity=(0, 0, 0), ground=None)
    world.add_noise(force=5)
    world.step(5)
    assert np.abs(block.velocities).max() > 0.01


def test_joint_matrices_carry_a_rig(world):
    rabbit = world.add("builtin:rabbit", skin="model", tets=600, hold=1)
    rest = rabbit.skin().positions
    assert "Hop" in rabbit.rig.clips
    turn = np.array([[0, 0, 1, 0.2], [0, 1, 0, 0.5], [-1, 0, 0, 0], [0, 0, 0, 1]])
    rabbit.set_pose(turn @ rabbit.rig.pose().joints)
    world.step(2)
    assert rabbit.skin().positions == approx(rest @ turn[:3, :3].T + turn[:3, 3], abs=1e-3)
    assert len(rabbit.skin("boundary").triangles) < len(rabbit.skin("model").triangles)


def test_a_materials_keys_make_the_same_material(world, block):
    block.set(material="liver", young=9e3, element="linear")
    assert (block.material["young"], block.material["poisson"]) == (9e3, 0.48)
    assert world.add(block.mesh, **block.material).material == block.material
