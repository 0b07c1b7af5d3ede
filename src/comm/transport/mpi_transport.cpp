#include "comm/transport/mpi_transport.hpp"

#include <algorithm>
#include <cstring>

#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

/// The stamp travels just before the data.
constexpr std::size_t header_bytes = sizeof(std::uint64_t);

}  // namespace

void MpiTransport::take_buffer(HostMessage& message) {
  message.buffer = buffers_.take(message.bytes, message.buffer);
  message.data = buffers_.data(message.buffer);
}

void MpiTransport::post_pieces(HostMessage& message, const char* call, const auto& post) {
  const std::size_t total = header_bytes + message.bytes;
  message.requests.clear();
  for (std::size_t at = 0; at < total; at += piece_bytes_) {
    check_mpi(call,
              post(message.data - header_bytes + at, static_cast<int>(std::min(piece_bytes_, total - at)),
                   MPI_BYTE, message.peer, static_cast<int>(message.number % unused_tag), comm_,
                   &message.requests.emplace_back()));
  }
}

bool MpiTransport::reserve(HostMessage& message) {
  take_buffer(message);
  return true;
}

void MpiTransport::send(HostMessage& message) {
  const std::uint64_t header = message.stamp;
  std::memcpy(message.data - header_bytes, &header, header_bytes);
  post_pieces(message, "MPI_Isend", MPI_Isend);
}

bool MpiTransport::sent(HostMessage& message) {
  while (!message.requests.empty() && test_request(message.requests.back())) message.requests.pop_back();
  return message.requests.empty();
}

void MpiTransport::expect(HostMessage& message) {
  take_buffer(message);
  message.stamp = wrong_size_stamp + 1;
  post_pieces(message, "MPI_Irecv", MPI_Irecv);
}

bool MpiTransport::arrived(HostMessage& message) {
  for (; !message.requests.empty(); message.requests.pop_back()) {
    const ReceiveState state = test_receive(message.requests.back());
    if (state == ReceiveState::pending) return false;
    if (state == ReceiveState::too_long) message.stamp = wrong_size_stamp;
  }
  if (message.stamp != wrong_size_stamp) {
    std::uint64_t header = 0;
    std::memcpy(&header, message.data - header_bytes, header_bytes);
    message.stamp = static_cast<std::uint32_t>(header);
  }
  return true;
}

}  // namespace selvage::detail
