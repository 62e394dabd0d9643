// Device printf. `printing formats` is sound, and printing.txt is its output on a GPU.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

#define EIGHT(format) format format format format format format format format
#define EIGHT_TIMES(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7

__noinline__ __device__ int labelled(const char *label, double value) { return printf("%s=%g\n", label, value); }

__global__ void formats(int *counts, int i, float f, long long big, const char *null) {
  __shared__ char shared[8];
  char own[8] = "local";
  memcpy(shared, "shared", 7);
  own[i % 5] = 'K';
  double d = f * 1.5;
  *counts++ = printf("%d %i %u %5d|%-5d|%05d %+d % d\n", -i, i, unsigned(-i), i, i, i, i, i);
  *counts++ = printf("%x %X %#x %o %c%3c %hd %hu\n", 255 * i, 255 * i, i, i, 'a' + i % 26, 'z', short(-i), 70000);
  *counts++ = printf("%d %lld %llu %llx %ld\n", i, -big, big, big, long(big));
  *counts++ = printf("%f %.2f %10.3e %g %G %a %lf %#g %+.0f\n", f, f, f, f * 1e-7, f * 1e20, f, d, d, 2.5);
  *counts++ = printf("%f %f\n", d / (i - 42), -d / (i - 42));
  *counts++ = printf("%s|%8s|%-8s|%.3s|%s|%s|%s| 100%%\n", "plain", "right", "left", "truncated", own, shared, null);
  *counts++ = printf("%p %p\n", (void *)0x1234, null);
  *counts++ = printf("%llx %x %f\n", __double_as_longlong(d * 2), __float_as_uint(f * 2), __longlong_as_double(big << 22));
  *counts++ = printf("%d %d %d %d %d %d\n", 0, 0, 0, 0, 0, 0);
  *counts++ = printf("a size that fits, last: %d\n", sizeof d);
  *counts++ = printf(EIGHT("%d %d %d %d ") "\n", EIGHT_TIMES(i), EIGHT_TIMES(2 * i), EIGHT_TIMES(3 * i), EIGHT_TIMES(4 * i));
  *counts++ = printf(i > 5 ? "chosen %d\n" : "other %d\n", i);
  *counts++ = big > 0 ? printf("this way %d %f\n", i, d) : printf("that way %d %d\n", i, i);
  *counts++ = labelled("d", d);
  *counts++ = printf("no arguments\n");
  *counts++ = printf("[%5%|%-5c|%c|%c]\n", 'a', 0x141, 'b');
  *counts++ = printf("[%20p|%-20p|%.2s|%5.0s|%05s|%.2s]\n", (void *)0x123456789ab, (void *)0x123456789ab, "abc", "abc", "ab", null);
}

__global__ void mistakes(int i, float f, long long big, const char *text) {
  printf("%d\n", f);                // float for %d
  printf("%f\n", i);                // int for %f
  printf("%d %d\n", big >> 40, i);  // long long before another
  printf("%d\n", big);              // long long that does not fit
  printf("%lld\n", i);              // int for %lld
  printf("%s\n", i);                // int for %s
  printf("%d and %d\n", i);         // too few
  printf("%d\n");                   // none
  printf("%d\n", i, i + 1);         // too many
  printf("%zu\n", size_t(big));     // size_t
  printf("%y\n", i);                // no such conversion
  printf(EIGHT("%d %d %d %d ") "%d\n", EIGHT_TIMES(i), EIGHT_TIMES(i), EIGHT_TIMES(i), EIGHT_TIMES(i), 7); // 33
  printf("%s\n", text);             // host string
}

__global__ void flood(int lines) {
  for (int i = 0; i < lines; i++) printf("%d %d %d %0100d\n", blockIdx.x, i, threadIdx.x, 0);
}

__global__ void last_words(bool traps) {
  printf("thread %d\n", threadIdx.x);
  if (traps && threadIdx.x == 0) __trap(); // trap
  assert(traps || threadIdx.x % 32 != 5); // assert
}

__global__ void endless() {
  if (blockIdx.x == gridDim.x - 1) printf("running\n");
  while (clock64() >= 0) {}
}

// The last block speaks first, and each hands on to the one before.
__global__ void relay(volatile int *turn) {
  while (*turn != gridDim.x - 1 - blockIdx.x) {}
  printf("block %d\n", blockIdx.x);
  __threadfence();
  *turn = *turn + 1;
}

int main(int, char **argv) {
  int *counts;
  cudaMallocManaged(&counts, 20 * sizeof *counts);
  if (!strcmp(argv[1], "formats")) formats<<<1, 1>>>(counts, 42, 3.140625f, 1098765432109, nullptr);
  if (!strcmp(argv[1], "mistakes")) mistakes<<<2, 3>>>(42, 1.5f, 1ll << 41, argv[1]);
  if (!strcmp(argv[1], "flood")) flood<<<40, 64>>>(atoi(argv[2]));
  if (!strcmp(argv[1], "trap") || !strcmp(argv[1], "assert")) last_words<<<1, 64>>>(*argv[1] == 't');
  if (!strcmp(argv[1], "endless")) endless<<<atoi(argv[2]), 1>>>();
  if (!strcmp(argv[1], "relay")) relay<<<5, 1>>>(counts);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < 17 && !strcmp(argv[1], "formats"); i++) printf("%d\n", counts[i]);
  cudaFree(counts);
}
