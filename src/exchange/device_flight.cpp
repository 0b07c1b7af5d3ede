#include "exchange/device_flight.hpp"

#include <algorithm>
#include <cstring>

#include "exchange/device_path.hpp"
#include "exchange/flight.hpp"
#include "geometry/text.hpp"
#include "kernels/device/gpu.hpp"

namespace selvage::detail {

DeviceFlight::DeviceFlight(const Route& route, std::vector<std::byte*>& slots) : route_(route) {
  staging_.reserve(route.staging_bytes_);
  slots_.reserve(slots.size() * sizeof(std::byte*));
  pinned_.reserve(route.is_direct_ ? (route.receives_.size() + route.sends_.size()) * Route::stamp_bytes
                                   : route.staging_bytes_);
  slots[route.staging_slot()] = staging_.data();
  uploaded_slots_.reserve(slots.size());
  uploaded_constants_.reserve(route.constants_.back());
  const auto message_of = [&](const Route::MessageLayout& layout) {
    return DeviceBatch::Message{layout.peer, staging_.data() + layout.staged,
                                static_cast<std::size_t>(layout.bytes + Route::stamp_bytes)};
  };
  std::ranges::transform(route.sends_, std::back_inserter(batch_.sends), message_of);
  std::ranges::transform(route.receives_, std::back_inserter(batch_.receives), message_of);
}

void DeviceFlight::upload(const Queue& queue, std::span<std::byte* const> slots,
                          std::span<const std::byte> constants) {
  // Kernels on a device use none of the slots after the staging buffer.
  slots = slots.first(route_.staging_slot() + 1);
  if (!std::ranges::equal(slots, uploaded_slots_)) {
    uploaded_slots_.assign(slots.begin(), slots.end());
    queue.upload(slots_.data(), reinterpret_cast<const std::byte*>(uploaded_slots_.data()),
                 slots.size_bytes());
  }
  if (!std::ranges::equal(constants, uploaded_constants_)) {
    uploaded_constants_.assign(constants.begin(), constants.end());
    queue.upload(staging_.data(), uploaded_constants_.data(), constants.size());
  }
}

void DeviceFlight::stage_out(const Queue& queue, std::span<const HostMessage> sends) const {
  if (sends.empty()) return;
  const Index first = route_.sends_.front().staged;
  queue.download(pinned_.data() + first, staging_.data() + first,
                 route_.sends_.back().staged + route_.sends_.back().bytes - first);
  queue.fence();
  for (std::size_t i = 0; i < sends.size(); ++i) {
    for (const Route::Segment& segment : route_.sends_[i].segments) {
      if (route_.transfers_[segment.transfer].space != Space::device) continue;
      std::memcpy(sends[i].data + segment.offset, pinned_.data() + route_.sends_[i].staged + segment.offset,
                  segment.bytes);
    }
  }
}

void DeviceFlight::stage_in(const Queue& queue, std::span<const HostMessage> receives) const {
  if (receives.empty()) return;
  for (std::size_t i = 0; i < receives.size(); ++i) {
    for (const Route::Segment& segment : route_.receives_[i].segments) {
      if (route_.transfers_[segment.transfer].space != Space::device) continue;
      std::memcpy(pinned_.data() + route_.receives_[i].staged + segment.offset,
                  receives[i].data + segment.offset, segment.bytes);
    }
  }
  const Index first = route_.receives_.front().staged;
  queue.upload(staging_.data() + first, pinned_.data() + first,
               route_.receives_.back().staged + route_.receives_.back().bytes - first);
}

DeviceTransport& DeviceFlight::transport() const {
  if (!route_.context_->device.transport)
    fail("{}: Kokkos has been finalized; exchange device cells before that", route_.call_);
  return *route_.context_->device.transport;
}

void DeviceFlight::write_stamps(const Queue& queue, std::span<const HostMessage> sends) {
  const Index first = std::ssize(route_.receives_) * Route::stamp_bytes;
  bool is_new = !std::exchange(has_stamps_, true);
  for (std::byte* word = pinned_.data() + first; const HostMessage& message : sends) {
    const std::array<std::uint32_t, Route::stamp_bytes / sizeof(std::uint32_t)> stamp = {message.stamp};
    is_new = is_new || std::memcmp(word, stamp.data(), Route::stamp_bytes) != 0;
    std::memcpy(std::exchange(word, word + Route::stamp_bytes), stamp.data(), Route::stamp_bytes);
  }
  if (is_new && !sends.empty())
    queue.upload(staging_.data() + route_.stamps_ + first, pinned_.data() + first,
                 sends.size() * Route::stamp_bytes);
}

void DeviceFlight::pack(const Queue& queue) const {
  if (refusing_) return route_.stamping_.run(queue, slots());
  route_.pack_[1].run(queue, slots());
  if (!route_.has_bulk_) route_.local_[1].run(queue, slots());
}

void DeviceFlight::read_stamps(const Queue& queue) const {
  if (refusing_ || route_.receives_.empty()) return;
  route_.gathering_.run(queue, slots());
  queue.download(pinned_.data(), staging_.data() + route_.stamps_,
                 route_.receives_.size() * Route::stamp_bytes);
}

template <void (DeviceFlight::*Work)(const Queue&) const>
void DeviceFlight::on_stream(DeviceStream& stream) {
  const auto work = [](void* flight) {
    const auto* self = static_cast<const DeviceFlight*>(flight);
    (self->*Work)(transport_queue(*self->route_.context_));
  };
  gpu_kind() == Gpu::cuda ? work(this) : stream.call(work, this);
}

void DeviceFlight::send(const Queue& queue, std::span<const HostMessage> sends, bool refusing) {
  DeviceTransport& transport = this->transport();
  refusing_ = refusing;
  write_stamps(queue, sends);
  DeviceStream* const stream = transport.stream();
  if (stream == nullptr) {
    pack(queue);
    queue.fence();
    transport.start(batch_, Flight::advance_some);
  } else {
    stream->follow(stream_of(queue));
    on_stream<&DeviceFlight::pack>(*stream);
    if (route_.sources_change_) stream->lead(stream_of(queue));
    transport.start(batch_, Flight::advance_some);
    on_stream<&DeviceFlight::read_stamps>(*stream);
    stream->mark(batch_);
  }
  if (route_.has_bulk_ && !refusing) route_.local_[1].run(queue, slots());
}

bool DeviceFlight::has_arrived(const Queue& queue, std::span<HostMessage> receives) {
  DeviceTransport& transport = this->transport();
  if (!transport.is_done(batch_)) return false;
  const bool fits = std::ranges::none_of(batch_.receives, &DeviceBatch::Message::has_wrong_size);
  if (transport.stream() == nullptr && fits) {
    read_stamps(queue);
    queue.fence();
  }
  for (std::size_t i = 0; i < receives.size(); ++i) {
    std::uint32_t& stamp = receives[i].stamp;
    if (fits) {
      std::memcpy(&stamp, pinned_.data() + i * Route::stamp_bytes, sizeof(stamp));
    } else {
      stamp = batch_.receives[i].has_wrong_size ? wrong_size_stamp : route_.receives_[i].stamp;
    }
  }
  return true;
}

}  // namespace selvage::detail
