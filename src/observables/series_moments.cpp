// The outgoing wave is F - 2 pi D, with D the incident polarization times a delta function along the beam. So the
// particle takes up 4 pi Re <D|O|F> - <F|O|F> of whatever an operator O measures. Each helicity's terms are eigenstates
// of the angular momentum J, whose ladder operators also give the direction n from its one component: n_+ = [n_z, J_+].
#include "observables/series_moments.hpp"

namespace aureole {
namespace {

using Terms = std::vector<Complex>;  // by harmonic_number

Complex overlap_of(const Terms& a, const Terms& b) {
  Complex sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::conj(a[i]) * b[i];
  return sum;
}

/// Of one helicity's terms: J_z, J_+, J_- and n_z times them, as far as their own degree.
struct Operated {
  Operated(const Terms& c, int top, int spin) : along(c.size()), raised(c.size()), lowered(c.size()), cosine(c.size()) {
    for (int l = 1; l <= top; ++l) {
      for (int m = -l; m <= l; ++m) {
        const Index own = harmonic_number(l, m), next = harmonic_number(l + 1, m);
        along[own] = double(m) * c[own];
        cosine[own] += m * spin / (l * (l + 1.0)) * c[own];
        if (m < l) {
          const double step = std::sqrt((l - m) * (l + m + 1.0));
          raised[own + 1] = step * c[own];
          lowered[own] = step * c[own + 1];
        }
        if (l == top) continue;
        const double coupling =
            std::sqrt((square(l + 1.0) - m * m) * l * (l + 2) / ((2 * l + 1) * (2 * l + 3))) / (l + 1);
        cosine[next] += coupling * c[own];
        cosine[own] += coupling * c[next];
      }
    }
  }

  Terms along, raised, lowered, cosine;
};

/// Re <bra|J|c>.
Vec3 angular_momentum(const Terms& bra, const Operated& c) {
  const Complex plus = overlap_of(bra, c.raised), minus = overlap_of(bra, c.lowered);
  return {(plus + minus).real() / 2, (plus - minus).imag() / 2, overlap_of(bra, c.along).real()};
}

}  // namespace

SeriesMoments series_moments(const BeamSeries& series, int top, Complex x, Complex y) {
  SeriesMoments moments;
  for (const int part : {0, 1}) {
    const int spin = 2 * part - 1;
    Terms far(series[part].size());
    for (std::size_t i = 0; i < far.size(); ++i) far[i] = y * series[part][i] + x * series[2 + part][i];
    Terms bra(far.size());  // 4 pi D - F
    for (int l = 1; l <= top; ++l)
      bra[harmonic_number(l, spin)] = std::sqrt(4 * pi * (2 * l + 1)) * (x - Complex(0, spin) * y);
    for (std::size_t i = 0; i < far.size(); ++i) bra[i] -= far[i];

    // Each helicity counts half, as |F|^2 is the mean of |F_theta +- i F_phi|^2.
    const Operated operated(far, top, spin);
    const Complex across = overlap_of(operated.cosine, operated.raised) - overlap_of(operated.lowered, operated.cosine);
    moments.scattering += overlap_of(far, far).real() / 2;
    moments.recoil = moments.recoil + 0.5 * Vec3{across.real(), across.imag(), overlap_of(far, operated.cosine).real()};
    moments.torque = moments.torque + 0.5 * angular_momentum(bra, operated);
  }
  return moments;
}

}  // namespace aureole
