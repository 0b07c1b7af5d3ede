#pragma once

#include <memory>
#include <selvage/geometry/indices.hpp>
#include <selvage/transport/traffic.hpp>
#include <string>

namespace selvage {

namespace detail {

class AnyArray;
struct PlanState;

/// Defined with Kokkos's spaces, so that this header needs none of Kokkos.
template <class Space>
struct Instance;

}  // namespace detail

template <class T>
class Array;

/// How `Plan::run_until` goes.
struct UntilOptions {
  Index every = 1;          ///< the steps between two looks
  Index at_most = 1000000;  ///< it stops after so many steps, done or not
};

/// A compiled program. It is a shared handle, and keeps the program's arrays alive.
class Plan {
 public:
  /// A handle to no plan, to be assigned later.
  Plan() = default;

  explicit Plan(std::shared_ptr<detail::PlanState> state) : state_(std::move(state)) {}

  /// Collective. Runs that many steps, with the bits of as many calls of `run()`. It reads the inputs afresh.
  /// Outputs that are not state are those of the last step.
  void run(Index steps = 1) const { run_on(nullptr, steps); }

  /// The same, ordered on an instance of `ExecutionSpace`.
  template <class Space>
    requires std::same_as<Space, typename Space::execution_space>
  void run(const Space& space, Index steps = 1) const {
    run_on(detail::Instance<Space>::of(space), steps);
  }

  /// Collective. Runs `every` steps at a time until `done` is true after them, and returns how many it ran.
  /// `done` is an output of the program with no axes. Hoisted work is done once.
  template <std::same_as<bool> T>
  Index run_until(const Array<T>& done, const UntilOptions& options = {}) const {
    return run_until_done(done, options);
  }

  /// What this rank sends in `run(steps)`. Not collective.
  [[nodiscard]] Traffic traffic(Index steps = 1) const;

  /// The number of steps run so far, which is what `Program::step` gives in the next one.
  [[nodiscard]] Index steps() const;

  /// Goes on counting from there, as after a restart. Every rank must give the same number.
  void set_steps(Index steps) const;

  /// The program before and after planning, the rules that fired, and what is hoisted, exchanged and fused,
  /// with this rank's bytes. Not collective.
  [[nodiscard]] std::string explain() const;

  /// The C text of the generated kernels. It is empty if there are none.
  [[nodiscard]] std::string source() const;

  /// The planned program, in Graphviz's DOT language.
  [[nodiscard]] std::string graphviz() const;

 private:
  [[nodiscard]] detail::PlanState& state() const;
  void run_on(const void* instance, Index steps) const;
  Index run_until_done(const detail::AnyArray& done, const UntilOptions& options) const;

  std::shared_ptr<detail::PlanState> state_;
};

}  // namespace selvage
