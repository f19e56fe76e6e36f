// Memory: every state space, generic pointers, and accesses of every width.
// @grid 2
// @block 32
// @shared 1024

__device__ int thread_id() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

extern "C" __global__ void local_arrays(const unsigned* in, unsigned* out) {
  const int t = thread_id();
  unsigned sorted[12];
  unsigned char counts[16] = {};
  for (int n = 0; n < 12; ++n) {
    const unsigned v = in[12 * t + n];
    int i = n;
    for (; i > 0 && sorted[i - 1] > v; --i)
      sorted[i] = sorted[i - 1];
    sorted[i] = v;
    ++counts[v % 16];
  }
  out[2 * t] = sorted[t % 12];
  out[2 * t + 1] = counts[t % 16];
}

extern "C" __global__ void static_and_dynamic_shared(const double* x, const short* s, double* y,
                                                     int* out) {
  __shared__ signed char odd_sized[33];  // forces padding before what follows
  extern __shared__ double pool[];
  extern __shared__ short same_pool[];  // every extern array starts at the same address
  const int t = threadIdx.x;
  odd_sized[t + 1] = s[thread_id()];
  pool[t] = x[thread_id()];
  reinterpret_cast<short*>(pool + 120)[t] = s[thread_id() + 64];  // ends at the pool's last byte
  __syncthreads();
  y[thread_id()] = pool[31 - t];
  out[thread_id()] = odd_sized[32 - t] * 65536 + same_pool[480 + (t ^ 5)];
}

struct Entry {
  signed char key;
  short scale;
  long long offset;
};
__constant__ Entry ENTRIES[4] = {{-3, 300, -5000000000}, {7, -2, 1}, {-128, 32767, 1ll << 40}};
__constant__ float TAPS[2][3] = {{0.25f, 0.5f, 0.25f}, {-0.1f, 1e-3f, 0.3f}};
__device__ const double ROOTS[3] = {1.4142135623730951, -1.7320508075688772, 0.0};
__device__ int PRIMES[8] = {2, 3, 5, -7, 11};  // the rest are zero
__device__ int* PRIME_VIEWS[2] = {PRIMES, PRIMES + 3};
__device__ const char* const NAMES[3] = {"warp", "lane", "grid"};

extern "C" __global__ void initialised_tables(const unsigned* in, long long* out, float* y) {
  const int t = thread_id();
  const unsigned r = in[t];
  const Entry e = ENTRIES[r % 4];
  out[t] = e.key * e.scale + e.offset;
  out[64 + t] = PRIME_VIEWS[r >> 31][r % 5];
  out[128 + t] = NAMES[r % 3][t % 5];
  y[t] = TAPS[t % 2][r % 3] + ROOTS[t % 3];
}

__constant__ unsigned SEEDS[4] = {0xdeadbeef, 1, 0x80000000, 12345};

__device__ __noinline__ void accumulate(unsigned* to, const unsigned* from) {
  *to = *to * 3 + *from;
}

extern "C" __global__ void generic_pointers(const unsigned* in, unsigned* global, unsigned* out) {
  __shared__ unsigned shared[32];
  const int t = thread_id();
  unsigned local[2] = {in[t], in[t + 64]};
  shared[threadIdx.x] = in[t + 128];
  global[t] = in[t + 192];
  unsigned* targets[] = {&shared[threadIdx.x], &global[t], &local[t % 2]};
  unsigned* to = targets[in[t + 256] % 3];
  const unsigned* from = in[t + 320] & 1 ? &SEEDS[t % 4] : &in[t + 384];
  accumulate(to, from);
  out[t] = shared[threadIdx.x];
  out[64 + t] = local[0] ^ local[1];
  out[128 + t] = __isShared(to) + 2 * __isGlobal(to) + 4 * __isLocal(to) + 8 * __isConstant(from);
}

// Neighbouring bytes of a word belong to different threads, which is no race.
extern "C" __global__ void bytes_and_shorts(const signed char* a, const unsigned short* b,
                                            unsigned char* bytes, short* shorts, int* words) {
  __shared__ __align__(4) signed char staged[32];
  const int t = thread_id();
  staged[threadIdx.x ^ 3] = a[t + 1];
  __syncthreads();
  bytes[63 - t] = a[t] + b[t];
  shorts[t] = staged[threadIdx.x] - (b[t + 1] >> 3);
  memcpy(&words[t], staged + threadIdx.x % 8 * 4, 4);
}

extern "C" __global__ void memcpy_and_unions(const unsigned char* in, const double* x,
                                             unsigned long long* out, unsigned char* copied) {
  const int t = thread_id();
  unsigned long long unaligned, partial = 0;
  memcpy(&unaligned, in + 3 * t + 1, 8);
  memcpy(&partial, in + t, in[t] % 9);
  union {
    double value;
    unsigned short parts[4];
    unsigned long long bits;
  } pun = {x[t]};
  pun.parts[t % 4] ^= 0x00f0;
  out[t] = unaligned;
  out[64 + t] = partial;
  out[128 + t] = pun.bits;
  memset(copied + 5 * t, in[t], in[t + 64] % 5 + 1);
}

extern "C" __global__ void vector_types(const float* x, const double* d, const signed char* c,
                                        float* y, double* e, short* s) {
  __shared__ float4 tile[32];
  const int t = thread_id();
  tile[threadIdx.x] = reinterpret_cast<const float4*>(x)[t];
  __syncthreads();
  const float4 v = tile[31 - threadIdx.x];
  const float3 p = reinterpret_cast<const float3*>(x)[t];
  reinterpret_cast<float2*>(y)[t] = make_float2(v.w * p.x + v.y, v.x * p.z - v.z * p.y);
  const double2 w = reinterpret_cast<const double2*>(d)[t];
  reinterpret_cast<double2*>(e)[t] = make_double2(w.y, -w.x);
  const char4 q = reinterpret_cast<const char4*>(c)[t];
  reinterpret_cast<short4*>(s)[t] = make_short4(q.w, q.z, q.y * q.x, q.x);
}

extern "C" __global__ void cache_hints(const int* __restrict__ in, const signed char* c, int* out) {
  const int t = thread_id();
  const int4 v = __ldg(reinterpret_cast<const int4*>(in) + t);
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(in + 512 + t)));
  __stcg(out + t, v.x ^ v.y ^ v.z ^ v.w);
  __stcs(out + 64 + t, __ldcs(in + t) ^ __ldca(in + 64 + t));
  __stwt(out + 128 + t, __ldcg(c + t) + __ldg(c + 64 + t));
  __stwb(out + 192 + t, __ldcv(in + 128 + t) ^ __ldlu(in + 512 + t));
}
