#include "observables/pixel_sums.hpp"

#include <algorithm>
#include <bit>

#include "matvec/backend.hpp"
#include "matvec/fftw_plan.hpp"
#include "observables/fourier_sums.hpp"
#include "physics/gauss_rule.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {
namespace {

/// exp(beta (sqrt(1 - (2u / taps)^2) - 1)), for a grid that is half as fine again as the pixels need.
class SpreadingWindow {
 public:
  static constexpr int taps = 6;
  static constexpr double oversampling = 1.5;
  using Weights = std::array<float, taps>;

  SpreadingWindow() : table_(steps + 1) {
    for (std::size_t i = 0; i < table_.size(); ++i) {
      for (int tap = 0; tap < taps; ++tap) table_[i][tap] = float(value(tap + 1 - taps / 2.0 - double(i) / steps));
    }
  }

  /// For a positive place u on the grid. Returns the node of the first weight.
  Index weigh(double u, Weights& weights) const {
    const auto step = Index(u * steps);
    const auto beyond = float(u * steps - double(step));
    const Weights low = table_[step % steps], high = table_[step % steps + 1];
    for (int tap = 0; tap < taps; ++tap) weights[tap] = low[tap] + beyond * (high[tap] - low[tap]);
    return step / steps + 1 - taps / 2;
  }

  /// One over its Fourier transform at each pixel, for a transform of this length.
  static std::vector<double> corrections(Index pixels, Index length) {
    std::vector<double> sums(pixels);
    for (const auto [point, weight] : gauss_rule(4 * taps)) {
      const double u = taps * point, term = taps * weight * value(u);
      for (Index i = 0; i < pixels; ++i)
        sums[i] += term * std::cos(2 * pi * u * (double(i) - double(pixels - 1) / 2) / double(length));
    }
    for (double& sum : sums) sum = 1 / sum;
    return sums;
  }

 private:
  static constexpr int steps = 512;
  static double value(double u) {
    constexpr double beta = 0.97 * pi * taps * (1 - 0.5 / oversampling);
    return std::exp(beta * (std::sqrt(std::max(0.0, 1 - square(2 * u / taps))) - 1));
  }
  std::vector<Weights> table_;
};

/// The least 2^a or 3 2^a from this length on.
Index quick_length(Index least) {
  const auto power = Index(std::bit_ceil(std::size_t(least)));
  return power / 4 * 3 >= least ? power / 4 * 3 : power;
}

/// The real and imaginary parts of x and y, in single precision, which has the window's digits and fills a register.
using ShortJones = std::array<float, 4>;

ShortJones shortened(const Jones& field) {
  return {float(field.x.real()), float(field.x.imag()), float(field.y.real()), float(field.y.imag())};
}

/// The waves on nodes from -half to half along each axis, by kx and then ky.
struct WaveTable {
  Index half;
  std::vector<ShortJones> nodes;
  Index side() const { return 2 * half + 1; }
};

WaveTable spread_waves(std::span<const PupilRing> rings, double z, double nodes_per_q) {
  constexpr int taps = SpreadingWindow::taps;
  const SpreadingWindow window;
  WaveTable table{Index(nodes_per_q * std::ranges::max(rings, {}, &PupilRing::q).q) + taps, {}};
  const Index side = table.side();
  const auto middle = double(table.half);
  table.nodes.resize(square(side));
  for (const auto& [q, kz, turns, fields] : rings) {
    const Complex phase = cis(kz * z);
    for (std::size_t j = 0; j < turns.size(); ++j) {
      const Complex lateral = nodes_per_q * q * turns[j];
      SpreadingWindow::Weights in_x, in_y;
      const Index x = window.weigh(middle + lateral.real(), in_x), y = window.weigh(middle + lateral.imag(), in_y);
      const ShortJones field = shortened({phase * fields[j].x, phase * fields[j].y});
      std::array<ShortJones, taps> line;
      for (int i = 0; i < taps; ++i) {
        for (int part = 0; part < 4; ++part) line[i][part] = in_y[i] * field[part];
      }
      for (int column = 0; column < taps; ++column) {
        ShortJones* const nodes = &table.nodes[(x + column) * side + y];
#pragma GCC unroll 6
        for (int i = 0; i < taps; ++i) {
          for (int part = 0; part < 4; ++part) nodes[i][part] += in_x[column] * line[i][part];
        }
      }
    }
  }
  return table;
}

}  // namespace

void pixel_sums(std::span<const PupilRing> rings, double z, Index pixels, double pixel, Threads& threads,
                const RowSink& take) {
  const Index length = quick_length(Index(SpreadingWindow::oversampling * double(pixels)) + (pixels < 16 ? 16 : 0));
  const WaveTable table = spread_waves(rings, z, pixel * double(length) / (2 * pi));
  const std::vector<double> corrections = SpreadingWindow::corrections(pixels, length);
  const Index side = table.side();
  // Each node's place in a transform, and the phase that brings the first pixel to the transform's start.
  std::vector<std::pair<Index, Complex>> slots;
  for (Index node = -table.half; node <= table.half; ++node)
    slots.emplace_back((node % length + length) % length, cis(-pi * double(node * (pixels - 1)) / double(length)));

  // Each line has `side` nodes.
  const FftwPlan plan({{length, 1}}, 1, FftwPlan::Direction::backward);
  const auto transform = [&](const std::vector<ShortJones>& lines, const RowSink& target) {
    threads.for_ranges(std::ssize(lines) / side, 32, [&](Range part) {
      std::vector<Complex> of_x(length), of_y(length);
      std::vector<Jones> values(pixels);
      for (Index line = part.begin; line < part.end; ++line) {
        for (std::vector<Complex>* buffer : {&of_x, &of_y}) std::ranges::fill(*buffer, 0);
        for (const ShortJones* node = &lines[line * side]; const auto& [slot, phase] : slots) {
          const ShortJones& parts = *node++;
          of_x[slot] += phase * Complex{parts[0], parts[1]};
          of_y[slot] += phase * Complex{parts[2], parts[3]};
        }
        for (std::vector<Complex>* buffer : {&of_x, &of_y}) plan.run(buffer->data());
        for (Index i = 0; i < pixels; ++i) values[i] = {corrections[i] * of_x[i], corrections[i] * of_y[i]};
        target(line, values);
      }
    });
  };
  std::vector<ShortJones> rows(pixels * side);  // by y, then kx
  transform(table.nodes, [&](Index kx, std::span<const Jones> column) {
    for (Index y = 0; y < pixels; ++y) rows[y * side + kx] = shortened(column[y]);
  });
  transform(rows, take);
}

void add_transposed_pixel_sums(std::span<PupilRing> rings, double z, Index pixels, double pixel,
                               std::span<const Jones> factors, InstructionSet instruction_set, Threads& threads) {
  // The pixels are taken as a layer of voxels.
  Communicator alone;
  PhaseTimer unused;
  const Context context{alone, threads, unused};
  std::vector<Run> rows;
  rows.reserve(pixels);
  for (int y = 0; y < pixels; ++y) rows.push_back({0, y, 0, int(pixels), 0});
  const Voxels layer = distribute({pixels, pixels, 1}, [&](Range) { return rows; }, alone);
  const auto backend = make_host_backend(context, layer, instruction_set, FftKind::fused);
  std::vector<Complex> values(3 * factors.size());
  for (std::size_t i = 0; i < factors.size(); ++i)
    std::tie(values[3 * i], values[3 * i + 1]) = std::pair(factors[i].x, factors[i].y);
  Vector x = backend->space().make(Precision::fp64);
  backend->space().write(values, x);
  std::vector<CVec3> wavevectors;
  for (const PupilRing& ring : rings) {
    for (const Complex turn : ring.turns) wavevectors.push_back({ring.q * turn.real(), ring.q * turn.imag(), 0});
  }
  const Sampling sampling{
      context, backend->space(), layer, {pixel, pixel, 1}, kernels_for<HostKernels>(instruction_set)};
  const std::vector<CVec3> sums = fourier_sums(sampling, x, wavevectors);
  for (auto sum = sums.begin(); PupilRing& ring : rings) {
    for (Jones& field : ring.fields) {
      const CVec3 term = cis(ring.kz * z) * *sum++;
      field = {field.x + term.x, field.y + term.y};
    }
  }
}

}  // namespace aureole
