#pragma once

#include "comm/transport/buffer_pool.hpp"
#include "comm/transport/transport.hpp"

namespace selvage::detail {

/// Non-blocking sends and receives from pooled host buffers.
class MpiTransport final : public Transport {
 public:
  /// `comm` must be private to Selvage and return its errors. Long messages go in pieces of `piece_bytes`.
  MpiTransport(MPI_Comm comm, std::size_t piece_bytes) : comm_(comm), piece_bytes_(piece_bytes) {}

  bool reserve(HostMessage& message) override;
  void send(HostMessage& message) override;
  bool sent(HostMessage& message) override;
  void close_send(HostMessage& message) override { buffers_.give_back(message.buffer); }
  void expect(HostMessage& message) override;
  bool arrived(HostMessage& message) override;
  void close_receive(HostMessage& message) override { buffers_.give_back(message.buffer); }

 private:
  void take_buffer(HostMessage& message);

  /// `post` is MPI_Isend or MPI_Irecv, and `call` its name.
  void post_pieces(HostMessage& message, const char* call, const auto& post);

  MPI_Comm comm_;
  std::size_t piece_bytes_;
  BufferPool buffers_;
};

}  // namespace selvage::detail
