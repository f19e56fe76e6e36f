// Step 3: three projections and RoPE in one launch. A block's strips are PAIRS columns apart in
// one head, so each pair that it makes is one that RoPE turns.
// @grid  (HEADS + 2 * KV_HEADS) * (PAIRS / HALF), ceil_div(T, ROWS)
// @block 32 * WARPS
// @needs T == 1 || ONE_ROW == 0
#include "project.cuh"

constexpr bool NORM = false;     // step 4: x is not yet normalised
constexpr bool ONE_ROW = false;  // step 6: T is 1
constexpr int HALF = ONE_ROW ? 8 : 16, WARPS = 4;

extern "C" __global__ void __launch_bounds__(32 * WARPS, 2)
    qkvKernel(int T, const float* x, const float* gain, const float* Wq, const float* Wk,
              const float* Wv, const float* __restrict__ cosines, const float* __restrict__ sines,
              float* Q, float* K, float* V) {
  // The twelve heads are numbered through Q, K and V.
  const int head = blockIdx.x / (PAIRS / HALF), first_f = blockIdx.x % (PAIRS / HALF) * HALF;
  const bool query = head < HEADS, value = head >= HEADS + KV_HEADS;
  const int N = query ? WIDTH : KV_WIDTH, first = (query ? head : head % KV_HEADS) * HEAD + first_f;
  const float* W = (query ? Wq : value ? Wv : Wk) + first;
  float* out = (query ? Q : value ? V : K) + first;

  const Projection p = {T, N, WIDTH, x, W, W + PAIRS, gain};
  project<ONE_ROW, HALF, WARPS, NORM>(p, [&](int token, int c, float left, float right) {
    const int angle = token * PAIRS + first_f + c;
    const float cosine = value ? 1.0f : cosines[angle], sine = value ? 0.0f : sines[angle];
    out[token * N + c] = left * cosine - right * sine;
    out[token * N + c + PAIRS] = left * sine + right * cosine;
  });
}
