#include "model/laminate.hpp"

#include "shapes/corner_shares.hpp"

namespace aureole {
namespace {

// r is a metal's permittivity over its neighbour's. `bench/accuracy.py --only metals` refits these constants.

/// The reversed solve is phased in between these values of -Re r - |Im r| / 2,
constexpr double reversal_begins = 6.5, reversal_complete = 8.5;
/// and out between these of -Re r. Nearer to a flat surface's resonance its true waves stay lossy, and a solver crawls
/// when others gain.
constexpr double reversal_impossible = 3.5, reversal_easy = 5;
/// The damping along the layers grows with -Re r from here. Smaller values belong to a body's true resonances.
constexpr double damping_onset = 3;
/// Its slope: in a lone solve the one that biases the result least, and in a pair one that stills the waves.
constexpr double lone_damping_slope = 0.09, paired_damping_slope = 0.3;
/// The damping across the layers, of the neighbour's permittivity over the laminate's. A lone solve has none.
constexpr double paired_damping_across = 0.2;
/// The correction for the lattice is phased out between these values of |(r - 1)^2 / r|, where r is about -9 and -17.
/// What it leaves grows with that number, and beyond them is as large as what it removes.
constexpr double correction_fades = 11, correction_ends = 19;
/// Corrected laminates hardly excite their short waves, and need only this share of the damping.
constexpr double corrected_damping = 0.55;

/// 0 at one place and 1 at another, and constant beyond them.
double ramp(double value, double zero_at, double one_at) {
  return std::clamp((value - zero_at) / (one_at - zero_at), 0.0, 1.0);
}

/// Of an anisotropic domain, the most metallic principal value.
Complex permittivity(const Particle& particle, int domain) {
  if (domain == outside) return 1;
  const CVec3& m = particle.indices[domain - 1];
  return std::ranges::min({square(m.x), square(m.y), square(m.z)}, {}, [](Complex eps) { return eps.real(); });
}

/// Of a metal's permittivity to its neighbour's; 1 for anything else.
Complex contrast(const Particle& particle, const Interface& interface) {
  const Complex eps = permittivity(particle, interface.domain);
  return eps.real() < 0 ? eps / permittivity(particle, interface.beside) : 1;
}

/// Both values are less 1.
Complex limit_undershoot(Complex mean, Complex main) {
  const double undershoot = ((main - mean) / (1.0 + main)).real();
  return undershoot <= 0 ? mean : main + (mean - main) * kept_of_undershoot(undershoot);
}

/// The weight of the correction for the lattice, at a surface between two domains. It is derived for isotropic ones.
double correction_weight(const Particle& particle, int domain, int beside) {
  const Complex first = permittivity(particle, domain), second = permittivity(particle, beside);
  if (!particle.is_isotropic(domain) || !particle.is_isotropic(beside) || (first.real() < 0) == (second.real() < 0))
    return 0;
  return ramp(std::abs(square(first - second) / (first * second)), correction_ends, correction_fades);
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
    need = std::max(need, ramp(-ratio.real() - std::abs(ratio.imag()) / 2, reversal_begins, reversal_complete));
    ease = std::min(ease, ramp(-ratio.real(), reversal_impossible, reversal_easy));
  }
  return reversal;
}

}  // namespace

double kept_of_undershoot(double undershoot) {
  constexpr double limit = 0.9;  // `bench/accuracy.py --only boundaries` refits it
  return undershoot <= 0 ? 1 : 1 / std::sqrt(std::sqrt(1 + square(square(undershoot / limit))));
}

bool has_metal_laminates(const Particle& particle) {
  return std::ranges::any_of(particle.interfaces, [&](const Interface& interface) {
    return permittivity(particle, interface.domain).real() < 0;
  });
}

bool has_plasmonic_laminates(const Particle& particle) {
  return std::ranges::any_of(particle.interfaces, [&](const Interface& interface) {
    return correction_weight(particle, interface.domain, interface.beside) > 0;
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
    : paired_(damping == Damping::reversed ? -1 : reversed_weight(particle)), particle_(particle) {
  for (int domain = outside; domain <= std::ssize(particle.indices); ++domain) {
    // The materials' own loss is doubled in one solve and absent from the other, where it would fight the gain.
    const Complex own = permittivity(particle, domain), eps{own.real(), (1 + paired_) * own.imag()};
    excess_.push_back({eps - 1.0, (1.0 - eps) / eps});
  }
  const double slope = damping == Damping::reversed ? -paired_damping_slope
                                                    : std::lerp(lone_damping_slope, paired_damping_slope, paired_);
  for (const Interface& interface : particle.interfaces) {
    const double beyond_onset = -contrast(particle, interface).real() - damping_onset;
    if (beyond_onset <= 0) continue;
    const double neighbour = std::abs(permittivity(particle, interface.beside));
    const double strength =
        std::lerp(1, corrected_damping, correction_weight(particle, interface.domain, interface.beside));
    // A loss is a positive imaginary part of a permittivity, and a negative one of its reciprocal.
    damped_.push_back({interface, strength * slope * beyond_onset * neighbour,
                       -strength * paired_ * paired_damping_across / neighbour});
  }
}

Laminates::AddedLoss Laminates::added_loss(const CutVoxel& cut, const CutVoxel::Share& share) const {
  const double on_flats = std::abs(paired_) / 2;  // only the other solve cancels it there
  for (const auto& [interface, along, across] : damped_) {
    if (interface.domain != share.domain || interface.beside != cut.beside(share.domain)) continue;
    return {along * interface.profile(share.fraction, cut.facing, on_flats),
            across * interface.mirrored_profile(share.fraction, cut.facing, on_flats)};
  }
  return {};
}

/// Permittivities add along the layers, and their reciprocals across them.
Laminates::Excess Laminates::mean_of(const CutVoxel& cut) const {
  Excess sum;
  for (const auto& [domain, fraction] : cut.shares) {
    if (fraction == 0) break;
    sum.permittivity += double(fraction) * excess_[domain].permittivity;
    sum.reciprocal += double(fraction) * excess_[domain].reciprocal;
    const AddedLoss loss = added_loss(cut, {domain, fraction});
    sum.permittivity += Complex{0, loss.along};
    sum.reciprocal += Complex{0, loss.across};
  }
  if (cut.shares[0].fraction > 1) {
    const Excess& main = excess_[cut.shares[0].domain];
    sum = {limit_undershoot(sum.permittivity, main.permittivity), limit_undershoot(sum.reciprocal, main.reciprocal)};
  }
  return sum;
}

Laminates::Susceptibility Laminates::of(const CutVoxel& cut) const {
  const Excess sum = mean_of(cut);
  Susceptibility chi{sum.permittivity / (4 * pi), -sum.reciprocal / (4 * pi * (1.0 + sum.reciprocal)), {}};
  int outermost = cut.shares[0].domain;
  for (const auto& [domain, fraction] : cut.shares) outermost = fraction != 0 ? std::min(outermost, domain) : outermost;
  const Complex host = excess_[outermost].permittivity / (4 * pi);
  // Materials on both sides of the host may cancel, and give the rule below a false pole.
  const bool may_cancel =
      cut.shares[2].fraction != 0 && ((chi.along - host) * std::conj(chi.across - host)).real() <= 0;
  if (!may_cancel) chi.host = host;
  return chi;
}

/// A plane surface is solved exactly by fields E = e + d (n / eps + a) and D = eps e + (d - b . e) n in its cut voxels,
/// where e is along the surface, and a and b sum the tangential corner shifts times 1 / eps and eps. Their relation is
/// not symmetric. It is made so as a map from (E along, D across) to the other two parts, which changes results only in
/// the second order.
Eigensystem Laminates::principal_susceptibility(const CutVoxel& cut) const {
  if (!cut.facing.is_smooth()) {
    const Susceptibility chi = of(cut);
    const Vec3 weights = cut.facing.weights();
    const auto [u, v, w] = cut.facing.axes();
    const Mat3 axes = Mat3::of_columns(to_complex(u), to_complex(v), to_complex(w));
    return {{chi.facing(weights.x), chi.facing(weights.y), chi.facing(weights.z)}, axes, transposed(axes)};
  }
  const Vec3 normal = cut.facing.normal();
  Excess mean = mean_of(cut);
  CVec3 a, b;
  for (const auto& [domain, beside, shift] : corner_shifts(cut, particle_.grid.sides)) {
    const double weight = correction_weight(particle_, domain, beside);
    const Complex step = weight * (excess_[domain].permittivity - excess_[beside].permittivity);
    const Complex reciprocal_step = weight * (excess_[domain].reciprocal - excess_[beside].reciprocal);
    const double across = dot(shift, normal);
    const CVec3 tangential = to_complex(shift - across * normal);
    mean = {mean.permittivity + across * step, mean.reciprocal + across * reciprocal_step};
    a = a + reciprocal_step * tangential;
    b = b + step * tangential;
  }
  const Complex along = 1.0 + mean.permittivity, reciprocal = 1.0 + mean.reciprocal, coupling = 1.0 + dot(a, b);
  const CVec3 n = to_complex(normal), tilted = n - 0.5 / coupling * (along * a + reciprocal * b);
  const Mat3 sideways = Mat3::outer(n, n) + 0.5 / coupling * (Mat3::outer(a, b) + Mat3::outer(b, a));
  const Mat3 excess =
      Mat3::scalar(mean.permittivity) - along * sideways + Mat3::outer(coupling / reciprocal * tilted, tilted);
  return eigensystem(1 / (4 * pi) * excess);
}

/// In a host it is Maxwell Garnett's rule with the weight as the depolarization factor, which is exact for
/// a sphere or a wire much thinner than the voxel.
Complex Laminates::Susceptibility::facing(double weight) const {
  if (weight == 0) return along;
  if (weight == 1) return across;
  if (!host || along == *host) return (1 - weight) * along + weight * across;
  return *host + (along - *host) * (across - *host) / ((1 - weight) * across + weight * along - *host);
}

}  // namespace aureole
