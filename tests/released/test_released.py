"""All that users stored with version 0.1.0 opens whole. README.md says how it was made."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from answers import ALL, edited, fuse

from warpbook import check, cli, grading, measure, recordings
from warpbook.capstone import Capstone
from warpbook.cli import copying
from warpbook.judge import work
from warpbook.judge.answers import Answer
from warpbook.judge.verdict import Verdict
from warpbook.system import settings
from warpbook.system.files import digest, write_whole

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc", "quick_judge")
HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def unpacked(name, folder):
    shutil.unpack_archive(HERE / f"{name}.zip", folder)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=[b"\n", b"\r\n"], ids=["as saved", "through Windows"])
def old_class(request, tmp_path, monkeypatch):
    folder = unpacked("class", tmp_path / "class")
    for path, content in contents(folder).items():
        if request.param != b"\n":
            path.write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", request.param))
    monkeypatch.setenv(settings.WORK, str(folder / "student" / "work"))
    return folder


@pytest.fixture
def old_copy(tmp_path, monkeypatch):
    """With every file of today's that is still as the receipt has it."""
    folder = unpacked("copy", tmp_path / "my cöurse")
    for name, then in json.loads((folder / copying.RECEIPT).read_bytes())["files"].items():
        if (ROOT / name).is_file() and digest(content := (ROOT / name).read_bytes()) == then:
            write_whole(folder / name, content)
    monkeypatch.setenv(settings.ROOT, str(folder))
    return folder


def test_work_keeps_its_pass_and_its_best_sheet_and_gives_up_the_rest(old_class):
    assert check("f1_fuse").passed
    assert check("f1_fuse", fuse("oops")).notes[-1] == (
        "work/f1_fuse.cu holds an answer that passed, so this answer is saved as "
        "work/f1_fuse.from-cell.cu."
    )
    for name in ("f3_recompute", "f5_one_wave"):
        assert check(name, edited(name)).notes[-1] == f"Saved as work/{name}.cu."
    worse = check("l7_1_diagnoses", "".join(f"{label} = latency\n" for label in "abcd"))
    assert "has more parts right" in worse.notes[-1]
    assert check("l7_1_diagnoses").parts_right == 3


def test_every_untouched_starter_is_not_yet_and_blocks_no_save(tmp_path, work_folder):
    shutil.copytree(unpacked("copy", tmp_path / "copy") / "workshops" / "starters", work_folder)
    starters = sorted(work_folder.iterdir())
    shutil.copytree(work_folder, tmp_path / "class" / "student")
    rows = grading.grade(tmp_path / "class", None, 300, len).rows
    assert [row.result.cause for row in rows] == ["not-yet"] * 34
    for path in starters:
        note = work.save(ALL[path.stem], Answer("mine"), Verdict("compile", ""))
        assert note == f"Saved as work/{path.name}."


def test_the_worklog_reads_and_its_report_is_renewed(old_class):
    project = Capstone("swiglu")
    starter, attempt = project.attempts
    assert starter.passed and attempt.outcome == "passed, traffic 13,056"
    assert (attempt.author, attempt.prediction) == ("élève", "¼ of the requests")
    assert attempt.conclusion == "Fewer requests, and the same sectors."
    assert "The report is work/capstone_swiglu.report.html." in str(project.report())


def test_grades_are_renewed_in_place(old_class):
    handed_in = contents(old_class / "student")
    summary = grading.grade(old_class, None, 300, len)
    assert summary.csv == old_class / "grades" / "grades.csv" and not summary.diverted
    with summary.csv.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["exercise"]: row["verdict"] for row in csv.DictReader(file)}
    assert rows == {
        "f1_fuse": "passed",
        "f3_recompute": "compile",
        "f5_one_wave": "not-yet",
        "l7_1_diagnoses": "wrong-answer",
        "capstone_swiglu": "passed",  # from the worklog
        "": "for-reading",
    }
    assert contents(old_class / "student") == handed_in


def test_grades_that_were_edited_are_kept(old_class):
    shutil.rmtree(old_class / "student" / "work")
    marked = old_class / "grades" / "grades.csv"
    marked.write_bytes(edits := marked.read_bytes().replace(b"f3_recompute,0", b"f3_recompute,1"))
    assert grading.grade(old_class, None, 300, len).csv.name == "grades~2.csv"
    assert marked.read_bytes() == edits


def test_recordings_load_and_replay(course):
    shutil.rmtree(course / "recordings")
    for path in contents(unpacked("recordings", recordings.own_folder())):
        assert recordings.load(path).data == json.loads(path.read_bytes())["data"]
    swiglu = ALL["capstone_swiglu"]
    times = [timing.seconds for timing in measure(swiglu.field(), swiglu.large)]
    assert times == [0.0053828, 0.0015895, 0.0002606, 0.00026486]


def test_a_copy_is_told_to_run_init_again(old_copy, tmp_path, capsys):
    write_whole(tmp_path / "class/a/f1_fuse.cu", "")
    for command in (["check", "f1_fuse"], ["check", "--list"], ["grade", str(tmp_path / "class")]):
        assert cli.main(command) == 1
        assert f"init .` in {old_copy} again" in capsys.readouterr().err


def test_init_upgrades_a_copy_and_keeps_every_edit(old_copy, capsys):
    starters, exercises = (old_copy / "workshops" / name for name in ("starters", "exercises"))
    edits = {
        name: f"{(starters / name).read_text()}// For our class.\n"
        for name in ("f1_fuse.cu", "f5_one_wave.cu")
    }
    for name, content in edits.items():
        (starters / name).write_text(content)
    own = {
        "index.md": "Our course",
        "work/f1_fuse.cu": "mine",
        "workshops/starters/ours.cu": "ours",
    }
    for name, content in own.items():
        write_whole(old_copy / name, content)

    assert cli.main(["init", str(old_copy)]) == 0
    said = capsys.readouterr().out
    moved = "starters/:\n  workshops/exercises/f1_fuse.cu\n  workshops/exercises/f5_one_wave.cu\n"
    behind = said.partition("init again:")[2]
    assert moved in said and "f5_one_wave.cu" in behind and "f1_fuse.cu" not in behind
    assert "Nothing reads workshops/starters/" in said
    assert {name: (old_copy / name).read_text() for name in own} == own
    assert [path.name for path in starters.iterdir()] == ["ours.cu"]
    for path in (ROOT / "workshops" / "exercises").glob("*.*"):
        assert (exercises / path.name).read_text() == edits.get(path.name, path.read_text())
    assert check("f5_one_wave").cause == "not-yet"
    assert work.copy_of(ALL["f5_one_wave"]).read_text() == edits["f5_one_wave.cu"]

    (starters / "ours.cu").unlink()
    assert cli.main(["init", str(old_copy)]) == 0
    assert "0 added, 0 updated, 0 removed" in capsys.readouterr().out
