#include "observables/pixel_sums.hpp"

#include <algorithm>
#include <bit>

#include "matvec/fftw_plan.hpp"
#include "physics/gauss_rule.hpp"

namespace aureole {
namespace {

/// exp(beta (sqrt(1 - (2u / taps)^2) - 1)), for a grid that is half as fine again as the pixels need.
class SpreadingWindow {
 public:
  static constexpr int taps = 6;
  static constexpr double oversampling = 1.5;
  using Weights = std::array<double, taps>;

  SpreadingWindow() : table_(steps + 2) {
    for (std::size_t i = 0; i < table_.size(); ++i) {
      for (int tap = 0; tap < taps; ++tap) table_[i][tap] = value(tap + 1 - taps / 2.0 - double(i) / steps);
    }
  }

  /// For a place u on the grid. Returns the node of the first weight.
  Index weigh(double u, Weights& weights) const {
    const double below = std::floor(u), place = (u - below) * steps;
    const auto row = std::size_t(place);
    for (int tap = 0; tap < taps; ++tap)
      weights[tap] = table_[row][tap] + (place - double(row)) * (table_[row + 1][tap] - table_[row][tap]);
    return Index(below) + 1 - taps / 2;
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

/// The waves on nodes from -half to half along each axis, by ky and then kx.
struct WaveTable {
  Index half;
  std::vector<Jones> nodes;
  Index side() const { return 2 * half + 1; }
};

WaveTable spread_waves(std::span<const PupilRing> rings, double z, double nodes_per_q) {
  constexpr int taps = SpreadingWindow::taps;
  const SpreadingWindow window;
  WaveTable table{Index(nodes_per_q * std::ranges::max(rings, {}, &PupilRing::q).q) + taps, {}};
  const Index side = table.side();
  table.nodes.resize(square(side));
  SpreadingWindow::Weights in_x, in_y;
  for (const auto& [q, kz, turns, fields] : rings) {
    const Complex phase = cis(kz * z);
    for (std::size_t j = 0; j < turns.size(); ++j) {
      const Complex lateral = q * turns[j];
      const Index x = window.weigh(nodes_per_q * lateral.real(), in_x) + table.half,
                  y = window.weigh(nodes_per_q * lateral.imag(), in_y) + table.half;
      const Jones field{phase * fields[j].x, phase * fields[j].y};
      std::array<Jones, taps> line;
      for (int i = 0; i < taps; ++i) line[i] = {in_x[i] * field.x, in_x[i] * field.y};
      for (int row = 0; row < taps; ++row) {
        Jones* node = &table.nodes[(y + row) * side + x];
        for (int i = 0; i < taps; ++i) node[i] = {node[i].x + in_y[row] * line[i].x, node[i].y + in_y[row] * line[i].y};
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

  // `source` takes a line's number and a node along it.
  const FftwPlan plan({{length, 2}}, 2, FftwPlan::Direction::backward);
  const auto transform = [&](Index lines, auto source, const RowSink& target) {
    threads.for_ranges(lines, 32, [&](Range part) {
      std::vector<Jones> buffer(length);
      for (Index line = part.begin; line < part.end; ++line) {
        std::ranges::fill(buffer, Jones{});
        for (Index node = 0; const auto& [slot, phase] : slots) {
          const Jones& value = source(line, node++);
          buffer[slot] = {buffer[slot].x + phase * value.x, buffer[slot].y + phase * value.y};
        }
        plan.run(&buffer.front().x);
        for (Index i = 0; i < pixels; ++i) buffer[i] = {corrections[i] * buffer[i].x, corrections[i] * buffer[i].y};
        target(line, std::span(buffer).first(pixels));
      }
    });
  };
  std::vector<Jones> rows(pixels * side);  // by y, then kx
  transform(
      side, [&](Index kx, Index ky) -> const Jones& { return table.nodes[ky * side + kx]; },
      [&](Index kx, std::span<const Jones> column) {
        for (Index y = 0; y < pixels; ++y) rows[y * side + kx] = column[y];
      });
  transform(pixels, [&](Index y, Index kx) -> const Jones& { return rows[y * side + kx]; }, take);
}

}  // namespace aureole
