#include "physics/mie.hpp"

namespace aureole {
namespace {

/// The logarithmic derivatives of the Riccati-Bessel functions psi_n and xi_n, and xi_n/xi_(n-1). Psi itself is never
/// formed, as a product of its ratios loses all digits at a zero such as sin(n pi). Xi has no zeros, and the Wronskian
/// gives psi_n/xi_n = i/(xi_n^2 gap(n)).
struct Riccati {
  Riccati(Complex z, int orders) : psi(orders + 1), xi(orders + 1), xi_step(orders + 1) {
    Complex d = 0;
    for (int n = orders + int(1.1 * std::abs(z)) + 30; n > 0; --n) {
      const Complex fall = d + double(n) / z;  // psi_(n-1)/psi_n, which may round to zero
      d = double(n) / z - 1.0 / (fall == 0.0 ? 1e-30 : fall);
      if (n - 1 <= orders) psi[n - 1] = d;
    }
    xi[0] = imaginary_unit;
    for (int n = 1; n <= orders; ++n) {
      xi_step[n] = double(n) / z - xi[n - 1];
      xi[n] = 1.0 / xi_step[n] - double(n) / z;
    }
  }
  Complex gap(int n) const { return xi[n] - psi[n]; }

  std::vector<Complex> psi, xi, xi_step;
};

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
    Complex growth = cis(z2 - z1);  // xi_n(z2)/xi_n(z1)
    for (int n = 1; n <= orders; ++n) {
      growth *= outer.xi_step[n] / inner.xi_step[n];
      const Complex q = square(growth) * outer.gap(n) / inner.gap(n);  // psi_n/xi_n at z1 over that at z2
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
  // A coefficient is a = (psi/xi) (h - psi'/psi)/(h - xi'/xi). Its absorption, Re a - |a|^2, needs no subtraction.
  double scattering = 0, absorption = 0, inverse_xi2 = 1;  // the last is 1/|xi_n|^2
  for (int n = 1; n <= orders; ++n) {
    inverse_xi2 /= std::norm(host.xi_step[n]);
    for (const Complex h : {electric[n] / m, magnetic[n] * m}) {
      const double weight = 2 * (2 * n + 1) / (x * x) * inverse_xi2 / std::norm(h - host.xi[n]);
      scattering += weight * inverse_xi2 * std::norm((h - host.psi[n]) / host.gap(n));
      absorption -= weight * h.imag();
    }
  }
  return {scattering + absorption, absorption};
}

}  // namespace aureole
