// WMMA: every shape, type and layout, and which lane holds which element.
// @grid 1
// @block 32
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;
using bf16 = __nv_bfloat16;

template <typename Layout>
constexpr bool IS_ROW_MAJOR = false;
template <>
constexpr bool IS_ROW_MAJOR<row_major> = true;

// Halves and rounds to a multiple of 1/8. Tensor cores add in an unspecified order and
// precision, and sums of products of such values are exact in all of them.
template <typename T>
__device__ T coarse(float x) {
  return T(rintf(x * 4) / 8);
}

// Two steps along K, from shared tiles whose rows are longer than any fragment's.
template <int M, int N, int K, typename T, typename Sum, typename LayoutA, typename LayoutB,
          typename Element = T>
__device__ void product(const float* a, const float* b, Sum* c, layout_t layout) {
  constexpr int STRIDE = 48, SIZE = 32 * STRIDE;
  __shared__ __align__(32) T tile_a[SIZE], tile_b[SIZE];
  for (int i = threadIdx.x; i < SIZE; i += 32) {
    tile_a[i] = coarse<T>(a[i]);
    tile_b[i] = coarse<T>(b[i]);
  }
  __syncwarp();
  fragment<matrix_a, M, N, K, Element, LayoutA> fa;
  fragment<matrix_b, M, N, K, Element, LayoutB> fb;
  fragment<accumulator, M, N, K, Sum> fc;
  fill_fragment(fc, Sum(0.25f));
  for (int k = 0; k < 2 * K; k += K) {
    load_matrix_sync(fa, tile_a + k * (IS_ROW_MAJOR<LayoutA> ? 1 : STRIDE), STRIDE);
    load_matrix_sync(fb, tile_b + k * (IS_ROW_MAJOR<LayoutB> ? STRIDE : 1), STRIDE);
    mma_sync(fc, fa, fb, fc);
  }
  store_matrix_sync(c, fc, layout == mem_row_major ? N : M, layout);
}

extern "C" __global__ void half_square_in_every_layout(const float* a, const float* b, float* c) {
  product<16, 16, 16, half, float, row_major, row_major>(a, b, c, mem_row_major);
  product<16, 16, 16, half, float, row_major, col_major>(a, b, c + 256, mem_col_major);
  product<16, 16, 16, half, float, col_major, row_major>(a, b, c + 512, mem_row_major);
  product<16, 16, 16, half, float, col_major, col_major>(a, b, c + 768, mem_col_major);
}

extern "C" __global__ void half_tall_and_wide(const float* a, const float* b, float* c) {
  product<32, 8, 16, half, float, row_major, col_major>(a, b, c, mem_row_major);
  product<32, 8, 16, half, float, col_major, row_major>(a, b, c + 256, mem_col_major);
  product<8, 32, 16, half, float, row_major, col_major>(a, b, c + 512, mem_row_major);
  product<8, 32, 16, half, float, col_major, row_major>(a, b, c + 768, mem_col_major);
}

extern "C" __global__ void half_accumulators(const float* a, const float* b, __half* c) {
  product<16, 16, 16, half, half, row_major, col_major>(a, b, c, mem_row_major);
  product<32, 8, 16, half, half, row_major, row_major>(a, b, c + 256, mem_col_major);
  product<8, 32, 16, half, half, col_major, col_major>(a, b, c + 512, mem_row_major);
}

extern "C" __global__ void bf16_products(const float* a, const float* b, float* c) {
  product<16, 16, 16, bf16, float, row_major, row_major>(a, b, c, mem_row_major);
  product<32, 8, 16, bf16, float, col_major, col_major>(a, b, c + 256, mem_row_major);
  product<8, 32, 16, bf16, float, row_major, col_major>(a, b, c + 512, mem_col_major);
}

extern "C" __global__ void tf32_products(const float* a, const float* b, float* c) {
  product<16, 16, 8, float, float, row_major, col_major, precision::tf32>(a, b, c, mem_row_major);
  product<16, 16, 8, float, float, col_major, row_major, precision::tf32>(a, b, c + 256,
                                                                          mem_col_major);
}

extern "C" __global__ void double_products(const float* a, const float* b, double* c) {
  product<8, 8, 4, double, double, row_major, col_major>(a, b, c, mem_row_major);
}

// The usual kernel: unrounded operands straight from global memory, then alpha * AB + C.
extern "C" __global__ void half_gemm_from_global(const __half* a, const __half* b, const float* c,
                                                 float* d) {
  fragment<matrix_a, 16, 16, 16, half, row_major> fa;
  fragment<matrix_b, 16, 16, 16, half, row_major> fb;
  fragment<accumulator, 16, 16, 16, float> sum, fc;
  fill_fragment(sum, 0.0f);
  for (int k = 0; k < 48; k += 16) {
    load_matrix_sync(fa, a + k, 48);
    load_matrix_sync(fb, b + k * 24, 24);
    mma_sync(sum, fa, fb, sum);
  }
  load_matrix_sync(fc, c, 20, mem_col_major);
  for (int i = 0; i < fc.num_elements; ++i)
    fc.x[i] += sum.x[i] / 64;
  store_matrix_sync(d, fc, 20, mem_row_major);
}

template <int M, int N, typename T, typename LayoutA, typename LayoutB>
__device__ void integer_product(const T* a, const T* b, int* c) {
  fragment<matrix_a, M, N, 16, T, LayoutA> fa;
  fragment<matrix_b, M, N, 16, T, LayoutB> fb;
  fragment<accumulator, M, N, 16, int> fc;
  fill_fragment(fc, -7);
  load_matrix_sync(fa, a, 64);
  load_matrix_sync(fb, b, 32);
  mma_sync(fc, fa, fb, fc);
  store_matrix_sync(c, fc, N, mem_row_major);
}

extern "C" __global__ void int8_products(const signed char* s, const unsigned char* u, int* c) {
  integer_product<16, 16, signed char, row_major, col_major>(s, s + 2048, c);
  integer_product<16, 16, unsigned char, col_major, row_major>(u, u + 2048, c + 256);
  integer_product<32, 8, signed char, col_major, col_major>(s, s + 2048, c + 512);
  integer_product<8, 32, unsigned char, row_major, row_major>(u, u + 2048, c + 768);
}

// Loads a matrix whose elements name their own offsets, and writes out each lane's registers.
// Returns the end of what it wrote. `layout` is given for accumulators only.
template <typename Fragment, typename T, typename... Layout>
__device__ short* dump(short* out, int stride, Layout... layout) {
  __shared__ __align__(32) T offsets[512];
  // A byte or a bf16 holds integers up to 255 only. The prime shifts the second half.
  for (int i = threadIdx.x; i < 512; i += 32)
    offsets[i] = T(i < 256 ? i : i % 251);
  __syncwarp();
  Fragment f;
  load_matrix_sync(f, offsets, stride, layout...);
  for (int i = 0; i < f.num_elements; ++i)
    out[32 * i + threadIdx.x] = float(f.x[i]);
  __syncwarp();
  return out + 32 * f.num_elements;
}

template <int M, int N, int K, typename T, typename Element = T>
__device__ short* dump_operands(short* out) {
  out = dump<fragment<matrix_a, M, N, K, Element, row_major>, T>(out, K);
  return dump<fragment<matrix_b, M, N, K, Element, col_major>, T>(out, K);
}

template <typename T>
__device__ void dump_accumulators(short* out) {
  out = dump<fragment<accumulator, 16, 16, 16, T>, T>(out, 16, mem_row_major);
  out = dump<fragment<accumulator, 32, 8, 16, T>, T>(out, 8, mem_row_major);
  out = dump<fragment<accumulator, 8, 32, 16, T>, T>(out, 32, mem_row_major);
  dump<fragment<accumulator, 16, 16, 16, T>, T>(out, 16, mem_col_major);
}

extern "C" __global__ void layout_half_square(short* out) {
  dump_operands<16, 16, 16, half>(out);
}

extern "C" __global__ void layout_half_tall(short* out) {
  dump_operands<32, 8, 16, half>(out);
}

extern "C" __global__ void layout_half_wide(short* out) {
  dump_operands<8, 32, 16, half>(out);
}

extern "C" __global__ void layout_half_transposed(short* out) {
  out = dump<fragment<matrix_a, 16, 16, 16, half, col_major>, half>(out, 16);
  dump<fragment<matrix_b, 16, 16, 16, half, row_major>, half>(out, 16);
}

extern "C" __global__ void layout_bf16_square_tf32_double(short* bf, short* tf, short* f64) {
  dump_operands<16, 16, 16, bf16>(bf);
  dump_operands<16, 16, 8, float, precision::tf32>(tf);
  dump<fragment<accumulator, 8, 8, 4, double>, double>(dump_operands<8, 8, 4, double>(f64), 8,
                                                       mem_row_major);
}

extern "C" __global__ void layout_bf16_tall(short* out) {
  dump_operands<32, 8, 16, bf16>(out);
}

extern "C" __global__ void layout_bf16_wide(short* out) {
  dump_operands<8, 32, 16, bf16>(out);
}

extern "C" __global__ void layout_int8_square(short* out) {
  dump_operands<16, 16, 16, unsigned char>(out);
}

extern "C" __global__ void layout_int8_tall(short* out) {
  dump_operands<32, 8, 16, unsigned char>(out);
}

extern "C" __global__ void layout_int8_wide(short* out) {
  dump_operands<8, 32, 16, unsigned char>(out);
}

extern "C" __global__ void layout_float_accumulators(short* out) {
  dump_accumulators<float>(out);
}

extern "C" __global__ void layout_half_accumulators(short* out) {
  dump_accumulators<half>(out);
}
