"""What the capstone's notebooks and its worked example claim."""

import re

import pytest
from answers import judged
from replaying import replay

from warpbook import paths
from warpbook.capstone import Capstone
from warpbook.cli import headlines, key_log
from warpbook.lessons.capstone import rubric
from warpbook.lessons.capstone.worklog import Worklog

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_gpu", "nvrtc", "judge_here")]
EXAMPLE = paths.root() / "solutions" / "capstone_example"


def run(path):
    return replay(str(paths.root() / path))


def test_the_kickoff(monkeypatch, with_estimates):
    nb, in_notebook = key_log.during(lambda: run("lectures/l8_3_capstone_kickoff.ipynb"))
    assert all(each.large.intensity < 300 for each in nb.operators.values())
    assert round(float(nb.later[2, 2])) == 60 and round(float(nb.later[2, 1])) == 10
    starter = nb.demo.attempts[0]
    before, after = (
        each.counts["global_load_sectors"] + each.counts["global_store_sectors"]
        for each in (starter, nb.turn)
    )
    assert 49_152 < after < before / 3 and nb.turn.estimate < starter.estimate / 2
    assert nb.caught.cause == "not-repeatable"
    assert not Capstone("swiglu").file.exists()  # the cheat must not become the student's file
    for name in ("swiglu", "heat"):
        _, library, solution, copy = (timing.seconds for timing in nb.runs[name])
        assert library > 3 * copy and solution == pytest.approx(copy, rel=0.1)
    passed = [each for each in nb.example.attempts if each.passed]
    fastest = min(passed, key=lambda each: each.seconds)
    assert fastest.track == "model" and fastest.traffic > min(each.traffic for each in passed)

    monkeypatch.setattr(headlines, "_ratio", lambda *_: None)
    _, asked = key_log.during(headlines.capstone)
    assert len(asked) == 4 and set(asked) <= set(in_notebook)


def test_running_the_whole_workshop_logs_only_the_starter(with_estimates):
    nb = run("workshops/capstone.ipynb")
    (starter,) = nb.project.attempts
    assert starter.passed and starter.estimate > 3 * nb.operator.bound(nb.field.gpu)
    assert nb.project.file.with_suffix(".report.html").exists()


def test_the_worked_example_is_whole_and_its_page_agrees_with_it():
    contents = Worklog(EXAMPLE / "capstone_histogram.worklog.yaml", "histogram").read()
    assert contents.reflections.keys() == rubric.QUESTIONS.keys()
    assert [len(contents.rounds)] == contents.budgets
    assert all(each.conclusion for each in contents.attempts[1:])
    page = EXAMPLE.with_suffix(".md").read_text()
    assert re.findall(r"^\| (\d+) \|.* (\S+) \|$", page, re.M) == [
        (str(each.number), f"{1e6 * each.seconds:,.0f}" if each.passed else each.cause)
        for each in contents.attempts
    ]


def test_the_judge_repeats_the_worked_examples_verdicts():
    example = Capstone("histogram", EXAMPLE)
    kernels = [each for each in example.attempts[1:] if each.source]
    assert len(kernels) == 9
    for logged in kernels:
        verdict = judged(example.operator, logged.source)
        assert verdict.cause == logged.cause
        traffic = {name: n for name, n in verdict.counts.items() if n}
        assert traffic == logged.counts
