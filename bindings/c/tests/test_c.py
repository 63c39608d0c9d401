"""Installs the C library, and compiles and runs programs against it, as a user would."""

import os
import re
import subprocess
from pathlib import Path

import pytest

import tetskin

CRATE = Path(__file__).parents[1]
ROOT = CRATE.parents[1]
BUILT = Path(os.environ.get("TETSKIN_BUILT", ROOT / "target/debug"))
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
VALGRIND = ["valgrind", "-q", "--error-exitcode=9", "--leak-check=full", "--fair-sched=yes"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("make", "-C", CRATE, "copy", f"PREFIX={folder}", f"BUILT={BUILT}")
    return folder


@pytest.fixture
def build(prefix, tmp_path):
    def compile_and_link(source, compiler=("cc", "-std=c99"), static=False):
        environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
        flags = run("pkg-config", "--cflags", "--libs", "--static", "tetskin", env=environment).split()
        if static:
            flags[flags.index("-ltetskin_c")] = "-l:libtetskin_c.a"
        program = tmp_path / "program"
        run(*compiler, *WARNINGS, source, "-o", program, *flags, f"-Wl,-rpath,{prefix}/lib")
        return program

    return compile_and_link


def test_the_header_links_from_cpp(build, tmp_path):
    source = tmp_path / "version.cpp"
    source.write_text(
        "#include <cstdio>\n#include <tetskin.h>\nint main() { std::puts(tetskin_version()); }\n"
    )
    assert run(build(source, ("c++", "-std=c++11"))).strip() == tetskin.__version__


def test_the_example_is_clean_under_valgrind(build):
    assert run(*VALGRIND, build(CRATE / "examples/slice.c")).endswith("2 pieces\n")


def test_the_tutorial_links_statically_with_no_graphics(build, tmp_path):
    source = tmp_path / "tutorial.c"
    text = (ROOT / "docs/tutorials/c.md").read_text()
    source.write_text("\n".join(re.findall(r"```c\n(.*?)```", text, re.DOTALL)))
    program = build(source, static=True)
    assert run(program, cwd=tmp_path).endswith("2 pieces\n")
    assert "tetskin" not in run("ldd", program)
    crates = run("cargo", "tree", "--locked", "--package", "tetskin-c", "--edges", "normal", cwd=ROOT)
    assert "rayon" in crates and "wgpu" not in crates


def test_each_call_and_its_mistakes(build):
    run(build(CRATE / "tests/calls.c"))


def test_random_calls_read_no_freed_memory(build):
    program = build(CRATE / "tests/random_calls.c")
    run(program, *range(10))
    run(*VALGRIND, program, 20)


@pytest.mark.parametrize("name", ["slices", "rabbit"])
def test_c_python_and_the_command_write_the_same_bytes(build, tmp_path, name):
    frames, endings = 70, [".vtu", ".glb"]
    c, python, command = ([tmp_path / (who + ending) for ending in endings] for who in "abc")
    run(build(CRATE / "tests/run.c"), name, frames, *c)
    run(BUILT / "tetskin", "run", name, "--frames", frames, *(f"--export={path}" for path in command))
    scene = tetskin.Scene.open(name)
    scene.step(frames)
    for path in python:
        scene.export(path)
    for paths in zip(c, python, command, strict=True):
        assert len({path.read_bytes() for path in paths}) == 1
