#include "seam_baselines.hpp"

#include <mpi.h>

#include <array>
#include <cstring>
#include <memory>

namespace bench {

namespace {

/// One end of a strip's copy. The strides are in doubles.
struct StripEnd {
  double* first;
  std::int64_t row, column, level;
};

struct Strip {
  StripEnd to;
  StripEnd from;
  int rows, columns;
  double sign;
};

/// Copies one level of a strip whose rows are contiguous in the target. A template argument of 0 is not
/// known.
template <int Columns, int Step>
void copy_level(const Strip& strip, int level) {
  const int columns = Columns != 0 ? Columns : strip.columns;
  const std::int64_t step = Step != 0 ? Step : strip.from.column;
  const double sign = strip.sign;
  double* __restrict to = strip.to.first + level * strip.to.level;
  const double* __restrict from = strip.from.first + level * strip.from.level;
  for (int row = 0; row < strip.rows; ++row, to += strip.to.row, from += strip.from.row) {
    for (int column = 0; column < columns; ++column) to[column] = sign * from[column * step];
  }
}

/// Copies a strip whose levels are contiguous.
void copy_columns(const Strip& strip, int levels) {
  const bool has_long_rows = strip.from.column == levels;
  const std::int64_t length = has_long_rows ? std::int64_t{strip.columns} * levels : levels;
  for (int row = 0; row < strip.rows; ++row) {
    for (int column = 0; column < (has_long_rows ? 1 : strip.columns); ++column) {
      double* __restrict to = strip.to.first + row * strip.to.row + column * strip.to.column;
      const double* __restrict from = strip.from.first + row * strip.from.row + column * strip.from.column;
      if (strip.sign > 0) {
        std::memcpy(to, from, length * sizeof(double));
      } else {
        for (std::int64_t i = 0; i < length; ++i) to[i] = -from[i];
      }
    }
  }
}

class SeamsByHand {
 public:
  SeamsByHand(const SeamProblem& problem, int rank) : problem_(problem) {
    for (const int reader : {0, 1}) {
      std::int64_t cells = 0;
      problem.for_each_strip(reader, [&](const SeamCell& first, int rows, int columns) {
        if (problem.source(first).rank == 1 - reader) cells += std::int64_t{rows} * columns;
      });
      std::vector<double>& buffer = reader == rank ? incoming_ : outgoing_;
      buffer.resize(cells * problem.levels);
      add_strips(reader, rank, buffer.data(), cells);
    }
    MPI_Recv_init(incoming_.data(), static_cast<int>(incoming_.size()), MPI_DOUBLE, 1 - rank, 0,
                  MPI_COMM_WORLD, &requests_[0]);
    MPI_Send_init(outgoing_.data(), static_cast<int>(outgoing_.size()), MPI_DOUBLE, 1 - rank, 0,
                  MPI_COMM_WORLD, &requests_[1]);
  }
  SeamsByHand(const SeamsByHand&) = delete;
  SeamsByHand& operator=(const SeamsByHand&) = delete;
  ~SeamsByHand() {
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
  }

  void run() {
    MPI_Start(&requests_[0]);
    copy(packs_);
    MPI_Start(&requests_[1]);
    copy(locals_);
    MPI_Waitall(2, requests_.data(), MPI_STATUSES_IGNORE);
    copy(unpacks_);
  }

 private:
  /// `place` takes a ghost to the cell of the end.
  [[nodiscard]] StripEnd end_of(const SeamCell& first,
                                const std::function<SeamCell(const SeamCell&)>& place) const {
    SeamCell next_row = first;
    SeamCell next_column = first;
    ++next_row.row;
    ++next_column.column;
    const std::int64_t start = problem_.offset(place(first));
    return {problem_.parts[place(first).part] + start, problem_.offset(place(next_row)) - start,
            problem_.offset(place(next_column)) - start, problem_.levels_first ? problem_.plane() : 1};
  }

  void add_strips(int reader, int rank, double* buffer, std::int64_t cells) {
    const std::int64_t step = problem_.levels_first ? 1 : problem_.levels;
    problem_.for_each_strip(reader, [&](const SeamCell& first, int rows, int columns) {
      const SeamCell source = problem_.source(first);
      if (source.rank < 0) return;
      const Strip strip{end_of(first, std::identity()), end_of(first, problem_.source), rows, columns,
                        source.sign};
      if (source.rank == reader) {
        if (reader == rank) locals_.push_back(strip);
        return;
      }
      const StripEnd packed{buffer, columns * step, step, problem_.levels_first ? cells : 1};
      buffer += step * rows * columns;
      if (reader == rank) {
        unpacks_.push_back({strip.to, packed, rows, columns, 1});
      } else {
        packs_.push_back({packed, strip.from, rows, columns, strip.sign});
      }
    });
  }

  void copy(const std::vector<Strip>& strips) const {
    if (!problem_.levels_first) {
      for (const Strip& strip : strips) copy_columns(strip, problem_.levels);
      return;
    }
    for (int level = 0; level < problem_.levels; ++level) {
      for (const Strip& strip : strips) {
        if (strip.columns == SeamProblem::ghosts) {
          (strip.from.column == 1 ? copy_level<SeamProblem::ghosts, 1>
                                  : copy_level<SeamProblem::ghosts, 0>)(strip, level);
        } else {
          (strip.from.column == 1    ? copy_level<0, 1>
           : strip.from.column == -1 ? copy_level<0, -1>
                                     : copy_level<0, 0>)(strip, level);
        }
      }
    }
  }

  SeamProblem problem_;
  std::vector<double> outgoing_;
  std::vector<double> incoming_;
  std::vector<Strip> packs_;
  std::vector<Strip> locals_;
  std::vector<Strip> unpacks_;
  std::array<MPI_Request, 2> requests_ = {};
};

}  // namespace

void SeamProblem::for_each_strip(int rank,
                                 const std::function<void(const SeamCell&, int, int)>& visit) const {
  for (int part = 0; part < std::ssize(parts); ++part) {
    for (int face = 0; face < faces; ++face) {
      for (const int row : {-ghosts, 0, rows}) {
        for (const int column : {-ghosts, 0, columns}) {
          if (row != 0 || column != 0)
            visit({rank, part, face, row, column}, row == 0 ? rows : ghosts, column == 0 ? columns : ghosts);
        }
      }
    }
  }
}

std::function<void()> seams_by_hand(const SeamProblem& problem, int rank) {
  return [exchange = std::make_shared<SeamsByHand>(problem, rank)] { exchange->run(); };
}

}  // namespace bench
