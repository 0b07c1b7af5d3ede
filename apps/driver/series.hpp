#pragma once

#include <functional>
#include <optional>
#include <selvage/io/series.hpp>
#include <string>

#include "app.hpp"

namespace selvage::driver {

/// Runs calls of File or Series. An error loses the name of the call at its start, which means nothing to an
/// app's user.
void without_call_name(const std::function<void()>& work);

/// A run's fields at some steps, as a Series. Every call is collective.
class RunSeries {
 public:
  /// `model` tells this run's file from others. A restart at `resumed_at` goes on in its own file, without
  /// the records past that step. Any other file is replaced only with `overwrite`.
  RunSeries(const std::string& path, const Simulation& simulation, const std::string& model,
            std::optional<Index> resumed_at, bool overwrite);

  [[nodiscard]] bool empty() const { return series_->times().empty(); }

  /// Does nothing if that is the last step recorded.
  void record(Index step, const Arrays& fields);

  void close();

 private:
  void add(Index step, const Arrays& fields);

  double dt_;
  std::unique_ptr<Series> series_;
};

}  // namespace selvage::driver
