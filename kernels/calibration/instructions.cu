// Microbenchmarks of single instructions, for the estimator. A thread runs CHAINS chains of one
// instruction, in which each result is the next one's input. One chain in one warp shows the
// instruction's latency. Many chains in many warps show how often its pipe takes a new one.
constexpr int UNROLL = 32;

struct Fp32 {
  float x;
  __device__ void step(float c) {
    x = fmaf(x, x, c);
  }
};
struct Fp64 {
  double x;
  __device__ void step(float c) {
    x = fma(x, x, 0.25);
  }
};
struct Fp16 {
  unsigned x;
  __device__ void step(float c) {
    asm volatile("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(x));
  }
};
struct Integer {
  unsigned x;
  __device__ void step(float c) {
    x = __funnelshift_l(x, x, __float_as_uint(c));
  }
};
struct Conversion {
  float x;
  __device__ void step(float c) {
    x = __int_as_float(__float2int_rn(x));
  }
};
struct Special {
  float x;
  __device__ void step(float c) {
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  }
};
struct Shuffle {
  float x;
  __device__ void step(float c) {
    x = __shfl_xor_sync(0xffffffff, x, 1);
  }
};
struct Barrier {
  float x;
  __device__ void step(float c) {
    __syncthreads();
  }
};
struct Tensor {
  float x, y = 0, z = 0, w = 0;
  __device__ void step(float c) {
    const unsigned halves = threadIdx.x * 0x01a301b7 & 0x3bff3bff;
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
        : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
        : "r"(halves));
  }
};

template <class Chain, int CHAINS>
__global__ void repeat(int trips, float c, float* y) {
  Chain chains[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; ++i)
    chains[i].x = c + threadIdx.x + i;
#pragma unroll 1
  for (int trip = 0; trip < trips; trip += UNROLL * CHAINS) {
#pragma unroll
    for (int i = 0; i < UNROLL * CHAINS; ++i)
      chains[i % CHAINS].step(c);
  }
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) {
    if (chains[i].x == 12345) y[0] = 1;
  }
}

// The same for loads from shared memory, each of which finds the offset of the next.
template <int CHAINS>
__global__ void load_shared(int trips, float c, float* y) {
  __shared__ int next[32 * CHAINS];
  int offsets[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) {
    offsets[i] = 4 * (32 * i + threadIdx.x % 32);
    next[offsets[i] / 4] = offsets[i];
  }
  __syncthreads();
#pragma unroll 1
  for (int trip = 0; trip < trips; trip += UNROLL * CHAINS) {
#pragma unroll
    for (int i = 0; i < UNROLL * CHAINS; ++i) {
      offsets[i % CHAINS] = *(volatile int*)((char*)next + offsets[i % CHAINS]);
    }
  }
}

// A loop with almost nothing in it, for the cost of a branch.
extern "C" __global__ void spin(int trips, float c, float* y) {
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip)
    c = fmaf(c, c, c);
  if (c == 12345) y[0] = 1;
}

// The cost of a launch, which is not over until its stores have arrived.
extern "C" __global__ void store(int trips, float c, float* y) {
  y[threadIdx.x] = c;
}

// The cost of starting blocks.
extern "C" __global__ void nothing(int trips, float c, float* y) {
}
