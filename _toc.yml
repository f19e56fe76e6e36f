format: jb-book
root: index
parts:
  - caption: Foundations
    chapters:
      - file: lectures/f1_bottleneck
      - file: lectures/f4_coalescing_and_tiling
      - file: lectures/f5_matmul_mystery
  - caption: "L5: the GEMM finale"
    chapters:
      - file: lectures/l5_1_registers
      - file: lectures/l5_2_warptiling
      - file: lectures/l5_3_read_the_sass
  - caption: Solutions
    chapters:
      - file: solutions/f1_fuse
      - file: solutions/f4_transpose
      - file: solutions/f5_one_wave
      - file: solutions/l5_1_outer_product
      - file: solutions/l5_2_banks
      - file: solutions/l5_3_wide_loads
  - caption: Manual
    chapters:
      - file: docs/setup
      - file: docs/commands
      - file: docs/python
      - file: docs/exercises
      - file: docs/emulator
      - file: docs/recordings
      - file: docs/benchmarks
      - file: docs/authoring
