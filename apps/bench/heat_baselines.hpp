// The periodic 5- and 7-point heat step, written by hand for a domain that is cut along its first axis.
#pragma once

#include <cstddef>
#include <vector>

namespace bench {

inline constexpr double heat_rate = 0.1;

/// Two buffers with a ring of ghosts. Rows start on cache lines, and do not lie a power of two apart.
class HandHeat {
 public:
  using Size = std::ptrdiff_t;

  /// With 2 axes, each plane is one row.
  HandHeat(int axes, Size n);

  /// These take a dense shard.
  void load(const double* cells);
  [[nodiscard]] bool equals(const double* cells);

  /// A Sendrecv for each side, and an MDRangePolicy kernel on views.
  void usual_step();

  /// One message per peer, and vectorised loops over rows that write the periodic ghosts as they go.
  void tuned_step();

 private:
  /// Planes, rows and columns start at -1.
  [[nodiscard]] double* row(int buffer, Size plane, Size j);
  void wrap(int buffer, Size plane);
  void trade();

  int axes_;
  Size n_;
  Size rows_;
  Size row_stride_;
  Size plane_stride_;
  Size buffer_stride_;
  int now_ = 0;
  int below_ = 0;
  int above_ = 0;
  std::vector<double> cells_;
  std::vector<double> messages_;
};

}  // namespace bench
