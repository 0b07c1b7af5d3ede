#include "kernels/interpreter/chain_passes.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace selvage::detail::chaining {

namespace {

class PassBuilder {
 public:
  PassBuilder(const Chain& chain, int vector_bytes)
      : chain_(chain),
        vector_bytes_(vector_bytes),
        arguments_(static_cast<int>(chain.arguments.size())),
        result_(arguments_ + static_cast<int>(chain.instructions.size()) - 1) {
    for (int term = 0; term < arguments_; ++term) terms_[term].is_scalar = chain.arguments[term].is_scalar;
    for (int term = arguments_; term <= result_; ++term) {
      bool is_scalar = term != result_;
      for (const int operand : instruction(term).terms) {
        if (operand < 0) continue;
        ++terms_[operand].uses;
        is_scalar = is_scalar && terms_[operand].is_scalar;
      }
      terms_[term].is_scalar = is_scalar;
      if (is_scalar) passes_.of_scalars.push_back(loop_pass(term));
    }
  }

  Passes build() && {
    as_rows(result_);
    place_stored();
    return std::move(passes_);
  }

 private:
  using Code = AccumulatorStep::Code;

  struct Term {
    bool is_scalar = false;
    bool has_rows = false;
    int uses = 0;
    int last_reader = 0;  ///< the term of the last pass that reads its rows
  };

  [[nodiscard]] const Chain::Instruction& instruction(int term) const {
    return chain_.instructions[term - arguments_];
  }

  [[nodiscard]] Index size_of_term(int term) const {
    return static_cast<Index>(type_of_term(chain_, term).size);
  }

  [[nodiscard]] bool is_arithmetic(int term) const {
    if (term < arguments_ || terms_[term].is_scalar) return false;
    const auto& [code, type, operands] = instruction(term);
    return type.kind == CellType::Kind::floating && (code <= Operator::divide || code == Operator::negate);
  }

  /// Whether its one reader can take it straight from the accumulator.
  [[nodiscard]] bool is_passing(int term) const { return is_arithmetic(term) && terms_[term].uses == 1; }

  /// Whether one step can both work it out and add it.
  [[nodiscard]] bool is_plain_product(int term) const {
    if (!is_passing(term)) return false;
    const auto& [code, type, operands] = instruction(term);
    return code == Operator::multiply && !is_passing(operands[0]) && !is_passing(operands[1]);
  }

  [[nodiscard]] Pass loop_pass(int term) const {
    Pass pass{.term = term,
              .loop = operation_loop(operation_number(chain_, instruction(term)), vector_bytes_)};
    const std::array<int, 3>& operands = instruction(term).terms;
    for (int i = 0; i < 3; ++i) pass.operands[i] = operands[operands[i] < 0 ? 0 : i];
    return pass;
  }

  /// Adds the passes that it takes to have a term in memory.
  void as_rows(int term) {
    if (std::exchange(terms_[term].has_rows, true)) return;
    if (terms_[term].is_scalar) {
      passes_.repeated.push_back({term, size_of_term(term), new_place(size_of_term(term))});
      return;
    }
    if (term < arguments_) return;
    Pass pass = loop_pass(term);
    std::vector<int> reads(pass.operands.begin(), pass.operands.end());
    if (is_arithmetic(term)) {
      reads.clear();
      pass.accumulator = &Accumulator::of(size_of_term(term), vector_bytes_);
      accumulate(term, pass.program, reads);
      pass.program.push_back({Code::store, static_cast<std::uint8_t>(term)});
    }
    for (const int read : reads) as_rows(read);
    for (const int read : reads) terms_[read].last_reader = term;
    pass.is_flat = term != result_ && std::ranges::all_of(reads, [&](int read) {
                     return read >= arguments_ || terms_[read].is_scalar;
                   });
    passes_.of_rows.push_back(std::move(pass));
  }

  /// Adds the steps that leave an arithmetic term in the accumulator, and lists the rows that they read.
  void accumulate(int term, std::vector<AccumulatorStep>& program, std::vector<int>& reads) const {
    const auto& [code, type, operands] = instruction(term);
    const bool adds = code == Operator::add || code == Operator::subtract;
    const bool swapped = code != Operator::negate && keeps_second(operands[0], operands[1], adds);
    const int kept = operands[swapped ? 1 : 0];
    if (is_passing(kept)) {
      accumulate(kept, program, reads);
    } else {
      program.push_back({Code::load, static_cast<std::uint8_t>(reads.emplace_back(kept))});
    }
    if (code == Operator::negate) return program.push_back({Code::negate});

    int a = operands[swapped ? 0 : 1];
    int b = 0;
    Code family = terms_[a].is_scalar ? Code::add_scalar : Code::add;
    if (adds && is_plain_product(a)) {
      b = instruction(a).terms[1];
      a = instruction(a).terms[0];
      if (terms_[b].is_scalar) std::swap(a, b);
      family = terms_[a].is_scalar ? Code::add_scaled : Code::add_product;
      reads.push_back(b);
    }
    if (!terms_[a].is_scalar) reads.push_back(a);
    const int step = static_cast<int>(family) + static_cast<int>(step_for(code, swapped));
    program.push_back({static_cast<Code>(step), static_cast<std::uint8_t>(a), static_cast<std::uint8_t>(b)});
  }

  /// Whether the second of two operands gains more than the first from being the one in the accumulator.
  [[nodiscard]] bool keeps_second(int first, int second, bool adds) const {
    const auto gain = [&](int term) {
      if (terms_[term].is_scalar) return 0;
      return is_passing(term) && !(adds && is_plain_product(term)) ? 2 : 1;
    };
    return gain(second) > gain(first);
  }

  /// Every family of steps is in the order of these.
  static Code step_for(Operator code, bool swapped) {
    if (code == Operator::subtract) return swapped ? Code::subtract_from : Code::subtract;
    if (code == Operator::divide) return swapped ? Code::divide_into : Code::divide;
    return code == Operator::add ? Code::add : Code::multiply;
  }

  Index new_place(Index size) {
    return std::exchange(passes_.scratch_per_cell, passes_.scratch_per_cell + size);
  }

  /// A place is used again after the last pass that reads it. The last pass of all gives the result.
  void place_stored() {
    std::vector<Temporary> vacant;
    for (const Pass& pass : std::span(passes_.of_rows).first(passes_.of_rows.size() - 1)) {
      const Index size = size_of_term(pass.term);
      const auto fitting = std::ranges::find(vacant, size, &Temporary::size);
      passes_.stored.push_back(
          {pass.term, size, fitting != vacant.end() ? fitting->offset : new_place(size)});
      if (fitting != vacant.end()) vacant.erase(fitting);
      for (const Temporary& temporary : passes_.stored) {
        if (terms_[temporary.term].last_reader == pass.term) vacant.push_back(temporary);
      }
    }
  }

  const Chain& chain_;
  int vector_bytes_;
  int arguments_;
  int result_;
  std::array<Term, max_terms> terms_ = {};
  Passes passes_;
};

}  // namespace

Passes passes_of(const Chain& chain, int vector_bytes) { return PassBuilder(chain, vector_bytes).build(); }

}  // namespace selvage::detail::chaining
