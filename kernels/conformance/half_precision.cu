// Narrow floats: half, bf16, their pairs, and fp8.
// @grid 1
// @block 32
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

using bf16 = __nv_bfloat16;

// Zeros, infinities, NaN, subnormals, the largest value, and ties for rounding to an integer.
__device__ unsigned short HALF_EDGES[12] = {0x0000, 0x8000, 0x7c00, 0xfc00, 0x7e00, 0x0001,
                                            0x83ff, 0x0400, 0x7bff, 0x3800, 0xbe00, 0x4100};
__device__ unsigned short BF16_EDGES[12] = {0x0000, 0x8000, 0x7f80, 0xff80, 0x7fc0, 0x0001,
                                            0x807f, 0x0080, 0x7f7f, 0x3f00, 0xbfc0, 0x4020};
// Ties, overflow and underflow, for each narrow format.
__device__ float FLOAT_EDGES[16] = {
    -0.0f,    0x1.002p0f, 0x1.006p0f, 0x1.01p0f, 0x1.03p0f, 0x1.1p0f,   0x1.3p0f,  0x1.2p0f,
    65519.0f, 65520.0f,   -3.4e38f,   465.0f,    0x1p-25f,  0x1.8p-24f, 0x1.8p-9f, -0x1.8p-16f};

__device__ __half operand(const __half* in, int shift) {
  const int t = threadIdx.x;
  return t < 12 ? __ushort_as_half(HALF_EDGES[(t + shift) % 12]) : in[t + 32 * shift];
}
__device__ bf16 operand(const bf16* in, int shift) {
  const int t = threadIdx.x;
  return t < 12 ? __ushort_as_bfloat16(BF16_EDGES[(t + shift) % 12]) : in[t + 32 * shift];
}
__device__ float operand(const float* in) {
  return threadIdx.x < 16 ? FLOAT_EDGES[threadIdx.x] : in[threadIdx.x];
}

// Every NaN becomes 0xffff, because its payload is unspecified.
__device__ unsigned bits(__half x) {
  return __hisnan(x) ? 0xffff : __half_as_ushort(x);
}
__device__ unsigned bits(bf16 x) {
  return __hisnan(x) ? 0xffff : __bfloat16_as_ushort(x);
}
__device__ unsigned bits(__half2 x) {
  return bits(x.x) | bits(x.y) << 16;
}
__device__ unsigned bits(__nv_bfloat162 x) {
  return bits(x.x) | bits(x.y) << 16;
}
__device__ unsigned bits(float x) {
  return isnan(x) ? 0xffff : __float_as_uint(x);
}
template <typename T>
__device__ unsigned bits(T integer) {
  return integer;
}

// One row of the output for each value.
template <typename... Values>
__device__ void store(unsigned* out, Values... values) {
  int row = 0;
  ((out[32 * row++ + threadIdx.x] = bits(values)), ...);
}

// The _rn forms are never fused, so their bits are defined.
template <typename T>
__device__ void scalar_arithmetic(const T* in, unsigned* out) {
  const T a = operand(in, 0), b = operand(in, 1), c = operand(in, 5);
  const int relations = (a < b) | (a == b) << 1 | (a >= c) << 2 | __hne(a, c) << 3 |
                        __hneu(a, c) << 4 | __hltu(a, b) << 5 | (__hisinf(a) + 1) << 6;
  store(out, __hadd_rn(a, b), __hsub_rn(a, c), __hmul_rn(a, c), __hfma(a, b, c),
        __hfma(a, b, -__hmul_rn(a, b)), __hfma_relu(a, b, c), __hadd_sat(a, c), __habs(a),
        __hmax(a, b), __hmin(a, b), __hmax_nan(a, b), relations, hrint(a), hfloor(a), hceil(a),
        htrunc(a));
}

template <typename Pair, typename T>
__device__ void pair_arithmetic(const T* in, unsigned* out) {
  const Pair a(operand(in, 0), operand(in, 3)), b(operand(in, 1), operand(in, 7));
  const Pair c = reinterpret_cast<const Pair*>(in)[256 + threadIdx.x];
  store(out, __hadd2_rn(a, b), __hsub2_rn(a, c), __hmul2_rn(a, b), __hfma2(a, c, b),
        __hfma2_sat(a, b, c), __hfma2_relu(a, b, c), __hneg2(a), __habs2(a), __hmax2(a, b),
        __hmin2_nan(a, b), __hlt2(a, b), __hgeu2(a, c), __hle2_mask(a, b), __hbgt2(a, c),
        __hisnan2(a), __shfl_xor_sync(~0u, __lowhigh2highlow(a), 1));
}

extern "C" __global__ void half_arithmetic(const __half* in, unsigned* out) {
  scalar_arithmetic(in, out);
}

extern "C" __global__ void bf16_arithmetic(const bf16* in, unsigned* out) {
  scalar_arithmetic(in, out);
}

extern "C" __global__ void half2_arithmetic(const __half* in, unsigned* out) {
  pair_arithmetic<__half2>(in, out);
}

extern "C" __global__ void bf162_arithmetic(const bf16* in, unsigned* out) {
  pair_arithmetic<__nv_bfloat162>(in, out);
}

extern "C" __global__ void half_conversions(const float* x, const __half* in, const int* n,
                                            unsigned* out) {
  const float f = operand(x);
  const __half h = operand(in, 0);
  const int i = n[threadIdx.x] >> threadIdx.x;
  store(out, __float2half_rn(f), __float2half_rz(f), __float2half_ru(f), __float2half_rd(f),
        __floats2half2_rn(f, -3 * f), __double2half(f * (1 + 0x1p-40)), __half2float(h),
        __half2int_rn(h), __half2uint_ru(h), __half2short_rz(h), __half2ushort_rd(h),
        __half2char_rz(h), __int2half_rn(i), __int2half_rz(i), __uint2half_ru(i),
        __short2half_rd(i));
}

extern "C" __global__ void bf16_conversions(const float* x, const bf16* in, const int* n,
                                            unsigned* out) {
  const float f = operand(x);
  const bf16 h = operand(in, 0);
  const int i = n[threadIdx.x] >> threadIdx.x;
  store(out, __float2bfloat16_rn(f), __float2bfloat16_rz(f), __float2bfloat16_ru(f),
        __float2bfloat16_rd(f), __floats2bfloat162_rn(f, -3 * f),
        __double2bfloat16(f * (1 + 0x1p-40)), __bfloat162float(h), __bfloat162int_rn(h),
        __bfloat162uint_rz(h), __bfloat162short_rd(h), __int2bfloat16_rn(i), __int2bfloat16_rd(i),
        __ll2bfloat16_rz(i * 1000003ll));
}

extern "C" __global__ void fp8_conversions(const float* x, const __half* in,
                                           const unsigned short* codes, unsigned* out) {
  const float f = operand(x);
  const __half h = operand(in, 0);
  const __half number = __hisnan(h) ? in[0] : h;
  const unsigned short code = codes[threadIdx.x];
  const float2 pair = {f, f * 0x1p-6f};
  store(out, __nv_fp8_e4m3(f).__x, __nv_fp8_e5m2(f).__x, __nv_fp8x2_e4m3(pair).__x,
        __nv_fp8x2_e5m2(pair).__x, __nv_fp8_e4m3(number).__x, __nv_fp8_e5m2(number).__x,
        __half2(__nv_cvt_fp8x2_to_halfraw2(code, __NV_E4M3)),
        __half2(__nv_cvt_fp8x2_to_halfraw2(code, __NV_E5M2)));
}

template <typename Pair, typename T>
__device__ void maths(const T* in, T* out) {
  const T x = in[threadIdx.x], m = __habs(in[32 + threadIdx.x]) + T(0.5f);
  const Pair exps = h2exp2(Pair(x, m)), tanhs = h2tanh_approx(Pair(x, m));
  const T results[] = {hsin(x),   hcos(x),  hexp(x),   hexp2(x), hlog(m),
                       hlog2(m),  hsqrt(m), hrsqrt(m), hrcp(m),  x / m,
                       x * m + x, exps.x,   exps.y,    tanhs.x,  tanhs.y};
  for (int i = 0; i < 15; ++i)
    out[32 * i + threadIdx.x] = results[i];
}

extern "C" __global__ void half_maths_approx(const __half* in, __half* out) {
  maths<__half2>(in, out);
}

extern "C" __global__ void bf16_maths_approx(const bf16* in, bf16* out) {
  maths<__nv_bfloat162>(in, out);
}
