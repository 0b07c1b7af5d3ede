// Sources and receivers, for the hand-written solvers.
#pragma once

#include <cstring>
#include <numeric>
#include <random>
#include <selvage/selvage.hpp>
#include <vector>

namespace bench {

/// Random points, the same on every rank. They may repeat.
inline std::vector<selvage::Point> scattered_points(const selvage::Shape& shape, int count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<selvage::Point> points(count);
  for (selvage::Point& point : points) {
    for (const selvage::Index extent : shape) point.push_back(static_cast<selvage::Index>(random()) % extent);
  }
  return points;
}

/// A point of a list, in a shard whose columns run along the last axis, and whose rows run along all others.
struct OwnedPoint {
  selvage::Index row;
  selvage::Index column;
  std::size_t number;
};

/// This rank's points, in the order of the list.
inline std::vector<OwnedPoint> owned_points(const selvage::Grid& grid,
                                            const std::vector<selvage::Point>& points) {
  const selvage::Box own = grid.owned();
  std::vector<OwnedPoint> owned;
  for (std::size_t p = 0; p < points.size(); ++p) {
    if (!own.contains(points[p])) continue;
    selvage::Index cell = 0;
    for (int a = 0; a < own.axes(); ++a) cell = cell * own.extent(a) + points[p][a] - own.lo[a];
    owned.push_back({cell / own.extent(-1), cell % own.extent(-1), p});
  }
  return owned;
}

/// Each rank records its own receivers, and the traces travel once, after the run.
class HandTraces {
 public:
  HandTraces(const selvage::Grid& grid, const std::vector<selvage::Point>& points, int steps)
      : steps_(steps), own_(owned_points(grid, points)), cells_(steps * points.size()) {
    int ranks = 0;
    MPI_Comm_size(grid.comm(), &ranks);
    numbers_.resize(ranks);
    for (std::size_t p = 0; p < points.size(); ++p) numbers_[grid.owner(points[p])].push_back(p);
    for (const auto& numbers : numbers_) counts_.push_back(steps * static_cast<int>(numbers.size()));
    std::exclusive_scan(counts_.begin(), counts_.end(), std::back_inserter(starts_), 0);
    own_start_ = starts_[grid.rank()];
  }

  template <class Cell>
  void record(int step, const Cell& cell) {
    double* to = cells_.data() + own_start_ + step * own_.size();
    for (const OwnedPoint& point : own_) *to++ = cell(point.row, point.column);
  }

  void collect() {
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, cells_.data(), counts_.data(), starts_.data(), MPI_DOUBLE,
                   MPI_COMM_WORLD);
  }

  /// Collective. Whether `series`, with a row for each step, has the same bits.
  [[nodiscard]] bool equals(const selvage::Array<double>& series) const {
    const std::vector<double> recorded = selvage::gather(series);
    std::vector<double> by_rank;
    for (const auto& numbers : numbers_) {
      for (int step = 0; step < steps_; ++step) {
        for (const std::size_t p : numbers) by_rank.push_back(recorded[step * series.shape()[1] + p]);
      }
    }
    return std::memcmp(by_rank.data(), cells_.data(), cells_.size() * sizeof(double)) == 0;
  }

 private:
  int steps_;
  std::vector<OwnedPoint> own_;
  std::vector<std::vector<std::size_t>> numbers_;  ///< of each rank's points
  std::vector<int> counts_;
  std::vector<int> starts_;
  int own_start_ = 0;
  std::vector<double> cells_;  ///< by rank, then step, then point
};

}  // namespace bench
