#include <gtest/gtest.h>

#include <bit>
#include <functional>

#include "chain_oracle.hpp"
#include "generated_chains.hpp"
#include "kernels/copy/combine.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"
#include "kernels/device/vector_width.hpp"
#include "kernels/interpreter/host_chain.hpp"
#include "kernels/interpreter/interpreter.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/thresholds.hpp"

namespace selvage::test {
namespace {

using namespace detail;

constexpr CellType truth{1, Kind::boolean};
constexpr CellType float64{8, Kind::floating};
constexpr CellType every_type[] = {truth,
                                   float64,
                                   {4, Kind::floating},
                                   {8, Kind::complex},
                                   {16, Kind::complex},
                                   {1, Kind::signed_integer},
                                   {2, Kind::signed_integer},
                                   {4, Kind::signed_integer},
                                   {8, Kind::signed_integer},
                                   {1, Kind::unsigned_integer},
                                   {2, Kind::unsigned_integer},
                                   {4, Kind::unsigned_integer},
                                   {8, Kind::unsigned_integer}};

/// As the concepts in arithmetic.hpp have it.
bool takes(Operator code, CellType type) {
  using enum Operator;
  const bool is_bool = type.kind == Kind::boolean;
  if (code == equal || code == not_equal || code == select || code == cast) return true;
  if (code <= divide || code == negate) return !is_bool;
  if (code == remainder || code == shift_left || code == shift_right) return !is_bool && !type.rounds();
  if (code == bit_and || code == bit_or || code == bit_xor) return !type.rounds();
  if (code == abs) return !is_bool && type.kind != Kind::complex;
  if (code == minimum || code == maximum || code == less || code == less_equal)
    return type.kind != Kind::complex;
  return type.kind == Kind::floating;
}

/// One in `rarity` is at an edge of its type.
AnyCell random_cell(Random& random, CellType type, Index rarity) {
  const auto number = [&] {
    constexpr double edges[] = {0,      1,      0.5,   2.5,    128,   255.5,    0x1p31, 0x1p32,
                                0x1p63, 0x1p64, 1e-42, 1e-310, 1e308, INFINITY, NAN};
    if (!random.one_in(rarity)) return static_cast<double>(random.between(-3000, 3000)) / 997;
    return edges[random.between(0, std::ssize(edges) - 1)] * (random.one_in(2) ? 1 : -1);
  };
  AnyCell cell{type};
  if (type.rounds()) return AnyCell{type, 0, number(), number()}.fitted();
  if (type.kind == Kind::boolean) return {type, random.between(0, 1)};
  // These are counts on either side of every width.
  if (random.one_in(4))
    return AnyCell{type, random.between(-1, 8 * static_cast<Index>(type.size) + 1)}.fitted();
  cell.whole = random.one_in(rarity) ? random.between(0, 1) * cell.modulus() / 2 + random.between(-2, 2)
                                     : Wide{random.between(0, Index{1} << 62)} * 7 >> random.between(0, 62);
  return cell.fitted();
}

/// Planes of rows with gaps between them, one stream for each argument and one for the result.
class ChainBlock {
 public:
  ChainBlock(const Chain& chain, Random& random, const Ints& shape, Index rarity)
      : chain_(chain), shape_(shape) {
    for (const auto& [type, is_scalar] : chain.arguments) add_stream(type, random);
    add_stream(chain.instructions.back().type, random);
    std::vector<AnyCell> terms(chain.arguments.size() + chain.instructions.size());
    for (const Ints& index : indices_of(shape)) {
      std::size_t term = 0;
      for (const auto& [type, is_scalar] : chain.arguments) {
        if (!is_scalar || expected_.empty()) {
          terms[term] = random_cell(random, type, rarity);
          terms[term].write(memory_.data() + position(term, index));
        }
        ++term;
      }
      for (const auto& [code, type, operands, addends] : chain.instructions) {
        const auto operand = [&](int i) { return terms[operands[operands[i] < 0 ? 0 : i]]; };
        terms[term++] = result_of(code, type, operand(0), operand(1), operand(2));
      }
      expected_.push_back(terms.back());
    }
  }

  /// With a `batch`, also as generated code once that is run. Every other length of row also prefetches.
  void expect_on_every_path(GeneratedChains* batch = nullptr) const {
    if (batch != nullptr) {
      batch->add(chain_, [*this](codegen::KernelFunction function) {
        std::vector<std::byte> memory = memory_;
        const std::byte* const run = memory.data();
        const Prefetch prefetch = {&run, static_cast<int>(shape_[2] % 2), 0, 0, 24};
        with_block(memory.data(), [&](const Block& block) {
          function(block.streams, block.first, block.past, block.rows, block.cells, &prefetch);
        });
        expect_result(memory);
      });
    }
    for (int bytes = 16; bytes <= std::min(widest_vector_bytes(), 32); bytes *= 2) {
      SCOPED_TRACE(testing::Message() << "vectors of " << bytes);
      std::vector<std::byte> memory = memory_;
      with_block(memory.data(), [&](const Block& block) { chaining::HostChain(chain_, bytes).run(block); });
      expect_result(memory);
    }
    SCOPED_TRACE("launched");
    const Queue queue;
    std::vector<std::byte> memory = memory_;
    DeviceBuffer device;
    device.reserve(memory.size());
    queue.upload(device.data(), memory.data(), memory.size());
    with_block(device.data(), [&](const Block& block) { make_chain_kernel(chain_)->launch(block, nullptr); });
    queue.download(memory.data(), device.data(), memory.size());
    queue.fence();
    expect_result(memory);
  }

 private:
  static constexpr Index first_plane = 2;
  static constexpr std::byte untouched{0xA5};

  void add_stream(CellType type, Random& random) {
    const auto size = static_cast<Index>(type.size);
    const Index row = (shape_[2] + random.between(0, 3)) * size;
    streams_.push_back({.offset = random.between(0, 3) * size,
                        .row_stride = row,
                        .strides = {shape_[1] * row + size, row, size}});
    starts_.push_back(std::ssize(memory_));
    memory_.resize(memory_.size() + (shape_[0] * streams_.back().strides[0] + 79) / 16 * 16, untouched);
  }

  [[nodiscard]] Index position(std::size_t s, const Ints& index) const {
    const Stream& stream = streams_[s];
    return starts_[s] + stream.offset + index[0] * stream.strides[0] + index[1] * stream.strides[1] +
           index[2] * stream.strides[2];
  }

  void with_block(std::byte* memory, const std::function<void(const Block&)>& body) const {
    std::vector<Stream> streams = streams_;
    std::vector<std::vector<std::byte*>> planes(streams.size(), std::vector<std::byte*>(first_plane));
    for (std::size_t s = 0; s < streams.size(); ++s) {
      for (Index p = 0; p < shape_[0]; ++p)
        planes[s].push_back(memory + starts_[s] + p * streams[s].strides[0]);
      streams[s].planes = planes[s].data();
    }
    body({first_plane, first_plane + shape_[0], shape_[1], shape_[2], {}, streams.data()});
  }

  void expect_result(std::vector<std::byte>& memory) const {
    auto expected = expected_.begin();
    for (const Ints& index : indices_of(shape_)) {
      std::byte* cell = memory.data() + position(chain_.arguments.size(), index);
      ASSERT_TRUE(expected->is_at(cell))
          << testing::PrintToString(index) << " of " << testing::PrintToString(shape_);
      std::fill_n(cell, expected++->type.size, untouched);
    }
    EXPECT_TRUE(memory == memory_) << "a byte outside the result has changed";
  }

  Chain chain_;
  Ints shape_;
  std::vector<Stream> streams_;
  Ints starts_;
  std::vector<std::byte> memory_;
  std::vector<AnyCell> expected_;
};

/// Grows a chain from its result down, so that every term is used.
class RandomChain {
 public:
  RandomChain(Random& random, CellType result, Index size, bool is_mixed)
      : random_(random), is_mixed_(is_mixed) {
    instruction(result, size);
    for (Chain::Instruction& made : chain.instructions) {
      for (int& term : made.terms)
        term = term < later ? term : term - later + static_cast<int>(chain.arguments.size());
    }
  }

  Chain chain;

 private:
  /// Instructions are numbered from here until all arguments are known.
  static constexpr int later = 1000;

  int term(CellType type, Index size) {
    if (size > 0) return instruction(type, size);
    std::vector<int>& known = known_[type.size][static_cast<int>(type.kind)];
    const bool is_full = chain.arguments.size() + std::size(every_type) >= Chain::max_arguments;
    if (!known.empty() && (is_full || random_.one_in(3)))
      return known[random_.between(0, std::ssize(known) - 1)];
    chain.arguments.push_back({type, random_.one_in(3)});
    return known.emplace_back(chain.arguments.size() - 1);
  }

  int instruction(CellType type, Index size) {
    using enum Operator;
    constexpr Operator usual[] = {add,    add,  subtract, subtract, multiply, multiply, divide,    negate,
                                  select, cast, cast,     minimum,  maximum,  less,     not_equal, abs};
    Operator code = add;
    do {
      code = usual[random_.between(0, is_mixed_ ? 15 : 7)];
    } while (!takes(code, type) || ((code == less || code == not_equal) && type != truth));
    CellType operand = type;
    if (code == cast || code == less || code == not_equal) {
      do {
        operand = every_type[random_.between(0, std::ssize(every_type) - 1)];
      } while (operand.kind == Kind::complex && type.kind != Kind::complex && code != not_equal);
    }
    Chain::Instruction made{code, type};
    const int count = code == select ? 3 : code < negate ? 2 : 1;
    Index left = size - 1;
    for (int i = 0; i < count; ++i) {
      const Index share = i == count - 1 ? left : random_.between(0, left);
      made.terms[i] = term(code == select && i == 0 ? truth : operand, share);
      left -= share;
    }
    chain.instructions.push_back(made);
    return known_[type.size][static_cast<int>(type.kind)].emplace_back(later + chain.instructions.size() - 1);
  }

  Random& random_;
  bool is_mixed_;
  std::vector<int> known_[17][6];
};

Ints random_block_shape(Random& random) {
  if (random.one_in(8)) return {random.between(1, 2), 1, random.between(250, 1100)};
  return {random.between(1, 10), random.one_in(2) ? 1 : random.between(1, 10),
          random.between(1, random.one_in(3) ? 140 : 20)};
}

/// The same result for a chain of one operator, by way of a sine that decides nothing. A device has another
/// kernel for chains with such functions.
Chain with_idle_sine(Chain chain) {
  const auto angle = static_cast<int>(chain.arguments.size());
  const int result = angle + 1;
  chain.arguments.push_back({float64});
  chain.instructions.push_back({Operator::sin, float64, {angle, -1, -1}});
  chain.instructions.push_back({Operator::less, truth, {result + 1, angle, -1}});
  chain.instructions.push_back({Operator::select, chain.instructions[0].type, {result + 2, result, result}});
  return chain;
}

TEST(Chain, EachOperatorHasItsMeaningForEachType) {
  GeneratedChains batch;
  Random random(1);
  for (int number = 0; number <= static_cast<int>(Operator::select); ++number) {
    const auto code = static_cast<Operator>(number);
    for (const CellType operand : every_type) {
      for (const CellType result : every_type) {
        const bool compares = code >= Operator::equal && code <= Operator::less_equal;
        const bool fits = code == Operator::cast
                              ? operand.kind != Kind::complex || result.kind == Kind::complex
                              : result == (compares ? truth : operand);
        if (!takes(code, operand) || !fits) continue;
        SCOPED_TRACE(testing::Message()
                     << "operator " << number << ", " << to_string(operand) << " to " << to_string(result));
        Chain chain{{{operand}}, {{code, result, {0, -1, -1}}}};
        if (code < Operator::negate) chain = {{{operand}, {operand}}, {{code, result, {0, 1, -1}}}};
        if (code == Operator::select) chain = {{{truth}, {operand}, {operand}}, {{code, result, {0, 1, 2}}}};
        ChainBlock(chain, random, {1, 2, 333}, code == Operator::cast ? 2 : random.between(1, 2))
            .expect_on_every_path(&batch);
        ChainBlock(with_idle_sine(chain), random, {1, 2, 19}, 4).expect_on_every_path();
      }
    }
  }
  batch.run();
}

TEST(Chain, FloatingArithmeticIsRoundedAsWritten) {
  GeneratedChains batch;
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    const RandomThresholds drawn(seed);
    Random random(seed);
    const Index size = seed % 40 == 0 ? Chain::max_instructions : random.between(1, 14);
    const Chain chain = RandomChain(random, every_type[1 + seed % 3 % 2], size, false).chain;
    ChainBlock(chain, random, random_block_shape(random), 200)
        .expect_on_every_path(seed < 20 ? &batch : nullptr);
  }
  batch.run();
}

TEST(Chain, TypesAndOperatorsMix) {
  GeneratedChains batch;
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    const RandomThresholds drawn(seed);
    Random random(seed);
    const Index size = seed % 20 == 0 ? Chain::max_instructions : random.between(1, 14);
    const Chain chain = RandomChain(random, every_type[seed % std::size(every_type)], size, true).chain;
    ChainBlock(chain, random, random_block_shape(random), 30)
        .expect_on_every_path(seed < 40 ? &batch : nullptr);
  }
  batch.run();
}

TEST(Chain, TakesRowsOfEveryLength) {
  GeneratedChains batch;
  Random random(1);
  for (const CellType type : {every_type[1], every_type[2]}) {
    const Chain chain{{{type}, {type, true}, {type}},
                      {{Operator::multiply, type, {1, 2, -1}}, {Operator::subtract, type, {0, 3, -1}}}};
    for (Index cells = 0; cells < 280; ++cells)
      ChainBlock(chain, random, {1 + cells % 2 * 2, 1, cells}, 200).expect_on_every_path(&batch);
  }
  batch.run();
}

TEST(Chain, AnEmptyBlockWritesNothing) {
  GeneratedChains batch;
  Random random(1);
  const Chain chain = {{{float64}, {float64, true}}, {{Operator::add, float64, {0, 1, -1}}}};
  for (const Ints& shape : {Ints{0, 2, 3}, Ints{2, 0, 3}, Ints{2, 3, 0}})
    ChainBlock(chain, random, shape, 200).expect_on_every_path(&batch);
  batch.run();
}

TEST(Chain, TheMostTermsMayAllBeNeededAtOnce) {
  constexpr CellType widest{16, Kind::complex};
  Chain chain{std::vector<Chain::Argument>(Chain::max_arguments, {widest, true}), {}};
  chain.arguments[0].is_scalar = false;
  const auto add = [&](int a, int b) {
    chain.instructions.push_back({Operator::add, widest, {a, b, -1}});
    return Chain::max_arguments + static_cast<int>(chain.instructions.size()) - 1;
  };
  int last = 0;
  for (int i = 0; i < Chain::max_instructions / 2; ++i) last = add(last, i % Chain::max_arguments);
  for (int i = 0; i < Chain::max_instructions / 2; ++i) last = add(last, Chain::max_arguments + i);
  Random random(1);
  ChainBlock(chain, random, {3, 2, 37}, 2000).expect_on_every_path();
}

TEST(Chain, AnExtremeIsTheFirstNaNWithItsPayload) {
  const double cases[] = {std::bit_cast<double>(0x7FF8000000000123U),
                          std::bit_cast<double>(0xFFF8000000000456U), 0.0, -0.0, 1.0};
  for (const Operator code : {Operator::minimum, Operator::maximum}) {
    const auto kernel = make_chain_kernel({{{float64}, {float64}}, {{code, float64, {0, 1, -1}}}});
    double cells[3][25];
    for (int i = 0; i < 25; ++i) {
      cells[0][i] = cases[i / 5];
      cells[1][i] = cases[i % 5];
    }
    auto* const plane = reinterpret_cast<std::byte*>(cells);
    const Stream streams[] = {{&plane, 0}, {&plane, sizeof(cells[0])}, {&plane, 2 * sizeof(cells[0])}};
    kernel->run({0, 1, 1, 25, {}, streams});
    for (int i = 0; i < 25; ++i) {
      EXPECT_EQ(std::bit_cast<std::uint64_t>(cells[2][i]),
                std::bit_cast<std::uint64_t>(extreme(cells[0][i], cells[1][i], code == Operator::minimum)));
    }
  }
}

TEST(Chain, RefusesAnOperatorThatDoesNotTakeItsType) {
  const Chain chain{{{float64}}, {{Operator::remainder, float64, {0, 0, -1}}}};
  EXPECT_THROW(static_cast<void>(make_chain_kernel(chain)), Error);
  const Chain opaque{{{CellType{3}}}, {{Operator::negate, CellType{3}, {0, -1, -1}}}};
  EXPECT_THROW(static_cast<void>(make_chain_kernel(opaque)), Error);
}

}  // namespace
}  // namespace selvage::test
