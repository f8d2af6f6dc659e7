#include "physics/spherical_waves.hpp"

#include <gsl/gsl_pow_int.h>
#include <gsl/gsl_sf_bessel.h>

#include <algorithm>
#include <utility>

namespace aureole {
namespace {

struct Angles {
  explicit Angles(const Vec3& n)
      : cosine(n.z), sine(std::sqrt(n.x * n.x + n.y * n.y)), turn(sine > 0 ? Complex{n.x, n.y} / sine : 1) {}
  Vec3 polar() const { return {cosine * turn.real(), cosine * turn.imag(), -sine}; }
  Vec3 azimuthal() const { return {-turn.imag(), turn.real(), 0}; }

  double cosine, sine;
  Complex turn;  // exp(i phi)
};

/// The factor of a real harmonic that depends on phi, and its derivative over |m|.
struct Azimuthal {
  Azimuthal(int m, Complex turn_to_abs_m) {
    const Complex z = (m == 0 ? 1 : std::numbers::sqrt2) * turn_to_abs_m;
    value = m >= 0 ? z.real() : z.imag();
    slope = m >= 0 ? -z.imag() : z.real();
  }
  double value, slope;
};

}  // namespace

SphericalWaves::SphericalWaves(int degree)
    : degree_(degree), recurrences_(square(degree + 1)), sectoral_{1 / std::sqrt(4 * pi)}, roots_{0} {
  for (int m = 1; m <= degree; ++m) {
    sectoral_.push_back(-sectoral_.back() * std::sqrt((2.0 * m + 1) / (2 * m)));
    roots_.push_back(std::sqrt(m * (m + 1.0)));
    for (int l = m + 1; l <= degree; ++l) {
      const auto rise = [m](double n) { return std::sqrt((4 * n * n - 1) / (n * n - m * m)); };
      recurrences_[m * (degree + 1) + l] = {rise(l), l == m + 1 ? 0 : rise(l) / rise(l - 1), (2 * l + 1) / rise(l)};
    }
  }
}

Mode SphericalWaves::mode(Index number) {
  const int pair = int(number / 2) + 1, l = int(std::sqrt(pair));
  return {l, pair - l * (l + 1), number % 2 == 0};
}

void SphericalWaves::for_degrees(int m, int last, double cosine, double sine, double power, auto visit) const {
  const int order = std::max(m, 1);  // P / sin is regular at the poles; order 0 follows from order 1
  double previous = 0, current = sectoral_[order] * power;
  for (int l = order; l <= last; ++l) {
    const Recurrence& step = recurrences_[order * (degree_ + 1) + l];
    if (l > order) previous = std::exchange(current, step.rise * cosine * current - step.fall * previous);
    const double slope = l * cosine * current - step.slope * previous;
    if (m > 0) visit(l, current * sine, m * current, slope);
    if (m == 0) visit(l, -(slope + cosine * current) / roots_[l], 0.0, roots_[l] * current * sine);
  }
}

void SphericalWaves::evaluate(const Vec3& direction, Harmonics& harmonics) const {
  const Angles angles(direction);
  harmonics.polar = angles.polar();
  harmonics.azimuthal = angles.azimuthal();
  harmonics.pairs.resize(count() / 2);
  Complex turn = 1;
  double power = 1;
  for (int order = 0; order <= degree_; ++order, turn *= angles.turn) {
    if (order > 1) power *= angles.sine;
    for_degrees(order, degree_, angles.cosine, angles.sine, power, [&](int l, double, double quotient, double slope) {
      for (const int m : {order, -order}) {
        const Azimuthal around(m, turn);
        harmonics.pairs[l * (l + 1) + m - 1] = 1 / roots_[l] * Complex{-quotient * around.slope, slope * around.value};
      }
    });
  }
}

Vec3 SphericalWaves::standing_amplitudes(const Mode& mode, Complex polar, std::span<const double> bessel) const {
  const int l = mode.l, order = std::abs(mode.m);
  const double cosine = polar.real(), sine = polar.imag(), scale = 4 * pi / roots_[l];
  double value = 0, quotient = 0, slope = 0;
  for_degrees(order, l, cosine, sine, order > 1 ? gsl_pow_int(sine, order - 1) : 1,
              [&](int, double p, double q, double s) { std::tie(value, quotient, slope) = std::tuple(p, q, s); });
  if (!mode.electric) return bessel[l] * scale * Vec3{quotient * cosine, -slope, -quotient * sine};
  const double over_x = (bessel[l - 1] + bessel[l + 1]) / (2 * l + 1),
               derivative = bessel[l - 1] - l * over_x;  // j/x and (x j)'/x
  const double along_r = -4 * pi * roots_[l] * over_x * value, along_theta = -derivative * scale * slope;
  return {along_r * sine + along_theta * cosine, derivative * scale * quotient, along_r * cosine - along_theta * sine};
}

std::array<std::pair<Index, Complex>, 2> SphericalWaves::in_real_modes(Index number) {
  // Y_(l,m) = (cos + i sin) / sqrt 2, and Y_(l,-m) = (-1)^m conj(Y_lm).
  const auto [l, m, electric] = mode(number);
  const Complex phase = electric ? 1 : -imaginary_unit;
  if (m == 0) return {{{number, phase}, {number, 0}}};
  const Complex share = (m < 0 && m % 2 != 0 ? -phase : phase) / std::numbers::sqrt2;
  const Index cosine = number + Index{2} * (std::abs(m) - m), sine = cosine - Index{4} * std::abs(m);
  return {{{cosine, share}, {sine, (m > 0 ? imaginary_unit : -imaginary_unit) * share}}};
}

Complex Mode::phase() const {
  return std::array<Complex, 4>{1, imaginary_unit, -1, -imaginary_unit}.at((electric ? l + 3 : l) % 4);
}

Complex Mode::turn(Complex to_order) const {
  const Azimuthal around(m, to_order);
  return electric ? Complex{around.value, -around.slope} : Complex{-around.slope, -around.value};
}

Int3 Mode::parities() const {
  const auto sign = [](int power) { return power % 2 == 0 ? 1 : -1; };
  const int along_y = (electric ? 1 : -1) * (m >= 0 ? 1 : -1);
  return {along_y * sign(m), along_y, (electric ? 1 : -1) * sign(l + m)};
}

void spherical_bessel(double x, std::span<double> values) {
  // Steed's recurrence grows by j_0/j_l, and overflows if l is far above x. There j_l < x^l/(2l + 1)!! is negligible.
  constexpr double log_negligible = -250;
  int last = 0;
  for (double log_bound = 0; last + 1 < std::ssize(values) && log_bound > log_negligible; ++last)
    log_bound += std::log(x / (2 * last + 3));
  std::ranges::fill(values, 0);
  gsl_sf_bessel_jl_steed_array(last, x, values.data());
}

}  // namespace aureole
