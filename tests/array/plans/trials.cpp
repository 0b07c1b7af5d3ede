#include "array/plans/trials.hpp"

#include <cstdio>
#include <cstdlib>
#include <set>
#include <thread>

#include "array/plans/cache_size.hpp"
#include "array/plans/rule_names.hpp"
#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "exchange/collective.hpp"
#include "runtime/survey.hpp"
#include "support/fiber_gpu.hpp"

namespace selvage::test {
namespace {

/// Whether any rank failed. One that threw alone may have left the others waiting for its messages, so after
/// a while it ends the job.
bool any_failed(bool failed) {
  int any = failed ? 1 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  const double deadline = MPI_Wtime() + 20;
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    if (failed && MPI_Wtime() > deadline) MPI_Abort(MPI_COMM_WORLD, 1);
    std::this_thread::yield();
  }
  return any != 0;
}

std::string text_of(const CompileOptions& options) {
  std::ostringstream text;
  text << "{.optimize = " << std::boolalpha << options.optimize
       << ", .disable = " << testing::PrintToString(options.disable)
       << ", .steps_per_exchange = " << options.steps_per_exchange
       << (options.kernels == Kernels::generated ? ", .kernels = generated}" : "}");
  return text.str();
}

bool sends_more(const Traffic& sent, const Traffic& plain) {
  return sent.bytes > plain.bytes || sent.exchanges > plain.exchanges ||
         (sent.messages > plain.messages && sent.exchanges == plain.exchanges);
}

bool uses_fibers() { return !detail::environment("SELVAGE_TEST_FIBERS").empty(); }

/// Makes the GPU and its tiles so small that the programs' arrays take the paths of large ones.
void shrink(FiberGpu& gpu, Index seed) {
  Random random(seed + 1000);
  gpu.limits.multiprocessors = random.between(1, 3);
  gpu.limits.block_threads = random.one_in(4) ? 1024 : 128;
  detail::thresholds.block_extent = random.between(2, 7);
  detail::thresholds.few_tiles = random.one_in(3) ? 64 : 1;
  detail::thresholds.replayed_pairs = 1;
  if (!random.one_in(3)) detail::thresholds.streamed_shard_cells = 1;
}

/// One program, with all its plans. They take turns on the same arrays.
class Contest {
 public:
  Contest(MPI_Comm comm, Index seed)
      : generates_(detail::survey_machine(*detail::context_of("test", comm)).is_device
                       ? detail::codegen::open_cuda_device != nullptr && (uses_fibers() || seed % 3 == 0)
                       : seed % 3 == 0),
        random_(seed),
        twins_(comm, random_) {}

  /// Collective. Whether all ranks passed.
  bool passes(const Trial& trial) {
    const Index order = random_.one_in(3) ? 0 : Index{64} << random_.between(0, 7);
    const Index bytes = order + random_.between(0, order);
    SCOPED_TRACE(testing::Message() << "SELVAGE_CACHE_BYTES "
                                    << (bytes > 0 ? std::to_string(bytes) : "as it was"));
    const CacheSize cache(bytes);
    options_ = trial.options(random_);
    options_.insert(options_.begin(), {.optimize = false, .steps_per_exchange = 1});
    if (!attempt(0, "recording", [&] { trial.record(twins_); })) return false;
    if (generates_) options_[random_.between(1, std::ssize(options_) - 1)].kernels = Kernels::generated;
    plans_.resize(options_.size());
    for (std::size_t p = 0; p < plans_.size(); ++p) {
      if (!attempt(p, "compile", [&] { plans_[p] = twins_.program.compile(options_[p]); })) return false;
    }
    const Index longest = random_.between(trial.longest_run / 2, trial.longest_run);
    const std::vector<Ints> rounds = {{1}, {longest}, {0}, {random_.between(2, 3), random_.between(1, 2)}};
    return std::ranges::all_of(random_.permutation(std::ssize(rounds)),
                               [&](Index r) { return agree_on(rounds[r]); });
  }

  void count_rules(TrialCounts& counts) const {
    std::set<std::string> fired;
    for (const Plan& plan : plans_) {
      const std::string text = plan.explain();
      for (const detail::RuleInfo& rule : detail::rule_table) {
        if (times_fired(text, rule.name) > 0) fired.insert(rule.name);
      }
    }
    for (const std::string& rule : fired) ++counts.firing[rule];
  }

 private:
  /// Edits some arrays and parameters, and then makes those runs one after the other.
  bool agree_on(const Ints& runs) {
    for (const TwinProgram::Variable& variable : twins_.variables) {
      if (random_.one_in(3)) variable.edit();
      variable.remember();
    }
    const std::string what = "runs of " + testing::PrintToString(runs) + " from step " +
                             std::to_string(twins_.interpreter.steps());
    for (const Index steps : runs) twins_.interpreter.run(steps);
    for (std::size_t p = 0; p < plans_.size(); ++p) {
      if (!attempt(p, what, [&] { check_plan(p, runs); })) return false;
    }
    return true;
  }

  void check_plan(std::size_t p, const Ints& runs) {
    for (const TwinProgram::Variable& variable : twins_.variables) variable.load();
    Traffic predicted;
    for (const Index steps : runs) predicted = predicted + plans_[p].traffic(steps);
    const Traffic before = traffic(twins_.comm);
    const Traffic total = total_traffic(twins_.comm, [&] {
      for (const Index steps : runs) plans_[p].run(steps);
    });
    const Traffic sent = traffic(twins_.comm) - before;

    for (std::size_t v = 0; v < twins_.variables.size(); ++v) {
      const std::string wrong = twins_.variables[v].mismatch();
      if (!wrong.empty()) faults_ << "variable " << v << ": " << wrong << "\n";
    }
    if (plans_[p].steps() != twins_.interpreter.steps())
      faults_ << "steps() is " << plans_[p].steps() << "\n";
    if (sent != predicted) faults_ << "it sent " << sent << ", but predicted " << predicted << "\n";
    if (p == 0) plain_ = total;
    if (rank_in() == 0 && options_[p].steps_per_exchange == 1 && sends_more(total, plain_)) {
      faults_ << "all ranks sent " << total << ", but unoptimised only " << plain_ << "\n";
    }
  }

  bool attempt(std::size_t p, const std::string& what, const std::function<void()>& body) {
    try {
      body();
    } catch (const std::exception& error) {
      faults_ << "it threw: " << error.what() << "\n";
    }
    const bool failed = !faults_.str().empty();
    if (failed) {
      const bool compiled = what != "recording" && what != "compile";
      ADD_FAILURE() << what << " with " << text_of(options_[p]) << " on " << size_of() << " ranks:\n"
                    << faults_.str() << (compiled ? plans_[p].explain() : twins_.program.graphviz());
      std::fflush(stdout);
    }
    return !any_failed(failed);
  }

  bool generates_;
  Random random_;
  TwinProgram twins_;
  std::vector<CompileOptions> options_;
  std::vector<Plan> plans_;
  Traffic plain_;
  std::ostringstream faults_;
};

struct Seeds {
  Index first = 0;
  Index past = 0;
  bool chosen = false;
};

Seeds seeds_to_run(Index usual) {
  const char* given = std::getenv("SELVAGE_TEST_SEEDS");
  if (given == nullptr || *given == '\0') return {0, std::max(cases(usual * 2 / std::max(size_of(), 2)), 4)};
  char* rest = nullptr;
  const Index first = std::strtoll(given, &rest, 10);
  return {first, *rest == ':' ? std::strtoll(rest + 1, nullptr, 10) : first + 1, true};
}

struct TrialPath {
  const char* name;
  Ints remainders;  ///< of its seeds, divided by 8
  void (*change)(detail::Settings&);
};

}  // namespace

TrialCounts run_trials(Index seeds, const Trial& trial) {
  using detail::Settings;
  std::vector<TrialPath> paths = {
      {"usual settings", {0, 1, 2, 4, 5}, [](Settings&) {}},
      {"device kernels and staging", {3}, [](Settings& settings) { settings.stage_all = true; }},
      {test::paths().back().first, {7}, test::paths().back().second},
      {"two ranks a node", {6}, [](Settings& settings) { settings.ranks_per_node = 2; }}};
  if (uses_fibers())
    paths = {{paths[1].name, {0, 2, 3, 4, 6, 7}, paths[1].change}, {paths[2].name, {1, 5}, paths[2].change}};
  const Seeds range = seeds_to_run(seeds);
  TrialCounts counts;
  int failures = 0;
  std::map<std::string, Index> launching;
  for (const TrialPath& path : paths) {
    with_settings(path.change, [&](MPI_Comm comm) {
      for (Index seed = range.first; seed < range.past && failures < 3; ++seed) {
        if (std::ranges::count(path.remainders, seed % 8) == 0) continue;
        const std::string name = "SELVAGE_TEST_SEEDS=" + std::to_string(seed) + ", " + path.name;
        if (range.chosen && rank_in() == 0) std::fprintf(stderr, "%s\n", name.c_str());
        SCOPED_TRACE(name);
        const RandomThresholds drawn(seed);
        std::optional<FiberGpu> gpu;
        if (uses_fibers()) shrink(gpu.emplace(seed), seed);
        Contest contest(comm, seed);
        if (contest.passes(trial)) {
          ++counts.programs;
          contest.count_rules(counts);
        } else {
          ++failures;
        }
        for (const auto& [kind, count] : gpu ? gpu->launches : decltype(gpu->launches)()) ++launching[kind];
      }
    });
  }
  if (uses_fibers() && !range.chosen) {
    EXPECT_GE(launching["rim"], counts.programs / 3);
    EXPECT_GE(launching["interior"], counts.programs / 12);
  }
  return counts;
}

std::vector<std::string> random_rules(Random& random, Index one_in) {
  static const std::vector<std::string> known = known_rules();
  std::vector<std::string> names;
  for (const std::string& name : known) {
    if (random.one_in(one_in)) names.push_back(name);
  }
  return names;
}

}  // namespace selvage::test
