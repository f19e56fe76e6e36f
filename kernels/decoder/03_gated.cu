// Step 3: the gate and up projections and SwiGLU in one launch. A block's strips are the same
// columns of the two matrices, so neither product is ever stored.
// @grid  MLP / HALF, ceil_div(T, ROWS)
// @block 32 * WARPS
// @needs T == 1 || ONE_ROW == 0
#include "project.cuh"

constexpr bool NORM = false;     // step 4: x is not yet normalised
constexpr bool ONE_ROW = false;  // step 6: T is 1
constexpr int HALF = ONE_ROW ? 16 : 32, WARPS = ONE_ROW ? 8 : 4;

extern "C" __global__ void __launch_bounds__(32 * WARPS, 3)
    gatedKernel(int T, const float* x, const float* gain, const float* Wgate, const float* Wup,
                float* y) {
  const int first = blockIdx.x * HALF;
  const Projection p = {T, MLP, WIDTH, x, Wgate + first, Wup + first, gain};
  project<ONE_ROW, HALF, WARPS, NORM>(p, [&](int token, int c, float gate, float up) {
    y[token * MLP + first + c] = gate / (1.0f + expf(-gate)) * up;
  });
}
