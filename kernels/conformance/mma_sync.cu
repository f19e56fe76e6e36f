// Tensor-core PTX: mma.sync, ldmatrix, stmatrix and movmatrix.
// @grid 1
// @block 32
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

// Every lane fills its registers with unrelated values and writes its results as they lie, so a
// mistake in any operand's layout changes the output.
template <typename T, int N>
struct Registers {
  T r[N];
  __device__ T& operator[](int i) {
    return r[i];
  }
  __device__ void store(T* out) const {
    for (int i = 0; i < N; ++i)
      out[32 * i + threadIdx.x] = r[i];
  }
};

template <int N, typename T>
__device__ Registers<T, N> load(const T* in) {
  Registers<T, N> loaded;
  for (int i = 0; i < N; ++i)
    loaded[i] = in[32 * i + threadIdx.x];
  return loaded;
}

// Packs multiples of 1/4 in [-1, 1], which every format holds and whose sums are exact.
template <typename Element, int N>
__device__ Registers<unsigned, N> pack(const float* in) {
  constexpr int COUNT = 4 / sizeof(Element);
  Registers<unsigned, N> packed;
  for (int i = 0; i < N; ++i) {
    Element elements[COUNT];
    for (int j = 0; j < COUNT; ++j)
      elements[j] = Element(rintf(2 * in[(32 * i + threadIdx.x) * COUNT + j]) / 4);
    memcpy(&packed[i], elements, 4);
  }
  return packed;
}

__device__ Registers<float, 4> addend(const float* in) {
  auto c = load<4>(in);
  for (float& x : c.r)
    x = rintf(4 * x) / 4;
  return c;
}

// The operand lists of the two common forms, for an accumulator of register class `kind`.
#define MMA_4_2(opcode, kind, c, a, b)                                                             \
  asm volatile("mma.sync.aligned." opcode " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : kind(c[0]), kind(c[1]), kind(c[2]), kind(c[3])                                    \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
#define MMA_2_1(opcode, kind, c, a, b)                                                    \
  asm volatile("mma.sync.aligned." opcode " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" \
               : kind(c[0]), kind(c[1]), kind(c[2]), kind(c[3])                           \
               : "r"(a[0]), "r"(a[1]), "r"(b[0]))

extern "C" __global__ void mma_f16(const float* x, const float* y, const float* z, float* out) {
  auto a = pack<__half, 4>(x);
  auto b = pack<__half, 2>(y);
  auto deep = addend(z), shallow = deep;
  MMA_4_2("m16n8k16.row.col.f32.f16.f16.f32", "+f", deep, a, b);
  MMA_2_1("m16n8k8.row.col.f32.f16.f16.f32", "+f", shallow, a, b);
  deep.store(out);
  shallow.store(out + 128);
}

extern "C" __global__ void mma_bf16(const float* x, const float* y, const float* z, float* out) {
  auto a = pack<__nv_bfloat16, 4>(x);
  auto b = pack<__nv_bfloat16, 2>(y);
  auto deep = addend(z), shallow = deep;
  MMA_4_2("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", deep, a, b);
  MMA_2_1("m16n8k8.row.col.f32.bf16.bf16.f32", "+f", shallow, a, b);
  deep.store(out);
  shallow.store(out + 128);
}

extern "C" __global__ void mma_f16_accumulators(const float* x, const float* y, const float* z,
                                                __half* out) {
  auto a = pack<__half, 4>(x);
  auto b = pack<__half, 2>(y), c = pack<__half, 2>(z);
  Registers<unsigned, 4> d;
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%8,%9};"
      : "=r"(d[0]), "=r"(d[1])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]), "r"(c[0]), "r"(c[1]));
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%5,%6};"
               : "=r"(d[2]), "=r"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(c[0]), "r"(c[1]));
  d.store(reinterpret_cast<unsigned*>(out));
}

extern "C" __global__ void mma_tf32(const float* x, const float* y, const float* z, float* out) {
  auto a = pack<float, 4>(x);
  auto b = pack<float, 2>(y);
  auto deep = addend(z), shallow = deep;
  MMA_4_2("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", deep, a, b);
  MMA_2_1("m16n8k4.row.col.f32.tf32.tf32.f32", "+f", shallow, a, b);
  deep.store(out);
  shallow.store(out + 128);
}

extern "C" __global__ void mma_fp8(const float* x, const float* y, const float* z, float* out) {
  auto a4 = pack<__nv_fp8_e4m3, 4>(x), a5 = pack<__nv_fp8_e5m2, 4>(x + 512);
  auto b4 = pack<__nv_fp8_e4m3, 2>(y), b5 = pack<__nv_fp8_e5m2, 2>(y + 512);
  auto fours = addend(z), fives = fours, mixed = fours;
  MMA_4_2("m16n8k32.row.col.f32.e4m3.e4m3.f32", "+f", fours, a4, b4);
  MMA_4_2("m16n8k32.row.col.f32.e5m2.e5m2.f32", "+f", fives, a5, b5);
  MMA_4_2("m16n8k32.row.col.f32.e4m3.e5m2.f32", "+f", mixed, a4, b5);
  fours.store(out);
  fives.store(out + 128);
  mixed.store(out + 256);
}

extern "C" __global__ void mma_int8(const unsigned* x, const unsigned* y, const int* z, int* out) {
  auto a = load<4>(x);
  auto b = load<2>(y);
  auto deep = load<4>(z);
  for (int& c : deep.r)
    c >>= 8;
  auto mixed = deep, shallow = deep;
  Registers<int, 2> small = {deep[0], deep[1]};
  MMA_4_2("m16n8k32.row.col.s32.s8.s8.s32", "+r", deep, a, b);
  MMA_4_2("m16n8k32.row.col.satfinite.s32.u8.s8.s32", "+r", mixed, a, b);
  MMA_2_1("m16n8k16.row.col.s32.u8.u8.s32", "+r", shallow, a, b);
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+r"(small[0]), "+r"(small[1])
               : "r"(a[0]), "r"(b[0]));
  deep.store(out);
  mixed.store(out + 128);
  shallow.store(out + 256);
  small.store(out + 384);
}

extern "C" __global__ void mma_f64(const double* a, const double* b, const double* z, double* out) {
  auto c = load<2>(z);
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a[threadIdx.x] / 2), "d"(b[threadIdx.x] / 2));
  c.store(out);
}

// Each lane names one 16-byte row, in a scrambled order.
__device__ unsigned row_address(const uint4* rows) {
  return __cvta_generic_to_shared(rows + (threadIdx.x * 5 + 3) % 32);
}

extern "C" __global__ void load_matrices(const unsigned* in, unsigned* out) {
  __shared__ uint4 rows[32];
  rows[threadIdx.x] = reinterpret_cast<const uint4*>(in)[threadIdx.x];
  __syncwarp();
  const unsigned row = row_address(rows);
  Registers<unsigned, 15> d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(d[0])
               : "r"(row)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(d[1]), "=r"(d[2])
               : "r"(row)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(d[3]), "=r"(d[4]), "=r"(d[5]), "=r"(d[6])
               : "r"(row)
               : "memory");
  // With no state space, the address is generic.
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.b16 {%0}, [%1];"
               : "=r"(d[7])
               : "l"(rows + threadIdx.x)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
               : "=r"(d[8]), "=r"(d[9])
               : "r"(row)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.x4.trans.m8n8.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(d[10]), "=r"(d[11]), "=r"(d[12]), "=r"(d[13])
               : "r"(row)
               : "memory");
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(d[14]) : "r"(d[6]));
  d.store(out);
}

extern "C" __global__ void store_matrices(const unsigned* in, unsigned* out) {
  __shared__ uint4 rows[3][32];
  auto r = load<4>(in);
  rows[2][threadIdx.x] = make_uint4(1, 2, 3, 4);  // the x1 store leaves most of these alone
  __syncwarp();
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(row_address(rows[0])),
      "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3])
      : "memory");
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
                   row_address(rows[1])),
               "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3])
               : "memory");
  asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(row_address(rows[2])),
               "r"(r[1])
               : "memory");
  __syncwarp();
  for (int i = 0; i < 3; ++i)
    reinterpret_cast<uint4*>(out)[32 * i + threadIdx.x] = rows[i][threadIdx.x];
}
