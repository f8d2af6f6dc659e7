#include "model/laminate.hpp"

namespace aureole {
namespace {

/// 0 at one place and 1 at another, and constant beyond them.
double ramp(double value, double zero_at, double one_at) {
  return std::clamp((value - zero_at) / (one_at - zero_at), 0.0, 1.0);
}

Complex permittivity(const Particle& particle, int domain) {
  return domain == outside ? 1 : square(particle.indices[domain - 1].x);
}

/// Of a metal's permittivity to its neighbour's; 1 for anything else.
Complex contrast(const Particle& particle, const Interface& interface) {
  const Complex eps = permittivity(particle, interface.domain);
  return eps.real() < 0 ? eps / permittivity(particle, interface.beside) : 1;
}

struct Reversal {
  double need = 0, ease = 1;
};

Reversal weigh_reversal(const Particle& particle) {
  Reversal reversal;
  auto& [need, ease] = reversal;
  for (const Interface& interface : particle.interfaces) {
    const Complex ratio = contrast(particle, interface);
    if (ratio.real() >= 0) continue;
    need = std::max(need, ramp(-ratio.real() - std::abs(ratio.imag()) / 2, 6.5, 8.5));
    // Near a flat surface's resonance its true waves stay lossy, and a solver crawls when others gain.
    ease = std::min(ease, ramp(-ratio.real(), 3.5, 5));
  }
  return reversal;
}

}  // namespace

bool has_metal_laminates(const Particle& particle) {
  return std::ranges::any_of(particle.interfaces, [&](const Interface& interface) {
    return permittivity(particle, interface.domain).real() < 0;
  });
}

double reversed_weight(const Particle& particle) {
  const auto [need, ease] = weigh_reversal(particle);
  return need * ease;
}

bool laminates_absorb(const Particle& particle) {
  const auto [need, ease] = weigh_reversal(particle);
  return need == 1 && ease < 0.5;
}

std::vector<Damping> dampings_of(const Particle& particle) {
  if (reversed_weight(particle) == 0) return {Damping::forward};
  return {Damping::forward, Damping::reversed};
}

Laminates::Laminates(const Particle& particle, Damping damping)
    : particle_(particle), strong_(damping == Damping::reversed ? -1 : reversed_weight(particle)) {
  for (const Interface& interface : particle.interfaces) {
    const double depth = -contrast(particle, interface).real() - 3,
                 unit = std::abs(permittivity(particle, interface.beside));
    const double along = (0.09 * (1 - std::abs(strong_)) + 0.3 * strong_) * depth * unit;
    if (depth > 0) damped_.push_back({interface, along, -0.2 * strong_ / unit});
  }
}

/// Permittivities add along the layers, and their reciprocals across them.
Laminates::Permittivity Laminates::of(const CutVoxel& cut) const {
  const double on_flats = std::abs(strong_) / 2;  // only the other solve cancels it there
  Complex mean = 0, reciprocal = 0;
  for (const auto& [domain, fraction] : cut.shares) {
    // The materials' own loss is doubled in one solve and absent from the other, where it would fight the gain.
    const Complex own = permittivity(particle_, domain), eps{own.real(), (1 + strong_) * own.imag()};
    mean += fraction * eps;
    reciprocal += fraction / eps;
    for (const auto& [interface, along, across] : damped_) {
      if (interface.domain != domain || interface.beside != cut.beside(domain)) continue;
      mean += Complex{0, along * interface.profile(fraction, cut.normal, on_flats)};
      reciprocal += Complex{0, across * interface.mirrored_profile(fraction, cut.normal, on_flats)};
    }
  }
  return {mean, 1.0 / reciprocal};
}

}  // namespace aureole
