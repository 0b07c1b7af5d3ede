// Slow, obvious, serial meanings of the operations. Nothing here calls the library.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace selvage::test {

using Ints = std::vector<std::int64_t>;

inline std::int64_t cell_count(const Ints& shape) {
  std::int64_t cells = 1;
  for (const auto extent : shape) cells *= extent;
  return cells;
}

inline std::int64_t flat(const Ints& shape, const Ints& index) {
  std::int64_t position = 0;
  for (std::size_t a = 0; a < shape.size(); ++a) position = position * shape[a] + index[a];
  return position;
}

/// Every index of a shape, row-major.
inline std::vector<Ints> indices_of(const Ints& shape) {
  std::vector<Ints> all;
  for (std::int64_t position = 0; position < cell_count(shape); ++position) {
    Ints index(shape.size());
    std::int64_t rest = position;
    for (std::size_t a = shape.size(); a-- > 0; rest /= shape[a]) index[a] = rest % shape[a];
    all.push_back(index);
  }
  return all;
}

enum class Pad { wrap, constant, edge, symmetric, reflect, open };

struct Side {
  Pad pad = Pad::wrap;
  bool negated = false;
  int value = 0;
};

/// Where an index past the ends of an axis leads.
struct Landing {
  std::optional<std::int64_t> index;  ///< none for a constant or an open side
  bool negate = false;
};

/// Walks back one reflection or wrap at a time, so it needs no formula. The index must not be huge.
inline Landing land(std::int64_t index, std::int64_t n, const Side& side) {
  bool negate = false;
  while (index < 0 || index >= n) {
    switch (side.pad) {
      case Pad::wrap: index += index < 0 ? n : -n; break;
      case Pad::edge: index = index < 0 ? 0 : n - 1; break;
      case Pad::symmetric: index = index < 0 ? -1 - index : 2 * n - 1 - index; break;
      case Pad::reflect: index = n == 1 ? 0 : index < 0 ? -index : 2 * n - 2 - index; break;
      default: return {};
    }
    negate = negate != side.negated;
  }
  return {index, negate};
}

/// A whole array on one rank.
template <class T>
struct Dense {
  Ints shape;
  std::vector<T> cells;

  [[nodiscard]] const T& at(const Ints& index) const { return cells[flat(shape, index)]; }

  static Dense make(const Ints& shape, const std::function<T(Ints)>& value) {
    Dense result{shape, {}};
    for (const Ints& index : indices_of(shape)) result.cells.push_back(value(index));
    return result;
  }
};

struct Window {
  std::int64_t start, end, step;
};

template <class T>
Dense<T> rolled(const Dense<T>& x, int axis, std::int64_t k) {
  return Dense<T>::make(x.shape, [&](Ints index) {
    const std::int64_t n = x.shape[axis];
    index[axis] = (index[axis] + k % n + n) % n;
    return x.at(index);
  });
}

template <class T>
Dense<T> shifted(const Dense<T>& x, int axis, std::int64_t k, const Side& low, const Side& high) {
  return Dense<T>::make(x.shape, [&](Ints index) {
    const Side& side = index[axis] + k < 0 ? low : high;
    const Landing landing = land(index[axis] + k, x.shape[axis], side);
    if (!landing.index) return static_cast<T>(side.value);
    index[axis] = *landing.index;
    return landing.negate ? static_cast<T>(-x.at(index)) : x.at(index);
  });
}

inline Ints shape_of(const std::vector<Window>& windows) {
  Ints shape;
  for (const Window& window : windows) {
    shape.push_back(0);
    for (std::int64_t i = window.start; i < window.end; i += window.step) ++shape.back();
  }
  return shape;
}

inline Ints through(const std::vector<Window>& windows, Ints index) {
  for (std::size_t a = 0; a < index.size(); ++a) index[a] = windows[a].start + index[a] * windows[a].step;
  return index;
}

template <class T>
Dense<T> sliced(const Dense<T>& x, const std::vector<Window>& windows) {
  return Dense<T>::make(shape_of(windows), [&](const Ints& index) { return x.at(through(windows, index)); });
}

template <class T>
Dense<T> updated(Dense<T> x, const Dense<T>& part, const std::vector<Window>& windows) {
  for (const Ints& index : indices_of(part.shape))
    x.cells[flat(x.shape, through(windows, index))] = part.at(index);
  return x;
}

}  // namespace selvage::test
