"""The tutorial, the examples and the docstrings run, and say what is true."""

import doctest
import re
import runpy
import sys
from pathlib import Path

import pytest
from pytest import approx

import tetskin


@pytest.fixture
def run_example(root, tmp_path, monkeypatch, capsys):
    def run(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(str(root / "bindings/python/examples" / name), run_name="__main__")
        return [float(number) for number in re.findall(r"-?\d+\.?\d*", capsys.readouterr().out)]

    return run


def test_the_tutorial(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (root / "docs/tutorials/python.md").read_text()
    Path("tutorial.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)))
    names = runpy.run_path("tutorial.py")
    assert names["liver"].piece_count == 2
    assert Path("liver.vtu").exists() and Path("fall.glb").exists()


def test_the_packages_docstring():
    result = doctest.testmod(tetskin)
    assert result.attempted > 0 and result.failed == 0


def test_all_that_is_public_has_a_docstring():
    things = [getattr(tetskin, name) for name in tetskin.__all__ if name != "__version__"]
    native = [thing for thing in things if isinstance(thing, type) and thing.__module__ == "tetskin"]
    things += [getattr(kind, name) for kind in native for name in vars(kind) if not name.startswith("_")]
    assert [thing for thing in things if not thing.__doc__] == []


def test_a_lump_is_felt(run_example, tmp_path):
    beside, over = run_example("force_depth.py")
    assert over > 1.3 * beside > 0
    assert (tmp_path / "force_depth.png").exists()


def test_the_fit_recovers_the_formulas_modulus(run_example):
    assert run_example("fit_modulus.py") == [approx(3e4, rel=0.02)]


def test_the_blade_stops_at_the_core(run_example):
    millimetres, newtons = run_example("cut_until_force.py")
    assert millimetres == approx(25, abs=6)
    assert newtons >= 9
