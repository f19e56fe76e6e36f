"""Kernel in the emulator: when it is used, its arguments, printf, and the report's counts."""

import dataclasses

import numpy as np
import pytest
from emulating import floats, kernel, marked

from warpbook import Kernel, plots, recordings, xp
from warpbook.errors import CompileError, UnavailableError, WarpbookError
from warpbook.kernel import launch
from warpbook.system import device, settings

pytestmark = pytest.mark.usefixtures("nvrtc")


def test_one_call_serves_with_and_without_a_gpu():
    x, y = map(xp.asarray, floats())
    kernel("y[t] = alpha * x[t];", "float* x, float* y, float alpha")((1,), (3,), (x, y, 2.5))
    assert y[:4].tolist() == [2.5, 5, 7.5, 0]
    assert kernel("y[t] += x[t];").emulate((1,), (2,), (x, y)).faults == ()
    assert y[:4].tolist() == [3.5, 7, 7.5, 0]


def test_require_gpu_forbids_the_emulator_unless_it_is_allowed(no_gpu, monkeypatch):
    x, y = floats()
    monkeypatch.setenv(settings.REQUIRE_GPU, "1")
    with pytest.raises(UnavailableError, match="--allow-replay=launch"):
        kernel("y[t] = 1;")(1, 1, (x, y))
    monkeypatch.setenv(settings.ALLOW_REPLAY, "launch")
    kernel("y[t] = 1;")(1, 1, (x, y))
    assert y[0] == 1


@pytest.mark.parametrize(
    "needs_ampere",
    ['asm volatile("cp.async.commit_group;");', "y[1] = __reduce_add_sync(1, t);"],
    ids=["refused by ptxas", "refused by the front end"],
)
def test_a_gpu_that_is_too_old_for_a_kernel_emulates_it(needs_ampere, monkeypatch):
    recorded = recordings.load(recordings.in_course()[0]).gpu
    old = dataclasses.replace(recorded, name="Tesla T4", capability=75)
    monkeypatch.setattr(device, "why_no_gpu", lambda: None)
    monkeypatch.setattr(device, "local_gpu", lambda: old)
    monkeypatch.setattr(launch.Launch, "_loaded", lambda self: self.compile(old.arch))
    monkeypatch.setattr(device, "cupy", lambda: None)
    x, y = floats()
    kernel(f"{needs_ampere} y[0] = 1;")(1, 1, (x, y))
    assert y[0] == 1
    with pytest.raises(CompileError, match="oops"):
        kernel("oops;")(1, 1, (x, y))


def test_scalars_structs_and_null():
    typed = kernel(
        "out[0] = a; out[1] = b; out[2] = c; out[3] = float(h); out[4] = s.v[a + 3]; out[5] = !p;",
        "signed char a, unsigned long long b, double c, half h, S s, int* p, double* out",
        "#include <cuda_fp16.h>\nstruct S { int v[3]; };",
    )
    out = np.zeros(6)
    typed.emulate(1, 1, (-2, 2**40, 0.1, 1.5, np.array([7, 8, 9], "i4"), None, out))
    assert out.tolist() == [-2, 2**40, 0.1, 1.5, 8, 1]


def test_a_template_in_a_file_with_an_awkward_name(tmp_path):
    path = tmp_path / "mon café é.cu"
    source = "// é\ntemplate <class T> __global__ void f(T* x) {\n  x[9] = 1;\n}\n"
    path.write_text(source, encoding="utf-8-sig", newline="\r\n")
    (fault,) = Kernel.from_file(path, "f<short>").emulate(1, 1, (np.zeros(4, "i2"),)).faults
    assert fault.lines == (3,)


def test_device_variables_last_from_one_launch_to_the_next():
    counter = kernel("y[0] = ++calls;", before="__device__ int calls = 10;")
    x, y = floats()
    for expected in (11, 12):
        counter.emulate(1, 1, (x, y))
        assert y[0] == expected


def test_printf(capsys):
    talker = kernel(
        r"""printf("%d:%5.1f|%-3s|%c|%lld|%#x|%u|%e|%*d|100%%\n",
                   t, x[t], t ? "é" : "ab", 'A' + t, -1LL << 40, 255, -1, 0.5, 3, 7);
        if (t) printf("done\n");"""
    )
    report = talker.emulate(1, 2, floats())
    rest = "|-1099511627776|0xff|4294967295|5.000000e-01|  7|100%\n"
    assert report.printed == f"0:  1.0|ab |A{rest}1:  2.0|é  |B{rest}done\n"
    assert capsys.readouterr().out == report.printed


def test_printf_stops_when_its_buffer_is_full():
    report = kernel(r'printf("%1000d\n", t);').emulate(100, 256, floats())
    assert len(report.printed) < 1.1 * 2**20 and "the rest is dropped" in report.printed


STRIDED = """__shared__ float s[1024];
    s[32 * t] = x[8 * t];  // here
    __syncthreads();
    y[t] = s[32 * (t / 16)];  // here"""


def test_counts_in_total_and_by_line():
    strided = kernel(STRIDED)
    report, (first, second) = strided.emulate(3, 32, floats()), marked(strided)
    assert report.global_load_sectors == 96 and report.global_load_sectors.by_line == {first: 96}
    assert report.global_store_sectors.by_line == {second: 12}
    assert report.shared_store_wavefronts.by_line == {first: 96}
    assert report.shared_load_wavefronts.by_line == {second: 6}
    assert report.shared_load_requests == report.global_store_requests == 3
    assert "96 wavefronts" in str(report) and "No faults" in report.html()


def test_a_warp_that_parts_in_a_loop_is_whole_again_after_it():
    ragged = kernel("""float v = 0;
        #pragma unroll 1
        for (int i = 0; i < t; ++i) {
          if (i % 3 == t % 3) continue;
          if (i > 20) break;
          v += sqrtf(i);
        }
        y[t] = v;""")
    assert ragged.emulate(1, 64, floats()).global_store_requests == 2


def test_the_picture_of_a_line():
    strided = kernel(STRIDED)
    report, (first, _) = strided.emulate(1, 32, floats()), marked(strided)
    picture = plots.warp_access(report, first)
    assert picture.png.startswith(b"\x89PNG")
    assert "x: 32 sectors" in picture.alt and "s: 32 wavefronts" in picture.alt
    with pytest.raises(WarpbookError, match=rf"The lines that did: {first} \(s\)"):
        plots.warp_access(report, 1)


def test_source_text_stays_text_in_html():
    report = kernel("y[t] = x[999];  // <script>").emulate(1, 1, floats())
    assert "<script>" not in report.html() and "&lt;script&gt;" in report.html()
