// Sound in a cube: p_tt / c^2 - laplacian(p) = a Ricker wavelet at each source. It is of 8th order in space,
// with leapfrog steps, and a convolutional PML absorbs what reaches the six faces.
//
// The axes are z, y and x. Differences are in units of a cell.
#pragma once

#include <cmath>
#include <numbers>
#include <selvage/selvage.hpp>
#include <string>
#include <utility>
#include <vector>

namespace wave {

namespace sv = selvage;
using sv::Index;
using Value = sv::Value<double>;

/// The cells that a difference reads to each side.
inline constexpr Index reach = 4;

struct Model {
  Index size = 0;
  Index layer = 0;  ///< the cells of the PML at each face, which are part of the size
  double spacing = 0;
  double speed = 0;
  double deep_speed = 0;  ///< in the last third of the y axis
  double frequency = 0;   ///< the wavelet's peak
  double dt = 0;
  std::vector<sv::Point> sources = {};
  std::vector<sv::Point> receivers = {};

  [[nodiscard]] double speed_at(Index y) const { return 3 * y < 2 * size ? speed : deep_speed; }

  /// The time of the wavelet's peak, by which it starts at less than 1e-5.
  [[nodiscard]] double delay() const { return 1.25 / frequency; }

  /// `time` is a double or a value.
  template <class T>
  [[nodiscard]] T wavelet(const T& time) const {
    using std::exp;
    const T phase = std::numbers::pi * frequency * (time - delay());
    return (1.0 - 2.0 * phase * phase) * exp(-phase * phase);
  }
};

struct State {
  sv::Array<double> pressure;
  sv::Array<double> previous;

  /// Row n has the pressure at each receiver after n + 1 steps. With no receivers there is no array.
  sv::Array<double> traces = {};

  /// The PML's two memory variables for each face, by name. `stepping` makes them.
  std::vector<std::pair<std::string, sv::Array<double>>> memory = {};
};

[[nodiscard]] inline Value along(const Value& x, int axis, Index k) {
  return sv::shift(x, axis, k, sv::Boundary::constant(0));
}

[[nodiscard]] inline Value first_difference(const Value& x, int axis) {
  const auto pair = [&](Index k) { return along(x, axis, k) - along(x, axis, -k); };
  return 4.0 / 5 * pair(1) - 1.0 / 5 * pair(2) + 4.0 / 105 * pair(3) - 1.0 / 280 * pair(4);
}

[[nodiscard]] inline Value second_difference(const Value& x, int axis) {
  const auto pair = [&](Index k) { return along(x, axis, k) + along(x, axis, -k); };
  return -205.0 / 72 * x + 8.0 / 5 * pair(1) - 1.0 / 5 * pair(2) + 8.0 / 315 * pair(3) - 1.0 / 560 * pair(4);
}

/// One face's slab: the layer, and the cells beside it that its differences reach. Within it a derivative d
/// becomes d + m, where the memory variable m steps as m = decay * m + gain * d.
struct Face {
  sv::Ranges slab = {{}, {}, {}};
  Value decay;
  Value gain;

  Face(sv::Program& program, const Model& model, int axis, bool high) {
    const Index width = model.layer + reach;
    slab[axis] = high ? sv::Range(-width, sv::to_end) : sv::Range(0, width);
    // The damping grows with the square of the depth, to what would reflect 1e-5 with no grid. The shift of
    // frequency, which falls with the depth, keeps a steady field from growing.
    const auto cells = static_cast<double>(model.layer);
    const double most =
        1.5 * std::log(1e5) * std::max(model.speed, model.deep_speed) / (cells * model.spacing);
    std::vector<double> decays;
    std::vector<double> gains;
    for (Index i = 0; i < width; ++i) {
      const double depth = std::max(static_cast<double>(high ? i + 1 - reach : model.layer - i), 0.0) / cells;
      const double damping = most * depth * depth;
      const double rate = damping + std::numbers::pi * model.frequency * (1 - depth);
      decays.push_back(std::exp(-rate * model.dt));
      gains.push_back(damping / rate * (decays.back() - 1));
    }
    sv::Shape shape = {1, 1, 1};
    shape[axis] = width;
    const sv::Grid across(MPI_COMM_WORLD, shape);
    decay = program.constant(across, decays);
    gain = program.constant(across, gains);
  }
};

[[nodiscard]] inline Value absorbing_laplacian(sv::Program& program, const Value& p, const Model& model,
                                               State& state) {
  const Value curvature[] = {second_difference(p, 0), second_difference(p, 1), second_difference(p, 2)};
  Value laplacian = curvature[0] + curvature[1] + curvature[2];
  if (model.layer == 0) return laplacian;
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool high : {false, true}) {
      const Face face(program, model, axis, high);
      const auto remember = [&](const std::string& name, const Value& derivative) {
        const sv::Array<double> array(derivative.grid());
        state.memory.emplace_back(name + "zyx"[axis] + (high ? "_high" : "_low"), array);
        Value memory = program.input(array) * face.decay + derivative * face.gain;
        program.output(array, memory);
        return memory;
      };
      const Value psi = remember("psi_", sv::slice(first_difference(p, axis), face.slab));
      const Value slope = first_difference(psi, axis);
      const Value zeta = remember("zeta_", sv::slice(curvature[axis], face.slab) + slope);
      laplacian = sv::update_slice(laplacian, sv::slice(laplacian, face.slab) + (slope + zeta), face.slab);
    }
  }
  return laplacian;
}

[[nodiscard]] inline sv::Plan stepping(const Model& model, State& state, const sv::CompileOptions& options) {
  sv::Program program;
  std::vector<double> squares(model.size);
  for (Index y = 0; y < model.size; ++y)
    squares[y] = std::pow(model.speed_at(y) * model.dt / model.spacing, 2);
  const Value courant_squared = program.constant(sv::Grid(MPI_COMM_WORLD, {model.size, 1}), squares);

  const Value p = program.input(state.pressure);
  const Value kick = model.wavelet(model.dt * sv::cast<double>(program.step())) / model.spacing;
  const Value push = sv::add_at(absorbing_laplacian(program, p, model, state), model.sources, kick);
  const Value next = 2.0 * p - program.input(state.previous) + push * courant_squared;
  program.output(state.pressure, next);
  program.output(state.previous, p);
  if (!model.receivers.empty()) program.record(state.traces, sv::take(next, model.receivers));
  return program.compile(options);
}

}  // namespace wave
