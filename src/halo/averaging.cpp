#include "halo/averaging.hpp"

#include "base/arithmetic.hpp"
#include "exchange/device_path.hpp"
#include "kernels/copy/mean.hpp"
#include "schedule/reads.hpp"

namespace selvage::detail {

std::vector<Placement> Averaging::add(const Transfer& field, const Mean& mean) {
  const int axes = mean.box.axes();
  const int kind = field.space == Space::host ? 0 : 1;
  Placement place{
      {first_slot_ + kind, round_up(bytes_[kind], sizeof(double))}, mean.box.lo, field.source.strides};
  auto bytes = static_cast<Index>(field.type.size);
  for (int a = place.strides.axes() - 1; a >= 0; --a) {
    place.strides[a] = bytes;
    bytes *= a < axes ? mean.box.extent(a) : field.extra[a - axes];
  }
  layers_.push_back({place.address, bytes, mean.values, field.type, field.space});
  Transfer& back = returns_.emplace_back(field);
  back.schedule = std::make_shared<Schedule>(Schedule{{same_cells(mean.box)}, {}, {}});
  back.source = place;
  back.targets = {field.source};

  std::vector<Placement> places;
  for (int value = 0; value < mean.values; ++value, place.address.offset += bytes) places.push_back(place);
  bytes_[kind] = place.address.offset;
  return places;
}

void Averaging::prepare(const char* call, const std::shared_ptr<Context>& context) {
  host_.resize(bytes_[0]);
  if (bytes_[1] > 0) device_.reserve(bytes_[1]);
  for (Layers& layers : layers_) layers.space = kernel_space(*context, layers.space);
  route_ = std::make_shared<Route>(call, context, std::move(returns_), first_slot_ + slots, 0);
}

void Averaging::bind(Flight& flight) {
  for (int slot = first_slot_; slot < first_slot_ + slots; ++slot) flight.bind(slot, memory(slot));
}

void Averaging::finish(const void* instance, const std::function<std::byte*(int)>& cells) {
  for (const auto& [first, bytes, count, type, space] : layers_)
    average_layers(memory(first.slot) + first.offset, bytes, count, type, space, instance);
  const Flight::Handle flight = Flight::of(route_, instance);
  for (int slot = 0; slot < first_slot_; ++slot) flight->bind(slot, cells(slot));
  bind(*flight);
  flight->run();
}

}  // namespace selvage::detail
