#include "kernels/sweep/aliasing.hpp"

#include <algorithm>

#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// One argument of one invocation.
struct Reading {
  std::size_t invocation;
  std::size_t source;
};

class AliasFinder {
 public:
  AliasFinder(const Sweep& sweep, const Regions& regions, const Lags* lags)
      : sweep_(sweep),
        regions_(regions),
        lags_(lags),
        readings_(sweep.levels.size()),
        bases_(sweep.levels.size(), LevelId::none),
        is_taken_(sweep.levels.size()) {
    for (std::size_t k = 0; k < sweep.invocations.size(); ++k) {
      const std::vector<Source>& sources = sweep.invocations[k].sources;
      for (std::size_t s = 0; s < sources.size() && !regions.parts[k].empty(); ++s) {
        if (sources[s].level != LevelId::none) readings_[sources[s].level].push_back({k, s});
      }
    }
  }

  PerLevel<LevelId> run() {
    for (std::size_t k = 0; k < sweep_.invocations.size(); ++k) {
      const Invocation& invocation = sweep_.invocations[k];
      if (!can_take_over(k)) continue;
      const LevelId base = bases_[invocation.results.front()] = invocation.sources.back().level;
      is_taken_[base] = true;
      // From here on, those who read the base read the result's memory.
      std::vector<Reading>& readings = readings_[invocation.results.front()];
      std::ranges::copy_if(readings_[base], std::back_inserter(readings), [&](const Reading& reading) {
        return !is_base_of(k, reading) && !is_over(reading, k);
      });
    }
    return std::move(bases_);
  }

 private:
  [[nodiscard]] bool is_base_of(std::size_t k, const Reading& reading) const {
    return reading.invocation == k && reading.source + 1 == sweep_.invocations[k].sources.size();
  }

  /// Whether a reading is done with each plane before the invocation `k` writes it, and so before any later
  /// one does.
  [[nodiscard]] bool is_over(const Reading& reading, std::size_t k) const {
    const Invocation& reader = sweep_.invocations[reading.invocation];
    return reading.invocation < k &&
           (lags_ == nullptr ||
            lags_->lead[reader.results.front()] + reader.sources[reading.source].offsets.read.lo[0] >=
                lags_->lead[sweep_.invocations[k].results.front()]);
  }

  [[nodiscard]] bool touches(const Reading& reading, const std::vector<Box>& written) const {
    const Invocation& reader = sweep_.invocations[reading.invocation];
    return std::ranges::any_of(regions_.parts[reading.invocation], [&](const Part& part) {
      const Box read = dilated(part.box, reader.sources[reading.source].offsets.read);
      return part.outside == (reading.source == reader.kernel->arity()) &&
             std::ranges::any_of(written, [&](const Box& box) { return !intersection(box, read).empty(); });
    });
  }

  [[nodiscard]] bool can_take_over(std::size_t k) const {
    const auto& [kernel, step, sources, results] = sweep_.invocations[k];
    if ((!kernel->window && kernel->kind != Kernel::Kind::copy) || regions_.parts[k].empty()) return false;
    const auto& [base, offsets] = sources.back();
    if (base == LevelId::none || is_taken_[base] || offsets.read != no_offset(offsets.read.axes()) ||
        (!sweep_.levels[base].is_loaded() && !regions_.copied[base].empty()))
      return false;
    std::vector<Box> written = regions_.copied[results.front()];
    bool keeps_cells = !kernel->window || kernel->is_patch;
    for (const Part& part : regions_.parts[k]) {
      if (kernel->window && (!part.outside || kernel->sites)) written.push_back(part.box);
      keeps_cells = keeps_cells || part.outside;
    }
    return keeps_cells && std::ranges::all_of(readings_[base], [&](const Reading& reading) {
             return is_base_of(k, reading) || is_over(reading, k) || !touches(reading, written);
           });
  }

  const Sweep& sweep_;
  const Regions& regions_;
  const Lags* lags_;
  PerLevel<std::vector<Reading>> readings_;  ///< of each level's memory, that may still be to come
  PerLevel<LevelId> bases_;
  PerLevel<bool> is_taken_;
};

}  // namespace

PerLevel<LevelId> find_aliases(const Sweep& sweep, const Regions& regions, const Lags* lags) {
  return AliasFinder(sweep, regions, lags).run();
}

}  // namespace selvage::detail
