#pragma once

#include <memory>
#include <string>
#include <vector>

#include "comm/transport/shared_window.hpp"
#include "comm/transport/transport.hpp"

namespace selvage::detail {

/// Between ranks of one node: the sender packs into a block of a shared window, and the receiver unpacks
/// straight from it. A message for which there is no room, because the window cannot grow or very many are in
/// flight, is diverted to another transport.
///
/// A receiver frees a lane, or asks for a diverted message, only inside Selvage. It may have started its
/// exchanges and then be blocked in a call of its own, waiting for the sender. So a sender waits for neither
/// for long: it diverts, and leaves a diverted message to end in the background.
class SharedTransport final : public Transport {
 public:
  /// Collective over `node`, a part of `comm` in its order. On every rank of it, a transport or a reason.
  [[nodiscard]] static std::unique_ptr<SharedTransport> open(MPI_Comm comm, MPI_Comm node, std::size_t limit,
                                                             Transport& fallback, std::string& why_not);

  SharedTransport(std::unique_ptr<SharedWindow> window, std::vector<int> ranks, int me, Transport& fallback);
  ~SharedTransport() override;

  [[nodiscard]] bool reaches(int peer) const;

  /// Whether no message is left in the background.
  [[nodiscard]] bool is_flushed();

  bool reserve(HostMessage& message) override;
  void send(HostMessage& message) override;
  bool sent(HostMessage& message) override;
  void close_send(HostMessage& message) override;
  void expect(HostMessage& message) override;
  bool arrived(HostMessage& message) override;
  void close_receive(HostMessage& message) override;

 private:
  struct Channel;

  /// The channel with the message's peer. The message remembers it, so that later calls need not search.
  Channel& open_channel(HostMessage& message);
  Channel& channel(const HostMessage& message) { return *channels_[message.channel]; }

  /// Finds the way of each expected message that has been sent. It goes through them in order, whichever is
  /// asked for, since MPI searches all the messages that came before the one that it is to receive.
  void locate_messages(Channel& from);

  std::unique_ptr<SharedWindow> window_;
  std::vector<int> ranks_;  ///< of the node, ascending
  int me_;                  ///< an index into `ranks_`
  Transport& fallback_;
  std::vector<std::unique_ptr<Channel>> channels_;
  std::vector<HostMessage> background_;
};

}  // namespace selvage::detail
