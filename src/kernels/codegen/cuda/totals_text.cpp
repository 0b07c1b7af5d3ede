#include "kernels/codegen/cuda/totals_text.hpp"

#include "kernels/codegen/cuda/block_shape.hpp"
#include "kernels/codegen/cuda/cell_text.hpp"
#include "kernels/reduce/totals.hpp"
#include "kernels/sweep/backend.hpp"

namespace selvage::detail::codegen {

namespace {

constexpr const char* for_each_word =
    "for (i64 i = blockIdx.x * blockDim.x + threadIdx.x; i < {}; i += gridDim.x * blockDim.x) ";

std::string identity_of(const Reduction& reduction) {
  std::string text;
  reducing::with_total(reducing::total_kind(reduction), [&]<class Total>(reducing::TotalTag<Total> /*tag*/) {
    typename Total::Partial identity = {};
    Total().save(identity);
    text = cuda_literal(reduction.type, reinterpret_cast<const std::byte*>(&identity));
  });
  return text;
}

}  // namespace

std::string in_step(const Graph& graph, const Sweep& sweep, StoreId store, Index step,
                    const std::string& address) {
  return has_step_copies(graph, sweep, store) ? fmt::format("{} + {} * a.n[0]", address, step + 1) : address;
}

TotalsText::TotalsText(const Graph& graph, const Sweep& sweep, Parameters& parameters) {
  for (const auto& [kernel, step, sources, results] : sweep.invocations) {
    if (kernel->kind != Kernel::Kind::partial) continue;
    const Writing& writing = *std::ranges::find(sweep.writings, results.front(), &Writing::level);
    const StoreId store = sweep.body->roots[writing.root].store;
    const std::string partial =
        in_step(graph, sweep, store, step, parameters(Parameter::Kind::first_cell, index_of(store)));
    total_ = fmt::format("(u64*){} + {}", parameters(Parameter::Kind::totals), words);
    if (kernel->sites) {
      const Index bytes = kernel->reduction.partial_bytes();
      bundle_bytes = std::max(bundle_bytes, bytes);
      clearing += fmt::format(for_each_word, bytes) + fmt::format("({})[i] = 0;\n", partial);
    } else if (is_floating_sum(*kernel)) {
      add_sum(kernel->reduction, writing.level, partial);
    } else {
      add_plain_total(kernel->reduction, writing.level, partial);
    }
  }
  if (sums_ == 0) return;
  opening +=
      fmt::format("for (u32 i = threadIdx.x; i < {}; i += blockDim.x) shared[i] = 0;\n__syncthreads();\n",
                  sums_ * sum_words);
  closing += "__syncthreads();\n" + passing_;
}

void TotalsText::add_sum(const Reduction& reduction, LevelId level, const std::string& partial) {
  const std::string own = fmt::format("total{}, shared + {}", index_of(level), sums_ * sum_words);
  opening += fmt::format("Sum total{} = {{-0.0, 0.0}};\n", index_of(level));
  calls_[level] = fmt::format("add_term({}, ", own);
  closing += fmt::format("gather_sum({});\n", own);
  passing_ += fmt::format("pass_on_sum({}, shared + {});\n", total_, sums_++ * sum_words);
  clearing += fmt::format(for_each_word, sum_words) + fmt::format("({})[i] = 0;\n", total_);
  const std::size_t size = reduction.type.size;
  saving += fmt::format("if (blockIdx.x == {}) ", count++);
  saving += reduction.exact ? fmt::format("save_sum((u32*)({}), {}, {}, {});\n", partial, total_,
                                          exact_sum_digits(size), size == sizeof(float) ? 1074 - 149 : 0)
                            : fmt::format("*({}*)({}) = rounded({}, {});\n", cuda_type(reduction.type),
                                          partial, total_, size);
  words += sum_words;
}

void TotalsText::add_plain_total(const Reduction& reduction, LevelId level, const std::string& partial) {
  const std::string type = cuda_type(reduction.type);
  const std::string identity = identity_of(reduction);
  const int number = index_of(level);
  opening += fmt::format("{0} total{1} = {2};\nconst auto combine{1} = {3};\n", type, number, identity,
                         operator_text(reduction.code, reduction.type));
  calls_[level] = fmt::format("total{0} = combine{0}(total{0}, ", number);
  closing += fmt::format("pass_on({0}, total{1}, {2}, combine{1});\n", total_, number,
                         reduction.code == Operator::add);
  clearing += fmt::format(for_each_word, 1) + fmt::format("*({}) = word_of({});\n", total_, identity);
  saving += fmt::format("if (blockIdx.x == {0}) *({1}*)({2}) = cell_of<{1}>(*({3}));\n", count++, type,
                        partial, total_);
  ++words;
}

std::string TotalsText::taking(LevelId level, const std::string& cell) const {
  return calls_.at(level) + cell + ");\n";
}

}  // namespace selvage::detail::codegen
