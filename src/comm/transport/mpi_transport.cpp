#include "comm/transport/mpi_transport.hpp"

#include <algorithm>
#include <cstring>

#include "comm/transport/mpi_check.hpp"
#include "comm/transport/mpi_receive.hpp"

namespace selvage::detail {

namespace {

/// The stamp travels just before the data.
constexpr std::size_t header_bytes = sizeof(std::uint64_t);

}  // namespace

void MpiTransport::take_buffer(Parcel& parcel) {
  parcel.buffer = buffers_.take(parcel.bytes, parcel.buffer);
  parcel.data = buffers_.data(parcel.buffer);
}

template <class Post>
void MpiTransport::post_pieces(Parcel& parcel, const Post& post) {
  const std::size_t total = header_bytes + parcel.bytes;
  parcel.requests.clear();
  for (std::size_t at = 0; at < total; at += piece_bytes_) {
    post(parcel.data - header_bytes + at, static_cast<int>(std::min(piece_bytes_, total - at)),
         static_cast<int>(parcel.number % unused_tag), &parcel.requests.emplace_back());
  }
}

bool MpiTransport::reserve(Parcel& parcel) {
  take_buffer(parcel);
  return true;
}

void MpiTransport::send(Parcel& parcel) {
  const std::uint64_t header = parcel.stamp;
  std::memcpy(parcel.data - header_bytes, &header, header_bytes);
  post_pieces(parcel, [&](std::byte* data, int bytes, int tag, MPI_Request* request) {
    check_mpi("MPI_Isend", MPI_Isend(data, bytes, MPI_BYTE, parcel.peer, tag, comm_, request));
  });
}

bool MpiTransport::sent(Parcel& parcel) {
  for (; !parcel.requests.empty(); parcel.requests.pop_back()) {
    int done = 0;
    check_mpi("MPI_Test", MPI_Test(&parcel.requests.back(), &done, MPI_STATUS_IGNORE));
    if (done == 0) return false;
  }
  return true;
}

void MpiTransport::expect(Parcel& parcel) {
  take_buffer(parcel);
  parcel.stamp = misfit_stamp + 1;
  post_pieces(parcel, [&](std::byte* data, int bytes, int tag, MPI_Request* request) {
    check_mpi("MPI_Irecv", MPI_Irecv(data, bytes, MPI_BYTE, parcel.peer, tag, comm_, request));
  });
}

bool MpiTransport::arrived(Parcel& parcel) {
  for (; !parcel.requests.empty(); parcel.requests.pop_back()) {
    const Receipt receipt = test_receive(parcel.requests.back());
    if (receipt == Receipt::pending) return false;
    if (receipt == Receipt::too_long) parcel.stamp = misfit_stamp;
  }
  if (parcel.stamp != misfit_stamp) {
    std::uint64_t header = 0;
    std::memcpy(&header, parcel.data - header_bytes, header_bytes);
    parcel.stamp = static_cast<std::uint32_t>(header);
  }
  return true;
}

}  // namespace selvage::detail
