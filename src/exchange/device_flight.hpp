#pragma once

#include "exchange/route.hpp"
#include "kernels/device/gpu.hpp"

namespace selvage::detail {

/// The part of a flight that concerns a device: its buffers there, and, on a direct route, the whole
/// exchange.
class DeviceFlight {
 public:
  /// `slots` are the flight's, and get the staging buffer.
  DeviceFlight(const Route& route, std::vector<std::byte*>& slots);

  [[nodiscard]] Slots slots() const { return reinterpret_cast<Slots>(slots_.data()); }

  /// Gives the device the flight's addresses and constants, unless it has the same already.
  void upload(const Queue& queue, std::span<std::byte* const> slots, std::span<const std::byte> constants);

  /// Between the staging buffer and the messages of the host's transports, through pinned memory.
  void stage_out(const Queue& queue, std::span<const HostMessage> sends) const;
  void stage_in(const Queue& queue, std::span<const HostMessage> receives) const;

  /// Packs, sends and, if the transport has a stream, has it unpack too. With `refusing`, it touches no cell.
  void send(const Queue& queue, bool refusing);

  /// Whether all is unpacked. The messages then have their messages' stamps. If the transport finds a message
  /// of the wrong size, nothing is unpacked, and only that one's stamp is wrong.
  [[nodiscard]] bool has_arrived(const Queue& queue, std::span<HostMessage> receives);

 private:
  [[nodiscard]] DeviceTransport& transport() const;
  void write_stamps(const Queue& queue);
  void pack(const Queue& queue) const;
  void unpack(const Queue& queue) const;

  /// Runs one of those two in the order of the transport's stream.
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
