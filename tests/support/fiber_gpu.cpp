#include "support/fiber_gpu.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <numeric>
#include <selvage/planner/operator.hpp>

#include "base/text.hpp"
#include "kernels/codegen/cpu/compiler.hpp"
#include "kernels/codegen/cpu/library.hpp"
#include "support/fibers.hpp"
#include "support/variable.hpp"

namespace selvage::test {

namespace {

using namespace detail::codegen;

constexpr Index most_shared_bytes = Index{256} << 10;

/// What CUDA gives a kernel. Only one fiber runs at a time, so the atomics need not be.
constexpr const char* cuda_on_host = R"(
#define __global__
#define __device__
#define __shared__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(threads, blocks)
#define memcpy __builtin_memcpy
typedef unsigned long long word;
struct { unsigned x; } static threadIdx, blockIdx, blockDim, gridDim;
static word lanes[1024];
extern "C" {
word shared[SHARED_BYTES / 8];
void (*wait_for)(bool block);
unsigned* built_in[] = {&threadIdx.x, &blockIdx.x, &blockDim.x, &gridDim.x};
double ldexp(double, int), fabs(double);
float fabsf(float);
FUNCTIONS
}
static void __syncthreads() { wait_for(true); }
template <class T> T __shfl_down_sync(unsigned, T x, unsigned step) {
  memcpy(lanes + threadIdx.x, &x, sizeof x);
  wait_for(false);
  if (threadIdx.x % 32 + step < 32) memcpy(&x, lanes + threadIdx.x + step, sizeof x);
  wait_for(false);
  return x;
}
template <class T> T __ldg(const T* at) { return *at; }
static void atomicAdd(word* at, word x) { *at += x; }
static void atomicOr(word* at, word x) { *at |= x; }
static word atomicCAS(word* at, word expected, word x) { const word old = *at; if (old == expected) *at = x; return old; }
template <class A> void call(void (*kernel)(A), const void* words, word bytes) {
  if (bytes != sizeof(A) || bytes > 4096) __builtin_trap();
  kernel(*(const A*)words);
}
)";

/// The source as it is, between that and a function for each kernel that takes the words of a launch.
std::string for_host(const std::string& source) {
  std::string text = fmt::format("#define SHARED_BYTES {}\n#define FUNCTIONS", most_shared_bytes);
  for (const detail::OperatorInfo& info : detail::operator_table) {
    if (info.domain != detail::Domain::floating) continue;
    text += fmt::format(" double {0}(double{1}); float {0}f(float{2});", info.name,
                        info.arity > 1 ? ", double" : "", info.arity > 1 ? ", float" : "");
  }
  text += cuda_on_host + source;
  for (std::size_t at = 0; (at = source.find("__launch_bounds__", at)) != std::string::npos;) {
    at = source.find(' ', at) + 1;
    text += fmt::format(
        "extern \"C\" void run_{0}(const void* words, word bytes) {{ call({0}, words, bytes); }}\n",
        source.substr(at, source.find('(', at) - at));
  }
  return text;
}

/// Null in a program that has no address sanitizer.
auto sanitizer_call(const char* name) {
  return reinterpret_cast<void (*)(const volatile void*, std::size_t)>(dlsym(RTLD_DEFAULT, name));
}

CCompiler host_compiler() {
#if defined(__clang__)
  const bool sanitizes = false;  // `cc` would bring in the runtime of another compiler
#else
  const bool sanitizes = sanitizer_call("__asan_poison_memory_region") != nullptr;
#endif
  const ScopedVariable flags("SELVAGE_CFLAGS",
                             fmt::format("-O0 -x c++ -std=c++17 -fno-exceptions -fwrapv{}",
                                         sanitizes ? " -fsanitize=address --param=asan-stack=0" : ""));
  return {};
}

FiberGpu* current_gpu = nullptr;
std::mt19937 fiber_order;  // NOLINT(bugprone-random-generator-seed): each FiberGpu seeds it

struct HostKernel {
  std::string kind;
  void (*run)(const void* words, std::size_t bytes);
  const Library* library;
  Index shared_bytes;
};

class FiberDevice final : public CudaDevice {
 public:
  [[nodiscard]] GpuLimits limits() const override { return current_gpu->limits; }
  [[nodiscard]] std::string target() const override { return compiler_.target() + cuda_on_host; }

  [[nodiscard]] Cubin compile(const std::string& source) const override {
    const bool spills = current_gpu->judge(source);
    return {compiler_.compile(for_host(source)), spills};
  }

  [[nodiscard]] Module load(const std::string& image) const override {
    if (current_gpu->fails_to_load) detail::fail("the module cannot be loaded");
    const auto library = std::make_shared<Library>(image);
    *static_cast<decltype(&Fibers::wait)*>(library->symbol("wait_for")) = Fibers::wait;
    return [library, kernels = std::make_shared<std::list<HostKernel>>()](const std::string& name,
                                                                          Index shared_bytes) {
      const auto run = reinterpret_cast<decltype(HostKernel::run)>(library->symbol("run_" + name));
      return &kernels->emplace_back(
          HostKernel{name.substr(name.rfind('_') + 1), run, library.get(), shared_bytes});
    };
  }

  void launch(const KernelLaunch& launch, void* /*stream*/) const override {
    const auto& kernel = *static_cast<const HostKernel*>(launch.function);
    if (launch.threads > current_gpu->limits.block_threads ||
        launch.shared_bytes > std::min(kernel.shared_bytes, current_gpu->limits.shared_bytes))
      detail::fail("a launch exceeds the GPU's limits");
    ++current_gpu->launches[kernel.kind];
    auto* const shared = static_cast<char*>(kernel.library->symbol("shared"));
    unsigned* const* const built_in = static_cast<unsigned**>(kernel.library->symbol("built_in"));
    *built_in[2] = launch.threads;
    *built_in[3] = launch.blocks;
    std::vector<unsigned> blocks(launch.blocks);
    std::iota(blocks.begin(), blocks.end(), 0);
    std::ranges::shuffle(blocks, fiber_order);
    static const auto poison = sanitizer_call("__asan_poison_memory_region");
    static const auto unpoison = sanitizer_call("__asan_unpoison_memory_region");
    if (poison != nullptr) poison(shared + launch.shared_bytes, most_shared_bytes - launch.shared_bytes);
    static Fibers fibers;
    for (const unsigned block : blocks) {
      *built_in[1] = block;
      std::memset(shared, 0xFF, launch.shared_bytes);
      fibers.run(
          static_cast<int>(launch.threads),
          [&] { kernel.run(launch.words.data(), launch.words.size() * sizeof(Index)); },
          [&](int thread) { *built_in[0] = thread; }, fiber_order);
    }
    if (unpoison != nullptr) unpoison(shared, most_shared_bytes);
  }

  [[nodiscard]] Graph graph_of(std::span<const KernelLaunch> launches) const override {
    return [this, all = std::vector(launches.begin(), launches.end())](void* stream) {
      ++current_gpu->launches["graph"];
      for (const KernelLaunch& one : all) launch(one, stream);
    };
  }

 private:
  CCompiler compiler_ = host_compiler();
};

std::unique_ptr<CudaDevice> open_fibers() { return std::make_unique<FiberDevice>(); }

}  // namespace

FiberGpu::FiberGpu(unsigned seed) : before_(std::exchange(open_cuda_device, open_fibers)) {
  current_gpu = this;
  fiber_order.seed(seed);
}

FiberGpu::~FiberGpu() {
  open_cuda_device = before_;
  current_gpu = nullptr;
}

}  // namespace selvage::test
