
---
worklog: 1
when: '2026-12-26T23:42:46+00:00'
operator: histogram
...

---
attempt: 0
when: '2026-12-26T23:42:46+00:00'
track: start
author: the starter
source: |
  // counts[b] = how many of x's n bytes equal b. The 256 counts start at zero. Any n, and any bytes.
  // Your code: all of it. This is right, and slow.
  // @grid  ceil_div(n, 256)
  // @block 256
  extern "C" __global__ void histogram(int n,
                                       const unsigned char* x,  // [n]
                                       unsigned* counts)        // [256]
  {
    const int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) atomicAdd(&counts[x[i]], 1);
  }
...

---
result: 0
when: '2026-12-26T23:43:57+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 138,038.4 µs, which is 0% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.13803840637207032
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 4096
  global_load_sectors: 4096
  global_atomic_requests: 4096
  global_atomic_sectors: 83857
profile: |-
  histogram for sm_90: 10 registers a thread, 0 bytes of shared memory, 0 of local memory
  histogram: grid (512,), block (256,), on 131,072 bytes:
  line                                                 access  requests            cost  a request
   10: if (i < n) atomicAdd(&counts[x[i]], 1);    global load     4,096   4,096 sectors       1.00
   10: if (i < n) atomicAdd(&counts[x[i]], 1);  global atomic     4,096  83,857 sectors       20.5
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 138,038.1 µs; compute 0%, L1 1%, DRAM 0% of peak; achieved occupancy 92%; longest stall drain
   41% drain, histogram.cu:11
   33% long_scoreboard, histogram.cu:10
   26% short_scoreboard, histogram.cu:9
...

---
attempt: 1
when: '2026-12-26T23:43:57+00:00'
track: student
author: model-written example
hypothesis: Every byte makes an atomic in L2, on the same 1 KB, and a warp's request touches about 20
  sectors. Counting in shared memory leaves one coalesced atomic for each bin and block.
prediction: A block's global atomics fall from about 163 sectors to 32, so a fifth of the starter's time.
source: |
  // Each block counts in shared memory, and adds its 256 totals to the counts once.
  // @grid  ceil_div(n, 256)
  // @block 256
  extern "C" __global__ void histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    const int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) atomicAdd(&bins[x[i]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
  }
...

---
result: 1
when: '2026-12-26T23:44:00+00:00'
cause: race
verdict: |-
  On 131,072 bytes: thread 215 of block 0 writes byte 860 of shared `bins` at line 6, and thread 0 of block 0 updates it at line 8, with no __syncthreads() between them.
       6 | bins[threadIdx.x] = 0;
       8 | if (i < n) atomicAdd(&bins[x[i]], 1);
  Hint: Either two threads have the same index, as they can when a guard is missing, or a `__syncthreads()` is missing between a write and another thread's read.
...

---
attempt: 2
when: '2026-12-26T23:44:00+00:00'
track: student
author: model-written example
hypothesis: The same idea, with a barrier after the bins are cleared.
prediction: Still a fifth of the starter's time. A barrier moves no data.
source: |
  // Each block counts in shared memory, and adds its 256 totals to the counts once.
  // @grid  ceil_div(n, 256)
  // @block 256
  extern "C" __global__ void histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    const int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) atomicAdd(&bins[x[i]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
  }
...

---
result: 2
when: '2026-12-26T23:44:54+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 19,940.4 µs, which is 1% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.019940351486206053
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 4096
  global_load_sectors: 4096
  global_atomic_requests: 4096
  global_atomic_sectors: 16384
  shared_load_requests: 4096
  shared_load_wavefronts: 4096
  shared_store_requests: 4096
  shared_store_wavefronts: 4096
profile: |-
  histogram for sm_90: 9 registers a thread, 1,024 bytes of shared memory, 0 of local memory
  histogram: grid (512,), block (256,), on 131,072 bytes:
  line                                                     access  requests              cost  a request
    6: bins[threadIdx.x] = 0;                        shared store     4,096  4,096 wavefronts       1.00
    9: if (i < n) atomicAdd(&bins[x[i]], 1);          global load     4,096     4,096 sectors       1.00
   11: atomicAdd(&counts[threadIdx.x], bins[thr...  global atomic     4,096    16,384 sectors       4.00
   11: atomicAdd(&counts[threadIdx.x], bins[thr...    shared load     4,096  4,096 wavefronts       1.00
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 19,936.7 µs; compute 3%, L1 3%, DRAM 1% of peak; achieved occupancy 98%; longest stall long_scoreboard
   99% long_scoreboard, histogram.cu:9
    1% barrier, histogram.cu:11
    0% drain, histogram.cu:12
...

---
attempt: 3
when: '2026-12-26T23:44:54+00:00'
track: student
author: model-written example
hypothesis: A block counts only 256 bytes, and then makes 256 global atomics, which is as many as the
  starter made. With 1,024 blocks, that cost all but goes.
prediction: 'Then only the reading is left. A thread has one byte in flight, which is too few: 2,048 bytes
  an SM every 600 ns is 450 GB/s, so about 1,200 µs.'
source: |
  // Each block counts in shared memory, and adds its 256 totals to the counts once.
  // @grid  min(ceil_div(n, 32768), 1024)
  // @block 256
  extern "C" __global__ void histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
      atomicAdd(&bins[x[i]], 1);
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
  }
...

---
result: 3
when: '2026-12-26T23:45:41+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 796.7 µs, which is 20% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.000796671986579895
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 4096
  global_load_sectors: 4096
  global_atomic_requests: 32
  global_atomic_sectors: 128
  shared_load_requests: 32
  shared_load_wavefronts: 32
  shared_store_requests: 32
  shared_store_wavefronts: 32
profile: |-
  histogram for sm_90: 10 registers a thread, 1,024 bytes of shared memory, 0 of local memory
  histogram: grid (4,), block (256,), on 131,072 bytes:
  line                                                     access  requests           cost  a request
    6: bins[threadIdx.x] = 0;                        shared store        32  32 wavefronts       1.00
    9: atomicAdd(&bins[x[i]], 1);                     global load     4,096  4,096 sectors       1.00
   12: atomicAdd(&counts[threadIdx.x], bins[thr...  global atomic        32    128 sectors       4.00
   12: atomicAdd(&counts[threadIdx.x], bins[thr...    shared load        32  32 wavefronts       1.00
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 788.2 µs; compute 16%, L1 36%, DRAM 20% of peak; achieved occupancy 96%; longest stall long_scoreboard
   97% long_scoreboard, histogram.cu:9
    2% wait, histogram.cu:8
    1% barrier, histogram.cu:12
...

---
attempt: 4
when: '2026-12-26T23:45:41+00:00'
track: student
author: model-written example
hypothesis: A lane loads one byte at a time, so too few bytes are in flight. With 16 bytes a lane, there
  are 16 times as many, which is enough to keep HBM busy.
prediction: Near the roofline's 160 µs. Say 190 µs, since a copy does not reach the roofline either.
source: |
  // Each block counts in shared memory, and adds its 256 totals to the counts once.
  // @grid  min(ceil_div(n, 32768), 1024)
  // @block 256
  extern "C" __global__ void histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n / 16; i += gridDim.x * 256) {
      const uint4 pack = reinterpret_cast<const uint4*>(x)[i];
      const unsigned words[] = {pack.x, pack.y, pack.z, pack.w};
      for (int b = 0; b < 16; ++b) {
        atomicAdd(&bins[words[b / 4] >> b % 4 * 8 & 255], 1);
      }
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
  }
...

---
result: 4
when: '2026-12-26T23:45:45+00:00'
cause: wrong-output
verdict: |-
  On 70,001 bytes, all equal: of 256 outputs, 1 is wrong. The first wrong one is `counts[255]`, which is 70000 and should be 70001.
    ................................................................
    ................................................................
    ................................................................
    ...............................................................X
    . right   X wrong   (in reading order)
  Hint: The counts add up to 70,000, and there are 70,001 bytes. Check the last bytes, that counters start at zero, and that none can overflow.
  It was right on 131,072 bytes.
...

---
attempt: 5
when: '2026-12-26T23:45:45+00:00'
track: student
author: model-written example
hypothesis: The same wide loads, with the first block counting the last n % 16 bytes.
prediction: 190 µs, as before. The timed size has no such bytes.
source: |
  // Each block counts in shared memory, and adds its 256 totals to the counts once.
  // @grid  min(ceil_div(n, 32768), 1024)
  // @block 256
  extern "C" __global__ void histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n / 16; i += gridDim.x * 256) {
      const uint4 pack = reinterpret_cast<const uint4*>(x)[i];
      const unsigned words[] = {pack.x, pack.y, pack.z, pack.w};
      for (int b = 0; b < 16; ++b) {
        atomicAdd(&bins[words[b / 4] >> b % 4 * 8 & 255], 1);
      }
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 16) atomicAdd(&bins[x[n - 1 - threadIdx.x]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
  }
...

---
conclusion: 1
when: '2026-12-27T11:28:50+00:00'
text: A race, so the idea is untested. One warp can add to a bin before another has cleared it. I had
  put a barrier before the last read, and none after the first write.
...

---
conclusion: 2
when: '2026-12-27T11:28:50+00:00'
text: 'A seventh of the starter''s time, where I said a fifth, so sectors are only a rough guide to what
  atomics cost. It is still 125 times the roofline: two million blocks each make 256 atomics on the same
  1 KB. The profile blames the load on line 9, but DRAM is at 1%, so I think that it queues behind those
  atomics.'
...

---
conclusion: 3
when: '2026-12-27T11:28:50+00:00'
text: '25 times faster, and better than my 1,200 µs. 2,048 bytes an SM at this rate means a wait of about
  400 ns, and I had guessed 600. The cause holds: 97% of the stalls are on the load, with DRAM at 20%.'
...

---
conclusion: 4
when: '2026-12-27T11:28:50+00:00'
text: One byte short at 70,001, which is 16 times 4,375, plus 1. Dividing n by 16 drops the ragged end,
  and the timed size hides that.
...

---
result: 5
when: '2026-12-27T11:31:38+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 254.2 µs, which is 63% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.000254175990819931
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 256
  global_load_sectors: 4096
  global_atomic_requests: 32
  global_atomic_sectors: 128
  shared_load_requests: 32
  shared_load_wavefronts: 32
  shared_store_requests: 32
  shared_store_wavefronts: 32
profile: |-
  histogram for sm_90: 26 registers a thread, 1,024 bytes of shared memory, 0 of local memory
  histogram: grid (4,), block (256,), on 131,072 bytes:
  line                                                     access  requests           cost  a request
    6: bins[threadIdx.x] = 0;                        shared store        32  32 wavefronts       1.00
    9: const uint4 pack = reinterpret_cast<cons...    global load       256  4,096 sectors       16.0
   17: atomicAdd(&counts[threadIdx.x], bins[thr...  global atomic        32    128 sectors       4.00
   17: atomicAdd(&counts[threadIdx.x], bins[thr...    shared load        32  32 wavefronts       1.00
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 253.0 µs; compute 27%, L1 94%, DRAM 64% of peak; achieved occupancy 68%; longest stall mio_throttle
   87% long_scoreboard, histogram.cu:12
   10% short_scoreboard, histogram.cu:9
    2% barrier, histogram.cu:17
...

---
attempt: 6
when: '2026-12-27T11:31:38+00:00'
track: student
author: model-written example
hypothesis: A block's eight warps add to the same 256 bins, and wait for each other. With a set of bins
  for each warp, they cannot.
prediction: A tenth faster than attempt 5, or at the roofline if that is nearer.
source: |
  // Each warp counts in bins of its own, and a block adds its 256 totals to the counts once.
  // @grid  min(ceil_div(n, 32768), 1024)
  // @block 256
  extern "C" __global__ void histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned all[8][256];
    unsigned* bins = all[threadIdx.x / 32];
    for (int w = 0; w < 8; ++w) all[w][threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n / 16; i += gridDim.x * 256) {
      const uint4 pack = reinterpret_cast<const uint4*>(x)[i];
      const unsigned words[] = {pack.x, pack.y, pack.z, pack.w};
      for (int b = 0; b < 16; ++b) {
        atomicAdd(&bins[words[b / 4] >> b % 4 * 8 & 255], 1);
      }
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 16) atomicAdd(&bins[x[n - 1 - threadIdx.x]], 1);
    __syncthreads();
    unsigned total = 0;
    for (int w = 0; w < 8; ++w) total += all[w][threadIdx.x];
    atomicAdd(&counts[threadIdx.x], total);
  }
...

---
result: 6
when: '2026-12-27T11:32:30+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 245.1 µs, which is 65% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.00024505600333213807
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 256
  global_load_sectors: 4096
  global_atomic_requests: 32
  global_atomic_sectors: 128
  shared_load_requests: 256
  shared_load_wavefronts: 256
  shared_store_requests: 256
  shared_store_wavefronts: 256
profile: |-
  histogram for sm_90: 32 registers a thread, 8,192 bytes of shared memory, 0 of local memory
  histogram: grid (4,), block (256,), on 131,072 bytes:
  line                                                     access  requests            cost  a request
    7: for (int w = 0; w < 8; ++w) all[w][threa...   shared store       256  256 wavefronts       1.00
   10: const uint4 pack = reinterpret_cast<cons...    global load       256   4,096 sectors       16.0
   19: for (int w = 0; w < 8; ++w) total += all...    shared load       256  256 wavefronts       1.00
   20: atomicAdd(&counts[threadIdx.x], total);      global atomic        32     128 sectors       4.00
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 246.1 µs; compute 28%, L1 94%, DRAM 65% of peak; achieved occupancy 69%; longest stall mio_throttle
   87% long_scoreboard, histogram.cu:13
   10% mio_throttle, histogram.cu:10
    2% barrier, histogram.cu:20
...

---
budget: 3
when: '2026-12-27T11:32:30+00:00'
...

---
conclusion: 5
when: '2026-12-27T11:36:03+00:00'
text: Three times faster, and a third slower than I predicted. I assumed that HBM would be the next limit,
  but DRAM is at 64% and L1 at 94%. Shared memory is part of L1, so the atomics now set the pace.
...

---
conclusion: 6
when: '2026-12-27T11:36:03+00:00'
text: It gained 4%, where I said 10%, and L1 is still at 94%. So warps were hardly waiting for each other,
  and my hypothesis was wrong. The cost must be inside one warp's request, where the emulator counts nothing
  for an atomic. I stop here.
...

---
attempt: 7
when: '2026-12-27T11:37:21+00:00'
track: model
author: a large chat model
hypothesis: 'Bank conflicts in the shared atomics limit the kernel: 32 random bytes hit 32 banks with
  about 3.5 wavefronts a request. Giving each lane its own column of a block-wide table, bins[256][32],
  keeps every lane in its own bank, so the atomics are conflict-free for any data. To suit the 32 KB table,
  the launch becomes one wave of two 1,024-thread blocks per SM, with two loads in flight per thread.
  The kernel should then be limited by DRAM.'
prediction: About 178 µs, with DRAM near 90% of peak.
source: |
  // Each lane counts in a shared-memory bank of its own, so the atomics have no bank conflicts.
  // @grid  max(1, min(ceil_div(n, 32768), 264))
  // @block 1024
  constexpr int THREADS = 1024;

  __device__ __forceinline__ void count_pack(unsigned* column, const uint4 pack) {
    const unsigned words[] = {pack.x, pack.y, pack.z, pack.w};
  #pragma unroll
    for (int b = 0; b < 16; ++b) {
      const unsigned value = (words[b / 4] >> (b % 4 * 8)) & 255u;
      atomicAdd(&column[value * 32], 1u);
    }
  }

  extern "C" __global__ void __launch_bounds__(1024, 2)
  histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256 * 32];
    const int t = threadIdx.x;
  #pragma unroll
    for (int k = 0; k < 256 * 32 / THREADS; ++k) bins[k * THREADS + t] = 0;
    __syncthreads();

    unsigned* column = bins + (t & 31);
    const uint4* packs = reinterpret_cast<const uint4*>(x);
    const int total_packs = n / 16;
    const int stride = gridDim.x * THREADS;
    int i = blockIdx.x * THREADS + t;
    for (; i + stride < total_packs; i += 2 * stride) {
      const uint4 first = packs[i];
      const uint4 second = packs[i + stride];
      count_pack(column, first);
      count_pack(column, second);
    }
    if (i < total_packs) count_pack(column, packs[i]);
    if (blockIdx.x == 0 && t < n % 16) atomicAdd(&column[x[n - 1 - t] * 32], 1u);
    __syncthreads();

    // Each thread starts at a different column, which keeps these reads conflict-free too.
    if (t < 256) {
      unsigned total = 0;
  #pragma unroll 8
      for (int k = 0; k < 32; ++k) total += bins[t * 32 + ((t + k) & 31)];
      if (total) atomicAdd(&counts[t], total);
    }
  }
...

---
result: 7
when: '2026-12-27T11:38:52+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 183.1 µs, which is 88% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.0001831039935350418
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 256
  global_load_sectors: 4096
  global_atomic_requests: 32
  global_atomic_sectors: 128
  shared_load_requests: 1024
  shared_load_wavefronts: 1024
  shared_store_requests: 1024
  shared_store_wavefronts: 1024
profile: |-
  histogram for sm_90: 30 registers a thread, 32,768 bytes of shared memory, 0 of local memory
  histogram: grid (4,), block (1024,), on 131,072 bytes:
  line                                                     access  requests              cost  a request
   20: for (int k = 0; k < 256 * 32 / THREADS; ...   shared store     1,024  1,024 wavefronts       1.00
   29: const uint4 first = packs[i];                  global load       128     2,048 sectors       16.0
   30: const uint4 second = packs[i + stride];        global load       128     2,048 sectors       16.0
   42: for (int k = 0; k < 32; ++k) total += bi...    shared load     1,024  1,024 wavefronts       1.00
   43: if (total) atomicAdd(&counts[t], total);     global atomic        32       128 sectors       4.00
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 174.6 µs; compute 73%, L1 51%, DRAM 92% of peak; achieved occupancy 97%; longest stall long_scoreboard
   94% long_scoreboard, histogram.cu:11
   74% long_scoreboard, histogram.cu:31
   10% long_scoreboard, histogram.cu:32
...

---
conclusion: 7
when: '2026-12-27T11:41:44+00:00'
text: With one bank per lane, the shared atomics are no longer the limit. DRAM runs at 92% of peak and
  the main stall is waiting for global loads. The floor at peak bandwidth is about 160 µs, so only a few
  percent remain.
...

---
attempt: 8
when: '2026-12-27T11:41:44+00:00'
track: model
author: a large chat model
hypothesis: 'The load path limits the kernel. A warp loads two packs, waits, and then has nothing in flight
  while it finishes its atomics. The single-use input also enters the cache at normal priority, where
  it can force write-backs of older dirty lines. I replace the loads with a rolling, evict-first prefetch:
  each pack is requested two packs ahead of its use. This keeps DRAM requests in flight during the counting
  and disturbs the cache less.'
prediction: About 178 µs, with unchanged traffic.
source: |
  // Each lane counts in a shared-memory bank of its own, so the atomics have no bank conflicts.
  // The input is streamed two packs ahead, so loads stay in flight during the counting.
  // @grid  max(1, min(ceil_div(n, 32768), 264))
  // @block 1024
  constexpr int THREADS = 1024;

  __device__ __forceinline__ void count_pack(unsigned* column, const uint4 pack) {
    const unsigned words[] = {pack.x, pack.y, pack.z, pack.w};
  #pragma unroll
    for (int b = 0; b < 16; ++b) {
      const unsigned value = (words[b / 4] >> (b % 4 * 8)) & 255u;
      atomicAdd(&column[value * 32], 1u);
    }
  }

  extern "C" __global__ void __launch_bounds__(1024, 2)
  histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256 * 32];
    const int t = threadIdx.x;
    const uint4* packs = reinterpret_cast<const uint4*>(x);
    const int total_packs = n / 16;
    const int stride = gridDim.x * THREADS;
    int i = blockIdx.x * THREADS + t;

    // The first loads overlap the clearing of the table.
    uint4 first = make_uint4(0u, 0u, 0u, 0u);
    uint4 second = first;
    if (i < total_packs) first = __ldcs(packs + i);
    if (i + stride < total_packs) second = __ldcs(packs + i + stride);

  #pragma unroll
    for (int k = 0; k < 256 * 32 / THREADS; ++k) bins[k * THREADS + t] = 0;
    __syncthreads();

    unsigned* column = bins + (t & 31);
  #pragma unroll 1
    for (; i + 3 * stride < total_packs; i += 2 * stride) {
      const uint4 third = __ldcs(packs + (i + 2 * stride));
      count_pack(column, first);
      const uint4 fourth = __ldcs(packs + (i + 3 * stride));
      count_pack(column, second);
      first = third;
      second = fourth;
    }

    // At most three packs remain, and the first two are already loaded.
    if (i < total_packs) count_pack(column, first);
    if (i + 2 * stride < total_packs) first = __ldcs(packs + (i + 2 * stride));
    if (i + stride < total_packs) count_pack(column, second);
    if (i + 2 * stride < total_packs) count_pack(column, first);
    if (blockIdx.x == 0 && t < n % 16) atomicAdd(&column[x[n - 1 - t] * 32], 1u);
    __syncthreads();

    // Each thread starts at a different column, which keeps these reads conflict-free too.
    if (t < 256) {
      unsigned total = 0;
  #pragma unroll 8
      for (int k = 0; k < 32; ++k) total += bins[t * 32 + ((t + k) & 31)];
      if (total) atomicAdd(&counts[t], total);
    }
  }
...

---
result: 8
when: '2026-12-27T11:43:20+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 182.0 µs, which is 88% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.00018201600015163423
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 256
  global_load_sectors: 4096
  global_atomic_requests: 32
  global_atomic_sectors: 128
  shared_load_requests: 1024
  shared_load_wavefronts: 1024
  shared_store_requests: 1024
  shared_store_wavefronts: 1024
profile: |-
  histogram for sm_90: 32 registers a thread, 32,768 bytes of shared memory, 0 of local memory
  histogram: grid (4,), block (1024,), on 131,072 bytes:
  line                                                     access  requests              cost  a request
   28: if (i < total_packs) first = __ldcs(pack...    global load       128     2,048 sectors       16.0
   29: if (i + stride < total_packs) second = _...    global load       128     2,048 sectors       16.0
   32: for (int k = 0; k < 256 * 32 / THREADS; ...   shared store     1,024  1,024 wavefronts       1.00
   58: for (int k = 0; k < 32; ++k) total += bi...    shared load     1,024  1,024 wavefronts       1.00
   59: if (total) atomicAdd(&counts[t], total);     global atomic        32       128 sectors       4.00
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 172.1 µs; compute 54%, L1 53%, DRAM 93% of peak; achieved occupancy 100%; longest stall long_scoreboard
   89% long_scoreboard, histogram.cu:37
    7% selected, histogram.cu:12
    4% selected, histogram.cu:41
...

---
conclusion: 8
when: '2026-12-27T11:48:36+00:00'
text: Prefetching with streaming loads gained only 1.1 µs. DRAM runs at 93% of peak, so the steady state
  is close to the hardware limit, and what remains is mostly the start and the tail.
...

---
attempt: 9
when: '2026-12-27T11:48:36+00:00'
track: model
author: a large chat model
hypothesis: Two blocks on each SM clear and reduce two tables, and 264 blocks queue their final atomics
  on the same eight cache lines. The 32-register limit also keeps the prefetch shallow. One block per
  SM halves that fixed work and allows 64 registers, so each thread can load four packs while it counts
  the previous four. That keeps up to 64 KB in flight per SM, and the last packs are prefetched like all
  the others.
prediction: About 181 µs, a small gain because DRAM bandwidth remains the limit.
source: |
  // Each lane counts in a shared-memory bank of its own, so the atomics have no bank conflicts.
  // One block runs on each SM, and each thread loads its next batch while counting the current one.
  // @grid  max(1, min(ceil_div(n, 65536), 132))
  // @block 1024
  constexpr int THREADS = 1024;
  constexpr int DEPTH = 4;

  __device__ __forceinline__ void count_pack(unsigned* column, const uint4 pack) {
    const unsigned words[] = {pack.x, pack.y, pack.z, pack.w};
  #pragma unroll
    for (int b = 0; b < 16; ++b) {
      const unsigned value = (words[b / 4] >> (b % 4 * 8)) & 255u;
      atomicAdd(&column[value * 32], 1u);
    }
  }

  extern "C" __global__ void __launch_bounds__(1024, 1)
  histogram(int n, const unsigned char* x, unsigned* counts) {
    __shared__ unsigned bins[256 * 32];
    const int t = threadIdx.x;
    const uint4* packs = reinterpret_cast<const uint4*>(x);
    const int total_packs = n / 16;
    const int stride = gridDim.x * THREADS;
    int i = blockIdx.x * THREADS + t;

    // The first loads overlap the clearing of the table.
    uint4 current[DEPTH];
  #pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      current[k] = make_uint4(0u, 0u, 0u, 0u);
      if (i + k * stride < total_packs) current[k] = __ldcs(packs + (i + k * stride));
    }

  #pragma unroll
    for (int k = 0; k < 256 * 32 / THREADS; ++k) bins[k * THREADS + t] = 0;
    __syncthreads();

    unsigned* column = bins + (t & 31);

    // Inside this loop the current batch is always complete; the next one may be partial.
  #pragma unroll 1
    for (; i + DEPTH * stride < total_packs; i += DEPTH * stride) {
      uint4 next[DEPTH];
  #pragma unroll
      for (int k = 0; k < DEPTH; ++k) {
        const int j = i + (DEPTH + k) * stride;
        next[k] = make_uint4(0u, 0u, 0u, 0u);
        if (j < total_packs) next[k] = __ldcs(packs + j);
      }
  #pragma unroll
      for (int k = 0; k < DEPTH; ++k) count_pack(column, current[k]);
  #pragma unroll
      for (int k = 0; k < DEPTH; ++k) current[k] = next[k];
    }

    // At most one batch remains, and it is already loaded.
  #pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      if (i + k * stride < total_packs) count_pack(column, current[k]);
    }
    if (blockIdx.x == 0 && t < n % 16) atomicAdd(&column[x[n - 1 - t] * 32], 1u);
    __syncthreads();

    // Each thread starts at a different column, which keeps these reads conflict-free too.
    if (t < 256) {
      unsigned total = 0;
  #pragma unroll
      for (int k = 0; k < 32; ++k) total += bins[t * 32 + ((t + k) & 31)];
      if (total) atomicAdd(&counts[t], total);
    }
  }
...

---
result: 9
when: '2026-12-27T11:49:54+00:00'
cause: passed
verdict: It is right at 5 sizes on the GPU, and the emulator finds no faults. On 536,870,912 bytes it
  takes 187.6 µs, which is 85% of the roofline's speed (the median of 3 checked launches on new inputs;
  measured now on NVIDIA H100 80GB HBM3).
seconds: 0.00018755200505256653
gpu: NVIDIA H100 80GB HBM3
counts:
  global_load_requests: 256
  global_load_sectors: 4096
  global_atomic_requests: 16
  global_atomic_sectors: 64
  shared_load_requests: 512
  shared_load_wavefronts: 512
  shared_store_requests: 512
  shared_store_wavefronts: 512
profile: |-
  histogram for sm_90: 48 registers a thread, 32,768 bytes of shared memory, 0 of local memory
  histogram: grid (2,), block (1024,), on 131,072 bytes:
  line                                                     access  requests            cost  a request
   31: if (i + k * stride < total_packs) curren...    global load       256   4,096 sectors       16.0
   35: for (int k = 0; k < 256 * 32 / THREADS; ...   shared store       512  512 wavefronts       1.00
   68: for (int k = 0; k < 32; ++k) total += bi...    shared load       512  512 wavefronts       1.00
   69: if (total) atomicAdd(&counts[t], total);     global atomic        16      64 sectors       4.00
  Emulated on the CPU, and counted as written. No faults.
  Nsight Compute, on 536,870,912 bytes: 178.2 µs; compute 74%, L1 53%, DRAM 90% of peak; achieved occupancy 50%; longest stall long_scoreboard
   81% long_scoreboard, histogram.cu:13
   13% long_scoreboard, histogram.cu:42
    2% math_pipe_throttle, histogram.cu:12
...

---
conclusion: 9
when: '2026-12-27T12:01:21+00:00'
text: 3% slower, where the model predicted a small gain. Occupancy fell to 50%, and DRAM from 93% to 90%.
  The fixed work that it halved was already tiny, and deeper prefetching did not make up for half the
  warps. Its traffic fell, which shows how little traffic says here.
...

---
reflection: i_found
when: '2026-12-27T12:01:21+00:00'
text: Shared bins, few long-lived blocks and wide loads (attempts 2, 3 and 5), which took 138,038 µs to
  254. They were handed to the model, so I cannot say whether it would have found them. It kept all three.
...

---
reflection: model_found
when: '2026-12-27T12:01:21+00:00'
text: A column of bins for each lane, so that a warp's atomics never meet in a bank (attempt 7), and the
  diagonal sum that this needs. That took 245 µs to 183. It read the same 94% in L1 as I had, and named
  the cause.
...

---
reflection: i_missed
when: '2026-12-27T12:01:21+00:00'
text: Bank conflicts. In attempt 6 I blamed other warps, because the emulator's table has no row for shared
  atomics and I took that silence for a clean bill. Throwing 32 random bins at 32 banks on paper gives
  about 3.5 in the fullest, and would have shown it at attempt 5.
...

---
reflection: model_missed
when: '2026-12-27T12:01:21+00:00'
text: When to stop, and to change one thing. Attempt 7 changed the bins, the launch and the loads together,
  so I cannot say what each was worth. It saw DRAM at 92% and then 93%, said itself that little was left,
  and still spent attempts 8 and 9 on prefetching. They made the kernel longer, for a gain of 1 µs and
  then a loss of 6.
...

---
reflection: limit
when: '2026-12-27T12:01:21+00:00'
text: HBM. Attempt 8 keeps it at 93% of peak, and takes 182 µs where the roofline allows 160. I would
  hand in attempt 7, which is shorter and within 1%, since one median of three launches cannot separate
  them. Next I would time its columns with my 256-thread launch, to learn which of its changes paid.
...
