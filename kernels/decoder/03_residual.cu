// Step 3: a projection that adds the residual as it stores. y = x + A W.
// @grid  WIDTH / (2 * HALF), ceil_div(T, ROWS)
// @block 32 * WARPS
// @set   DEPTH = K
// @needs T == 1 || ONE_ROW == 0
// @needs K % 128 == 0
#include "project.cuh"

constexpr int DEPTH = 512;       // K, known as it compiles
constexpr bool ONE_ROW = false;  // step 6: T is 1
constexpr int HALF = ONE_ROW ? 8 : 16, WARPS = 8;

extern "C" __global__ void __launch_bounds__(32 * WARPS, 1)
    residualKernel(int T, int K, const float* A, const float* W, const float* __restrict__ x,
                   float* y) {
  const int first = blockIdx.x * 2 * HALF;
  const Projection p = {T, WIDTH, DEPTH, A, W + first, W + first + HALF};
  project<ONE_ROW, HALF, WARPS, false>(p, [&](int token, int c, float left, float right) {
    const int at = token * WIDTH + first + c;
    y[at] = x[at] + left;
    y[at + HALF] = x[at + HALF] + right;
  });
}
