// The maths library in float and double, and the fast approximations.
// @grid 1
// @block 32

// One row of the output for each value.
template <typename T, typename... Values>
__device__ void store(T* out, Values... values) {
  int row = 0;
  ((out[32 * row++ + threadIdx.x] = T(values)), ...);
}

// Overloading picks the float or the double routine. Arguments stay clear of poles.
template <typename T>
__device__ void exp_log_pow(T x, T y, T* out) {
  const T positive = fabs(x) + T(0.125);
  store(out, exp(x), exp2(x), exp10(x / 2), expm1(x), log(positive), log2(positive),
        log10(positive), log1p(fabs(x)), pow(positive, y / 2), pow(x, T(threadIdx.x % 4)), cbrt(x),
        sqrt(positive), rsqrt(positive), hypot(x, y), 1 / (1 + exp(-16 * x)));
}

template <typename T>
__device__ void trigonometry(T x, T y, T huge, T* out) {
  T s, c;
  sincos(64 * y, &s, &c);
  // The huge arguments take the slow range reduction, with its table and local array.
  store(out, sin(x), cos(x), tan(x / 2), s, c, sin(x * huge), cos(y * T(0x1p20)), sinpi(x),
        cospi(x), asin(x / 2), acos(x / 2), atan(4 * x), atan2(y, x));
}

template <typename T>
__device__ void special_functions(T x, T* out) {
  const T m = fabs(x);
  store(out, sinh(x), cosh(x), tanh(x), asinh(x), acosh(m + T(1.5)), atanh(x / 4), erf(x), erfc(x),
        erfinv(x / 4), erfcx(m), normcdf(x), tgamma(m + T(0.5)), lgamma(m + T(0.5)), j0(x),
        cyl_bessel_i0(x));
}

template <typename T>
__device__ void decompose(T x, T y, T* out, int* integers) {
  int exponent, quotient;
  T whole;
  const T divisor = fabs(y) + T(0.25);
  const T mantissa = frexp(x * 1024, &exponent);
  const T fraction = modf(x * 4, &whole);
  const T rest = remquo(x * 64, divisor, &quotient);
  store(out, mantissa, fraction, whole, rest, fmod(x * T(0x1p30), divisor),
        remainder(x * 8, divisor), ldexp(x, int(threadIdx.x % 4) - 2), nearbyint(x * 2), fdim(x, y),
        logb(divisor), nextafter(x, y));
  store(integers, exponent, quotient % 8, ilogb(divisor), lround(x * 128), llrint(y * 128));
}

template <typename T>
__device__ void special_arguments(T* out) {
  const T inf = __int_as_float(0x7f800000), nan = __int_as_float(0x7fc00000);
  const T values[] = {0, -T(0), 1, -1, inf, -inf, nan, T(0.5)};
  const T x = values[threadIdx.x % 8], y = values[threadIdx.x / 8 * 2 + 1];
  store(out, exp(x), expm1(x), log(x), log1p(x), pow(x, y), pow(y, x), sin(x), acos(x), atan2(x, y),
        tanh(x), erf(x), cbrt(x), rsqrt(x), hypot(x, y), fmod(x, y));
}

extern "C" __global__ void float_exp_log_pow(const float* x, const float* y, float* out) {
  exp_log_pow(x[threadIdx.x], y[threadIdx.x], out);
}

extern "C" __global__ void double_exp_log_pow(const double* x, const double* y, double* out) {
  exp_log_pow(x[threadIdx.x], y[threadIdx.x], out);
}

extern "C" __global__ void float_trigonometry(const float* x, const float* y, float* out) {
  trigonometry(x[threadIdx.x], y[threadIdx.x], 0x1p100f, out);
}

extern "C" __global__ void double_trigonometry(const double* x, const double* y, double* out) {
  trigonometry(x[threadIdx.x], y[threadIdx.x], 0x1p900, out);
}

extern "C" __global__ void float_special_functions(const float* x, float* out) {
  special_functions(x[threadIdx.x], out);
}

extern "C" __global__ void double_special_functions(const double* x, double* out) {
  special_functions(x[threadIdx.x], out);
}

extern "C" __global__ void float_decompose(const float* x, const float* y, float* out, int* n) {
  decompose(x[threadIdx.x], y[threadIdx.x], out, n);
}

extern "C" __global__ void double_decompose(const double* x, const double* y, double* out, int* n) {
  decompose(x[threadIdx.x], y[threadIdx.x], out, n);
}

extern "C" __global__ void float_special_arguments(float* out) {
  special_arguments(out);
}

extern "C" __global__ void double_special_arguments(double* out) {
  special_arguments(out);
}

extern "C" __global__ void fast_intrinsics_approx(const float* p, const float* q, float* out) {
  const float x = p[threadIdx.x], positive = fabsf(q[threadIdx.x]) + 0.25f;
  float fast_tanh, fast_sqrt;
  asm("tanh.approx.f32 %0, %1;" : "=f"(fast_tanh) : "f"(x));
  asm("sqrt.approx.f32 %0, %1;" : "=f"(fast_sqrt) : "f"(positive));
  store(out, __sinf(x), __cosf(x), __tanf(x / 2), __expf(x), __exp10f(x / 2), __logf(positive),
        __log2f(positive), __log10f(positive), __powf(positive, x / 2), __fdividef(x, positive),
        fast_tanh, fast_sqrt);
}
