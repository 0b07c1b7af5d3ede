#include "job.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "geometry/decomposition.hpp"

#include "printing.hpp"

namespace selvage::command {

namespace {

using detail::axes_text;
using detail::fail;
using detail::shape_text;

/// "0 (time), 1 (lat), 2"
std::string choices_text(const std::vector<std::string>& dimensions) {
  std::vector<std::string> choices = dimensions;
  for (std::size_t a = 0; a < choices.size(); ++a) {
    choices[a] = choices[a].empty() ? std::to_string(a) : fmt::format("{} ({})", a, choices[a]);
  }
  return io::list_text(choices);
}

int axis_from(const std::string& text, const std::vector<std::string>& dimensions, const std::string& label) {
  const auto axes = static_cast<Index>(dimensions.size());
  if (axes == 0) fail("{} is a single value, with no axis to move along; choose another dataset", label);
  if (const auto number = as_integer(text); number && *number >= -axes && *number < axes) {
    return static_cast<int>(detail::modulo(*number, axes));
  }
  const auto matches = text.empty() ? 0 : std::ranges::count(dimensions, text);
  if (matches == 1) return static_cast<int>(std::ranges::find(dimensions, text) - dimensions.begin());
  fail("{} has {} axis {}; give one of {}", label, matches == 0 ? "no" : "more than one", io::in_quotes(text),
       choices_text(dimensions));
}

GridOptions cuts_within(const Box& box, const Shape& shape, const Shape& ranks,
                        const detail::NodeMap& nodes) {
  const auto whole = detail::Decomposition::choose(world_size(), shape, {.ranks = ranks}, nodes);
  GridOptions options;
  for (int a = 0; a < shape.axes(); ++a) {
    const auto cut = [&](int block) { return std::clamp(whole.cuts(a).at(block), box.lo[a], box.hi[a]); };
    std::vector<Index>& sizes = options.sizes.emplace_back(whole.blocks()[a]);
    for (int block = 0; block < std::ssize(sizes); ++block) sizes[block] = cut(block + 1) - cut(block);
  }
  return options;
}

std::vector<Result> results_of(const Request& request) {
  if (!request.is_multi()) return {{io::base_name(io::full_name(request.dataset)), request.by}};
  std::vector<Result> results;
  results.reserve(request.keep.size());
  for (const Index i : request.keep) {
    results.push_back({request.result_name(i), request.rotates() ? request.left - i : i - request.left});
  }
  return results;
}

}  // namespace

Job::Job(const Request& request, const io::Variable& source, std::vector<std::string> names,
         const detail::NodeMap& nodes)
    : shape(source.array_shape()), dimensions(std::move(names)), results(results_of(request)) {
  const std::string& label = source.label;
  if (request.axis) axis = axis_from(*request.axis, dimensions, label);
  const auto refuse_count = [&](const char* option, std::size_t count) {
    fail("{} is for {}, but {} is {}; give one item for each of its {}", option,
         axes_text(static_cast<Index>(count)), label, shape_text(shape), axes_text(shape.axes()));
  };
  if (request.bounds.size() > shape.size()) refuse_count("--range", request.bounds.size());
  if (!request.ranks.empty() && request.ranks.size() != shape.size())
    refuse_count("--ranks", request.ranks.size());

  for (int a = 0; a < shape.axes(); ++a) {
    const Bounds bounds = a < std::ssize(request.bounds) ? request.bounds[a] : Bounds();
    const Range range = range_from(bounds, a, shape[a], label);
    const Index cells = range.end - range.start;
    const bool trimmed = a == axis && request.kind == Request::Kind::multi_slice;
    const Index edges = trimmed ? request.left + request.right : 0;
    if (cells < edges) {
      fail("the range {}:{} on axis {} of {} is too short for --left {} and --right {}; it needs {}",
           range.start, range.end, a, label, request.left, request.right, counted(edges, "cell"));
    }
    box.lo.push_back(range.start);
    box.hi.push_back(range.end);
    ranges.push_back({0, cells, range.step});
    result_shape.push_back(detail::ceil_div(cells - edges, range.step));
    for (Result& result : results) {
      Pick pick = {shape[a], range.start + (trimmed ? request.left + result.offset : 0), range.step,
                   result_shape[a]};
      if (a == axis && request.rotates() && cells > 0) pick.start = detail::modulo(result.offset, cells);
      result.picks.push_back(pick);
    }
  }
  cuts = cuts_within(box, shape, request.ranks, nodes);
}

detail::Movement Job::movement(const Request& request) const {
  return {.kind = request.kind,
          .axis = std::max(axis, 0),
          .amount = request.by,
          .left = request.left,
          .right = request.right,
          .ranges = request.rotates() ? nullptr : &ranges,
          .keep = request.keep};
}

}  // namespace selvage::command
