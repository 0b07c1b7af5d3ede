// Kernels whose threads share a block's scratch memory.
#pragma once

#include <algorithm>
#include <bit>
#include <selvage/kernels/launch.hpp>

#include "base/arithmetic.hpp"

namespace selvage::detail {

/// Unless it is told that one block is enough, nvcc spills registers to fit more of them.
using TeamsPolicy =
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<threads_per_block, 1>, LightWeight>;

/// Every back end of Kokkos gives a team this much, and a little more for its alignment.
inline constexpr int most_scratch_bytes = 30 << 10;

inline constexpr int scratch_alignment = 16;

/// So many threads of a GPU read together, and do it fastest from a multiple of as many cells.
inline constexpr int warp_threads = 32;

/// One block of a launch. On a GPU each of its lanes is a thread, and on the host they are a loop.
struct Team {
  const TeamsPolicy::member_type& member;
  Dim3 index;
  int lanes;
  std::byte* scratch;

  template <class Body>
  KOKKOS_FUNCTION void for_each_lane(const Body& body) const {
    if constexpr (runs_on_host<ExecutionSpace>) {
      for (int lane = member.team_rank(); lane < lanes; lane += member.team_size()) body(lane);
    } else {
      body(member.team_rank());
    }
  }

  KOKKOS_FUNCTION void barrier() const { member.team_barrier(); }
};

/// A block's lanes, laid out on three axes whose extents are powers of two.
class Lanes {
 public:
  explicit Lanes(const Dim3& shape)
      : shape_(shape),
        x_bits_(std::countr_zero(static_cast<unsigned>(shape.x))),
        y_bits_(std::countr_zero(static_cast<unsigned>(shape.y))) {}

  [[nodiscard]] SELVAGE_HOST_DEVICE const Dim3& shape() const { return shape_; }
  [[nodiscard]] int count() const { return shape_.x * shape_.y * shape_.z; }

  /// The blocks that cover so many threads.
  [[nodiscard]] Dim3 blocks_for(const Dim3& threads) const {
    const auto along = [](int count, int extent) { return static_cast<int>(ceil_div(count, extent)); };
    return {along(threads.x, shape_.x), along(threads.y, shape_.y), along(threads.z, shape_.z)};
  }

  /// A lane's place in its block.
  [[nodiscard]] SELVAGE_HOST_DEVICE Dim3 place(int lane) const {
    return {lane & (shape_.x - 1), lane >> x_bits_ & (shape_.y - 1), lane >> (x_bits_ + y_bits_)};
  }

  /// Its place among all threads of the launch.
  [[nodiscard]] SELVAGE_HOST_DEVICE Dim3 thread(const Dim3& block, int lane) const {
    const Dim3 at = place(lane);
    return {block.x * shape_.x + at.x, block.y * shape_.y + at.y, block.z * shape_.z + at.z};
  }

 private:
  Dim3 shape_;
  int x_bits_;
  int y_bits_;
};

template <class Body>
struct EachTeam {
  Body body;
  Divisor across;
  Divisor down;
  int lanes;
  int scratch_bytes;

  KOKKOS_FUNCTION void operator()(const TeamsPolicy::member_type& member) const {
    int rest = member.league_rank();
    const int x = across.divide(rest);
    const int y = down.divide(rest);
    auto* const scratch = static_cast<std::byte*>(member.team_scratch(0).get_shmem(scratch_bytes));
    const auto skip = -reinterpret_cast<std::uintptr_t>(scratch) % scratch_alignment;
    body(Team{member, {x, y, rest}, lanes, scratch + skip});
  }
};

/// Calls `body(team)` for each of the blocks, in one kernel on `*instance`, or on the default one for null.
template <class Body>
void launch_teams(const std::string& label, const void* instance, const Dim3& blocks, int lanes,
                  int scratch_bytes, const Body& body) {
  const ExecutionSpace space = instance_or_default(instance);
  // Two threads are enough for the host to need the barriers that a GPU does.
  const int threads = runs_on_host<ExecutionSpace> ? std::min(2, threads_of(space)) : lanes;
  scratch_bytes = static_cast<int>(round_up(scratch_bytes, scratch_alignment)) + scratch_alignment;
  TeamsPolicy policy(space, blocks.x * blocks.y * blocks.z, threads);
  Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes)),
                       EachTeam<Body>{body, Divisor(blocks.x), Divisor(blocks.y), lanes, scratch_bytes});
}

}  // namespace selvage::detail
