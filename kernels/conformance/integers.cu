// Integers: arithmetic and intrinsics from 8 to 64 bits, at edge values and random ones.
// @grid 1
// @block 32

using i64 = long long;
using u64 = unsigned long long;

// The first 16 lanes get every pair of 0, -1, the minimum and the maximum. The rest are random.
template <typename T>
__device__ T operand(const T* in, int edge) {
  constexpr u64 TOP = 1ull << (8 * sizeof(T) - 1);
  const T edges[] = {0, T(-1), T(TOP), T(TOP - 1)};
  return threadIdx.x < 16 ? edges[edge % 4] : in[threadIdx.x];
}
template <typename T>
__device__ T left(const T* in) {
  return operand(in, threadIdx.x);
}
template <typename T>
__device__ T right(const T* in) {
  return operand(in, threadIdx.x / 4);
}

// One row of the output for each value.
template <typename T, typename... Values>
__device__ void store(T* out, Values... values) {
  int row = 0;
  ((out[32 * row++ + threadIdx.x] = T(values)), ...);
}

extern "C" __global__ void narrow_arithmetic(const signed char* p, const short* q, short* out) {
  const signed char a = left(p);
  const short b = right(q);
  const unsigned char ua = a;
  const unsigned short ub = b;
  store(out, a + b, a * b, ua * ub, b / (a | 1), b % (a | 1), ub / (ua | 1), ub % (ua | 1), b / 7,
        ua / 3, b >> (ua % 16), ub >> (ua % 16), (signed char)(a * a), min(a, b), abs(a), a < b,
        ua < ub);
}

extern "C" __global__ void divide_32_and_64(const i64* p, const i64* q, int* narrow, i64* wide) {
  const i64 a = left(p);
  i64 b = right(q) >> (threadIdx.x < 16 ? 0 : 3 * (threadIdx.x - 12));
  if (b == 0 || (b == -1 && a < 0)) b = -3;  // neither zero nor an overflowing quotient
  store(wide, a / b, a % b, u64(a) / b, u64(a) % b, a / -1000003, u64(a) % 10, a / 16,
        (a >> 40 & 0xffff) / b);
  const int c = a >> 32;
  int d = int(b) >> threadIdx.x % 24;
  if (d == 0 || (d == -1 && c < 0)) d = 5;
  store(narrow, c / d, c % d, unsigned(c) / d, unsigned(c) % d, c / 7, c % -7, c % 8,
        unsigned(c) / 641);
}

extern "C" __global__ void multiply_and_average(const int* p, const int* q, int* out) {
  const int a = left(p), b = right(q);
  const unsigned ua = a, ub = b;
  store(out, ua * ub + 9, __mulhi(a, b), __umulhi(a, b), __mul24(a, b), __umul24(a, b),
        (i64(a) * b) >> 20, __hadd(a, b), __rhadd(a, b), __uhadd(a, b), __urhadd(a, b),
        __sad(a, b, 3), __usad(a, b, 3), min(a, b), min(ua, ub), __vimax3_s32(a, b, -5),
        __vimin_s32_relu(a, b));
}

extern "C" __global__ void bit_intrinsics(const int* p, const int* q, const unsigned* r, int* out) {
  const int a = left(p), b = right(q);
  const unsigned c = r[threadIdx.x], n = c % 70;
  store(out, __clz(a), __clz(c >> n % 32), __ffs(a), __popc(a), __brev(a),
        __byte_perm(a, b, c & 0x7777), __funnelshift_l(a, b, n), __funnelshift_lc(a, b, n),
        __funnelshift_r(a, b, n), __funnelshift_rc(a, b, n), a >> n % 32, __fns(c, n % 32, 2),
        __dp4a(a, b, 11), __dp4a(unsigned(a), c, 11u), __dp2a_lo(a, b, 11),
        __dp2a_hi(unsigned(a), c, 11u));
}

extern "C" __global__ void wide_arithmetic(const i64* p, const i64* q, i64* out) {
  const i64 a = left(p), b = right(q);
  const u64 ua = a, ub = b;
  const int n = q[32 + threadIdx.x] & 63;
  u64 low, high;  // a 128-bit sum
  asm("add.cc.u64 %0, %2, %3; addc.u64 %1, %2, 0;" : "=l"(low), "=l"(high) : "l"(ua), "l"(ub));
  store(out, ua * ub, __mul64hi(a, b), __umul64hi(a, b), __clzll(ua >> n), __ffsll(ua << n),
        __popcll(a), __brevll(a), a >> n, ua << n | ua >> (-n & 63), max(a, b), max(ua, ub),
        llabs(a | 1), low, high, u64(unsigned(a)) * unsigned(b) + ua, (a < b) + 2 * (ua < ub));
}

extern "C" __global__ void simd_bytes(const unsigned* p, const unsigned* q, unsigned* out) {
  const unsigned a = left(p), b = right(q);
  store(out, __vadd4(a, b), __vaddss4(a, b), __vaddus4(a, b), __vsubss4(a, b), __vsubus4(a, b),
        __vabsss4(a), __vneg4(a), __vabsdiffs4(a, b), __vabsdiffu4(a, b), __vavgs4(a, b),
        __vhaddu4(a, b), __vcmpgts4(a, b), __vsetleu4(a, b), __vmaxs4(a, b), __vminu4(a, b),
        __vsadu4(a, b));
}

extern "C" __global__ void simd_halfwords(const unsigned* p, const unsigned* q, unsigned* out) {
  const unsigned a = left(p), b = right(q);
  store(out, __vadd2(a, b), __vaddss2(a, b), __vsub2(a, b), __vsubus2(a, b), __vabs2(a),
        __vnegss2(a), __vabsdiffs2(a, b), __vavgu2(a, b), __vcmpeq2(a, b), __vcmplts2(a, b),
        __vsetgeu2(a, b), __vmaxs2(a, b), __vminu2(a, b), __vsads2(a, b), __vimax_s16x2_relu(a, b),
        __viaddmin_u16x2(a, b, 0x7000c000));
}

// Unlike C++, PTX defines fields and shifts that run past the end of the word.
extern "C" __global__ void inline_ptx_bit_fields(const unsigned* p, const unsigned* q,
                                                 const unsigned* s, unsigned* out) {
  const unsigned a = left(p), b = right(q), c = s[threadIdx.x];
  const unsigned start = c % 40, length = (c >> 8) % 40;
  unsigned r[13];
  asm("bfe.u32 %0, %1, %2, %3;" : "=r"(r[0]) : "r"(a), "r"(start), "r"(length));
  asm("bfe.s32 %0, %1, %2, %3;" : "=r"(r[1]) : "r"(a), "r"(start), "r"(length));
  asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(r[2]) : "r"(a), "r"(b), "r"(start), "r"(length));
  asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(r[3]) : "r"(a), "r"(b), "r"(c));
  asm("lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | 0xaa;" : "=r"(r[4]) : "r"(a), "r"(b), "r"(c));
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r[5]) : "r"(a), "r"(b), "r"(c));  // may replicate signs
  asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(r[6]) : "r"(a), "r"(b), "r"(c));
  asm("bfind.s32 %0, %1;" : "=r"(r[7]) : "r"(a));
  asm("bfind.shiftamt.u32 %0, %1;" : "=r"(r[8]) : "r"(a));
  asm("shl.b32 %0, %1, %2;" : "=r"(r[9]) : "r"(a), "r"(start));
  asm("shr.s32 %0, %1, %2;" : "=r"(r[10]) : "r"(a), "r"(start));
  asm("add.sat.s32 %0, %1, %2;" : "=r"(r[11]) : "r"(a), "r"(b));
  asm("cvt.sat.s8.s32 %0, %1;" : "=r"(r[12]) : "r"(int(a) >> 23));
  for (int i = 0; i < 13; ++i)
    out[32 * i + threadIdx.x] = r[i];
}

extern "C" __global__ void inline_ptx_carries(const unsigned* p, const unsigned* q, unsigned* out) {
  const unsigned a = left(p), b = right(q);
  unsigned r[9], chosen = a;
  asm("add.cc.u32 %0, %3, %4; addc.cc.u32 %1, %4, 0; addc.u32 %2, 0, 0;"
      : "=r"(r[0]), "=r"(r[1]), "=r"(r[2])
      : "r"(a), "r"(b));
  asm("sub.cc.u32 %0, %3, %4; subc.cc.u32 %1, %3, 0; subc.u32 %2, 0, 0;"
      : "=r"(r[3]), "=r"(r[4]), "=r"(r[5])
      : "r"(a), "r"(b));
  asm("mad.lo.cc.u32 %0, %3, %4, %3; madc.hi.cc.u32 %1, %3, %4, %4; addc.u32 %2, 0, 0;"
      : "=r"(r[6]), "=r"(r[7]), "=r"(r[8])
      : "r"(a), "r"(b));
  asm("{ .reg .pred p, q; setp.lt.s32 p|q, %0, %1; @p add.u32 %0, %0, 1; @!q not.b32 %0, %0; }"
      : "+r"(chosen)
      : "r"(b));
  store(out, r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], r[8], chosen);
}

extern "C" __global__ void permutation_modes(const unsigned* a, const unsigned* b, unsigned* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned* mine = out + 6 * i;
  asm("prmt.b32.f4e %0, %6, %7, %8; prmt.b32.b4e %1, %6, %7, %8; prmt.b32.rc8 %2, %6, %7, %8;"
      "prmt.b32.ecl %3, %6, %7, %8; prmt.b32.ecr %4, %6, %7, %8; prmt.b32.rc16 %5, %6, %7, %8;"
      : "=&r"(mine[0]), "=&r"(mine[1]), "=&r"(mine[2]), "=&r"(mine[3]), "=&r"(mine[4]),
        "=&r"(mine[5])
      : "r"(a[i]), "r"(b[i]), "r"(i));
}
