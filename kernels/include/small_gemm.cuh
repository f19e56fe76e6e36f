// The ring of the Hopper exercises' matmul, whose blocks each compute 64 x 128 of C. Needs sm_90a.
#pragma once
#include "epilogue.cuh"
#include "ring.cuh"

struct Stage {
  Tile<64, 64> As;
  Tile<64, 128> Bs;
};

using Stages = Ring<Stage, 3>;
