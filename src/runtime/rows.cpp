#include "runtime/rows.hpp"

#include <algorithm>

#include "geometry/box_set.hpp"

namespace selvage::detail {

RowReader::RowReader(const ReductionSetting& setting, const Graph& graph, const StoredReduction& stored,
                     const Buffers& buffers)
    : buffers_(buffers), stored_(stored), steps_(reducing::steps_for(setting.space())) {
  const Decomposition& source = graph.grid(stored.source);
  const Reduction& reduction = stored.reduction;
  const int rank = setting.context->rank();
  last_ = source.shape()[reduction.axis] - 1;
  bytes_ = partial_count(reduction, source, rank) * reduction.partial_bytes();
  if (bytes_ == 0) return;
  const Layout& layout = buffers.layouts()[stored.source];
  Box row = layout.box;
  row.hi[reduction.axis] = row.lo[reduction.axis] + 1;
  const Point strides = dense_strides(row, reduction.partial_bytes());
  std::vector<Loop> loops(row.axes());
  for (int a = 0; a < row.axes(); ++a) loops[a] = {row.extent(a), strides[a], layout.strides[a]};
  copy_ = {"selvage::slice_at", loops, reduction.type, setting.space()};
  tree_ = {setting, rounds_of(reduction, source, rank), bytes_};
  if (!tree_.empty()) row_.reserve(bytes_);
}

void RowReader::run(const Queue& queue) {
  if (bytes_ == 0) return;
  const int axis = stored_.reduction.axis;
  const Layout& layout = buffers_.layouts()[stored_.source];
  std::byte* const target = buffers_.address(stored_.target);
  std::byte* const row = tree_.empty() ? target : row_.data();
  copy_.run(queue, row, bytes_,
            {buffers_.address(stored_.index), last_, layout.box.lo[axis], layout.box.hi[axis],
             buffers_.address(stored_.source), layout.strides[axis]});
  if (tree_.empty()) return;
  const reducing::Merge bits = reducing::merge_of_bits(bytes_);
  tree_.run(queue, row, [&](const std::byte* others) {
    steps_.merge(queue, {bits.kind, bits.count, row, others, {row}});
  });
  if (!buffers_.layouts()[stored_.target].box.empty()) queue.copy(target, row, bytes_);
}

RowWriter::RowWriter(const Graph& graph, const Record& record, const Buffers& buffers)
    : buffers_(buffers),
      record_(record),
      bytes_(buffers.layouts()[record.row].box.size() *
             static_cast<Index>(graph.stores[record.row].type.size)) {}

void RowWriter::run(const Queue& queue, Index step) const {
  const Box& shard = buffers_.layouts()[record_.series].box;
  if (bytes_ > 0 && shard.lo[0] <= step && step < shard.hi[0])
    queue.copy(buffers_.address(record_.series) + (step - shard.lo[0]) * bytes_,
               buffers_.address(record_.row), bytes_);
}

}  // namespace selvage::detail
