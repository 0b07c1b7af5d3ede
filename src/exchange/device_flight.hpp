#pragma once

#include "exchange/route.hpp"
#include "kernels/device/gpu.hpp"

namespace selvage::detail {

/// The device's part of a flight. It owns the buffers on the device, and on a direct route, whose messages go
/// from device to device, it packs and sends them.
class DeviceFlight {
 public:
  /// Stores the address of the staging buffer in the flight's `slots`.
  DeviceFlight(const Route& route, std::vector<std::byte*>& slots);

  [[nodiscard]] Slots slots() const { return reinterpret_cast<Slots>(slots_.data()); }

  /// Copies the flight's addresses and constants to the device, unless they are unchanged.
  void upload(const Queue& queue, std::span<std::byte* const> slots, std::span<const std::byte> constants);

  /// These copy between the staging buffer and the host transports' messages, through pinned memory.
  void stage_out(const Queue& queue, std::span<const HostMessage> sends) const;
  void stage_in(const Queue& queue, std::span<const HostMessage> receives) const;

  /// Packs and sends, with the stamps of `sends`. `refusing` touches no cell.
  void send(const Queue& queue, std::span<const HostMessage> sends, bool refusing);

  /// Returns true once all messages are in the staging buffer, and then sets the stamps of `receives`. A
  /// message that the transport finds to be of the wrong size gets `wrong_size_stamp`.
  [[nodiscard]] bool has_arrived(const Queue& queue, std::span<HostMessage> receives);

 private:
  [[nodiscard]] DeviceTransport& transport() const;
  void write_stamps(const Queue& queue, std::span<const HostMessage> sends);
  void pack(const Queue& queue) const;
  void read_stamps(const Queue& queue) const;

  /// Queues `pack` or `read_stamps` on the transport's stream.
  template <void (DeviceFlight::*Work)(const Queue&) const>
  void on_stream(DeviceStream& stream);

  const Route& route_;
  MessageBuffer staging_;
  DeviceBuffer slots_;
  PinnedBuffer pinned_;  ///< laid out as the staging buffer is; on a direct route, just the stamps
  std::vector<std::byte*> uploaded_slots_;
  std::vector<std::byte> uploaded_constants_;
  DeviceBatch batch_;
  bool refusing_ = false;
  bool has_stamps_ = false;
};

}  // namespace selvage::detail
