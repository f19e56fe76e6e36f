"""What the decoder's notebooks claim, held against their cells and recordings."""

from itertools import pairwise

import pytest
from replaying import replay

from warpbook import paths
from warpbook.cli import headlines, key_log
from warpbook.lessons.decoder.baseline import fused
from warpbook.ops import decoder_pipeline

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("course", "no_gpu", "nvrtc")]


def run(name):
    return replay(str(paths.root() / "workshops" / f"{name}.ipynb"))


def test_the_pipeline_workshop():
    nb = run("decoder_1_pipeline")
    assert nb.q[5] @ nb.k[2] == pytest.approx(nb.q[43] @ nb.k[40]) != nb.q[43] @ nb.k[2]
    assert abs(nb.block(**nb.values) - nb.case.reference(nb.values)).max() < 1e-4
    assert abs(nb.out - nb.rms_norm(nb.x, nb.gain)).max() < 1e-5
    assert nb.interleaved != nb.source and nb.share < 0.05
    assert nb.check("decoder", nb.ANSWER).cause == "not-yet"
    values = {**nb.many.arguments, **nb.baseline.workspace(nb.many.arguments)}
    attention = decoder_pipeline().calls[5].plan(values)
    assert (attention.blocks, attention.blocks * attention.threads) == (32, 2048)

    long, short = nb.at_256.by_operator(), nb.at_1.by_operator()
    assert long["attention"] > nb.at_256.seconds / 2 and short["matmul"] > nb.at_1.seconds / 2
    assert short["matmul"] > long["matmul"] / 10
    gaps = [after.start - before.end for before, after in pairwise(nb.at_1.bars)]
    assert gaps[0] == max(gaps)


def test_the_fusion_workshop_ends_at_the_benchmarks_pipelines(monkeypatch, capsys):
    nb, in_notebook = key_log.during(lambda: run("decoder_2_fusion"))
    assert len(nb.runs) == 6 and capsys.readouterr().out.count("launches are right") == 2
    steps = (nb.tiled, nb.flash, nb.trial, nb.merged, nb.fused)
    assert [len(each) for each in steps] == [14, 14, 12, 7, 5]
    assert (nb.fused.key(), nb.single.key()) == (fused().key(), fused(one_token=True).key())

    times = [each.seconds for each in nb.runs.values()]
    saved = [before - after for before, after in pairwise(times)]
    assert min(saved) > 0 and max(saved) == saved[1] and saved[0] > times[2]
    assert times[3] > times[2] / 2
    parts = [each.by_operator() for each in nb.runs.values()]
    assert parts[0]["matmul"] > 2.5 * parts[1]["matmul"]
    assert parts[2]["gaps"] - parts[3]["gaps"] > saved[2] / 2
    assert nb.at_256["PyTorch eager"].seconds < 2 * nb.at_1["PyTorch eager"].seconds
    assert nb.l2["warm"].seconds < nb.l2["cold"].seconds < 1.5 * nb.l2["warm"].seconds
    bars = nb.timeline(nb.single, nb.one, graph=True).bars
    assert bars[1].operator == "attention" and bars[1].seconds >= bars[2].seconds

    monkeypatch.setattr(headlines, "_ratio", lambda ours, peer, _: (ours.case.T, peer.label))
    rows, asked = key_log.during(headlines.decoder)
    assert len(asked) == 2 and set(asked) <= set(in_notebook)
    assert rows["decoder_t1_vs_torch"] == (1, "torch.compile")
    assert rows["decoder_t256_vs_eager"] == (256, "PyTorch eager")


@pytest.mark.slow
def test_each_step_that_the_fusion_workshop_does_not_judge_is_right_and_an_edit_is_judged():
    nb = run("decoder_2_fusion")
    for pipeline in (nb.baseline, nb.tiled, nb.flash, nb.merged, nb.fused):
        assert nb.is_recorded(pipeline) and nb.judge(pipeline, lengths=[65]).passed
    swapped = nb.flash.fusing(nb.simple, "T MLP WIDTH norm2 Wup Wgate -> gated")
    assert nb.step("swapped", swapped).cause == "wrong-output"
