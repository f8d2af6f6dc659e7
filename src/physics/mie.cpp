#include "physics/mie.hpp"

namespace aureole {
namespace {

/// The logarithmic derivatives of the Riccati-Bessel functions psi and xi, and psi_n/xi_n over psi_(n-1)/xi_(n-1).
struct Riccati {
  Riccati(Complex z, int orders) : psi(orders + 1), xi(orders + 1), ratio_step(orders + 1) {
    Complex d = 0;
    for (int n = orders + int(1.1 * std::abs(z)) + 30; n > 0; --n) {
      d = double(n) / z - 1.0 / (d + double(n) / z);
      if (n - 1 <= orders) psi[n - 1] = d;
    }
    xi[0] = imaginary_unit;
    for (int n = 1; n <= orders; ++n) {
      const Complex xi_step = double(n) / z - xi[n - 1];
      xi[n] = 1.0 / xi_step - double(n) / z;
      ratio_step[n] = 1.0 / ((psi[n] + double(n) / z) * xi_step);
    }
  }
  std::vector<Complex> psi, xi, ratio_step;
};

/// 1 - exp(2iz), by which psi_0/xi_0 = -exp(-2iz) (1 - exp(2iz))/2.
Complex unit_gap(Complex z) {
  return std::abs(z.imag()) < 1 ? -2.0 * imaginary_unit * cis(z) * std::sin(z) : 1.0 - cis(2.0 * z);
}

}  // namespace

MieEfficiencies mie_efficiencies(std::span<const SphereLayer> layers) {
  const double x = layers.back().size_parameter;
  const int orders = int(x + 4 * std::cbrt(x)) + 6;
  // The logarithmic derivatives of the electric and magnetic radial functions at the surface reached so far.
  std::vector<Complex> electric = Riccati(layers[0].index * layers[0].size_parameter, orders).psi, magnetic = electric;
  for (std::size_t l = 1; l < layers.size(); ++l) {
    const Complex m = layers[l].index, below = layers[l - 1].index, z1 = m * layers[l - 1].size_parameter,
                  z2 = m * layers[l].size_parameter;
    const Riccati inner(z1, orders), outer(z2, orders);
    Complex q = cis(2.0 * (z2 - z1)) * unit_gap(z1) / unit_gap(z2);
    for (int n = 1; n <= orders; ++n) {
      q *= inner.ratio_step[n] / outer.ratio_step[n];
      const auto carry = [&](Complex h) {
        const Complex g1 = q * (h - inner.psi[n]), g2 = h - inner.xi[n];
        return (g2 * outer.psi[n] - g1 * outer.xi[n]) / (g2 - g1);
      };
      electric[n] = carry(electric[n] * m / below);
      magnetic[n] = carry(magnetic[n] * below / m);
    }
  }
  const Complex m = layers.back().index;
  const Riccati host(x, orders);
  Complex ratio = -cis(-2 * x) * unit_gap(x) / 2.0;
  MieEfficiencies result{0, 0};
  for (int n = 1; n <= orders; ++n) {
    ratio *= host.ratio_step[n];
    for (const Complex h : {electric[n] / m, magnetic[n] * m}) {
      const Complex coefficient = ratio * (h - host.psi[n]) / (h - host.xi[n]);
      result.extinction += 2 * (2 * n + 1) / (x * x) * coefficient.real();
      result.absorption += 2 * (2 * n + 1) / (x * x) * (coefficient.real() - std::norm(coefficient));
    }
  }
  return result;
}

}  // namespace aureole
