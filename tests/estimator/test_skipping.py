"""Jumping over a loop's trips must count what running them all would."""

import pytest
from estimating import arrays, guess

from warpbook.emulator import skipping

pytestmark = pytest.mark.usefixtures("nvrtc")
LOOPS = {
    "up": "for (int k = 0; k < m; ++k) s += x[k * 32 + t];",
    "down": "for (int k = m; k > 0; k -= 3) s += x[k * 32 + t];",
    "by pointer": "for (const float* p = x + t; p < x + 32 * m; p += 32) s += *p;",
    "uneven": "for (int k = t; k < 20 * m + 7; k += 32) s += x[k];",
    "nested": "for (int j = 0; j < m / 60; ++j) for (int k = 0; k < m / 6; ++k) s += x[j * k + t];",
    "ring": "for (int k = 0, j = 0; k < m; ++k) { s += x[n - 99 + j]; if (++j == 99) j = 0; }",
    "early exit": "for (int k = 0; k < m; ++k) if ((s += x[k] + 1) > 100) break;",
    "float counter": "for (float k = 0; k < m; k += 0.75f) s += x[t] * k;",
    "triangle": "for (int j = 0; j < m / 8; ++j) for (int k = 0; k < j; ++k) s += x[k + t];",
}


@pytest.mark.parametrize("name", LOOPS)
def test_it_counts_what_a_full_run_does(name, monkeypatch):
    def limits():
        body = f"float s = 0; int m = n / 1024;\n{LOOPS[name]}\ny[i] = s;"
        found = guess(body, 2, 32, arrays(1500 * 1024)).limits
        return found["instruction issue"], found["L1 and shared memory"]

    skipped = limits()
    monkeypatch.setattr(skipping.Skipper, "watch", lambda *_: False)
    assert skipped == pytest.approx(limits(), rel=0.3 if name == "triangle" else 0.1)


def test_a_loop_of_a_billion_trips_is_no_trouble():
    body = "float s = x[0]; for (int k = 0; k < n * 64; ++k) s = s * s + 1e-9f;\ny[0] = s;"
    four_cycles_each = 4 * 2**30 / 1.98e9
    assert four_cycles_each < guess(body, 1, 1).seconds < 2 * four_cycles_each
