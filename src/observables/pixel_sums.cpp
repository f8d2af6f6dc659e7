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
      for (Index i = 0; i < pixels; ++i) {
        const Index from_middle = i - pixels / 2;
        sums[i] += term * std::cos(2 * pi * u * double(from_middle) / double(length));
      }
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

std::vector<Jones> single_wave(const PupilRing& ring, double z, Index pixels, double pixel) {
  std::vector<Complex> along_x(pixels), along_y(pixels);
  for (Index i = 0; i < pixels; ++i) {
    const Complex phase = ring.q * pixel * (double(i) - double(pixels - 1) / 2) * ring.turns.front();
    along_x[i] = cis(phase.real());
    along_y[i] = cis(phase.imag() + ring.kz * z);
  }
  std::vector<Jones> sums;
  sums.reserve(square(pixels));
  for (const Complex row : along_y) {
    const Jones field{row * ring.fields.front().x, row * ring.fields.front().y};
    for (const Complex column : along_x) sums.push_back({column * field.x, column * field.y});
  }
  return sums;
}

/// The waves on nodes from -half to half along each axis, by ky and then kx.
struct WaveTable {
  Index half;
  std::vector<Jones> nodes;
  Index side() const { return 2 * half + 1; }
};

WaveTable spread_waves(std::span<const PupilRing> rings, double z, double nodes_per_q, double shift) {
  constexpr int taps = SpreadingWindow::taps;
  const SpreadingWindow window;
  WaveTable table{Index(nodes_per_q * std::ranges::max(rings, {}, &PupilRing::q).q) + taps, {}};
  const Index side = table.side();
  table.nodes.resize(square(side));
  SpreadingWindow::Weights in_x, in_y;
  for (const auto& [q, kz, turns, fields] : rings) {
    for (std::size_t j = 0; j < turns.size(); ++j) {
      const Complex lateral = q * turns[j], phase = cis(kz * z + shift * (lateral.real() + lateral.imag()));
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

std::vector<Jones> pixel_sums(std::span<const PupilRing> rings, double z, Index pixels, double pixel,
                              Threads& threads) {
  if (rings.empty()) return std::vector<Jones>(square(pixels));
  if (rings.size() == 1 && rings.front().turns.size() == 1) return single_wave(rings.front(), z, pixels, pixel);
  const Index length = quick_length(Index(SpreadingWindow::oversampling * double(pixels)) + (pixels < 16 ? 16 : 0));
  const WaveTable table = spread_waves(rings, z, pixel * double(length) / (2 * pi), pixels % 2 == 0 ? pixel / 2 : 0);
  const std::vector<double> corrections = SpreadingWindow::corrections(pixels, length);
  const Index side = table.side();

  // Transforms a few lines at a time. `source` and `target` take the line's number and the place along it.
  constexpr Index together = 4;
  const FftwPlan plan({{length, 2 * together}}, 2 * together, FftwPlan::Direction::backward);
  const auto transform = [&](Index lines, auto source, auto target) {
    threads.for_ranges(ceil_div(lines, together), 16, [&](Range part) {
      std::vector<Jones> buffer(length * together);
      for (Index first = part.begin * together; first < part.end * together; first += together) {
        const Index count = std::min(together, lines - first);
        std::ranges::fill(buffer, Jones{});
        for (Index node = 0; node < side; ++node) {
          Jones* slot = &buffer[((node - table.half) % length + length) % length * together];
          for (Index j = 0; j < count; ++j)
            slot[j] = {slot[j].x + source(first + j, node).x, slot[j].y + source(first + j, node).y};
        }
        plan.run(&buffer.front().x);
        for (Index i = 0; i < pixels; ++i) {
          const Jones* slot = &buffer[(i - pixels / 2 + (i < pixels / 2 ? length : 0)) * together];
          for (Index j = 0; j < count; ++j)
            target(first + j, i) = {corrections[i] * slot[j].x, corrections[i] * slot[j].y};
        }
      }
    });
  };
  std::vector<Jones> rows(side * pixels), sums(square(pixels));
  transform(
      side, [&](Index ky, Index kx) -> const Jones& { return table.nodes[ky * side + kx]; },
      [&](Index ky, Index x) -> Jones& { return rows[ky * pixels + x]; });
  transform(
      pixels, [&](Index x, Index ky) -> const Jones& { return rows[ky * pixels + x]; },
      [&](Index x, Index y) -> Jones& { return sums[y * pixels + x]; });
  return sums;
}

}  // namespace aureole
