// y = 2 * x + 1, for any n, in one wave: 108 blocks stay on their SMs and share out the tiles.
// @grid  108
// @block THREADS
constexpr int THREADS = 1024;

extern "C" __global__ void scale(int n,
                                 const float* x,  // [n]
                                 float* y)        // [n]
{
  const int stride = gridDim.x * THREADS;  // the elements that the whole grid covers in one trip
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += stride) {
    y[i] = 2.0f * x[i] + 1.0f;
  }
}
