#include "physics/lattice_green.hpp"

#include <algorithm>
#include <numeric>

#include "physics/gauss_rule.hpp"

namespace aureole {
namespace {

constexpr double log_step = 0.65;  // the trapezoid rule in ln s errs by exp(-pi^2 / step)
constexpr double min_s = 1e-14;
constexpr Index nodes_at_once = 8;

/// For the mean over u in (0, pi/2) of a function that varies on all scales near 0 and oscillates as cos(u extent).
std::vector<Node> graded_rule(Index extent) {
  const std::vector<Node> rule = gauss_rule(10);
  std::vector<Node> nodes;
  for (double from = 0; from < pi / 2;) {
    const double to = std::min({pi / 2, std::max(2 * from, 1e-8), from + 6 / double(extent)});
    for (const Node& node : rule)
      nodes.push_back({(from + to) / 2 + (to - from) * node.point, (to - from) * node.weight / pi});
    from = to;
  }
  return nodes;
}

Sym3 static_point_tensor(const Vec3& r) {
  const double inverse = 1 / length(r);
  return Sym3::dyadic(-cube(inverse), 3 * cube(inverse) * square(inverse), r);
}

/// T at q = u, and at q = pi - u.
std::array<double, 2> symbol_at(StaticProjector projector, double u, double side) {
  if (projector == StaticProjector::finite_difference) return {std::tan(u / 2) / side, 1 / (side * std::tan(u / 2))};
  // T = (q / 2) / (1 - (q / pi)^power). Powers from 8 to 16 are about equally good in `bench/large.py --only fitted`.
  constexpr double power = 12;
  return {u / (2 * side) / (1 - std::pow(u / pi, power)),
          (pi - u) / (2 * side) / -std::expm1(power * std::log1p(-u / pi))};
}

}  // namespace

double LatticeGreen::stored_bytes(const Int3& extent) {
  return sizeof(Values) * cell_count({std::min(extent.x, stored_side), std::min(extent.y, stored_side),
                                      std::min(extent.z, stored_side)});
}

void LatticeGreen::cover(const Int3& extent, Threads& threads) {
  if (const Index longest = std::max({extent.x, extent.y, extent.z}); longest > extent_) {
    choose_nodes(longest + longest / 2);  // enough for a circulant too
    // The exact moments cost the square of their extent. Along a needle they are not needed to its end.
    constexpr Index least_exact_extent = 256;
    const Index middle = extent.x + extent.y + extent.z - longest - std::min({extent.x, extent.y, extent.z});
    exact_extent_ = std::min(extent_, std::max(least_exact_extent, 3 * middle));
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_as_x = axis > 0 && sides_[axis] == sides_.x;
      moments_.at(axis) = is_as_x ? moments_[0] : take_moments(sides_[axis], threads);
    }
    stored_.assign(square(std::min(extent_, stored_side)), {});
  }
}

std::vector<std::array<double, 4>> LatticeGreen::separated() const {
  std::vector<std::array<double, 4>> factors;
  for (Index k = 0; k < nodes_; ++k) {
    for (Index at = k; at < extent_ * nodes_; at += nodes_)
      factors.push_back({moments_[0][0][at], moments_[0][1][at], moments_[0][2][at], weights_[k]});
  }
  return factors;
}

void LatticeGreen::store(const Int3& extent, Threads& threads) {
  cover(extent, threads);
  const Index rows = std::min(extent.y, stored_side), length = std::min(extent.x, stored_side);
  threads.for_each(std::min(extent.z, stored_side), [&](Index z) {
    for (Index y = 0; y < rows; ++y) {
      std::vector<Values>& row = stored_[row_number(y, z)];
      const Index known = std::ssize(row);
      if (known >= length) continue;
      row.reserve(length);
      row.resize(length);
      compute(known, y, z, std::span(row).subspan(known));
    }
  });
}

void LatticeGreen::choose_nodes(Index extent) {
  const double least = min_s * square(std::min({sides_.x, sides_.y, sides_.z}));
  extent_ = extent;
  nodes_ = round_up(Index(std::log(1e4 * square(double(extent)) / least) / log_step), nodes_at_once);
  exponents_.clear();
  weights_.clear();
  for (Index k = 0; k < nodes_; ++k) {
    exponents_.push_back(least * std::exp(log_step * double(k)));
    weights_.push_back(4 * pi * log_step * exponents_.back() / product(sides_));
  }
}

LatticeGreen::Moments LatticeGreen::take_moments(double side, Threads& threads) const {
  const std::vector<double>& s = exponents_;
  Moments moments;
  for (auto& moment : moments) moment.assign(extent_ * nodes_, 0);
  // Each node of the rule stands for q = u and q = pi - u, whose terms add at even offsets and subtract at odd ones.
  const std::vector<Node> rule = graded_rule(exact_extent_);
  const Index width = 3 * nodes_;  // by power of T, then node s
  std::array<std::vector<double>, 2> terms;
  terms.fill(std::vector<double>(rule.size() * width));
  threads.for_ranges(std::ssize(rule), 32, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      const auto [low, high] = symbol_at(projector_, rule[i].point, side);
      for (Index k = 0; k < nodes_; ++k) {
        double near_zero = rule[i].weight * std::exp(-std::min(s[k] * low * low, 200.0));
        double near_pi = rule[i].weight * std::exp(-std::min(s[k] * high * high, 200.0));
        for (Index power = 0; power < 3; ++power, near_zero *= low, near_pi *= -high) {
          terms[0][i * width + power * nodes_ + k] = near_zero + near_pi;
          terms[1][i * width + power * nodes_ + k] = near_zero - near_pi;
        }
      }
    }
  });
  threads.for_ranges(exact_extent_, 4, [&](Range part) {
    std::vector<Complex> waves(rule.size());
    for (Index x = part.begin; x < part.end; ++x) {
      std::ranges::transform(rule, waves.begin(), [&](const Node& node) { return cis(node.point * double(x)); });
      for (Index column = 0; column < width; column += nodes_at_once) {
        const Index power = column / nodes_;
        const double* term = &terms.at(x % 2)[column];
        std::array<double, nodes_at_once> sums{};
        for (const Complex& wave : waves) {
          const double factor = power == 1 ? wave.imag() : wave.real();
#pragma GCC unroll 8
          for (Index k = 0; k < nodes_at_once; ++k) sums[k] += factor * term[k];
          term += width;
        }
        std::ranges::copy(sums, &moments.at(power)[x * nodes_ + column % nodes_]);
      }
    }
  });
  // Far away only q near 0 counts, where T = q / (2 side) and the moments are a Gaussian and its derivatives.
  for (Index x = exact_extent_; x < extent_; ++x) {
    for (Index k = 0, at = x * nodes_; k < nodes_; ++k, ++at) {
      const double slope = double(x) * side / s[k];
      moments[0][at] = side / std::sqrt(pi * s[k]) * std::exp(-std::min(square(slope) * s[k], 300.0));
      moments[1][at] = slope * moments[0][at];
      moments[2][at] = (0.5 / s[k] - square(slope)) * moments[0][at];
    }
  }
  return moments;
}

void LatticeGreen::correct_row(Index y, Index z, std::span<Sym3> values) const {
  const auto stored = std::max(y, z) < stored_side ? stored_[row_number(y, z)] : std::span<const Values>{};
  std::vector<Values> further(values.size() - std::min(values.size(), stored.size()));
  if (!further.empty()) compute(std::ssize(stored), y, z, further);
  for (std::size_t x = 0; x < values.size(); ++x) {
    const Values& correction = x < stored.size() ? stored[x] : further[x - stored.size()];
    for (int element = 0; element < 6; ++element) values[x][element] += correction[element];
  }
}

void LatticeGreen::compute(Index first, Index y, Index z, std::span<Values> values) const {
  const bool skips_origin = first + y + z == 0 && sides_ == Vec3{1, 1, 1};
  const Range offsets{skips_origin ? 1 : first, first + std::ssize(values)};
  // The powers of T along x, y and z in each element. Two sines carry i^2, which cancels the tensor's minus sign.
  constexpr std::array<std::array<int, 3>, 6> powers{
      {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}};
  std::vector<double> factors(nodes_);
  for (int element = 0; element < 6; ++element) {
    const auto [px, py, pz] = powers.at(element);
    for (Index k = 0; k < nodes_; ++k)
      factors[k] = weights_[k] * moments_[1].at(py).at(y * nodes_ + k) * moments_[2].at(pz).at(z * nodes_ + k);
    for (Index x = offsets.begin; x < offsets.end; ++x) {
      const double* along_x = &moments_[0].at(px).at(x * nodes_);
      std::array<double, nodes_at_once> sums{};
      for (Index k = 0; k < nodes_; k += nodes_at_once) {
#pragma GCC unroll 8
        for (Index i = 0; i < nodes_at_once; ++i) sums[i] += factors[k + i] * along_x[k + i];
      }
      values[x - first][element] = float((element < 3 ? -1 : 1) * std::reduce(sums.begin(), sums.end()));
    }
  }
  for (Index x = offsets.begin; x < offsets.end; ++x) {
    const Vec3 r = elementwise(to_real({x, y, z}), sides_);
    const Sym3 point = x + y + z == 0 ? Sym3::scalar(-4 * pi / (3 * product(sides_))) : static_point_tensor(r);
    for (int element = 0; element < 6; ++element) values[x - first][element] -= float(point[element].real());
  }
}

}  // namespace aureole
