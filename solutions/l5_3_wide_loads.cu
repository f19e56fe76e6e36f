// y[i] = x[i + 1] - x[i], for any n, with two loads and one store for a thread's four outputs.
// @grid  ceil_div(n, 4 * THREADS)
// @block THREADS
constexpr int THREADS = 128;

extern "C" __global__ void differences(int n,
                                       const float* x,  // [n + 1], on a 16-byte boundary
                                       float* y)        // [n], on a 16-byte boundary
{
  const int first = 4 * (blockIdx.x * THREADS + threadIdx.x);
  if (first + 4 <= n) {
    const float4 v = *reinterpret_cast<const float4*>(x + first);
    const float next = x[first + 4];  // a float4 at first + 1 would be misaligned
    *reinterpret_cast<float4*>(y + first) = {v.y - v.x, v.z - v.y, v.w - v.z, next - v.w};
    return;
  }
  // The ragged tail: up to three outputs, in one thread.
  for (int i = first; i < n; ++i) {
    y[i] = x[i + 1] - x[i];
  }
}
