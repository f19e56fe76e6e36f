// A tensor map of any element, box and swizzle, for kernels that write TMA's instructions
// themselves. Pass the array itself, and Warpbook's Kernel makes the map. Needs sm_90.
#pragma once

// SWIZZLE is 0 for none, or else the bytes in a row of the box: 32, 64 or 128. RANK is the number of
// coordinates that a copy gives, with the column first. The last counts through all the axes left.
template <class T, int ROWS, int COLUMNS, int SWIZZLE = 0, int RANK = 2>
struct alignas(64) TensorMapOf {
  using Element = T;
  static constexpr int TMA_BOX_ROWS = ROWS, TMA_BOX_COLUMNS = COLUMNS;
  static constexpr int TMA_SWIZZLE = SWIZZLE, TMA_RANK = RANK;
  unsigned char opaque[128];
};
