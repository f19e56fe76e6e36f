// Reads and writes of a row-major [rows, cols] matrix that are safe at its edges: reads beyond an
// edge give zero, and writes beyond it are dropped. ALIGNED promises that no access crosses an
// edge and that every row starts on a 16-byte boundary, so the checks compile to nothing.
#pragma once

template <bool ALIGNED>
__device__ float load(const float* matrix, int rows, int cols, int row, int col) {
  const bool inside = ALIGNED || (row < rows && col < cols);
  return inside ? matrix[size_t(row) * cols + col] : 0.0f;
}

template <bool ALIGNED>
__device__ void store(float* matrix, int rows, int cols, int row, int col, float value) {
  const bool inside = ALIGNED || (row < rows && col < cols);
  if (inside) matrix[size_t(row) * cols + col] = value;
}

// Four neighbours in a row: one 16-byte access when ALIGNED, four checked ones otherwise.
template <bool ALIGNED>
__device__ float4 load4(const float* matrix, int rows, int cols, int row, int col) {
  const float* first = matrix + size_t(row) * cols + col;
  if (ALIGNED) return *reinterpret_cast<const float4*>(first);
  const int left = row < rows ? cols - col : 0;  // elements between here and the edge
  return {left > 0 ? first[0] : 0.0f, left > 1 ? first[1] : 0.0f, left > 2 ? first[2] : 0.0f,
          left > 3 ? first[3] : 0.0f};
}

template <bool ALIGNED>
__device__ void store4(float* matrix, int rows, int cols, int row, int col, const float* values) {
  if (ALIGNED) {
    float* first = matrix + size_t(row) * cols + col;
    // Adding zero is a hint to the compiler. A 16-byte store needs four consecutive registers, and
    // with fresh ones it is free to keep the caller's sums in registers whose banks do not clash.
    const float4 fresh = {values[0] + 0.0f, values[1] + 0.0f, values[2] + 0.0f, values[3] + 0.0f};
    *reinterpret_cast<float4*>(first) = fresh;
  } else {
    for (int i = 0; i < 4; ++i) {
      store<false>(matrix, rows, cols, row, col + i, values[i]);
    }
  }
}
