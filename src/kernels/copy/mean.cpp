#include "kernels/copy/mean.hpp"

#include <selvage/kernels/launch.hpp>

namespace selvage::detail {

namespace {

template <class T>
struct MeanOfLayers {
  T* numbers;
  Index count;
  int layers;

  SELVAGE_HOST_DEVICE void operator()(Index i) const {
    T sum = numbers[i];
    bool are_equal = true;
    for (int layer = 1; layer < layers; ++layer) {
      sum += numbers[layer * count + i];
      are_equal = are_equal && numbers[layer * count + i] == numbers[i];
    }
    if (!are_equal) numbers[i] = sum / static_cast<T>(layers);
  }
};

template <class T>
void average_numbers(std::byte* cells, Index layer_bytes, int layers, Space space, const void* instance) {
  const MeanOfLayers<T> mean{reinterpret_cast<T*>(cells), layer_bytes / static_cast<Index>(sizeof(T)),
                             layers};
  if (space == Space::host) {
    for (Index i = 0; i < mean.count; ++i) mean(i);
  } else {
    static const std::string label = "selvage::mean";
    Kokkos::parallel_for(label, IndexRange<ExecutionSpace>(instance_or_default(instance), 0, mean.count),
                         mean);
  }
}

}  // namespace

void average_layers(std::byte* cells, Index layer_bytes, int layers, CellType type, Space space,
                    const void* instance) {
  (real_number_of(type) == Number::f32 ? average_numbers<float> : average_numbers<double>)(cells, layer_bytes,
                                                                                           layers, space,
                                                                                           instance);
}

}  // namespace selvage::detail
