// Random lists of copies, with random thresholds, against a loop over their cells.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "base/arithmetic.hpp"
#include "kernels/copy/copy_list.hpp"
#include "kernels/device/memory.hpp"
#include "support/random.hpp"
#include "support/thresholds.hpp"

namespace selvage::test {
namespace {

using namespace detail;

template <class T>
T landed(T old, T value, Action action) {
  if (action == Action::assign) return value;
  if constexpr (std::is_integral_v<T>) {
    if (action == Action::add) return static_cast<T>(std::plus<std::uint64_t>()(old, value));
  } else {
    if (action == Action::add) return old + value;
    if (std::isunordered(old, value)) return std::isnan(old) ? old : value;
    if (old == value) return std::signbit(old) == (action == Action::minimum) ? old : value;
  }
  return action == Action::minimum ? std::min(old, value) : std::max(old, value);
}

/// Two targets, each filled by boxes that come from anywhere in two sources. A cell is `parts` of `T`.
template <class T>
class RandomCopies {
 public:
  RandomCopies(Random& random, Index parts)
      : random_(random),
        parts_(parts),
        type_(parts == 1 ? cell_type_of<T>() : CellType{parts * sizeof(T)}),
        shape_(random.shape(static_cast<int>(random.between(1, 4)))),
        action_(parts == 1 && random.one_in(3) ? static_cast<Action>(random.between(1, 3)) : Action::assign) {
    for (Index& extent : shape_) extent = std::max<Index>(extent, 1);
    if (shape_.size() < 3 && random.one_in(2)) shape_.back() = random.between(1, 150);
    cells_ = cell_count(shape_);
    for (std::vector<T>& memory : before_) {
      memory.resize(3 * cells_ * parts);
      for (T& number : memory) number = any_number();
    }
    after_ = before_;
    for (int target = 0; target < (random.one_in(2) ? 1 : 2); ++target)
      fill(target, Ints(shape_.size()), shape_);
    const std::vector<Copy> in_turn = copies_;
    std::ranges::transform(random.permutation(std::ssize(copies_)), copies_.begin(),
                           [&](Index i) { return in_turn[i]; });
    if (random.one_in(5)) {
      fill(0, Ints(shape_.size()), shape_);
      copies_[in_turn.size()].ordered = true;
    }
  }

  void expect_right_in(Space space) {
    const Queue queue;
    std::array<std::vector<T>, 4> memory = before_;
    const std::size_t bytes = memory[0].size() * sizeof(T);
    const auto on_host = [&](int slot) { return reinterpret_cast<std::byte*>(memory[slot].data()); };
    std::array<std::byte*, 4> slots = {on_host(0), on_host(1), on_host(2), on_host(3)};
    const CopyList list(
        "test", copies_, space,
        {.stream = random_.one_in(2), .bridge = action_ == Action::assign && !random_.one_in(4)});
    if (space == Space::host) {
      list.run(queue, slots.data(), random_.one_in(2) ? nullptr : +[] {});
    } else {
      DeviceBuffer buffers[5];
      for (int slot = 0; slot < 4; ++slot) {
        buffers[slot].reserve(bytes);
        queue.upload(slots[slot] = buffers[slot].data(), on_host(slot), bytes);
      }
      buffers[4].reserve(sizeof(slots));
      queue.upload(buffers[4].data(), reinterpret_cast<std::byte*>(slots.data()), sizeof(slots));
      list.run(queue, reinterpret_cast<Slots>(buffers[4].data()));
      for (int slot = 0; slot < 4; ++slot) queue.download(on_host(slot), slots[slot], bytes);
      queue.fence();
    }
    for (int slot = 0; slot < 4; ++slot) {
      EXPECT_EQ(std::memcmp(on_host(slot), after_[slot].data(), bytes), 0)
          << "slot " << slot << (space == Space::host ? " on the host, " : " on the device, ")
          << to_string(type_) << ", " << testing::PrintToString(shape_);
    }
  }

 private:
  T any_number() {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::uint64_t>(random_.between(0, Index{1} << 62)) * 5);
    } else {
      // Which of two NaNs a sum gives is left open.
      if (action_ != Action::add && random_.one_in(30)) return NAN;
      return static_cast<T>(random_.between(0, 20)) * (random_.one_in(2) ? T{0.3F} : T{-0.3F});
    }
  }

  /// Cuts a box at random, often close to an end, as rotations do.
  void fill(int target, Ints lo, Ints extents) {
    const Index axis =
        random_.one_in(2) ? std::ssize(shape_) - 1 : random_.between(0, std::ssize(shape_) - 1);
    const Index n = extents[axis];
    if (n == 1 || (extents == shape_ ? random_.one_in(8) : !random_.one_in(3)))
      return add(target, lo, extents);
    const Index thin = random_.between(1, random_.one_in(2) ? n - 1 : std::max<Index>(n / 4, 1));
    const Ints pieces = 2 * thin < n && random_.one_in(3) ? Ints{thin, n - 2 * thin, thin}
                        : random_.one_in(2)               ? Ints{thin, n - thin}
                                                          : Ints{n - thin, thin};
    for (const Index piece : pieces) {
      extents[axis] = piece;
      fill(target, lo, extents);
      lo[axis] += piece;
    }
  }

  void add(int target, const Ints& lo, const Ints& extents) {
    Ints to(shape_.size(), 1);
    for (std::size_t a = shape_.size() - 1; a > 0; --a) to[a - 1] = to[a] * shape_[a];
    Ints from = to;
    if (random_.one_in(8)) {
      Index stride = 1;
      for (const Index a : random_.permutation(std::ssize(shape_)))
        from[a] = std::exchange(stride, stride * extents[a]);
    }
    if (random_.one_in(5)) from[random_.between(0, std::ssize(from) - 1)] *= random_.between(-1, 0);
    const int source = random_.one_in(6) ? 3 : 2;
    const Index start = cells_ + random_.between(0, cells_);
    const Index first = cells_ + flat(shape_, lo);
    const bool negate = parts_ == 1 && random_.one_in(12);

    for (const Ints& index : indices_of(extents)) {
      T* cell = &after_[target][parts_ * std::inner_product(index.begin(), index.end(), to.begin(), first)];
      const T* value =
          &before_[source][parts_ * std::inner_product(index.begin(), index.end(), from.begin(), start)];
      for (Index p = 0; p < parts_; ++p)
        cell[p] = landed(cell[p], negate ? negative(value[p]) : value[p], action_);
    }
    const auto size = static_cast<Index>(type_.size);
    std::vector<Loop> loops;
    loops.reserve(shape_.size());
    for (std::size_t a = 0; a < shape_.size(); ++a)
      loops.push_back({extents[a], to[a] * size, from[a] * size});
    copies_.push_back(
        make_copy({target, first * size}, {source, start * size}, loops, type_, action_, negate));
    copies_.back().group = source;
  }

  static T negative(T x) {
    if constexpr (std::is_integral_v<T>) return static_cast<T>(0 - static_cast<std::uint64_t>(x));
    return -x;
  }

  Random& random_;
  Index parts_;
  CellType type_;
  Ints shape_;
  Action action_;
  Index cells_ = 0;
  std::array<std::vector<T>, 4> before_;  ///< a target is the middle third of its slot
  std::array<std::vector<T>, 4> after_;
  std::vector<Copy> copies_;
};

template <class T>
void expect_random_copies_right(int& seed) {
  for (const int past = seed + cases(300); seed < past && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    RandomCopies<T> copies(random, random.one_in(4) ? random.between(2, 5) : 1);
    for (const Index cap : seed % 8 == 0 ? rising_caps(seed / 8) : Ints{max_cells}) {
      const RandomThresholds drawn(seed, cap);
      copies.expect_right_in(Space::host);
      copies.expect_right_in(Space::device);
    }
  }
}

template <class T>
void expect_identities() {
  using Limits = std::numeric_limits<T>;
  for (const Action action : {Action::add, Action::minimum, Action::maximum}) {
    T identity = 1;
    write_identity(cell_type_of<T>(), action, reinterpret_cast<std::byte*>(&identity));
    for (const T x : {Limits::lowest(), Limits::max(), Limits::infinity(), T{0}, static_cast<T>(-0.0)}) {
      const T result = landed(identity, x, action);
      EXPECT_TRUE(result == x && std::signbit(result) == std::signbit(x)) << +x << " becomes " << +result;
    }
  }
}

template <class Visit>
void for_each_number(const Visit& visit) {
  std::apply([&](auto... numbers) { (visit(numbers), ...); },
             std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                        std::uint32_t, std::uint64_t, float, double>());
}

TEST(CopyList, AnIdentityLeavesAnyNumberAsItIs) {
  for_each_number([]<class T>(T /*number*/) { expect_identities<T>(); });
}

TEST(CopyList, RandomListsMatchALoopOverTheirCells) {
  int seed = 0;
  for_each_number([&]<class T>(T /*number*/) { expect_random_copies_right<T>(seed); });
}

}  // namespace
}  // namespace selvage::test
