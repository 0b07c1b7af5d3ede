#include "runtime/bound_totals.hpp"

#include <algorithm>

namespace selvage::detail {

BoundTotals::BoundTotals(const ReductionSetting& setting, std::span<const Total> totals)
    : steps_(reducing::steps_for(setting.space())) {
  for (const Total& total : totals) {
    const Index bytes = total.reduction.partial_bytes();
    const bool is_bundle = total.reduction.type.kind == CellType::Kind::opaque;
    segments_.push_back(
        {&total, is_bundle ? reducing::merge_of_bits(bytes)
                           : reducing::Merge{
                                 .kind = reducing::total_kind(total.reduction), .count = 1, .output = {}}});
  }
  // In this order each is aligned, with no padding between them.
  std::ranges::stable_sort(segments_, std::greater(), [](const Segment& segment) {
    const Index bytes = segment.total->reduction.partial_bytes();
    return std::min<Index>(bytes & -bytes, sizeof(double));
  });
  Index bytes = 0;
  for (Segment& segment : segments_)
    segment.offset = std::exchange(bytes, bytes + segment.total->reduction.partial_bytes());
  partials_.reserve(bytes);
  tree_ = {setting, all_reduce_rounds(setting.context->size(), setting.context->rank()), bytes};
}

void BoundTotals::run(const Queue& queue, Slots slots) const {
  const auto merge = [&](const Segment& segment, const std::byte* first, const std::byte* second,
                         reducing::Output output) {
    steps_.merge(queue, {segment.merge.kind, segment.merge.count, first, second, output});
  };
  for (const Segment& segment : segments_) {
    std::byte* const own = partials_.data() + segment.offset;
    for (const std::byte* before = nullptr; const StoreId partial : segment.total->partials)
      merge(segment, slots[index_of(partial)], std::exchange(before, own), {own});
  }
  tree_.run(queue, partials_.data(), [&](const std::byte* others) {
    for (const Segment& segment : segments_) {
      std::byte* const own = partials_.data() + segment.offset;
      merge(segment, own, others + segment.offset, {own});
    }
  });
  for (const Segment& segment : segments_)
    merge(segment, partials_.data() + segment.offset, nullptr,
          {slots[index_of(segment.total->target)], true});
}

}  // namespace selvage::detail
