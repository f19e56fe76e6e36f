// One warp loads and stores, in global and in shared memory, at places that a table gives it.
// @grid 1
// @block 32

constexpr int BYTES = 16384;

// Each row of `places` has an element for each lane, or -1 for a lane that sits out.
template <class T>
__global__ void touch(int rows, const int* places, const T* in, T* out) {
  __shared__ __align__(128) T tile[BYTES / sizeof(T)];
#pragma unroll 1
  for (int row = 0; row < rows; ++row) {
    const int place = places[32 * row + threadIdx.x];
    if (place >= 0) tile[place] = in[place];
    __syncthreads();
    if (place >= 0) out[place] = tile[place];
    __syncthreads();
  }
}
