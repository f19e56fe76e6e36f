// Functions: real calls, with their parameters, frames and indirect targets.
// @grid 2
// @block 64

__device__ int thread_id() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

struct Mixed {  // has padding after `tag` and after `count`
  signed char tag;
  double weight;
  short count;
  unsigned words[3];
};

__device__ __noinline__ Mixed advance(Mixed m, signed char step, bool flip, unsigned short pick) {
  m.words[pick % 3] += step;  // changes the copy only
  m.count = m.tag * step;
  m.tag = flip ? ~m.tag : m.tag;
  m.weight *= 0.5;
  return m;
}

extern "C" __global__ void struct_by_value(const unsigned* in, const double* weights, unsigned* out,
                                           double* halved) {
  const int t = thread_id();
  const Mixed a = {(signed char)in[t], weights[t], 0, {in[t + 128], in[t + 256], in[t + 384]}};
  const Mixed b = advance(a, in[t] >> 8, in[t] >> 31, in[t] >> 12);
  out[2 * t] = b.tag * 65536 + b.count;
  out[2 * t + 1] = b.words[0] + 3 * b.words[1] + 5 * b.words[2] - a.words[t % 3];
  halved[t] = b.weight;
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// Each level reads an array in its caller's frame. It stays shallow to fit the default stack.
__device__ __noinline__ unsigned descend(const unsigned* parent, int depth) {
  if (depth == 0) return parent[0];
  unsigned mine[4];
  for (int i = 0; i < 4; ++i)
    mine[i] = parent[(i + depth) % 4] * 3 + i;
  const unsigned below = descend(mine, depth - 1);
  return below ^ mine[below % 4];
}

extern "C" __global__ void recursion(const unsigned* in, unsigned* out) {
  const int t = thread_id();
  out[t] = fibonacci(in[t] % 8);
  out[128 + t] = descend(in + 4 * t, in[t] % 5);
}

using Binary = unsigned (*)(unsigned, unsigned);
__device__ unsigned plus(unsigned a, unsigned b) {
  return a + b;
}
__device__ unsigned times(unsigned a, unsigned b) {
  return a * b;
}
__device__ unsigned euclid(unsigned a, unsigned b) {
  return b ? euclid(b, a % b) : a;
}
__device__ Binary OPERATIONS[] = {plus, times, euclid};

__device__ __noinline__ unsigned apply_twice(Binary f, unsigned a, unsigned b) {
  return f(f(a, b), b);
}

extern "C" __global__ void function_pointers(const unsigned* a, const unsigned* b, unsigned* out) {
  const int t = thread_id();
  out[t] = OPERATIONS[a[t] % 3](a[t] >> 20, b[t] >> 20);
  out[128 + t] = apply_twice(b[t] & 1 ? plus : times, a[t], b[t]);
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual void grow(int) {
  }
};

struct Square : Shape {
  int side;
  __device__ explicit Square(int s) : side(s) {
  }
  __device__ int area() const override {
    return side * side;
  }
  __device__ void grow(int by) override {
    side += by;
  }
};

struct Triangle : Shape {
  int base, height;
  __device__ Triangle(int b, int h) : base(b), height(h) {
  }
  __device__ int area() const override {
    return base * height / 2;
  }
};

__device__ __noinline__ int grown_area(Shape& shape, int by) {
  shape.grow(by);
  return shape.area();
}

extern "C" __global__ void virtual_calls(const signed char* in, int* out) {
  const int t = thread_id();
  Square square(in[t]);
  Triangle triangle(in[t + 128], in[t + 256]);
  Shape* shapes[] = {&square, &triangle};
  out[t] = grown_area(*shapes[in[t + 384] & 1], t);
  out[128 + t] = square.side;
}

template <int N, typename F>
__device__ __noinline__ void repeat(F f) {
  f(N);
  if constexpr (N > 0) repeat<N - 1>(f);
}

extern "C" __global__ void lambdas_and_templates(const short* in, int* out) {
  const int t = thread_id();
  int sum = 0, largest = -32768;
  repeat<3>([&, t](auto i) {
    sum += in[4 * t + i];
    largest = max(largest, in[4 * t + i]);
  });
  assert(sum <= 4 * largest);
  out[t] = sum;
  out[128 + t] = largest;
}

__device__ __noinline__ unsigned block_sum(unsigned x) {
  __shared__ unsigned partial[2];
  for (int d = 16; d; d /= 2)
    x += __shfl_xor_sync(~0u, x, d);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = x;
  __syncthreads();
  x = partial[0] + partial[1];
  __syncthreads();
  return x;
}

extern "C" __global__ void collectives_inside_a_call(const unsigned* in, unsigned* out) {
  const int t = thread_id();
  const unsigned first = block_sum(in[t]);
  out[t] = block_sum(in[t] ^ first) + t;
}
