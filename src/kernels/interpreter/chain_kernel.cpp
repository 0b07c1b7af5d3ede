#include "kernels/interpreter/chain_kernel.hpp"

#include "kernels/device/vector_width.hpp"
#include "kernels/interpreter/device_chain.hpp"
#include "kernels/interpreter/host_chain.hpp"

namespace selvage::detail {

namespace {

class ChainKernel final : public MapKernel {
 public:
  explicit ChainKernel(const Chain& chain) : host_(chain, widest_vector_bytes()), device_(chain) {}

  void run(const Block& block) const override { host_.run(block); }
  void launch(const Block& block, const void* instance) const override { device_.launch(block, instance); }
  [[nodiscard]] bool is_guarded() const override { return false; }

 private:
  chaining::HostChain host_;
  chaining::DeviceChain device_;
};

}  // namespace

std::shared_ptr<const MapKernel> make_chain_kernel(const Chain& chain) {
  return std::make_shared<ChainKernel>(chain);
}

}  // namespace selvage::detail
