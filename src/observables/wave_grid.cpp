#include "observables/wave_grid.hpp"

#include <algorithm>

namespace aureole {
namespace {

constexpr double half_window = 0.5 * WaveGrid::taps, sharpness = 1.5 * pi;

double window_value(double u) {
  const double root = std::sqrt(std::max(square(half_window) - u * u, 1e-8)), growth = std::exp(sharpness * root);
  return (growth - 1 / growth) / (2 * pi * root);
}

double window_transform(double omega) {
  return std::cyl_bessel_i(0, half_window * std::sqrt(sharpness * sharpness - omega * omega));
}

}  // namespace

WaveGrid::WaveGrid(std::span<const double> positions, double min_q, double largest_q)
    : centre_((positions.front() + positions.back()) / 2),
      step_(pi / (2 * std::max(positions.back() - centre_, 1e-3))),
      first_node_(std::floor(min_q / step_) - half_window + 1),
      nodes_(Index(std::floor(largest_q / step_) + half_window + 1 - first_node_)) {}

Matrix WaveGrid::waves(std::span<const double> positions) const {
  Matrix result(nodes_, std::ssize(positions));
  for (Index j = 0; j < result.columns; ++j) {
    const double omega = step_ * (positions[j] - centre_), correction = 1 / window_transform(omega);
    for (Index node = 0; node < nodes_; ++node)
      result(node, j) = correction * cis((first_node_ + double(node)) * omega);
  }
  return result;
}

Index WaveGrid::weigh(double q, std::span<Complex> weights) const {
  const double u = q / step_, first = std::floor(u) - half_window + 1;
  const Complex shift = centre_ == 0 ? 1 : cis(q * centre_);
  for (Index j = 0; j < taps; ++j) weights[j] = shift * window_value(u - first - double(j));
  return Index(first - first_node_);
}

}  // namespace aureole
