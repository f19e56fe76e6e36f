// 16-byte moves between shared memory and registers. Shared addresses must be multiples of 16.
#pragma once

__device__ inline void read4(float* registers, const float* shared) {
  const float4 v = *reinterpret_cast<const float4*>(shared);
  registers[0] = v.x;
  registers[1] = v.y;
  registers[2] = v.z;
  registers[3] = v.w;
}

__device__ inline void write4(float* shared, float4 v) {
  *reinterpret_cast<float4*>(shared) = v;
}

// Writes v down a column of a tile, which transposes it.
template <int WIDTH>
__device__ void write_column(float (*tile)[WIDTH], int row, int col, float4 v) {
  tile[row + 0][col] = v.x;
  tile[row + 1][col] = v.y;
  tile[row + 2][col] = v.z;
  tile[row + 3][col] = v.w;
}
