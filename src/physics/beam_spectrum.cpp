#include "physics/beam_spectrum.hpp"

#include <algorithm>
#include <utility>

#include "physics/gauss_rule.hpp"

namespace aureole {
namespace {

/// Beyond so many times its 1/e width, a Gaussian amplitude is below 1e-7.
constexpr double gaussian_widths = 4;

/// The integral of f(theta) sin(theta) from 0 to the rim. The nodes crowd there, where f may have a root.
double polar_integral(double rim, auto f) {
  double sum = 0;
  for (const auto [point, weight] : gauss_rule(48)) {
    const double theta = rim * (1 - square(0.5 - point));
    sum += weight * 2 * rim * (0.5 - point) * std::sin(theta) * f(theta);
  }
  return sum;
}

/// x^(m/2) L_n^m(x) exp(-x/2) for m = 0 or 2, of unit norm in x = 2 rho^2 / w^2.
double laguerre_gauss(unsigned n, unsigned m, double x) {
  const double norm = m == 0 ? 1 : x / std::sqrt((n + 1) * (n + 2));
  return norm * std::assoc_laguerre(n, m, x) * std::exp(-x / 2);
}

}  // namespace

BeamSpectrum::BeamSpectrum(const Beam& beam, double k, double index) : beam_(beam), k_(k) {
  if (beam.kind == BeamKind::gaussian) {
    // The corrections of higher order widen both the waist and its spectrum.
    reach_ = (gaussian_widths + 0.5) * beam.waist;
    rim_ = std::asin(std::min(1.0, 2 * (gaussian_widths + 0.5) / (k * beam.waist)));
    expand_waist();
    return;
  }
  rim_ = std::asin(std::min(1.0, beam.aperture.greatest / index));
  if (const double filling = beam.pupil.filling; filling > 0) {
    const double spread = filling * std::sin(rim_);
    reach_ = 2 * gaussian_widths / (k * spread);
    rim_ = std::min(rim_, std::asin(std::min(1.0, gaussian_widths * spread)));
    sine_width_ = spread;
  }
  // Linear polarization then has a unit field at the focus, and the others have the same power.
  scale_ =
      1 / polar_integral(rim_, [&](double theta) { return pi * (1 + std::cos(theta)) * apodization(std::cos(theta)); });
}

CVec3 BeamSpectrum::at(const Vec3& n) const { return beam_.kind == BeamKind::gaussian ? of_gaussian(n) : of_focus(n); }

double BeamSpectrum::area() const {
  constexpr int turns = 8;  // exact for the harmonics of |A|^2
  return square(2 * pi / k_) * polar_integral(rim_, [&](double theta) {
           double sum = 0;
           for (int j = 0; j < turns; ++j) {
             const Complex across = std::sin(theta) * cis(2 * pi * j / turns);
             sum += 2 * pi / turns * norm2(at({across.real(), across.imag(), std::cos(theta)}));
           }
           return sum;
         });
}

/// The sine condition and the conservation of energy give the root: Richards & Wolf, Proc. R. Soc. A 253, 358 (1959).
double BeamSpectrum::apodization(double cosine) const {
  return std::sqrt(std::max(cosine, 0.0)) * std::exp(-(1 - cosine * cosine) / square(sine_width_));
}

CVec3 BeamSpectrum::of_focus(const Vec3& n) const {
  const double sine = std::hypot(n.x, n.y);
  const Vec3 outward = sine > 0 ? Vec3{n.x / sine, n.y / sine, 0} : Vec3{};
  const CVec3 in_pupil = [&]() -> CVec3 {
    switch (beam_.pupil.polarization) {
      case Pupil::linear: return {1, 0, 0};
      case Pupil::circular: return {std::sqrt(0.5), Complex{0, std::sqrt(0.5)}, 0};
      case Pupil::radial: return to_complex(outward);
      case Pupil::azimuthal: return {-outward.y, outward.x, 0};
    }
    std::unreachable();
  }();
  return scale_ * apodization(n.z) * turned_by_lens(in_pupil, n);
}

/// The exact beam is the one with the formula's transverse field in the plane of the waist. That is a Gaussian times a
/// polynomial, and so a short sum of modes that a Fourier transform only multiplies by (-1)^n (-i)^m pi w^2.
void BeamSpectrum::expand_waist() {
  constexpr double last_x = 72;
  for (const auto [point, weight] : gauss_rule(64)) {
    const double x = last_x * (point + 0.5), rho = beam_.waist * std::sqrt(x / 2), diagonal = rho * std::sqrt(0.5);
    const CVec3 on_axis = beam_.profile(k_, {rho, 0, 0}), between = beam_.profile(k_, {diagonal, diagonal, 0});
    for (unsigned n = 0; n < modes; ++n) {
      const double factor = (n % 2 == 0 ? 1 : -1) * last_x * weight * square(k_ * beam_.waist) / (4 * pi);
      even_.at(n) += factor * laguerre_gauss(n, 0, x) * between.x;
      x_skew_.at(n) -= factor * laguerre_gauss(n, 2, x) * (on_axis.x - between.x);
      y_skew_.at(n) -= factor * laguerre_gauss(n, 2, x) * between.y;
    }
  }
}

CVec3 BeamSpectrum::of_gaussian(const Vec3& n) const {
  const double sine2 = n.x * n.x + n.y * n.y, x = square(k_ * beam_.waist) * sine2 / 2;
  const Complex twice = sine2 > 0 ? square(Complex{n.x, n.y}) / sine2 : 0;  // exp(2 i phi)
  Complex along_x = 0, along_y = 0;
  for (unsigned order = 0; order < modes; ++order) {
    const double skew = laguerre_gauss(order, 2, x);
    along_x += even_.at(order) * laguerre_gauss(order, 0, x) + x_skew_.at(order) * skew * twice.real();
    along_y += y_skew_.at(order) * skew * twice.imag();
  }
  return {n.z * along_x, n.z * along_y, -(n.x * along_x + n.y * along_y)};
}

}  // namespace aureole
