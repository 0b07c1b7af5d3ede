#pragma once

#include <memory>
#include <string>
#include <vector>

#include "comm/transport/shared_window.hpp"
#include "comm/transport/transport.hpp"

namespace selvage::detail {

/// The transport between ranks of one node. The sender packs into a block of a shared window and announces it
/// in a *lane*, one of a few slots of a mailbox. The receiver unpacks straight from the block. If the window
/// cannot grow or no lane is free, the message is *diverted* to a fallback transport.
///
/// A receiver frees a lane, or posts the receive of a diverted message, only while it is inside Selvage. It
/// may instead be blocked in an MPI call of its own that waits for the sender. So a sender waits for neither
/// for long: it diverts the message, and lets a diverted one finish in the background.
class SharedTransport final : public Transport {
 public:
  /// Collective over `node`, whose ranks are in the order of `comm`. All of them get a transport, or null and
  /// a reason.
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

  /// Returns the channel to the message's peer, and notes it in the message so that later calls need not
  /// search.
  Channel& open_channel(HostMessage& message);
  Channel& channel(const HostMessage& message) { return *channels_[message.channel]; }

  /// Finds out, for each expected message that has been sent, whether it is in a lane or was diverted. It
  /// goes in order, because a receive posted out of order makes MPI search all the messages before it.
  void locate_messages(Channel& from);

  std::unique_ptr<SharedWindow> window_;
  std::vector<int> ranks_;  ///< of the node, ascending
  int me_;                  ///< an index into `ranks_`
  Transport& fallback_;
  std::vector<std::unique_ptr<Channel>> channels_;
  std::vector<HostMessage> background_;
};

}  // namespace selvage::detail
