// Step 2: attention in one pass, with the online softmax. A warp takes one token, and the four
// query heads that share a KV head, so each K and V that it reads serves four queries.
// @grid  ceil_div(T, TOKENS), KV_HEADS
// @block 32 * TOKENS
#include "projection.cuh"
#include "vectors.cuh"

constexpr int TOKENS = 4, KEYS = 64;  // of a block, and of a tile
constexpr int MINE = KEYS / 32;       // keys that a lane scores

extern "C" __global__ void __launch_bounds__(32 * TOKENS, 1)
    attentionKernel(int T, const float* Q, const float* K, const float* V, float* out) {
  __shared__ __align__(16) float Ks[KEYS][HEAD + 4], Vs[KEYS][HEAD];  // lanes read down Ks
  __shared__ __align__(16) float Qs[TOKENS][GROUP * HEAD], Ps[TOKENS][KEYS][GROUP];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, kv_head = blockIdx.y;
  const int last = min(int(blockIdx.x + 1) * TOKENS, T) - 1, token = blockIdx.x * TOKENS + warp;
  const int first_query = min(token, last) * WIDTH + kv_head * GROUP * HEAD;

  // Each thread fetches its part of the next tile into registers, while this one is used.
  constexpr int STEP = 2 * TOKENS;  // keys that the block reads at once
  const int my_key = threadIdx.x / 16, my_column = threadIdx.x % 16 * 4;
  float4 next_K[KEYS / STEP], next_V[KEYS / STEP];
  const auto fetch = [&](int first) {
    for (int i = 0; i < KEYS / STEP; ++i) {
      const int at = min(first + my_key + STEP * i, last) * KV_WIDTH + kv_head * HEAD + my_column;
      next_K[i] = load4(K + at);
      next_V[i] = load4(V + at);
    }
  };
  fetch(0);
  for (int i = 0; i < GROUP * HEAD; i += 128) {
    write4(&Qs[warp][i + 4 * lane], load4(Q + first_query + i + 4 * lane));
  }

  float m[GROUP], sum[GROUP] = {}, o[GROUP][2] = {};
  for (int q = 0; q < GROUP; ++q) {
    m[q] = -3.4e38f;
  }
  for (int first = 0; first <= last; first += KEYS) {
    for (int i = 0; i < KEYS / STEP; ++i) {
      write4(&Ks[my_key + STEP * i][my_column], next_K[i]);
      write4(&Vs[my_key + STEP * i][my_column], next_V[i]);
    }
    __syncthreads();
    if (first + KEYS <= last) fetch(first + KEYS);

    // Scores: the lanes split the keys.
    float s[GROUP][MINE] = {};
#pragma unroll
    for (int c = 0; c < HEAD; c += 4) {
      float query[4], key[MINE][4];
      for (int j = 0; j < MINE; ++j) {
        read4(key[j], &Ks[lane + 32 * j][c]);
      }
      for (int q = 0; q < GROUP; ++q) {
        read4(query, &Qs[warp][q * HEAD + c]);
        for (int i = 0; i < 4 * MINE; ++i) {
          s[q][i / 4] += query[i % 4] * key[i / 4][i % 4];
        }
      }
    }

    // Online softmax: the warp shares a maximum, and each lane keeps its own part of the sum.
#pragma unroll
    for (int q = 0; q < GROUP; ++q) {
      float new_m = m[q];
      for (int j = 0; j < MINE; ++j) {
        s[q][j] = first + lane + 32 * j <= token ? s[q][j] / sqrtf(HEAD) : -3.4e38f;
        new_m = fmaxf(new_m, s[q][j]);
      }
      for (int away = 16; away > 0; away /= 2) {
        new_m = fmaxf(new_m, __shfl_xor_sync(0xffffffff, new_m, away));
      }
      const float rescale = expf(m[q] - new_m);
      m[q] = new_m;
      sum[q] *= rescale;
      o[q][0] *= rescale;
      o[q][1] *= rescale;
      for (int j = 0; j < MINE; ++j) {
        s[q][j] = expf(s[q][j] - new_m);
        sum[q] += s[q][j];
      }
    }

    // Share the weights with the rest of the warp.
    for (int j = 0; j < MINE; ++j) {
      write4(Ps[warp][lane + 32 * j], {s[0][j], s[1][j], s[2][j], s[3][j]});
    }
    __syncwarp();

    // Values: the lanes split the columns.
    const int keys = min(KEYS, last + 1 - first);
#pragma unroll 16
    for (int j = 0; j < keys; ++j) {
      float weight[GROUP];
      read4(weight, Ps[warp][j]);
      const float2 v = *reinterpret_cast<const float2*>(&Vs[j][2 * lane]);
      for (int q = 0; q < GROUP; ++q) {
        o[q][0] += weight[q] * v.x;
        o[q][1] += weight[q] * v.y;
      }
    }
    __syncthreads();
  }

  if (token >= T) return;
  for (int q = 0; q < GROUP; ++q) {
    for (int away = 16; away > 0; away /= 2) {
      sum[q] += __shfl_xor_sync(0xffffffff, sum[q], away);
    }
    const float scale = 1.0f / sum[q];
    *reinterpret_cast<float2*>(out + first_query + q * HEAD + 2 * lane) = {o[q][0] * scale,
                                                                           o[q][1] * scale};
  }
}
