#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "transport/transport.hpp"

namespace selvage::detail {

/// Non-blocking sends and receives from pooled host buffers.
class MpiTransport final : public Transport {
 public:
  /// `comm` is private to Selvage and returns its errors. Longer messages go as pieces of `piece_bytes`.
  MpiTransport(MPI_Comm comm, std::size_t piece_bytes) : comm_(comm), piece_bytes_(piece_bytes) {}

  bool reserve(Parcel& parcel) override;
  void send(Parcel& parcel) override;
  bool sent(Parcel& parcel) override;
  void close_send(Parcel& parcel) override { buffers_[parcel.buffer].busy = false; }
  void expect(Parcel& parcel) override;
  bool arrived(Parcel& parcel) override;
  void close_receive(Parcel& parcel) override { buffers_[parcel.buffer].busy = false; }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  struct Buffer {
    std::unique_ptr<std::byte, Free> memory;
    std::size_t capacity = 0;
    bool busy = false;
  };

  void take_buffer(Parcel& parcel);

  template <class Post>
  void post_pieces(Parcel& parcel, const Post& post);

  MPI_Comm comm_;
  std::size_t piece_bytes_;
  std::vector<Buffer> buffers_;
};

}  // namespace selvage::detail
