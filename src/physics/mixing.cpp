#include "physics/mixing.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace aureole {
namespace {

Complex maxwell_garnett_permittivity(Complex host, Complex inclusion, double fraction) {
  const Complex contrast = fraction * (inclusion - host);
  return host + 3.0 * host * contrast / (inclusion + 2.0 * host - contrast);
}

/// Of the two roots of 2 eps^2 - b eps - first second = 0, the one that absorbs where the materials do. A trace of loss
/// tells which that is where they do not.
Complex bruggeman_permittivity(Complex first, Complex second, double fraction) {
  const auto roots = [fraction](Complex one, Complex two) {
    const Complex b = (2 - 3 * fraction) * one + (3 * fraction - 1) * two, root = std::sqrt(b * b + 8.0 * one * two);
    return std::array{(b + root) / 4.0, (b - root) / 4.0};
  };
  const auto with_loss = [](Complex eps) { return Complex{eps.real(), std::abs(eps.imag()) + 1e-7 * std::abs(eps)}; };
  const Complex lossy =
      std::ranges::max(roots(with_loss(first), with_loss(second)), {}, [](Complex z) { return z.imag(); });
  return std::ranges::min(roots(first, second), {}, [&](Complex z) { return std::abs(z - lossy); });
}

}  // namespace

Material mixture(MixingRule rule, const Material& first, const Material& second, double fraction) {
  const auto index = [=](double wavelength) {
    const Complex one = first.index(wavelength), two = second.index(wavelength);
    if (fraction == 0 || fraction == 1) return fraction == 0 ? one : two;
    const auto mix = rule == MixingRule::bruggeman ? bruggeman_permittivity : maxwell_garnett_permittivity;
    return std::sqrt(mix(square(one), square(two), fraction) + Complex{});  // an imaginary part of -0 would be gain
  };
  if (first.source.empty() && second.source.empty()) {
    if (!std::isfinite(std::abs(index(1)))) throw Error("the mixture is at a resonance, and has no finite index");
    return Material::constant(index(1));
  }
  return Material::function(index, fmt::format("the mixture with {}", (second.source.empty() ? first : second).source));
}

}  // namespace aureole
