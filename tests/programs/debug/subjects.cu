// subjects SUBJECT: kernels to stop in. What they print is what the debugger must show.
#include <cstdio>
#include <cstring>
#include <cuda_fp16.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#define SIDE 4

enum Colour { RED, GREEN = 5 };
struct Base { int id; };
struct Point : Base {
  float x, y;
  int small : 3;
  Colour colour;
  __device__ float square() const {
    return x * x + y * y; // square
  }
};
struct Grid { int side; float *cells; };

__device__ int counter = 7;
__constant__ float table[2][2] = {{1, 2}, {3, 4.5f}};
namespace left { __device__ int twin = 1; }
namespace right { __device__ float twin = 2; }

template <class T> __device__ __forceinline__ T scaled(T value, const float *by) {
  T result = value * by[threadIdx.x]; // inlined
  return result;
}

__device__ __noinline__ float measure(Point point, int &calls, const char *word) {
  float parts[3] = {1, 2, 3}; // measure
  calls++; // counted
  return point.square() + parts[calls % 3] + word[0];
}

__global__ void values(Grid grid, int n, float2 pair, bool flag, char letter) {
  __shared__ float tile[SIDE][SIDE + 4]; // no code
  extern __shared__ int rest[];
  int i = threadIdx.x; // first
  tile[i / 8][i % 8] = i; // fill
  rest[i] = -i;
  __syncthreads(); // barrier
  Point point;
  point.id = 1, point.x = i, point.y = pair.y, point.small = -2, point.colour = GREEN; // after barrier
  __half tiny = __float2half(1.5f);
  long long big = -(1ll << 40) * n;
  double third = 1.0 / n;
  float length = measure(point, n, "hi"); // call
  float sum = scaled(length, grid.cells); // scale
  sum += tile[0][1] + rest[1] + counter + table[1][1] + left::twin + right::twin + flag + letter;
  grid.cells[32 + i] = sum + __half2float(tiny) + big + third; // store
}

__global__ void branches(int *out, int n) {
  int i = threadIdx.x, v = i + 100;
  if (i & 1) {
    v = i * 2;
    out[i] = v; // then
  } else {
    out[i] = v; // else
  }
  int sum = n;
  for (int k = 0; k < 4; k++) {
    if (k & 1) {
      sum += 100;
    } else {
      if (i == 2) printf("sum = %d\n", sum); // even
      sum += k + 1;
    }
  }
  int late = sum * 7; // late
  out[32 + i] = late + __shfl_sync(~0u, v, 3); // shuffle
  out[64 + i] = late; // last
}

__global__ void add_up(int *sums, int rounds) {
  int at = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int k = 0; k < rounds; k++) {
    sum += at + k; // add
  }
  sums[at] += sum; // result
}

struct Sample : Point {
  short pair[2];
  bool odd;
  __device__ __noinline__ float weigh(const int &i, Grid grid, int n, double scale) {
    int parts[3] = {i, 2 * i, -i};
    char letter = 5 * i;
    long long big = (i - 50ll) << 33;
    __half tiny = __float2half(i * 0.25f);
    double wide = i * scale;
    return parts[n % 3] + letter + odd + big + __half2float(tiny) + wide + grid.side + x; // weigh
  }
};

__global__ void samples(Grid grid, int n, double scale) {
  __shared__ unsigned squares[60];
  int own = (threadIdx.z * 5 + threadIdx.y) * 6 + threadIdx.x, i = blockIdx.x * 60 + own;
  squares[own] = own * own;
  __syncthreads();
  Sample sample;
  sample.id = i, sample.x = i * 0.5f, sample.small = i % 8 - 4;
  sample.pair[0] = -i, sample.pair[1] = 300 * i, sample.odd = i & 1;
  if (own % 7 == 3) return;
  float weight = sample.weigh(i, grid, n, scale); // sample
  grid.cells[64 + blockIdx.y * 120 + i] = weight + squares[59 - own]; // fetch
}

__global__ void turns(int *out) {
  __shared__ int cells[64];
  int own[2] = {(int)threadIdx.x + 1, 0};
  out[threadIdx.x] = own[0]; // global turn
  out[64 + threadIdx.x] = own[1]; // next turn
  cells[threadIdx.x] = own[0]; // shared turn
  __syncthreads();
  atomicAdd(&counter, cells[63 - threadIdx.x]); // atomic
}

__device__ __forceinline__ int lane_of() { return threadIdx.x % 32; }
__device__ __forceinline__ int twice_lane() {
  return 2 * lane_of(); // twice
}

__global__ void nests(int *out) {
  int twice = twice_lane(); // nested
  int other = twice_lane(); // nested again
  out[twice / 2] = other; // after nested
}

enum class Mode { Add, Sub };
namespace shapes {
enum Corner { Sharp, Blunt };
struct Box { enum class Mode : unsigned char { Sub = 200 } mode; Corner corner; };
}

__global__ void choices(int *out, int n, Mode mode, shapes::Box box) {
  enum class Side { Even, Odd } side = Side(threadIdx.x & 1);
  out[threadIdx.x] = n + (int)mode + (int)box.mode + (int)side; // modes
}

__global__ void arms(int *out, int n) {
  int i = threadIdx.x, changed = i, kept = 2 * i;
  int least = i < n ? i : n;
  int either = i & 1 ? kept : i;
  if (i > 5) changed = changed & 1 ? changed : kept;
  for (int k = 0; k < 2; k++) out[i] = k & 1 ? k : kept;
  if (i == 2 || i == 7 || i == 8) printf("saw %d %d %d %d\n", i, n, kept, changed); // arms
  out[i] = least + either;
  out[i] = i & 2 ? least : 0;
  least = -1;
  out[i] = 0; // unread
}

struct Ledger { int entries[3][100]; Point last; union { float ratio; int count; }; };
__device__ Ledger ledger;
__device__ struct Empty {} empty;
__device__ Point corners[4];
__device__ float2 centre;
__device__ struct Flags { char tag; unsigned low : 3; int middle : 5; unsigned high : 9; } flags;
__device__ Point *chosen;
__device__ enum class Order : unsigned char { Halt = 200 } order;

__global__ void stores(int n) {
  centre.y = 2.5f; // centre
  corners[2].y = 3.5f;
  chosen = &corners[1];
  order = Order::Halt;
  for (int i = 0; i < 300; i++) ledger.entries[i / 100][i % 100] = i;
  ledger.last.x = n; // ledger
  flags.low = n;
  flags.middle = -n; // bit field
  flags.high = n;
}

template <class T, class U> __global__ void generic(const T *in, U step, Grid *none, T *out) {
  out[1] = in[0] + step;
}

__global__ void overflow(int *out) {
  int at = threadIdx.x * 100;
  out[at] = 1; // overflow
}

__global__ void race(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;
  out[threadIdx.x] = cells[63 - threadIdx.x];
}

__global__ void spin(volatile int *out) {
  printf("spinning\n");
  for (;;) out[1] = out[1] + 1; // spin
}

// Closes every descriptor but the standard ones, and puts a socket of its own in their places.
struct Takeover {
  static const int end = 800;
  int pair[2];
  Takeover() {
    closefrom(3);
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair);
    for (int number = pair[1] + 1; number < end; number++) dup2(pair[1], number);
    write(pair[0], "mine", 4);
  }
  ~Takeover() {
    char bytes[8];
    bool is_intact = read(pair[0], bytes, 8) < 0 && read(pair[1], bytes, 8) == 4;
    for (int number = pair[1]; number < end; number++) is_intact &= close(number) == 0;
    printf("descriptors %s\n", is_intact ? "intact" : "disturbed");
  }
};

void close_between_launches(int *out) {
  branches<<<1, 32>>>(out, 3);
  cudaDeviceSynchronize();
  Takeover takeover;
  branches<<<1, 32>>>(out, 4);
  cudaDeviceSynchronize();
}

// It waits for a line in the FIFO, so that the test can choose the moment.
void *close_on_cue(void *fifo) {
  fgetc(fopen((char *)fifo, "r"));
  Takeover *takeover = new Takeover;
  puts("closed");
  return takeover;
}

void close_during_launch(int *out, char *fifo) {
  pthread_t closer;
  void *takeover;
  pthread_create(&closer, nullptr, close_on_cue, fifo);
  branches<<<1, 32>>>(out, 3);
  cudaDeviceSynchronize();
  pthread_join(closer, &takeover);
  delete (Takeover *)takeover;
}

int main(int, char **words) {
  float cells[4096];
  for (int i = 0; i < 4096; i++) cells[i] = i < 64 ? i % 7 : 0;
  auto is = [&](const char *subject) { return !strcmp(words[1], subject); };
  void *memory;
  size_t size = is("many sums") ? 2 << 20 : sizeof cells; // a replay copies a large one at once
  cudaMalloc(&memory, size);
  cudaMemset(memory, 0, size);
  if (is("values") || is("samples")) cudaMemcpy(memory, cells, sizeof cells, cudaMemcpyHostToDevice);
  if (is("values")) values<<<1, 32, 128>>>({32, (float *)memory}, 3, {1, 2}, true, 'a');
  if (is("samples")) samples<<<dim3(2, 32), dim3(6, 5, 2)>>>({32, (float *)memory}, 3, 0.1);
  if (is("branches")) branches<<<1, 32>>>((int *)memory, 3);
  for (int launch = 0; is("sums") && launch < 2; launch++) add_up<<<64, 64>>>((int *)memory, 3);
  if (is("many sums")) add_up<<<512, 64>>>((int *)memory, 3);
  if (is("turns")) turns<<<1, 64>>>((int *)memory);
  if (is("choices")) choices<<<1, 32>>>((int *)memory, 3, Mode::Sub, {shapes::Box::Mode::Sub, shapes::Blunt});
  if (is("close between")) close_between_launches((int *)memory);
  if (is("close during")) close_during_launch((int *)memory, words[2]);
  if (is("stores")) stores<<<1, 1>>>(3);
  if (is("nests")) nests<<<1, 32>>>((int *)memory);
  if (is("arms")) arms<<<1, 32>>>((int *)memory, 3);
  if (is("generic")) generic<float, short><<<1, 1>>>((float *)memory, -2, nullptr, (float *)memory);
  if (is("overflow")) overflow<<<1, 42>>>((int *)memory);
  if (is("race")) race<<<1, 64>>>((int *)memory);
  if (is("spin")) spin<<<1, 1>>>((int *)memory);
  int last;
  cudaMemcpy(&last, (int *)memory + 4095, sizeof last, cudaMemcpyDeviceToHost);
  printf("last %d\n", last);
  cudaFree(memory);
  return is("failing") ? 3 : 0;
}
