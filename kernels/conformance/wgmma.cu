// wgmma. Shared memory is filled with small whole numbers, so that every sum is exact, and
// descriptors of every kind are run over it. A thread folds its sums into one word.
// Compile with -arch=sm_90a

using Descriptor = unsigned long long;

constexpr int WORDS = 10240;
__shared__ __align__(1024) unsigned tiles[WORDS];

// The bits of a word that are left random. With 2.0 in the rest, each number is 2, 3, 4 or 6, of
// either sign. TF32's low 13 bits should be ignored. FP8 read as e5m2 is 2, 4, 8 or 16.
struct Format {
  unsigned random, two;
  __device__ unsigned operator()(unsigned bits) const {
    return bits & random | two;
  }
};
#define F16 Format{0x86008600, 0x40004000}
#define BF16 Format{0x80c080c0, 0x40004000}
#define TF32 Format{0x80c01fff, 0x40000000}
#define FP8 Format{0x8c8c8c8c, 0x40404040}
#define BYTES Format{0xffffffff, 0}

__device__ void publish() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
}

__device__ void fill(const unsigned* in, Format format, int words) {
  __syncthreads();
#pragma unroll 1
  for (int i = threadIdx.x; i < words; i += blockDim.x)
    tiles[i] = format(in[i % 4093]);
  publish();
}

// `mode` is 0 for no swizzle, and 1, 2 or 3 for one of 128, 64 or 32 bytes. The address is not masked.
__device__ Descriptor describe(int offset, int leading, int stride, int mode, int base = 0) {
  const unsigned start = __cvta_generic_to_shared(tiles) + offset;
  return start >> 4 | Descriptor(leading >> 4) << 16 | Descriptor(stride >> 4) << 32 |
         Descriptor(base) << 49 | Descriptor(mode) << 62;
}

__device__ void pin(float& x) {
  asm volatile("" : "+f"(x)::"memory");
}

__device__ void pin(unsigned& x) {
  asm volatile("" : "+r"(x)::"memory");
}

template <class T, int N>
__device__ void begin(T (&d)[N]) {
  for (T& x : d)
    pin(x);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

template <class T, int N>
__device__ unsigned finish(T (&d)[N]) {
  asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;" ::: "memory");
  unsigned folded = 0;
#pragma unroll
  for (T& x : d) {
    pin(x);
    folded = folded * 31 + int(x);
  }
  return folded;
}

#define FOUR(C, d, i) C(d[i]), C(d[i + 1]), C(d[i + 2]), C(d[i + 3])
#define SIXTEEN(d, i) \
  FOUR("+f", d, i), FOUR("+f", d, i + 4), FOUR("+f", d, i + 8), FOUR("+f", d, i + 12)
// With four registers of sums. A is in shared memory, or in registers.
#define SS(FORM, TAIL, C, d, a, b, keep)                                                  \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %6, 0;\nwgmma.mma_async.sync.aligned." FORM \
               " {%0, %1, %2, %3}, %4, %5, p" TAIL ";}"                                   \
               : FOUR(C, d, 0)                                                            \
               : "l"(a), "l"(b), "r"(keep))
#define RS(FORM, TAIL, C, d, a, b, keep)                                  \
  asm volatile("wgmma.mma_async.sync.aligned." FORM                       \
               " {%0, %1, %2, %3}, {%4, %5, %6, %7}, %8, " #keep TAIL ";" \
               : FOUR(C, d, 0)                                            \
               : FOUR("r", a, 0), "l"(b))

template <int A_IS_M_MAJOR, int B_IS_N_MAJOR>
__device__ void try_layouts(unsigned* out) {
#pragma unroll 1
  for (int form = 0; form < 8; ++form) {
    const auto operand = [=](int start, int mode, bool is_k_major) {
      const int atom = mode ? 2048 >> mode : 128;
      if (form < 4) return describe(start, mode ? 2 * atom : 128, mode ? atom : 256, mode);
      const int along_k = is_k_major && mode ? (256 >> mode) - 32 : 0;  // a row's last 32 bytes
      return describe(start + along_k, 1024, 2048, mode);
    };
    const Descriptor a = operand(0, form % 4, !A_IS_M_MAJOR);
    const Descriptor b = operand(5120, (form + form / 4) % 4, !B_IS_N_MAJOR);
    float d[64] = {};
    begin(d);
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, "
        "%18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, "
        "%34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, "
        "%50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, 1, 1, 1, %66, %67;"
        : SIXTEEN(d, 0), SIXTEEN(d, 16), SIXTEEN(d, 32), SIXTEEN(d, 48)
        : "l"(a), "l"(b), "n"(A_IS_M_MAJOR), "n"(B_IS_N_MAJOR));
    out[128 * form + threadIdx.x] = finish(d);
  }
}

// @grid 1
// @block 128
extern "C" __global__ void swizzles_and_majors(const unsigned* in, unsigned* out) {
  fill(in, F16, WORDS);
  try_layouts<0, 0>(out);
  try_layouts<0, 1>(out + 1024);
  try_layouts<1, 0>(out + 2048);
  try_layouts<1, 1>(out + 3072);
}

// A is the identity, and each 16 bytes of B hold their own number. So the sums name the places
// that were read: for each swizzle, each base offset, and five starts within the pattern.
// @grid 1
// @block 128
extern "C" __global__ void base_offsets(unsigned long long* k_major, unsigned long long* n_major) {
  const int t = threadIdx.x;
  for (int i = t; i < 1024; i += 128)
    asm("cvt.rn.f16x2.f32 %0, %1, %1;" : "=r"(tiles[i]) : "f"(float(i / 4)));
  publish();
  const unsigned diagonal = t % 32 / 8 == t % 4 ? 0x3c00 << t / 4 % 2 * 16 : 0;
  unsigned a[4] = {diagonal, 0, 0, diagonal};
#pragma unroll 1
  for (int form = 0; form < 120; ++form) {
    const int mode = 1 + form / 40, row = form / 8 % 5 == 4 ? 5 : form / 8 % 5;
    const Descriptor b = describe(128 * row, 1024, 2048 >> mode, mode, form % 8);
    float d[4] = {}, e[4] = {};
    begin(a), begin(d), begin(e);
    RS("m64n8k16.f32.f16.f16", ", 1, 1, 0", "+f", d, a, b, 0);
    RS("m64n8k16.f32.f16.f16", ", 1, 1, 1", "+f", e, a, b, 0);
    finish(d), finish(e);
    const auto packed = [](float (&x)[4]) {
      return int(x[0]) | int(x[1]) << 16 | Descriptor(int(x[2]) | int(x[3]) << 16) << 32;
    };
    if (t < 32) k_major[32 * form + t] = packed(d), n_major[32 * form + t] = packed(e);
  }
}

// Each type multiplies from shared memory, over sums that it must drop, and then adds a product
// with A from registers.
// @grid 1
// @block 128
extern "C" __global__ void types_and_signs(const unsigned* in, unsigned* out) {
  const int t = threadIdx.x;
  const Descriptor a = describe(0, 16, 512, 2), b = describe(4096, 128, 256, 0);
#define TRY(FORMAT, T, C, FORM, SS_TAIL, RS_TAIL) \
  {                                               \
    fill(in, FORMAT, 1280);                       \
    T d[4] = {1, 2, 3, 4};                        \
    unsigned held[4];                             \
    for (int i = 0; i < 4; ++i)                   \
      held[i] = FORMAT(in[2048 + 4 * t + i]);     \
    begin(d);                                     \
    SS(FORM, SS_TAIL, C, d, a, b, 0);             \
    out[t] = finish(d);                           \
    begin(held), begin(d);                        \
    RS(FORM, RS_TAIL, C, d, held, b, 1);          \
    out[128 + t] = finish(d);                     \
    out += 256;                                   \
  }
  TRY(F16, float, "+f", "m64n8k16.f32.f16.f16", ", -1, 1, 0, 0", ", 1, -1, 1")
  TRY(F16, unsigned, "+r", "m64n16k16.f16.f16.f16", ", -1, -1, 0, 0", ", -1, 1, 0")
  TRY(BF16, float, "+f", "m64n8k16.f32.bf16.bf16", ", 1, 1, 1, 1", ", 1, 1, 0")
  TRY(TF32, float, "+f", "m64n8k8.f32.tf32.tf32", ", 1, -1", ", 1, 1")
  TRY(FP8, float, "+f", "m64n8k32.f32.e4m3.e4m3", ", 1, 1", ", -1, 1")
  TRY(FP8, float, "+f", "m64n8k32.f32.e5m2.e5m2", ", 1, -1", ", 1, 1")
  TRY(FP8, float, "+f", "m64n8k32.f32.e4m3.e5m2", ", 1, 1", ", 1, 1")
  TRY(FP8, float, "+f", "m64n8k32.f32.e5m2.e4m3", ", 1, 1", ", 1, 1")
  TRY(FP8, unsigned, "+r", "m64n16k32.f16.e4m3.e4m3", ", 1, 1", ", 1, 1")
  TRY(BYTES, unsigned, "+r", "m64n8k32.s32.s8.s8", "", "")
  TRY(BYTES, unsigned, "+r", "m64n8k32.s32.u8.u8", "", "")
  TRY(BYTES, unsigned, "+r", "m64n8k32.s32.s8.u8", "", "")
  TRY(BYTES, unsigned, "+r", "m64n8k32.satfinite.s32.u8.s8", "", "")
}

// One warpgroup gives up registers and fetches with cp.async. Two others multiply, in a cluster,
// where a shared address has the block's rank in its high bits.
// @grid 2
// @block 384
extern "C" __global__ void __cluster_dims__(2) __launch_bounds__(384, 1)
    three_warpgroups(const unsigned* in, unsigned* staging, int* out) {
  const int t = threadIdx.x, group = t / 128;
  staging += 2048 * blockIdx.x;
  for (int i = t; i < 2048; i += 384)
    staging[i] = BF16(in[2048 * blockIdx.x + i]);
  __syncthreads();
  if (group == 0) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    for (int i = 4 * t; i < 2048; i += 512)
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                       unsigned(__cvta_generic_to_shared(tiles + i))),
                   "l"(staging + i)
                   : "memory");
    asm volatile("cp.async.wait_all;\nfence.proxy.async;\nbar.arrive 1, 384;" ::: "memory");
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    asm volatile("bar.sync 1, 384;" ::: "memory");
    float d[12] = {};
    begin(d);
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n24k16.f32.bf16.bf16 "
          "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11}, %12, %13, 1, 1, 1, 0, 0;"
          : FOUR("+f", d, 0), FOUR("+f", d, 4), FOUR("+f", d, 8)
          : "l"(describe(2048 * (group - 1), 16, 512, 2) + 2 * k),
            "l"(describe(6144, 16, 512, 2) + 2 * k));
      asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 1;" ::
                       : "memory");
    }
    out[384 * blockIdx.x + t] = finish(d);
  }
}
