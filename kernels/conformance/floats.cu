// Float and double: results that are defined bit for bit, so they are stored as bits.
// @grid 1
// @block 32

using i64 = long long;

// Zeros, infinities, NaN, subnormals, the extremes, ties, and the ends of the integers' ranges.
__device__ unsigned FLOAT_EDGES[16] = {
    0x00000000, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 0x00000001, 0x807fffff, 0x00800000,
    0x7f7fffff, 0x3f000000, 0xbfc00000, 0x40200000, 0x4f000000, 0xcf000001, 0x5f000000, 0x3f800000};
__device__ unsigned long long DOUBLE_EDGES[16] = {
    0x0000000000000000, 0x8000000000000000, 0x7ff0000000000000, 0xfff0000000000000,
    0x7ff8000000000000, 0x0000000000000001, 0x800fffffffffffff, 0x3ff0000010000000,
    0x7fefffffffffffff, 0x3fe0000000000000, 0xbff8000000000000, 0x4004000000000000,
    0x41dfffffffe00000, 0xc3e0000000000001, 0x43e0000000000000, 0x37d0000000000000};

// Half the lanes get edges, in an order that `stride` picks. The rest get random values.
__device__ float operand(const float* in, int stride = 1) {
  const int t = threadIdx.x;
  return t < 16 ? __uint_as_float(FLOAT_EDGES[(t * stride + stride / 2) % 16]) : in[t];
}
__device__ double operand(const double* in, int stride = 1) {
  const int t = threadIdx.x;
  return t < 16 ? __longlong_as_double(DOUBLE_EDGES[(t * stride + stride / 2) % 16]) : in[t];
}

// Every NaN becomes -1, because its payload is unspecified.
__device__ int bits(float x) {
  return isnan(x) ? -1 : __float_as_int(x);
}
__device__ i64 bits(double x) {
  return isnan(x) ? -1 : __double_as_longlong(x);
}
template <typename T>
__device__ T bits(T integer) {
  return integer;
}

// One row of the output for each value.
template <typename T, typename... Values>
__device__ void store(T* out, Values... values) {
  int row = 0;
  ((out[32 * row++ + threadIdx.x] = T(bits(values))), ...);
}

extern "C" __global__ void float_directed_add_mul_fma(const float* p, const float* q, int* out) {
  const float a = operand(p), b = operand(q, 3), c = -__fmul_rn(a, b),
              tiny = q[threadIdx.x] * 0x1p-70f;
  store(out, __fadd_rn(a, b), __fadd_rz(a, b), __fadd_ru(a, b), __fadd_rd(a, b), __fsub_rd(a, a),
        __fadd_rz(a, tiny), __fadd_ru(a, tiny), __fmul_rn(a, b), __fmul_rz(a, b), __fmul_ru(a, a),
        __fmul_rd(a, b), __fmaf_rn(a, b, c), __fmaf_rn(a, b, tiny), __fmaf_rz(a, a, b),
        __fmaf_ru(a, b, tiny), __fmaf_rd(a, b, a));
}

extern "C" __global__ void float_directed_div_sqrt(const float* p, const float* q, int* out) {
  const float a = operand(p), b = operand(q, 3), m = fabsf(a);
  store(out, __fdiv_rn(a, b), __fdiv_rz(a, b), __fdiv_ru(a, b), __fdiv_rd(a, b), __frcp_rn(a),
        __frcp_rz(a), __frcp_ru(a), __frcp_rd(a), __fsqrt_rn(a), __fsqrt_rz(m), __fsqrt_ru(m),
        __fsqrt_rd(m), __fmaf_ieee_rn(a, 0.5f, b * 0x1p-126f));
}

extern "C" __global__ void double_directed_rounding(const double* p, const double* q, i64* out) {
  const double a = operand(p), b = operand(q, 3), c = -__dmul_rn(a, b), third = __ddiv_rn(b, 3);
  store(out, __dadd_rz(a, third), __dadd_ru(a, third), __dsub_rd(a, third), __dmul_rz(a, b),
        __dmul_ru(a, b), __dmul_rd(a, a), __fma_rn(a, b, c), __fma_rz(a, a, b), __fma_ru(a, b, a),
        __ddiv_rn(a, b), __ddiv_rd(a, b), __ddiv_ru(a, b), __drcp_rn(a), __drcp_rz(a),
        __dsqrt_rn(a), __dsqrt_ru(fabs(a)));
}

template <typename T>
__device__ int relations(T a, T b) {
  return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | !(a > b) << 4 | !(a >= b) << 5 |
         isinf(a) << 6 | isfinite(a) << 7 | (!isnan(a) && signbit(a)) << 8;
}

extern "C" __global__ void compare_and_select(const float* p, const float* q, const double* r,
                                              const double* s, int* narrow, i64* wide) {
  const float a = operand(p), b = operand(q, 3);
  const double c = operand(r), d = operand(s, 3);
  float poisoned;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(poisoned) : "f"(a), "f"(b));
  store(narrow, fminf(a, b), fmaxf(a, b), poisoned, __saturatef(a), copysignf(a, q[threadIdx.x]),
        relations(a, b), relations(c, d));
  store(wide, fmin(c, d), fmax(c, d), copysign(c, s[threadIdx.x]), -fabs(c));
}

extern "C" __global__ void float_to_integer(const float* p, i64* out) {
  const float a = operand(p) * (threadIdx.x < 16 ? 1.0f : 1000.0f);
  store(out, __float2int_rn(a), __float2int_rz(a), __float2int_ru(a), __float2int_rd(a),
        __float2uint_rn(a), __float2uint_rz(a), __float2uint_ru(a), __float2ll_rn(a),
        __float2ll_rd(a), __float2ull_rz(a), __float2ull_ru(a), rintf(a), truncf(a), floorf(a),
        ceilf(a), roundf(a));
}

extern "C" __global__ void double_to_integer(const double* p, i64* out) {
  const double a = operand(p) * (threadIdx.x < 16 ? 1.0 : 2e9);
  store(out, __double2int_rn(a), __double2int_rz(a), __double2int_ru(a), __double2int_rd(a),
        __double2uint_rn(a), __double2uint_rz(a), __double2ll_rn(a), __double2ll_rz(a),
        __double2ll_ru(a), __double2ull_rn(a), __double2ull_rd(a), rint(a), trunc(a), floor(a),
        ceil(a), round(a));
}

extern "C" __global__ void integer_to_float(const i64* p, i64* out) {
  const int t = threadIdx.x;
  // The last lanes sit just above a tie, which rounding twice, through double, would miss.
  const i64 a = t < 28 ? p[t] >> 2 * t : (1ll << (t + 30)) + (1ll << (t + 6)) + 1;
  const int b = p[t + 32];
  store(out, __int2float_rn(b), __int2float_rz(b), __int2float_ru(b), __uint2float_rn(b),
        __uint2float_rd(b), __ll2float_rn(a), __ll2float_rz(a), __ll2float_rd(a), __ull2float_rn(a),
        __ull2float_ru(a), __ll2double_rn(a), __ll2double_ru(a), __ull2double_rn(a),
        __ull2double_rz(a), double(b), float(short(b)));
}

extern "C" __global__ void between_float_formats(const float* p, const double* q, i64* out) {
  const float a = operand(p);
  const double b = operand(q);
  unsigned tf32;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(tf32) : "f"(p[threadIdx.x]));
  store(out, double(a), __double2float_rn(b), __double2float_rz(b), __double2float_ru(b),
        __double2float_rd(b), tf32 >> 13, __hiloint2double(__double2hiint(b), 12345),
        __double2loint(q[threadIdx.x]));
}
