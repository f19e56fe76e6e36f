"""`check` and `grade` give the same verdict on every file."""

import pytest
from answers import ALL
from pretend_class import RIGHT, hand_in

from warpbook import check, grading
from warpbook.grading import rounds
from warpbook.judge import trial
from warpbook.measuring.cell_magic import normalise

pytestmark = pytest.mark.usefixtures("no_gpu", "nvrtc")
EACH_KIND = ("f1_fuse", "l7_1_diagnoses", "capstone_swiglu")
# The problems all take one path through `grade`. The second has several launches.
PROBLEMS = ("problem_bias_gelu", "problem_dot")
TRIED = [*(name for name in ALL if not name.startswith("problem_")), *PROBLEMS]


def verdicts(folder, name, students, same_inputs=True):
    """The cause for each student's files, on which both have to agree in every word."""
    usual = f"{name}{ALL[name].suffix}"
    for student, files in students.items():
        hand_in(folder / student, files if isinstance(files, dict) else {usual: files})
    graded = {
        row.student: row.result
        for row in grading.grade(folder, None, 300, len).rows
        if row.exercise
    }
    for student, result in graded.items():
        checked = check(name, folder / student / usual)
        assert (checked.cause, checked.parts_right) == (result.cause, result.parts_right), student
        if result.cause == "not-yet" and ALL[name].to_debug:  # only `check` shows what to debug
            assert "still the starter. It fails" in str(checked)
            assert "still the starter" in result.details
        elif result.cause != "not-read" and same_inputs:
            assert normalise(str(checked)) == result.details
    return {student: result.cause for student, result in graded.items()}


@pytest.fixture
def in_turn(quick_judge, monkeypatch):
    """In this process, which compiles each answer once, and draws the same inputs, for both."""
    monkeypatch.setattr(trial, "fresh_seed", lambda: 6)
    pool = rounds.ThreadPoolExecutor
    monkeypatch.setattr(rounds, "ThreadPoolExecutor", lambda _: pool(1))


@pytest.mark.parametrize(
    "name",
    [name if name in EACH_KIND else pytest.param(name, marks=pytest.mark.slow) for name in TRIED],
)
def test_every_kind_of_exercise(name, tmp_path, in_turn):
    task = ALL[name]
    starter, solution = task.starter_text, task.solution.read_text("utf-8")
    is_sheet = task.suffix == ".txt"
    directive = f'#include "{task.solution}"\n'
    due = {
        "starter": (starter, "not-yet"),
        "comment": (f"{starter}\n{'#' if is_sheet else '//'} mine\n", "not-yet"),
        "solution": (solution.replace("\n", "\r\n").encode("utf-16"), "passed"),
        "too long": (solution + " " * 500_000, "not-read"),
    }
    if is_sheet:
        due |= {"empty": ("", "not-yet"), "stray": (f"no label\n{solution}", "unreadable")}
    else:
        through = {f"{name}.cu": '#include "mine.inl"\n'}
        due |= {
            "include": (directive, "rule"),
            "through a header": (through | {"mine.inl": directive}, "rule"),
        }
    found = verdicts(tmp_path, name, {student: files for student, (files, _) in due.items()})
    assert found == {student: cause for student, (_, cause) in due.items()}


def test_headers_and_files_that_are_no_code(tmp_path, in_turn):
    waving = '#include "mine.cuh"\n' + RIGHT.replace("sinf(", "wave(")
    wave = "#define wave sinf\n"
    found = verdicts(
        tmp_path,
        "f1_fuse",
        {
            "header": {"f1_fuse.cu": waving, "mine.cuh": wave.encode("utf-16")},
            "nested": {"f1_fuse.cu": waving, "mine.cuh": '#include "b.inc"\n', "b.inc": wave},
            "unused": {"f1_fuse.cu": RIGHT, "mine.cuh": '#include "/x.h"\n'},
            "absent": waving,
            "huge": {"f1_fuse.cu": waving, "mine.cuh": " " * 500_001},
            "empty": "",
            "binary": bytes(range(256)),
        },
    )
    assert found == {
        **dict.fromkeys(("header", "nested", "unused"), "passed"),
        **{"absent": "compile", "huge": "not-read", "empty": "signature", "binary": "compile"},
    }


def test_a_comment_in_the_capstones_starter_with_the_judges_real_processes(tmp_path):
    commented = f"// mine\n{ALL['capstone_swiglu'].starter_text}"
    assert verdicts(tmp_path, "capstone_swiglu", {"a": commented}, same_inputs=False) == {
        "a": "not-yet"
    }
