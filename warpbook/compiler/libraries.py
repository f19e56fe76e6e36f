"""What NVRTC lacks of the libraries that nvcc has: what can be supplied, and what cannot."""

import re
from collections.abc import Iterable, Sequence

from warpbook.compiler import toolkit

# Headers for the host, which nobody need be told are left out.
_HOST_HEADERS = re.compile(
    r"""(complex|endian|ctype|errno|fcntl|fenv|getopt|inttypes|libgen|locale|malloc|memory|mpi|nccl
        |omp|pthread|signal|std\w+|strings?|time|unistd|wchar|[wW]indows|conio|dirent|dlfcn|Python
        |[a-z]+intrin|cuda_profiler_api|cudaProfiler|nvml|nvToolsExt\w*|cu(?:blas|dnn|fft|file|rand
        |solver|sparse|tensor)\w*)\.h
    |(sys|bits|arpa|netinet|torch|ATen|c10|THC|pybind11|thrust|nvtx3|GL|gtest|opencv2)/.*
    |[a-z_]+  # C++'s own have no suffix""",
    re.VERBOSE,
)
# NVIDIA's, which may be installed, but which hold host code that NVRTC refuses.
_REFUSED = re.compile(
    r"""thrust/.*|cub/(cub\.cuh|device/.*|util_allocator\.cuh)|nvtx3/.*
    |(cuda|cuda[A-Z]\w*|cuda_(occupancy|profiler_api|\w+_interop)|channel_descriptor
        |driver_functions|nvml|nvrtc|nvToolsExt\w*|nvjpeg|npp\w*|curand
        |cu(?:blas|dnn|fft|file|solver|sparse|tensor)\w*)\.h""",
    re.VERBOSE,
)
_FOREIGN = re.compile(
    r"""torch|at|c10|thrust|py|pybind11|cub|cutlass|cute|FILE|(Packed)?TensorAccessor\d*
    |cu(da|blas|dnn|fft|rand|solver|sparse)[A-Z_]\w*|curand|CU[a-z]\w+|(TORCH|AT|C10|PYBIND11)_\w+
    |vector|string|cout|cerr|[io]f?stream|(unordered_)?map|(unique|shared)_ptr|mt19937\w*|chrono
    |fprintf|stderr|exit|rand""",
    re.VERBOSE,
)

_TYPES = {
    "uint": "unsigned",
    "ushort": "unsigned short",
    "ulong": "unsigned long",
    "ssize_t": "long",
    **{
        f"{prefix}int{size}_t": f"{sign} {base}"
        for prefix, sign in (("", "signed"), ("u", "unsigned"), ("u_", "unsigned"))
        for size, base in {8: "char", 16: "short", 32: "int", 64: "long"}.items()
    },
    "intptr_t": "signed long",
    "uintptr_t": "unsigned long",
    # Of cuda.h and cufft.h, which are left out.
    **dict.fromkeys(("CUdeviceptr", "CUtexObject", "CUsurfObject"), "unsigned long long"),
    "cufftReal": "float",
    "cufftDoubleReal": "double",
    "cufftComplex": "float2",
    "cufftDoubleComplex": "double2",
}
_MACROS = {
    **{f"INT{bits}_MAX": f"{2 ** (bits - 1) - 1}" for bits in (8, 16, 32, 64)},
    **{f"INT{bits}_MIN": f"(-{2 ** (bits - 1) - 1} - 1)" for bits in (8, 16, 32, 64)},
    **{f"UINT{bits}_MAX": f"{2**bits - 1}{'U' * (bits > 16)}" for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("SIZE_MAX", "UINTPTR_MAX"), f"{2**64 - 1}U"),
    "RAND_MAX": "2147483647",
    "gpuAtomicAdd": "atomicAdd",  # PyTorch's name for it
    **{f"{n.upper()}_C": f"({_TYPES[f'{n}_t']})" for n in ("int32", "uint32", "int64", "uint64")},
    **dict.fromkeys(("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__"), "1234"),
    **dict.fromkeys(("__BYTE_ORDER", "__LITTLE_ENDIAN"), "1234"),
    **dict.fromkeys(("__ORDER_BIG_ENDIAN__", "__BIG_ENDIAN"), "4321"),
}
# nvcc's users get these through other headers, such as PyTorch's and cuBLAS's.
_IN_CUDA_HEADERS = {
    r"(__)?half2?|__\w*(2half|half2)\w*": "cuda_fp16.h",
    r"(__)?nv_bfloat162?|__\w*bfloat16\w*": "cuda_bf16.h",
    r"cu(Float|Double)?Complex": "cuComplex.h",
}
_IN_CUDA_STD = {
    r"array": "array",
    r"complex": "complex",
    r"pair|make_pair|declval|(make_)?(integer|index)_sequence": "utility",
    r"tuple|make_tuple|tie|get": "tuple",
    r"plus|minus|multiplies|less|greater": "functional",
    r"(is|remove|add)_\w+|make_(un)?signed(_t)?|(enable_if|conditional|decay|common_type)(_t)?"
    r"|(true|false)_type|(integral|bool)_constant|void_t|underlying_type(_t)?": "type_traits",
}
_BUILT_IN = re.compile(
    r"""size_t|ptrdiff_t|printf|memcpy|memset|l?labs|abs|is(finite|inf|nan)|signbit
    |(fabs|fmax|fmin|fmod|fma|fdim|copysign|ceil|floor|l{0,2}round|trunc|l{0,2}rint|nearbyint|exp2?
        |expm1|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|a?(sin|cos|tan)h?|atan2|erfc?|[lt]gamma|ldexp
        |frexp|modf|remainder|nextafter|scalbn)f?""",
    re.VERBOSE,
)

# What nvcc, or a header that is left out, would have defined for an #if to test.
VERSIONS = {
    "CUDA_VERSION": "#define CUDA_VERSION CUDART_VERSION",
    "CUB_VERSION": "#include <cub/version.cuh>",
}
UNKNOWN_VERSION = re.compile(r"(TORCH|THRUST|CUBLAS|CUDNN|NCCL)_(VER|MAJOR|MINOR)\w*")

FIND_IT = "put it beside the source, or name its folder with `-I`"
_NO_LAUNCHES = (
    "Device code cannot launch a kernel or call the CUDA runtime here. Launch each kernel from "
    "Python."
)
_REMEDIES = {
    r'kernel launch|__global__ function call|<<\s*<|"cuda[A-Z]\w*" is undefined': _NO_LAUNCHES,
    r"TensorAccessor|\b(torch|at)::Tensor\b": (
        "A kernel cannot take PyTorch's C++ types here. Give it a plain pointer, such as "
        "`const float* x`, and the sizes as numbers. Then pass the tensor itself."
    ),
    r"\b(torch|at|c10)::|\b(C10|AT|TORCH)_[A-Z]|\bCUDA_KERNEL_|\bgpuAtomic": (
        "PyTorch's headers are left out, so device code cannot use them. Write `__half` for "
        "`at::Half` and `__nv_bfloat16` for `at::BFloat16`, and copy other helpers into the file."
    ),
    r"\bthrust::": (
        "Thrust is left out, so device code cannot use it. `<cuda/std/...>` has `complex`, `pair` "
        "and `tuple`."
    ),
    r"\bcurand": (
        "Device code needs cuRAND's `<curand_kernel.h>` for this. Include it, and if it is not "
        "installed, run `pip install 'cuda-toolkit[curand]'`. Or make the random numbers in "
        "Python, and pass them as an array."
    ),
    r"\bcub::": (
        "Only CUB's block and warp algorithms work here. Include each by its own header, such as "
        "`<cub/block/block_reduce.cuh>`. CUB 3 has no `cub::Sum` or `cub::Max`: pass a lambda."
    ),
    r"\bCUtensorMap\b": (
        "For a tensor map, take a `TensorMap<ROWS>` from the course's `tma.cuh`, or for any other "
        "box a `TensorMapOf<T, ROWS, COLUMNS, SWIZZLE>` from `tensor_map.cuh`. Then pass the array."
    ),
    r'namespace "std" has no member|"(vector|string|cout|rand|fprintf|exit)" is undefined': (
        "That part of the standard library exists only on the host. In device code, use a plain "
        "array, a pointer parameter, `printf`, or NVIDIA's `<cuda/std/...>`."
    ),
    r'instance of overloaded function "(std::)?(sqrt|pow|exp2?|log2?|ceil|floor)"': (
        "The math functions take only `float` or `double` here: cast the integer argument."
    ),
    r'texture is not a template|"saturate" is undefined': (
        "CUDA no longer has texture references or `saturate`. Take a pointer in place of the "
        "texture, and call `__saturatef`."
    ),
    r"marked as a __host__ function": "Device code calls this function: mark it `__device__` too.",
    r"^ptxas fatal.*(Unresolved extern|Cannot take address of) function": (
        "Device code uses a function that this file only declares, and files are not linked here. "
        "`#include` the file that defines it."
    ),
    r"dynamic initialization is not supported": (
        "Host code is never run, so nothing computes this variable. Make it `constexpr`, or pass "
        "it to the kernel as a parameter."
    ),
}


def is_for_host(header: str) -> bool:
    return bool(_HOST_HEADERS.fullmatch(header) or is_refused(header))


def is_refused(header: str) -> bool:
    return bool(_REFUSED.fullmatch(header))


def is_installed(header: str) -> bool:
    folders = (*toolkit.header_folders(), toolkit.STANDARD_HEADERS)
    return any((folder / header).is_file() for folder in folders)


def are_used(words: Iterable[str]) -> bool:
    """Whether one of these words belongs to a library that device code may have to do without."""
    return any(map(_FOREIGN.fullmatch, words))


def macro(name: str) -> str | None:
    """What a standard macro, such as FLT_MAX, stands for."""
    return toolkit.standard_macros().get(name) or _MACROS.get(name)


def is_standard(name: str) -> bool:
    """Whether it is a macro or a type that would be supplied if it were missed."""
    return name in _TYPES or bool(macro(name))


def declaration(name: str, in_std: bool, long_long: bool) -> str | None:
    """The code that declares a standard name, if there is any.

    int64_t is `long` under nvcc, but some of NVIDIA's headers make it `long long` for NVRTC.
    """
    used = f"\nnamespace std {{ using ::{name}; }}" * in_std
    if ctype := _TYPES.get(name):
        wider = " long" * (long_long and "int" in name and "long" in ctype)
        return f"typedef {ctype}{wider} {name};{used}"
    if in_std and _BUILT_IN.fullmatch(name):
        return used.strip()
    if in_std and name in ("min", "max", "clamp", "swap"):
        return "#include <algorithm>"
    if in_std and name == "numeric_limits":  # a template of its own, which a source can specialise
        derived = f"template <class T> struct {name} : ::cuda::std::{name}<T> {{}};"
        return f"#include <cuda/std/limits>\nnamespace std {{ {derived} }}"
    for pattern, header in _IN_CUDA_STD.items():
        if in_std and re.fullmatch(pattern, name):
            return f"#include <cuda/std/{header}>\nnamespace std {{ using ::cuda::std::{name}; }}"
    return None


def header_of(name: str) -> str | None:
    """The #include for a name that would have come through a header that is left out."""
    headers = [
        header for pattern, header in _IN_CUDA_HEADERS.items() if re.fullmatch(pattern, name)
    ]
    if found := re.fullmatch(r"(Block|Warp)[A-Z]\w+", name):
        file = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
        headers.append(f"cub/{found[1].lower()}/{file}.cuh")
    return next((f"#include <{header}>" for header in headers if is_installed(header)), None)


def remedy(message: str, line: str) -> str:
    """What to do about an error, if it comes of something that cannot work here."""
    said = f"{message}\n{line}"
    return next((remedy for pattern, remedy in _REMEDIES.items() if re.search(pattern, said)), "")


def absent(headers: Sequence[str]) -> str:
    listed = " and ".join(f"`{header}`" for header in headers)
    return f"{listed} could not be found, and {'were' if headers[1:] else 'was'} left out."
