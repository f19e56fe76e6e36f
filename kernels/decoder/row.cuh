// A block's part of a projection for one token: 2 * HALF columns, where HALF is 4, 8 or 16.
// No weight is used twice, so nothing is staged. The aim is to have many loads in flight: the
// strips are narrow, to make many blocks, and a block's threads split K between them.
#pragma once
#include "projection.cuh"

template <int HALF, int WARPS, bool NORM, class Finish>
__device__ void project_row(const Projection p, Finish finish) {
  constexpr int LANES = 2 * HALF / 4;         // threads that share a row of the weights
  constexpr int STRIDE = 32 * WARPS / LANES;  // rows that the block reads at once
  __shared__ float sums[WARPS][2 * HALF], squares[WARPS];
  const int t = threadIdx.x, warp = t / 32, column = t % LANES * 4;

  float sum[4] = {}, square = 0.0f;
#pragma unroll
  for (int first = 0; first < p.K; first += STRIDE) {
    const int k = first + t / LANES;
    const float4 w = load4(p.weight<HALF>(k, column));
    const float x = __ldg(p.A + k), a = NORM ? x * __ldg(p.gain + k) : x;
    square += x * x;
    sum[0] += a * w.x;
    sum[1] += a * w.y;
    sum[2] += a * w.z;
    sum[3] += a * w.w;
  }

  // Add up the lanes that have the same columns, and then the warps.
  for (int away = LANES; away < 32; away *= 2) {
    for (int j = 0; j < 4; ++j) {
      sum[j] += __shfl_xor_sync(0xffffffff, sum[j], away);
    }
    if (NORM) square += __shfl_xor_sync(0xffffffff, square, away);
  }
  for (int j = 0; j < 4; ++j) {
    if (t % 32 < LANES) sums[warp][column + j] = sum[j];
  }
  if (NORM && t % 32 == 0) squares[warp] = square;
  __syncthreads();
  if (t >= HALF) return;
  float left = 0.0f, right = 0.0f, total = 0.0f;
  for (int w = 0; w < WARPS; ++w) {
    left += sums[w][t];
    right += sums[w][HALF + t];
    if (NORM) total += squares[w];
  }
  const float scale = NORM ? rms_scale(total) : 1.0f;
  finish(0, t, scale * left, scale * right);
}
