#include "halo_baselines.hpp"

#include <cstring>
#include <map>
#include <memory>

namespace bench {

namespace {

using Index = std::int64_t;
using Triple = std::array<int, 3>;

/// The cells that travel in one direction, and the ghosts that the same direction's message fills.
struct Direction {
  int tag;
  int to;
  int from;
  Triple size;
  Triple source;
  Triple target;

  [[nodiscard]] Index cells() const { return Index{size[0]} * size[1] * size[2]; }
};

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

std::vector<Direction> directions_of(const HaloProblem& problem) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<Direction> all;
  for (int tag = 0; tag < 27; ++tag) {
    const Triple step = {tag / 9 - 1, tag / 3 % 3 - 1, tag % 3 - 1};
    Direction direction{tag,
                        (world_rank() + step[problem.split] + ranks) % ranks,
                        (world_rank() - step[problem.split] + ranks) % ranks,
                        {},
                        {},
                        {}};
    for (int a = 0; a < 3; ++a) {
      const int n = problem.cells[a];
      const int w = problem.ghosts[a];
      direction.size[a] = step[a] == 0 ? n : w;
      direction.source[a] = step[a] > 0 ? n : w;
      direction.target[a] = step[a] > 0 ? 0 : step[a] < 0 ? n + w : w;
    }
    if (step != Triple{} && direction.cells() > 0) all.push_back(direction);
  }
  return all;
}

/// A box's first cell, and the strides of its planes and rows.
struct Place {
  double* data;
  Index plane;
  Index row;
};

Place in_field(const HaloProblem& problem, double* field, const Triple& at) {
  const Index row = problem.extent(2);
  const Index plane = problem.extent(1) * row;
  return {field + at[0] * plane + at[1] * row + at[2], plane, row};
}

Place in_buffer(double* buffer, const Triple& size) { return {buffer, Index{size[1]} * size[2], size[2]}; }

template <class Row>
void for_rows(Place to, Place from, Triple size, const Row& row) {
  for (Index i = 0; i < size[0]; ++i) {
    for (Index j = 0; j < size[1]; ++j)
      row(to.data + i * to.plane + j * to.row, from.data + i * from.plane + j * from.row);
  }
}

/// Calls `use` with the length as a constant if it is one that a code would fix at compile time, or else with
/// 0.
template <class Use>
void with_length(int length, const Use& use) {
  switch (length) {
    case 1: return use(std::integral_constant<int, 1>());
    case 3: return use(std::integral_constant<int, 3>());
    case 8: return use(std::integral_constant<int, 8>());
    case 16: return use(std::integral_constant<int, 16>());
    default: return use(std::integral_constant<int, 0>());
  }
}

void copy_box(Place to, Place from, Triple size) {
  with_length(size[2], [&](auto fixed) {
    for_rows(to, from, size, [=](double* target, const double* source) {
      std::memcpy(target, source, sizeof(double) * (fixed != 0 ? fixed : size[2]));
    });
  });
}

/// Fills the ghosts at both ends of each owned row in one pass.
void wrap_rows(const HaloProblem& problem, double* field) {
  const Place rows = in_field(problem, field, {problem.ghosts[0], problem.ghosts[1], 0});
  with_length(problem.ghosts[2], [&](auto fixed) {
    for_rows(rows, rows, problem.cells,
             [=, n = problem.cells[2], any = problem.ghosts[2]](double* row, const double*) {
               const int w = fixed != 0 ? fixed : any;
               std::memcpy(row, row + n, sizeof(double) * w);
               std::memcpy(row + n + w, row + w, sizeof(double) * w);
             });
  });
}

/// The directions that share one buffer and one message.
struct Bundle {
  int peer = 0;
  int tag = 0;
  std::vector<Direction> directions = {};
  std::vector<double> buffer = {};

  void add(const Direction& direction, std::size_t fields) {
    directions.push_back(direction);
    buffer.resize(buffer.size() + fields * direction.cells());
  }

  void transfer(const HaloProblem& problem, bool packing) {
    double* at = buffer.data();
    for (double* field : problem.fields) {
      for (const Direction& direction : directions) {
        if (packing) {
          copy_box(in_buffer(at, direction.size), in_field(problem, field, direction.source), direction.size);
        } else {
          copy_box(in_field(problem, field, direction.target), in_buffer(at, direction.size), direction.size);
        }
        at += direction.cells();
      }
    }
  }
};

struct Packed {
  HaloProblem problem;
  std::vector<Bundle> sends = {};
  std::vector<Bundle> receives = {};
  std::vector<Direction> to_self = {};
  bool wraps_rows = false;
  std::vector<MPI_Request> requests = {};

  void operator()() {
    requests.clear();
    for (Bundle& in : receives) {
      MPI_Irecv(in.buffer.data(), static_cast<int>(in.buffer.size()), MPI_DOUBLE, in.peer, in.tag,
                MPI_COMM_WORLD, &requests.emplace_back());
    }
    for (Bundle& out : sends) {
      out.transfer(problem, true);
      MPI_Isend(out.buffer.data(), static_cast<int>(out.buffer.size()), MPI_DOUBLE, out.peer, out.tag,
                MPI_COMM_WORLD, &requests.emplace_back());
    }
    for (double* field : problem.fields) {
      if (wraps_rows) wrap_rows(problem, field);
      for (const Direction& direction : to_self) {
        copy_box(in_field(problem, field, direction.target), in_field(problem, field, direction.source),
                 direction.size);
      }
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    for (Bundle& in : receives) in.transfer(problem, false);
  }
};

std::shared_ptr<MPI_Datatype> subarray(const HaloProblem& problem, const Triple& size, const Triple& start) {
  Triple extents{};
  for (int a = 0; a < 3; ++a) extents[a] = static_cast<int>(problem.extent(a));
  std::shared_ptr<MPI_Datatype> type(new MPI_Datatype, [](MPI_Datatype* made) {
    MPI_Type_free(made);
    delete made;
  });
  MPI_Type_create_subarray(3, extents.data(), size.data(), start.data(), MPI_ORDER_C, MPI_DOUBLE, type.get());
  MPI_Type_commit(type.get());
  return type;
}

}  // namespace

Exchange message_per_direction(const HaloProblem& problem) {
  Packed packed{problem};
  for (const Direction& direction : directions_of(problem)) {
    packed.sends.emplace_back(Bundle{direction.to, direction.tag}).add(direction, problem.fields.size());
    packed.receives.emplace_back(Bundle{direction.from, direction.tag}).add(direction, problem.fields.size());
  }
  return packed;
}

Exchange message_per_peer(const HaloProblem& problem) {
  Packed packed{problem};
  std::map<int, Bundle> sends;
  std::map<int, Bundle> receives;
  for (const Direction& direction : directions_of(problem)) {
    if (direction.to != world_rank()) {
      sends.try_emplace(direction.to, Bundle{direction.to})
          .first->second.add(direction, problem.fields.size());
      receives.try_emplace(direction.from, Bundle{direction.from})
          .first->second.add(direction, problem.fields.size());
    } else if (direction.tag / 3 == 4) {  // along rows alone
      packed.wraps_rows = true;
    } else {
      packed.to_self.push_back(direction);
    }
  }
  for (auto& [peer, bundle] : sends) packed.sends.push_back(std::move(bundle));
  for (auto& [peer, bundle] : receives) packed.receives.push_back(std::move(bundle));
  return packed;
}

Exchange subarray_datatypes(const HaloProblem& problem) {
  const std::vector<Direction> directions = directions_of(problem);
  std::vector<std::shared_ptr<MPI_Datatype>> sources;
  std::vector<std::shared_ptr<MPI_Datatype>> targets;
  for (const Direction& direction : directions) {
    sources.push_back(subarray(problem, direction.size, direction.source));
    targets.push_back(subarray(problem, direction.size, direction.target));
  }
  return [=, requests = std::vector<MPI_Request>()]() mutable {
    requests.clear();
    for (double* field : problem.fields) {
      for (std::size_t d = 0; d < directions.size(); ++d) {
        MPI_Irecv(field, 1, *targets[d], directions[d].from, directions[d].tag, MPI_COMM_WORLD,
                  &requests.emplace_back());
      }
    }
    for (double* field : problem.fields) {
      for (std::size_t d = 0; d < directions.size(); ++d) {
        MPI_Isend(field, 1, *sources[d], directions[d].to, directions[d].tag, MPI_COMM_WORLD,
                  &requests.emplace_back());
      }
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  };
}

}  // namespace bench
