#pragma once

#include "comm/transport/buffer_pool.hpp"
#include "comm/transport/transport.hpp"

namespace selvage::detail {

/// Non-blocking sends and receives from pooled host buffers.
class MpiTransport final : public Transport {
 public:
  /// `comm` is private to Selvage and returns its errors. Longer messages go as pieces of `piece_bytes`.
  MpiTransport(MPI_Comm comm, std::size_t piece_bytes) : comm_(comm), piece_bytes_(piece_bytes) {}

  bool reserve(Parcel& parcel) override;
  void send(Parcel& parcel) override;
  bool sent(Parcel& parcel) override;
  void close_send(Parcel& parcel) override { buffers_.give_back(parcel.buffer); }
  void expect(Parcel& parcel) override;
  bool arrived(Parcel& parcel) override;
  void close_receive(Parcel& parcel) override { buffers_.give_back(parcel.buffer); }

 private:
  void take_buffer(Parcel& parcel);

  template <class Post>
  void post_pieces(Parcel& parcel, const Post& post);

  MPI_Comm comm_;
  std::size_t piece_bytes_;
  BufferPool buffers_;
};

}  // namespace selvage::detail
