"""Builds the package, installs it in a new environment, and uses it as a student would.

It needs a package index, so `.ci/run` runs it and `./course test` does not.
"""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tarfile
import time
import urllib.request
import zipfile
from pathlib import Path

import pytest

from warpbook.cli import course_files

ROOT = Path(__file__).resolve().parent.parent
STRAYS = (
    "work/f1_fuse.cu",
    "recordings/mine/card/timing-0.json",
    "lectures/.ipynb_checkpoints/f1-checkpoint.ipynb",
    "lectures/.virtual_documents/f1.ipynb",
    "warpbook/__pycache__/stray.pyc",
    "_build/html/index.html",
    "grades.csv",
)
# With the last, each command would compile NumPy, Matplotlib and Jupyter anew.
NOT_A_STUDENTS = ("WARPBOOK_", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
CLEAN = {k: v for k, v in os.environ.items() if not k.startswith(NOT_A_STUDENTS)}


def run(*command, cwd=None, status=0, **variables):
    done = subprocess.run(command, cwd=cwd, env=CLEAN | variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stdout + done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sdist and the wheel of a clone that has been worked in, and the sdist's own wheel."""
    folder = tmp_path_factory.mktemp("built")
    clone, tools = folder / "clone", folder / "tools"
    changing = shutil.ignore_patterns(".*", "__pycache__", "_build", "dist", "work")
    shutil.copytree(ROOT, clone, ignore=changing)
    for name in STRAYS:  # there is no .gitignore, which Hatchling does not always follow
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text("mine")
    run(sys.executable, "-m", "pip", "install", "--target", tools, "hatchling")
    build = (sys.executable, "-m", "hatchling", "build")
    run(*build, cwd=clone, PYTHONPATH=str(tools))
    (sdist,), (wheel,) = clone.glob("dist/*.tar.gz"), clone.glob("dist/*.whl")
    shutil.unpack_archive(sdist, folder / "unpacked")
    (unpacked,) = folder.glob("unpacked/*")
    run(*build, "-t", "wheel", cwd=unpacked, PYTHONPATH=str(tools))
    return sdist, wheel, unpacked / "dist" / wheel.name


@pytest.fixture(scope="module")
def warpbook(built, tmp_path_factory):
    """The command, from a plain install. The pins only keep a new release from failing CI."""
    venv = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", venv)
    pins = venv / "pins.txt"
    pins.write_text(re.sub(r"\[.*?\]", "", (ROOT / "requirements.txt").read_text()))
    constraints = ("-c", pins, "-c", ROOT / "requirements" / "constraints.txt")
    run(venv / "bin" / "pip", "install", "--no-compile", *constraints, built[1])
    return venv / "bin" / "warpbook"


@pytest.fixture(scope="module")
def copy(warpbook, tmp_path_factory):
    parent = tmp_path_factory.mktemp("home")
    run(warpbook, "init", "my cöurse", cwd=parent)
    return parent / "my cöurse"


def test_the_wheel_holds_the_course_and_nothing_of_a_users(built):
    sdist, wheel, from_sdist = built
    with zipfile.ZipFile(wheel) as one, zipfile.ZipFile(from_sdist) as other:
        names = set(one.namelist())
        assert names == set(other.namelist())
    prefix = "warpbook/_course/"
    carried = {name.removeprefix(prefix) for name in names if name.startswith(prefix)}
    assert carried == set(course_files.read(ROOT, course_files.parts()))
    with tarfile.open(sdist) as archive:
        names.update(archive.getnames())
    assert not [name for name in names if name.endswith(STRAYS)]


def test_the_commands_work_in_a_copy(warpbook, copy):
    assert "recorded" in run(warpbook, "run", "f1", "--replay", cwd=copy)
    assert "histogram_vs_cupy" in json.loads(run(warpbook, "bench", "--replay", "--json", cwd=copy))
    assert re.search("emulator and judge +live", run(warpbook, "doctor", cwd=copy))
    run(warpbook, "check", "f1_fuse", "solutions/f1_fuse.cu", cwd=copy)
    path = os.pathsep.join([str(warpbook.parent), *os.get_exec_path()])
    run(copy / "course", "check", "f1_fuse", cwd=copy.parent, status=1, PATH=path)
    assert (copy / "work" / "f1_fuse.cu").is_file()


def test_what_is_missing_is_named_with_its_remedy(warpbook, copy):
    assert 'pip install "warpbook[site]"' in run(warpbook, "build", cwd=copy, status=1)
    assert 'pip install "warpbook[test]"' in run(warpbook, "test", cwd=copy, status=1)
    assert "`warpbook init FOLDER`" in run(warpbook, "run", cwd=copy.parent, status=1)


def test_a_graded_class_can_run_the_notebook_that_quotes_a_solution(warpbook, tmp_path):
    run(warpbook, "init", "--no-solutions", tmp_path)
    assert not (tmp_path / "solutions").exists()
    assert "needing a GPU" not in run(warpbook, "run", "a10_1", "--replay", cwd=tmp_path)
    run(warpbook, "check", "l7_1_diagnoses", ROOT / "solutions/l7_1_diagnoses.txt", cwd=tmp_path)


@pytest.mark.parametrize("program", ["warpbook", "jupyter"])  # a hub, too, starts plain JupyterLab
def test_lab_serves_the_copy_with_its_slides_and_highlighting(warpbook, copy, tmp_path, program):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token = secrets.token_hex()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        with opener.open(f"http://127.0.0.1:{port}/{path}?token={token}", timeout=60) as reply:
            return reply.read().decode()

    command = [warpbook.with_name(program), "lab", "--no-browser", "--ip=127.0.0.1"]
    command += [f"--port={port}", "--ServerApp.port_retries=0"]
    command += ["--allow-root"] * (program == "jupyter")
    variables = {"JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=copy, env=CLEAN | variables) as server:
        try:
            deadline = time.monotonic() + 120
            while not list(tmp_path.glob("jpserver-*.json")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            for extension in ("jupyterlab-deck", "warpbook-cuda", "warpbook-slides"):
                assert extension in get("lab")
            script = "warpbook-cuda/extension.js"
            written = ROOT / "warpbook" / "labextensions" / script
            assert get(f"lab/extensions/{script}") == written.read_text("utf-8")
            assert "f1_bottleneck.ipynb" in get("api/contents/lectures")
        finally:
            server.terminate()
