#include "physics/ewald.hpp"

#include <algorithm>

namespace aureole {
namespace {

constexpr double sqrt_pi = 1 / std::numbers::inv_sqrtpi;

/// The integrals from 1 on of t^(2p) exp(-x^2 t^2 + a/t^2) dt, for p from `least` (0 or -1) to least + 2, by their
/// series in a. That needs no error function of a complex argument. At x = 0 those that diverge get their finite part.
template <class T>
std::array<T, 3> screened_integrals(double x, T a, int least) {
  const double gaussian = std::exp(-x * x), zeroth = x == 0 ? -1 : sqrt_pi * std::erfc(x) / (2 * x);
  // At a = 0, integration by parts links neighbouring p.
  const auto above = [&](double at_p, int p) {
    return x == 0 ? -1.0 / (2 * p + 3) : ((2 * p + 1) * at_p + gaussian) / (2 * x * x);
  };
  const auto below = [&](double at_p, int p) { return (2 * x * x * at_p - gaussian) / (2 * p - 1); };
  const double first = above(zeroth, 0);
  std::array<double, 3> plain =
      least == 0 ? std::array{zeroth, first, above(first, 1)} : std::array{below(zeroth, 0), zeroth, first};
  std::array<T, 3> sums{};
  T power = 1;  // a^j / j!
  for (int j = 0; std::norm(power) > 1e-26; ++j) {
    for (int p = 0; p < 3; ++p) sums[p] += power * plain[p];
    plain = {below(plain[0], least - j), plain[0], plain[1]};
    power *= a / double(j + 1);
  }
  return sums;
}

}  // namespace

EwaldSplit::EwaldSplit(double k, const PeriodicCell& cell) : k_(k) {
  // A wave costs far less than an image where the waves fall into rows, as they do if a period lies along an axis.
  const auto is_along_axis = [](const Vec3& v) { return v.x == 0 || v.y == 0; };
  const double widths_in_period = is_along_axis(cell.first) || is_along_axis(cell.second) ? 8 : 4;
  const double period = cell.periods() == 1 ? 2 * cell.measure() : std::sqrt(cell.measure());
  constexpr double sharpest = 0.6;  // per voxel side
  // The two parts grow as exp(k^2 / 4 eta^2), and cancel.
  eta_ = std::max(std::min(widths_in_period / period, sharpest), k / 2);
}

std::array<Complex, 3> EwaldSplit::short_part(double distance) const {
  const auto integrals = screened_integrals(distance * eta_, square(k_ / (2 * eta_)), 0);
  const double scale = 2 * eta_ / sqrt_pi, step = -2 * eta_ * eta_;
  std::array<Complex, 3> f{scale * integrals[0], scale * step * integrals[1], scale * step * step * integrals[2]};
  if (distance > 0) return f;
  return {f[0] - Complex{0, k_}, f[1] + Complex{0, cube(k_) / 3}, 0};  // less those of i sin(kR)/R
}

std::array<Complex, 3> EwaldSplit::long_part(Complex lateral2, double z) const {
  const Complex gamma = -imaginary_unit * normal_wavenumber(k_, lateral2), a = -square(gamma / (2 * eta_));
  const double height = std::abs(z), x = height * eta_;
  Complex value, slope;
  if (gamma.imag() == 0) {
    const auto term = [&](double sign) {
      const double argument = gamma.real() / (2 * eta_) + sign * x;
      return argument > 2 * cutoff_in_widths ? 0 : pi * std::exp(sign * gamma.real() * height) * std::erfc(argument);
    };
    const double rising = term(1), falling = term(-1);
    value = (rising + falling) / gamma.real();
    slope = rising - falling;
  } else {  // the whole, less the short part's transform
    const auto integrals = x > 2 * cutoff_in_widths ? std::array<Complex, 3>{} : screened_integrals(x, a, -1);
    const Complex whole = 2 * pi * std::exp(-gamma * height);
    value = whole / gamma - 2 * sqrt_pi / eta_ * integrals[0];
    slope = z == 0 ? 0 : 4 * sqrt_pi * x * integrals[1] - whole;
  }
  return {value, z < 0 ? -slope : slope, square(gamma) * value - 4 * sqrt_pi * eta_ * std::exp(a - x * x)};
}

}  // namespace aureole
