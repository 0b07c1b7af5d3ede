#pragma once

#include "exchange/reducer.hpp"
#include "runtime/bound_exchange.hpp"
#include "runtime/bound_totals.hpp"
#include "runtime/rows.hpp"
#include "runtime/twins.hpp"

namespace selvage::detail {

/// A lowered program that is ready to run on one rank. Plans and eager operations both run as one.
class Executable {
 public:
  /// Not collective. All ranks must give the same `signature` for the same program. One with no sweeps needs
  /// no back end.
  Executable(const ExchangeSetting& setting, LoweredProgram program, std::unique_ptr<Backend> backend,
             const StoreStrides& strides, std::uint64_t signature);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  [[nodiscard]] const LoweredProgram& program() const { return program_; }
  [[nodiscard]] const Backend& backend() const { return *backend_; }
  [[nodiscard]] const Buffers& buffers() const { return buffers_; }
  [[nodiscard]] Queue& queue() { return queue_; }

  /// Gives a borrowed store the address of this rank's first cell. It may get another between two runs.
  void bind(StoreId store, std::byte* cells) { is_attached_ = !buffers_.bind(store, cells) && is_attached_; }

  /// Passes changed addresses on to the sweeps, which allocates. `run` does it if the caller has not.
  void attach();

  /// Collective, on `queue()`.
  void run(Index first_step, Index steps, Start start = Start::alone);

  /// Throws if a functor has read outside its stencil on this rank.
  void check_guards();

 private:
  struct BoundReduction {
    std::unique_ptr<Reducer> reducer;
    StoreId source;
    StoreId target;
  };

  struct BoundRound {
    std::vector<BoundExchange> exchanges;
    std::vector<BoundSweep*> sweeps;
    std::vector<BoundReduction> reductions;
    std::vector<std::unique_ptr<RowReader>> readers;
    std::unique_ptr<BoundTotals> totals;
  };

  void run(const std::vector<BoundRound>& rounds);
  void run_block(const std::vector<BoundRound>& rounds, Index first_step, Index steps);
  void run_part(const std::vector<BoundRound>& rounds, Index first_step, Index steps, Index times);

  /// Runs as many of so many blocks as it can by replaying their launches, and returns how many that is.
  [[nodiscard]] Index replay(const std::vector<BoundRound>& rounds, Index times);

  const char* call_;
  std::shared_ptr<Context> context_;
  LoweredProgram program_;
  std::unique_ptr<Backend> backend_;
  Buffers buffers_;
  Twins twins_;
  Queue queue_;
  std::vector<std::unique_ptr<BoundSweep>> sweeps_;
  std::map<const Procedure*, std::vector<BoundRound>> procedures_;
  std::vector<RowWriter> records_;
  /// Launches hold addresses, so a replay serves just the slots with which it was recorded.
  std::map<const std::vector<BoundRound>*, std::map<std::vector<std::byte*>, Backend::Replay>> replays_;
  bool is_attached_ = false;
};

}  // namespace selvage::detail
