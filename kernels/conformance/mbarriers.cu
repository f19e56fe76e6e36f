// mbarrier within one block, in inline PTX and through CUDA's C primitives. Also elect.sync.
// @grid 1
// @block 64
#include <cuda_awbarrier_primitives.h>

using State = unsigned long long;

__device__ unsigned address(const void* shared) {
  return __cvta_generic_to_shared(shared);
}

__device__ void init(State* bar, int count) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address(bar)), "r"(count)
               : "memory");
}

__device__ State arrive(State* bar) {
  State state;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(address(bar)) : "memory");
  return state;
}

// The loop is in the PTX, with labels. It traps rather than spin for ever.
__device__ void wait(State* bar, int parity) {
  asm volatile(
      "{\n.reg .pred P1;\n.reg .u32 tries;\nmov.u32 tries, 0;\n"
      "LAB_WAIT:\n"
      "mbarrier.try_wait.parity.shared::cta.b64 P1, [%0], %1;\n"
      "@P1 bra DONE;\n"
      "add.u32 tries, tries, 1;\nsetp.lt.u32 P1, tries, 100000;\n"
      "@P1 bra LAB_WAIT;\ntrap;\n"
      "DONE:\n}" ::"r"(address(bar)),
      "r"(parity)
      : "memory");
}

#define ASK(ANSWER, FORM, ...)                                   \
  asm volatile("{.reg .pred p; " FORM "; selp.u32 %0, 1, 0, p;}" \
               : "=r"(ANSWER)                                    \
               : __VA_ARGS__                                     \
               : "memory")

// Has the phase of each parity ended? One bit for each.
__device__ int ended(State* bar) {
  int even, odd;
  ASK(even, "mbarrier.test_wait.parity.shared.b64 p, [%1], 0", "r"(address(bar)));
  ASK(odd, "mbarrier.test_wait.parity.acquire.cta.b64 p, [%1], 1", "l"(bar));
  return even + 2 * odd;
}

// One thread takes a barrier through its states, and looks at it after each step.
extern "C" __global__ void counts_and_phases(int* out) {
  __shared__ State bar;
  if (threadIdx.x) return;
  const unsigned at = address(&bar);
  State state;
  const auto look = [&] {
    *out++ = ended(&bar);
    ASK(*out++, "mbarrier.test_wait.shared.b64 p, [%1], %2", "r"(at), "l"(state));
    ASK(*out++, "mbarrier.try_wait.shared.b64 p, [%1], %2, 100", "r"(at), "l"(state));
  };
  const auto pending = [&] {
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(state));
  };
#define STEP(FORM)                                           \
  asm volatile(FORM ";" : "+l"(state) : "r"(at) : "memory"); \
  look()
  init(&bar, 9);
  *out++ = ended(&bar);
  state = arrive(&bar);
  STEP("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 3");
  pending();
  STEP("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 2");
  pending();
  STEP("mbarrier.arrive.release.cta.shared::cta.b64 %0, [%1], 3");  // ends phase 0
  STEP("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 1");
  pending();
  STEP("mbarrier.arrive_drop.shared.b64 %0, [%1]");
  STEP("mbarrier.arrive_drop.shared.b64 %0, [%1], 4");
  STEP("mbarrier.expect_tx.relaxed.cta.shared.b64 [%1], 48");
  STEP("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], 16");
  STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%1], 32");
  STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%1], 32");  // ends phase 1
  STEP("mbarrier.arrive_drop.expect_tx.shared.b64 %0, [%1], 8");
  STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%1], 8");
  STEP("mbarrier.arrive.relaxed.cta.shared.b64 %0, [%1]");  // ends phase 2
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(at) : "memory");
  init(&bar, 1);
  *out++ = ended(&bar);
  STEP("mbarrier.arrive.shared.b64 %0, [%1]");
}

// The producer starts on parity 1, which a new barrier lets through.
extern "C" __global__ void ring_between_two_warps(const unsigned* in, unsigned* out) {
  __shared__ State full[3], empty[3];
  __shared__ unsigned ring[3][32];
  const int t = threadIdx.x, lane = t % 32;
  if (t < 3) init(full + t, 32), init(empty + t, 1);
  __syncthreads();
  unsigned sum = 0;
  for (int i = 0, stage = 0, phase = 0; i < 11; ++i) {
    if (t < 32) {
      wait(empty + stage, phase ^ 1);
      ring[stage][lane] = in[32 * i + lane];
      arrive(full + stage);
    } else {
      wait(full + stage, phase);
      out[32 * i + lane] = sum = sum * 31 + ring[stage][31 - lane];
      __syncwarp();
      if (lane == 0) arrive(empty + stage);
    }
    if (++stage == 3) stage = 0, phase ^= 1;
  }
}

// Without .noinc, the copies' arrival is on top of the count. With it, it is one of the count.
extern "C" __global__ void copies_that_arrive(const int* in, int* out) {
  __shared__ State bars[2];
  __shared__ int4 tiles[2][64];
  const int t = threadIdx.x;
  if (t < 2) init(bars + t, 64);
  __syncthreads();
  for (int i = 0; i < 2; ++i) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address(tiles[i] + t)),
                 "l"(in + 256 * i + 4 * t)
                 : "memory");
    if (i) {
      asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(address(bars + i))
                   : "memory");
    } else {
      asm volatile("cp.async.mbarrier.arrive.b64 [%0];" ::"l"(bars + i) : "memory");
      arrive(bars + i);
    }
  }
  for (int i = 0; i < 2; ++i) {
    wait(bars + i, 0);
    reinterpret_cast<int4*>(out)[64 * i + t] = tiles[i][63 - t];
  }
}

// Each round, 16 more threads leave for good.
extern "C" __global__ void barrier_primitives(const int* in, int* out) {
  __shared__ __mbarrier_t bar;
  __shared__ int rounds[4][64];
  const int t = threadIdx.x;
  if (t == 0) __mbarrier_init(&bar, 64);
  __syncthreads();
  for (int round = 0, left = 64; round < 4; ++round, left -= 16) {
    rounds[round][t] = in[64 * round + t];
    if (t >= left - 16 && round < 3) {
      __mbarrier_arrive_and_drop(&bar);
      break;
    }
    const __mbarrier_token_t token = __mbarrier_arrive(&bar);
    for (int tries = 0; !(round == 0   ? __mbarrier_test_wait(&bar, token)
                          : round == 1 ? __mbarrier_try_wait(&bar, token, 1000)
                                       : __mbarrier_try_wait_parity(&bar, round % 2, 1000));)
      if (++tries == 1000000) __trap();
    out[64 * round + t] = rounds[round][left - 1 - t];
  }
  __syncthreads();
  if (t == 0) __mbarrier_inval(&bar);
}

extern "C" __global__ void elections(int* out) {
  const unsigned masks[] = {0xffffffff, 0xffff0000, 0x00000ff0, 0xaaaaaaaa, 0x80000000, 0x01000104};
  for (unsigned mask : masks) {
    int leader = -1, chosen = 0;
    if (mask >> threadIdx.x % 32 & 1)
      asm volatile(
          "{.reg .b32 %%rx; .reg .pred %%px; elect.sync %%rx|%%px, %2;\n"
          "@%%px mov.s32 %1, 1; mov.s32 %0, %%rx;}"
          : "+r"(leader), "+r"(chosen)
          : "r"(mask));
    __syncwarp();
    out[threadIdx.x] = 2 * leader + chosen;
    out += 64;
  }
  ASK(out[threadIdx.x], "elect.sync _|p, %1", "n"(-1));
}
