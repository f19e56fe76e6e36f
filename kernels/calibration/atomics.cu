// Microbenchmarks of atomics, for the estimator. Each of a warp's first `lanes` lanes adds to a
// place of its own choice. Warps choose among `places` of them, `apart` elements from each other,
// and a warp's lanes are `stride` elements from each other.

__device__ unsigned place_of(int trip, int places, int apart, int stride) {
  const unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const unsigned choice = (warp * 40503u + trip * 7919u) & (places - 1);
  return choice * apart + threadIdx.x % 32 * stride;
}

template <class T>
__global__ void add_global(int trips, int lanes, int places, int apart, int stride, T* y) {
  if (threadIdx.x % 32 >= lanes) return;
  for (int trip = 0; trip < trips; ++trip) {
    atomicAdd(&y[place_of(trip, places, apart, stride)], T(trips));
  }
}

template <class T>
__global__ void add_shared(int trips, int lanes, int places, int apart, int stride, T* y) {
  __shared__ T sums[4096];
  for (int i = threadIdx.x; i < 4096; i += blockDim.x)
    sums[i] = 0;
  __syncthreads();
  for (int trip = 0; trip < trips && threadIdx.x % 32 < lanes; ++trip) {
    atomicAdd(&sums[place_of(trip, places, apart, stride)], T(trips));
  }
  __syncthreads();
  if (threadIdx.x == 0) y[blockIdx.x] = sums[0];
}
