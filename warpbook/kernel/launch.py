"""One launch: a checked grid and block for one specialisation, run on the GPU or emulated."""

import functools
import math
import numbers
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from warpbook.compiler import nvrtc, symbols, toolkit
from warpbook.compiler.interface import Interface, inspect
from warpbook.compiler.unit import Unit
from warpbook.emulator import Report, launching, loading
from warpbook.emulator.pipeline_tracing import PipelineTracer
from warpbook.emulator.program import Program
from warpbook.emulator.threads import Geometry
from warpbook.emulator.tracing import Tracer
from warpbook.errors import (
    CardError,
    CompileError,
    FaultError,
    LaunchError,
    UnavailableError,
    UnsupportedError,
)
from warpbook.estimator import Estimate, cards
from warpbook.estimator.launching import estimate_of, refusal
from warpbook.kernel import arguments, dlpack, emulation, grids, modules, storage, tensor_maps
from warpbook.models.cards import EMULATED
from warpbook.models.hardware import MAX_THREADS, Gpu, blocks_per_sm
from warpbook.stepper import Trace, sizes
from warpbook.system import as_card, device, settings

Starter = Callable[[tuple[int, ...], Sequence[Any]], None]
DEFAULT_ARCH = "sm_90"  # without a GPU: the architecture that the course was recorded on


def target_arch(unit: Unit) -> str:
    gpu = device.target_gpu()
    return nvrtc.chosen_arch(unit.options) or (gpu.arch if gpu else DEFAULT_ARCH)


def require_compiler_for_card() -> None:
    """With a compiler that lacks the rehearsed card, every kernel would fall back."""
    gpu = as_card.gpu()
    if gpu and gpu.capability not in toolkit.nvrtc().nvrtcGetSupportedArchs()[1]:
        version = "{}.{}".format(*toolkit.nvrtc_version())
        raise UnavailableError(
            f"NVRTC {version} cannot compile for the {as_card.name()}, which is {gpu.arch}. CUDA "
            "12.9 can: in a clone, set WARPBOOK_CUDA=12"
        )


def interface_of(unit: Unit, name: str, constants: tuple[str, ...] = ()) -> Interface:
    """As compiled for this GPU, or for the emulator if the source needs a newer one."""
    try:
        return inspect(unit, name, target_arch(unit), constants)
    except CompileError:
        if target_arch(unit) == _emulated_arch(unit):
            raise
    return inspect(unit, name, _emulated_arch(unit), constants)


def _emulated_arch(unit: Unit) -> str:
    return nvrtc.chosen_arch(unit.options) or DEFAULT_ARCH


@dataclass(frozen=True, repr=False)
class Launch:
    unit: Unit
    name: str
    interface: Interface
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_mem: int  # dynamic, in bytes
    given: storage.Given = field(default_factory=storage.Given, compare=False)

    def __post_init__(self) -> None:
        grids.check_shape("grid", self.grid)
        grids.check_shape("block", self.block)
        if self.threads > MAX_THREADS:
            raise LaunchError(
                f"block {self.block} is {self.threads:,} threads, and the limit is {MAX_THREADS:,}"
            )
        if not isinstance(self.shared_mem, numbers.Integral) or self.shared_mem < 0:
            raise LaunchError(f"shared_mem is a count of bytes, but got {self.shared_mem!r}")

    @property
    def threads(self) -> int:
        return math.prod(self.block)

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    def __repr__(self) -> str:
        shared = f", {self.shared_mem:,} bytes of dynamic shared memory" if self.shared_mem else ""
        return f"{self.name}: grid {self.grid}, block {self.block}{shared}"

    def compile(self, arch: str | None = None) -> nvrtc.Compiled:
        """The machine code of exactly this specialisation.

        With no `arch`, it is for this GPU, or for the emulator if the source needs a newer one.
        """
        if not arch:
            try:
                return self.compile(target_arch(self.unit))
            except CompileError:
                if target_arch(self.unit) == _emulated_arch(self.unit):
                    raise
            return self.compile(_emulated_arch(self.unit))
        if not re.fullmatch(r"sm_\d+[af]?", str(arch)):
            raise CompileError(f'arch must look like "sm_90", but got {arch!r}')
        try:
            return nvrtc.compile_kernel(self.unit, self.name, arch)
        except CompileError as error:
            failure = error
        inspect(self.unit, self.name, arch)  # for its clearer errors
        raise failure

    def load(self) -> Any:
        """The compiled `cp.RawKernel`, on the current GPU."""
        arch, gpu = target_arch(self.unit), device.local_gpu()
        if arch.rstrip("af") != gpu.arch:  # CuPy would quietly compile for this GPU instead
            raise CardError(f"the options ask for {arch}, and the {gpu.name} is {gpu.arch}")
        self._require_shared_memory(self.shared_mem, gpu)
        try:
            raw, _ = self._loaded()
        except CompileError:
            if arch == _emulated_arch(self.unit):
                raise
        else:
            if self.shared_mem:
                self._require_shared_memory(self.shared_mem + raw.shared_size_bytes, gpu)
            return raw
        self.compile(_emulated_arch(self.unit))  # or else the source is simply wrong
        raise CardError(f"{self.name} does not compile for the {gpu.name}, which is {arch}")

    def _require_shared_memory(self, shared: int, gpu: Gpu) -> None:
        """What fits Hopper but not this card falls back. More than that is the launch's mistake."""
        if gpu.shared_per_block < shared <= emulation.SHARED_PER_BLOCK:
            raise CardError(
                f"{self.name} asks for {shared:,} bytes of shared memory, and a block on the "
                f"{gpu.name} can have only {gpu.shared_per_block:,}"
            )

    def _loaded(self) -> modules.Loaded:
        return modules.load(
            self.unit, self.name, self.interface, target_arch(self.unit), self.given
        )

    def bind(self, args: Sequence[Any]) -> Callable[[], None]:
        """Check everything once, and return a function that only queues the launch."""
        arguments.check_count(self.name, self.interface.parameters, args)
        device.cupy()  # without a GPU, say that, and not that the arrays are on the host
        checked = tuple(map(arguments.convert, self.interface.parameters, args))
        queue = self._queue()
        converted = tuple(map(tensor_maps.as_argument, self.interface.parameters, checked))
        work = functools.partial(
            queue, self.grid, self.block, converted, shared_mem=self.shared_mem
        )
        vars(work)["arrays"] = checked  # a tensor map holds an address, and keeps nothing alive
        return work

    def _queue(self) -> Callable[..., None]:
        """RawKernel's call, which first brings the kernel's variables up to date."""
        raw = self.load_fitting()
        if self.shared_mem > raw.max_dynamic_shared_size_bytes:  # beyond 48 KiB is by request
            raw.max_dynamic_shared_size_bytes = self.shared_mem
        call: Callable[..., None] = raw
        if self.interface.grid_wide or self.interface.cluster:
            call = self._checking_grids(raw)
        if not self.interface.variables:
            return call
        copies = modules.variables_on_gpu(*self._loaded(), self.unit)
        copies.update(self.set_variables())  # now, since a graph cannot copy from the host
        seen = dict(self.given.settings)

        def queue(*arguments: Any, shared_mem: int) -> None:
            is_new = seen != self.given.settings
            copies.update(self.set_variables() if is_new else [])
            seen.update(self.given.settings)
            self.given.last_launch = (self.unit, copies.place)
            call(*arguments, shared_mem=shared_mem)

        return queue

    def _checking_grids(self, raw: Any) -> Callable[..., None]:
        """RawKernel's call, where blocks work together. A grid-wide sync makes it cooperative."""
        gpu, whole = device.local_gpu(), self.interface.grid_wide
        require = self._grid_check(gpu, raw.num_regs, raw.shared_size_bytes)

        def call(grid: tuple[int, ...], *rest: Any, shared_mem: int) -> None:
            require(grid)
            raw.kernel(grid, *rest, shared_mem=shared_mem, enable_cooperative_groups=whole)

        return call

    def _grid_check(self, gpu: Gpu, registers: int, shared: int) -> Callable[..., None]:
        room = gpu.sms * blocks_per_sm(gpu, self.threads, registers, shared + self.shared_mem)

        def require(grid: tuple[int, ...]) -> None:
            grids.require_whole_clusters(self.name, grid, self.interface.cluster)
            if self.interface.grid_wide:
                grids.require_resident(self.name, grid, room, gpu.name)

        return require

    def set_variables(self) -> list[tuple[symbols.Symbol, bytes, storage.Setting]]:
        """The values that Python has given to the variables that this launch uses."""
        used, arch = self.interface.variables, _emulated_arch(self.unit)
        return storage.settle(self.given, self.unit, self.name, used, arch)

    def load_fitting(self) -> Any:
        """The same as `load`, once it is known that a block of this launch fits the GPU."""
        raw, gpu = self.load(), device.local_gpu()
        uses = (raw.max_threads_per_block, raw.num_regs, raw.shared_size_bytes)
        self.check_fit(*uses, gpu.shared_per_block, gpu.name)
        return raw

    def check_fit(self, threads: int, registers: int, shared: int, room: int, gpu: str) -> None:
        """Given the most threads that the code allows, what it uses, and a block's shared room."""
        if self.threads > threads:
            raise LaunchError(
                f"block {self.block} is {self.threads:,} threads, but {self.name} can have only "
                f"{threads:,}: its __launch_bounds__ or its {registers} registers a thread set "
                "that limit"
            )
        if shared + self.shared_mem > room:
            raise LaunchError(
                f"shared_mem is {self.shared_mem:,} bytes and {self.name} declares {shared:,} "
                f"more, but a block on the {gpu} can have only {room:,}"
            )

    def emulate(
        self, args: Sequence[Any], sample: Sequence[int] | None = None, work: float = 1.0
    ) -> Report:
        """Run on the CPU. The arrays are updated in place, and faults are returned.

        With a `sample` of linear block numbers (x fastest), only those blocks run. `work` scales
        the limit on work, past which TooBigError is raised.
        """
        chosen = () if sample is None else grids.checked_sample(sample, self.blocks)
        if not work > 0:
            raise LaunchError(f"work scales the limit on work, and must be above 0, but got {work}")
        checked = self._checked_for_host(args)
        program, _ = self._program(_emulated_arch(self.unit))
        used, found = self.interface.variables, self.set_variables()
        self.given.last_launch = (self.unit, storage.EMULATOR)
        with (
            emulation.host_arguments(self.interface.parameters, checked) as values,
            storage.emulating(program.layout, self.unit, used, found),
        ):
            geometry = replace(self._geometry(), sample=chosen)
            return launching.emulate(
                program, self.unit.source, geometry, self.shared_mem, values, work
            )

    def trace(self, args: Sequence[Any]) -> Trace:
        """Run a small launch on the CPU, as `emulate` does, and return it to step through."""
        checked, arch = self._checked_for_host(args), _emulated_arch(self.unit)
        parameters, geometry = self.interface.parameters, self._geometry()
        sizes.require_small(
            geometry,
            [each for p, each in zip(parameters, checked, strict=True) if p.pointer],
        )
        self._program(arch)  # what a GPU would refuse is refused here too
        program, debug = loading.load_for_tracing(self.unit, self.name, arch)
        used, found, source = self.interface.variables, self.set_variables(), self.unit.source
        self.given.last_launch = (self.unit, storage.EMULATOR)
        with (
            emulation.host_arguments(parameters, checked) as values,
            storage.emulating(program.layout, self.unit, used, found),
        ):
            follower = PipelineTracer if program.asynchronous else Tracer
            tracer = follower(debug, source, values)  # it has lower limits on work, of its own
            report = launching.emulate(
                program, source, geometry, self.shared_mem, values, math.inf, tracer
            )
        return Trace(self.name, source, tracer.history(report))

    def estimate(
        self,
        args: Sequence[Any],
        gpu: str | Gpu = "H100",
        contents: Mapping[int, Any] | None = None,
        other_bytes: float = 0,
    ) -> Estimate:
        """Its time on that card, worked out on the CPU. The arrays are left as they are.

        `contents` has, by position, values to repeat in place of an array's own. `other_bytes` pass
        through L2 between one such launch and the next.
        """
        card, checked = cards.find(gpu), self._checked_for_host(args)
        program, compiled = self.require_estimable(card.gpu)
        used, found = self.interface.variables, self.set_variables()
        with (
            emulation.host_arguments(self.interface.parameters, checked, only_read=True) as values,
            storage.emulating(program.layout, self.unit, used, found),
        ):
            launch = (self.unit.source, self._geometry(), self.shared_mem, values)
            return estimate_of(program, compiled, *launch, card, contents or {}, other_bytes)

    def require_estimable(self, gpu: Gpu | None = None) -> tuple[Program, nvrtc.Compiled]:
        """An estimate reads Hopper's machine code. An older card has only to accept the source."""
        arch = _emulated_arch(self.unit)
        try:
            loaded = self._program(arch if arch.startswith(DEFAULT_ARCH) else DEFAULT_ARCH)
        except UnsupportedError as error:
            raise refusal(self.name, str(error)) from None
        if unmodelled := loaded[0].asynchronous:
            raise refusal(self.name, f"the time of {unmodelled} is not modelled. It needs a GPU.")
        if self.interface.grid_wide:
            raise refusal(self.name, "it waits for its whole grid, and only a few blocks are run.")
        if gpu and gpu.capability < 80:
            try:
                self.compile(gpu.arch if gpu.has_tensor_cores else "sm_75")
            except CompileError:
                raise refusal(self.name, f"it does not compile for the {gpu.name}.") from None
        roots = {each.root for function in loaded[0].blocks for each in function.body}
        if gpu and not gpu.has_tensor_cores and roots & {"wmma", "mma"}:
            raise refusal(self.name, f"the {gpu.name} has no tensor cores.")
        return loaded

    def _checked_for_host(self, args: Sequence[Any]) -> list[Any]:
        parameters = self.interface.parameters
        arguments.check_count(self.name, parameters, args)
        return [arguments.convert(*each, host=True) for each in zip(parameters, args, strict=True)]

    def _program(self, arch: str) -> tuple[Program, nvrtc.Compiled]:
        """For the emulator, once it is known that a block of this launch fits it."""
        program, compiled = loading.load(self.unit, self.name, arch)
        threads = emulation.max_threads(program, compiled.registers)
        uses = (threads, compiled.registers, compiled.shared_bytes)
        self.check_fit(*uses, emulation.SHARED_PER_BLOCK, "emulator")
        self._grid_check(EMULATED, compiled.registers, compiled.shared_bytes)(self.grid)
        return program, compiled

    def _geometry(self) -> Geometry:
        return Geometry(tuple(map(int, self.grid)), tuple(map(int, self.block)))

    def __call__(self, args: Sequence[Any]) -> None:
        """Launch and wait, so that a fault is reported here and not by some later line."""
        if start := self.starter():
            start(self.grid, args)
        else:
            self.emulate_or_raise(args)

    def starter(self) -> Starter | None:
        """A function that checks a grid and arguments, launches and waits. None with no GPU."""
        try:
            with device.explaining_faults(f"loading {self.name}"):
                self.load()
        except UnavailableError as error:
            if settings.current().requires("launch"):
                raise UnavailableError(
                    f"the GPU is required: {error}. To let launches use the emulator, pass "
                    "--allow-replay=launch"
                ) from None
            return None
        with device.explaining_faults(f"loading {self.name}"):
            queue = self._queue()
        parameters, block, shared_mem = self.interface.parameters, self.block, self.shared_mem
        converters, count = tuple(map(arguments.converter, parameters)), len(parameters)
        has_maps = any(parameter.box for parameter in parameters)
        current_stream, checked_grid = device.cupy().cuda.get_current_stream, self.grid

        def start(grid: tuple[int, ...], args: Sequence[Any], may_join: bool = True) -> None:
            nonlocal checked_grid
            if grid is not checked_grid:
                grids.check_shape("grid", grid)
                checked_grid = grid
            if type(args) is not tuple or len(args) != count:
                arguments.check_count(self.name, parameters, args)
            if may_join and (theirs := dlpack.capturing_stream(args)):
                with theirs:
                    return start(grid, args, may_join=False)
            try:
                checked = passed = tuple(map(operator.call, converters, args))
                if has_maps:
                    passed = tuple(map(tensor_maps.as_argument, parameters, checked))
                queue(grid, block, passed, shared_mem=shared_mem)
                stream = current_stream()
                if not stream.is_capturing():
                    stream.synchronize()
            except RuntimeError:
                with device.explaining_faults(f"running {self.name}"):
                    raise

        return start

    def emulate_or_raise(self, args: Sequence[Any]) -> None:
        if faults := [fault for fault in self.emulate(args).faults if fault.kind != "nan"]:
            listed = "\n\n".join(map(str, faults))
            raise FaultError(f"the emulator found this in {self.name}:\n\n{listed}")
