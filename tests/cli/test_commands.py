import json
import os
from collections import Counter

import nbformat
import pytest

from warpbook import cli, recordings
from warpbook.cli import (
    beyond_notebooks,
    book,
    notebooks,
    record,
    testing,
)
from warpbook.system import settings
from warpbook.system.display import TRANSIENT, WIDGET_VIEW

pytestmark = pytest.mark.usefixtures("no_gpu")


@pytest.fixture(autouse=True)
def options_do_not_leak():
    yield
    for name in (settings.REPLAY, settings.REQUIRE_GPU, settings.ALLOW_REPLAY):
        os.environ.pop(name, None)


def test_bench_gives_recorded_ratios_as_json(capsys):
    assert cli.main(["bench", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert {"sgemm_warptile_vs_cublas", "sgemm_best_vs_cublas"} <= set(found)
    assert {"elementwise_vs_copy", "sum_vs_cupy", "wmma_vs_best_simt", "mma_vs_cublas"} < set(found)
    assert found["launch_vs_rawkernel"]["peer"] == "RawKernel"
    for row in found.values():
        assert row["ratio"] == pytest.approx(row["speed"] / row["peer_speed"], rel=1e-3)
        if row["unit"] != "launches/s":
            assert row["ratio"] == pytest.approx(row["tflops"] / row["peer_tflops"], rel=1e-3)
        assert row["gpu"] in row["origin"] and not row["live"]


@pytest.mark.slow
def test_bench_times_the_emulator(capsys, nvrtc, monkeypatch):
    monkeypatch.setattr("warpbook.cli.emulator_bench.ROUNDS", 1)
    assert cli.main(["bench", "--emulator", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["emulator_naive"]["case"] == "256×512×1408 float32"
    assert all(
        found[f"emulator_{n}"]["seconds"] > 0 for n in ("tiled", "hopper_gemm", "hopper_attention")
    )


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run", "l9"], "no notebook 'l9'. The book has: puzzles_1_threads"),
        (["run", "README.md"], "not a readable notebook"),
        (["run", "--require-gpu"], "needs an NVIDIA GPU"),
        (["test", "--require-gpu"], "needs an NVIDIA GPU"),
        (["bench", "--replay", "--require-gpu"], "drop one"),
        (["bench", "--plot", "README.md"], "needs a .png"),
        (["record"], "needs an NVIDIA GPU"),
        (["record", "f1", "--prune"], "name no notebook"),
    ],
)
def test_a_command_that_cannot_work_says_why(args, cause, capsys):
    assert cli.main(args) == 1
    assert cause in capsys.readouterr().err


def test_doctor_tells_live_from_recorded(capsys, nvrtc):
    assert cli.main(["doctor"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert any(line.startswith("SASS live") for line in lines)
    assert any(line.startswith("emulator and judge live") for line in lines)
    assert "times recorded no NVIDIA driver was found" in lines


def test_doctor_works_outside_the_course(capsys, monkeypatch):
    monkeypatch.setattr("warpbook.paths.find_root", lambda: None)
    assert cli.main(["doctor"]) == 0
    assert "not inside a copy of the course" in capsys.readouterr().out


def test_notebooks_are_chosen_by_the_start_of_their_name():
    assert [path.stem[:4] for path in notebooks.choose(["l5", "l5_1"])] == ["l5_1", "l5_2", "l5_3"]


def test_run_reports_a_failing_cell_and_changes_no_file(tmp_path, capsys):
    path = tmp_path / "my notes é.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")]), path)
    before = path.read_bytes()
    assert cli.main(["run", str(path)]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_the_audit_finds_stale_missing_and_orphaned_recordings(course):
    asked = {
        path: set(notebooks.read(path).metadata.warpbook.recordings) for path in notebooks.in_book()
    }
    for_bench = beyond_notebooks.obtain_all()
    assert testing.audit(asked, for_bench) == []

    users = Counter(key for keys in (*asked.values(), for_bench) for key in keys)
    first, dropped = next((p, key) for p in asked for key in sorted(asked[p]) if users[key] == 1)
    asked[first] = asked[first] - {dropped} | {"timing-new"}
    stale, missing, orphan = testing.audit(asked, for_bench)
    assert f"{first.name} came from other code" in stale
    assert "timing-new is missing" in missing
    assert "nothing uses" in orphan and dropped in orphan


def test_stored_outputs_lose_progress_and_widget_views_and_gain_alt_text():
    data = {WIDGET_VIEW: {}, "image/png": "AAAA"}
    outputs = [
        nbformat.v4.new_output("display_data", {}, metadata={TRANSIENT: True}),
        nbformat.v4.new_output("display_data", data, metadata={"image/png": {"alt": "a roof"}}),
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)])
    (cell,) = record.for_storage(notebook, {"key"}).cells
    assert [list(output.data) for output in cell.outputs] == [["image/png"]]
    assert cell.metadata.mystnb.image.alt == "a roof"


def test_every_recording_names_its_software_and_date():
    for recording in map(recordings.load, recordings.in_course()):
        assert recording.software["cuda"] and recording.software["driver"] != "unknown"
        assert recording.date.startswith("20")


def test_outside_requests_are_found_but_links_are_not(tmp_path):
    page = '<a href="https://a.example">a</a><script defer src="https://b.example/b.js"></script>'
    (tmp_path / "index.html").write_text(page + '<img src="local.png">')
    (tmp_path / "style.css").write_text("@font-face { src: url(//c.example/c.woff) }")
    assert book.outside_requests(tmp_path) == [
        "index.html: https://b.example/b.js",
        "style.css: //c.example/c.woff",
    ]
