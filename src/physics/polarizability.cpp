#include "physics/polarizability.hpp"

#include <algorithm>
#include <optional>

namespace aureole {
namespace {

// Draine & Goodman, Astrophys. J. 405, 685 (1993), whose b_i have the opposite sign.
constexpr double b1 = 1.89153165298708, b2 = -0.164846915087719, b3 = 1.77000040193214;

/// Gutkowicz-Krusin & Draine, arXiv:astro-ph/0403082. R3 is split into its diagonal and its yz, xz, xy elements.
struct LatticeSums {
  Vec3 ratios, r0;
  double r1;
  Vec3 r2, r3_diagonal, r3_across;
};

// clang-format off
constexpr std::array<LatticeSums, 10> lattice_sum_table{{
  {{1, 1, 1}, {}, 0, {}, {}, {}},
  {{1, 1, 1.5},   {0.20426, 0.20426, -0.40851},  -0.53869, {0.52918, 0.52918, -1.59705},  {0.37743, 0.37743, -1.62922},  {0.01609, 0.01609, 0.13566}},
  {{1, 1, 2},     {0.38545, 0.38545, -0.77090},  -1.76582, {0.88788, 0.88788, -3.54158},  {0.55693, 0.55693, -3.72878},  {0.09360, 0.09360, 0.23735}},
  {{1, 1, 3},     {0.74498, 0.74498, -1.48995},  -5.47612, {1.44677, 1.44677, -8.36967},  {0.81662, 0.81662, -8.83412},  {0.23223, 0.23223, 0.39793}},
  {{1, 1.5, 1.5}, {0.52383, -0.26192, -0.26192}, -0.50962, {1.13457, -0.82209, -0.82209}, {0.80161, -0.80815, -0.80815}, {-0.18041, 0.16648, 0.16648}},
  {{1, 1.5, 2},   {0.81199, -0.21028, -0.60172}, -1.21448, {1.55359, -0.50100, -2.26706}, {1.02166, -0.55501, -2.30887}, {-0.21806, 0.25987, 0.27206}},
  {{1, 1.5, 3},   {1.38481, -0.14304, -1.24176}, -3.71651, {2.20875, -0.12162, -5.80365}, {1.34832, -0.40088, -6.06792}, {-0.15845, 0.42272, 0.43771}},
  {{1, 2, 2},     {1.19693, -0.59846, -0.59846}, -1.59967, {2.01512, -1.80739, -1.80739}, {1.26456, -1.78732, -1.78732}, {-0.39535, 0.37528, 0.37528}},
  {{1, 2, 3},     {1.96224, -0.69714, -1.26510}, -3.48931, {2.73708, -1.49246, -4.73393}, {1.62638, -1.56624, -4.80661}, {-0.48211, 0.55480, 0.55590}},
  {{1, 3, 3},     {3.11030, -1.55515, -1.55515}, -4.62875, {3.56356, -4.09616, -4.09616}, {2.04073, -3.94766, -3.94766}, {-0.90991, 0.76142, 0.76142}},
}};
// clang-format on

/// The table's row for these sides, with its axes permuted to match.
std::optional<LatticeSums> lattice_sums(const Vec3& sides) {
  std::array order{0, 1, 2};
  std::ranges::stable_sort(order, {}, [&](int axis) { return sides[axis]; });
  const Vec3 ratios = (1 / sides[order[0]]) * Vec3{sides[order[0]], sides[order[1]], sides[order[2]]};
  for (const LatticeSums& row : lattice_sum_table) {
    if (length(row.ratios - ratios) > 1e-9) continue;
    LatticeSums sums = row;
    for (auto member : {&LatticeSums::r0, &LatticeSums::r2, &LatticeSums::r3_diagonal, &LatticeSums::r3_across}) {
      for (int i = 0; i < 3; ++i) (sums.*member)[order[i]] = (row.*member)[i];
    }
    return sums;
  }
  return std::nullopt;
}

/// The k^2 term of the corrected lattice dispersion relation, over k^2 V^(2/3).
Complex cldr_term(const LatticeSums& sums, int mu, Complex eps, const Vec3& a) {
  const auto r3 = [&](int nu) { return nu == mu ? sums.r3_diagonal[mu] : sums.r3_across[3 - mu - nu]; };
  const double a2 = square(a[mu]), weighted = square(a.x) * r3(0) + square(a.y) * r3(1) + square(a.z) * r3(2);
  const Complex t =
      b1 + (b2 + b3 * a2) * eps + (sums.r1 + (eps - 1.0) * sums.r2[mu] + eps * (8 * a2 * r3(mu) - 4 * weighted)) / pi;
  return t - eps * a2 * (sums.r1 - 4 * sums.r2[mu] + 8 * r3(mu)) / pi;
}

/// L - M without the radiative term, from the integral of Green's tensor over the voxel to second order in k.
double integrated_depolarization(const Lattice& lattice, int mu) {
  const Vec3& d = lattice.sides;
  const double volume = lattice.voxel_volume(), diagonal = length(d);
  const auto solid_angle = [&](int nu) { return 4 * std::atan(volume / (square(d[nu]) * diagonal)); };
  const auto edge = [&](int nu) { return volume / d[nu] * std::log((diagonal + d[nu]) / (diagonal - d[nu])); };
  double beta = 2 * edge(mu);
  for (const int nu : {(mu + 1) % 3, (mu + 2) % 3}) beta += edge(nu) - square(d[nu]) * solid_angle(nu) / 2;
  return 2 * solid_angle(mu) - square(lattice.k) * beta / 2;
}

/// The sum of exp(-j^2 / (2 w^2)) over all integers j, less its term j = 0 in three dimensions, per unit Gaussian mass.
double gaussian_lattice_sum(double width) {
  if (width == 0) return 0;
  const double mass = std::sqrt(2 * pi) * width;
  double sum = 1;  // Poisson's summation turns a wide Gaussian into a narrow one
  for (int j = 1; j < 12; ++j) sum += 2 * std::exp(width < 1 ? -square(j / width) / 2 : -2 * square(pi * j * width));
  return (cube(width < 1 ? sum : sum * mass) - 1) / cube(mass);
}

/// The real part of M for the Green's tensor without the spatial frequencies above pi.
double filtered_self_term(const Lattice& lattice) {
  const double k = lattice.k;
  return lattice.voxel_volume() * (4 * k * k / 3 + 2 / (3 * pi) * std::log((pi - k) / (pi + k)) * cube(k));
}

/// L - M.
Complex depolarization(const PolarizabilityModel& model, int mu, Complex eps, const Lattice& lattice, const Vec3& a,
                       const Vec3& e) {
  constexpr double cubic = 4 * pi / 3;
  const double k = lattice.k;
  const Complex radiative{0, 2 * cube(k) * lattice.voxel_volume() / 3};
  switch (model.kind) {
    case PolarizabilityKind::cm: return cubic + 4 * pi * lattice_sums(lattice.sides).value().r0[mu];
    case PolarizabilityKind::rrc: return cubic - radiative;
    case PolarizabilityKind::lattice:
      return cubic - (lattice.is_cubic() ? b1 * k * k : filtered_self_term(lattice)) - radiative;
    case PolarizabilityKind::dgf: return cubic - std::cbrt(cubic) * k * k - radiative;
    case PolarizabilityKind::igt_so: return integrated_depolarization(lattice, mu) - radiative;
    case PolarizabilityKind::fcd: return cubic - filtered_self_term(lattice) - radiative;
    case PolarizabilityKind::lak: {
      const double x = k / std::cbrt(cubic);  // (1 - ix) exp(ix) - 1, free of cancellation
      return cubic - 2 * cubic * Complex{x * std::sin(x) - 2 * square(std::sin(x / 2)), x * x * std::sph_bessel(1, x)};
    }
    case PolarizabilityKind::ldr: {
      const Vec3 a2 = elementwise(a, a);
      const double s = model.average_direction      ? 0.2
                       : model.average_polarization ? mean_direction_term(a)
                                                    : dot(a2, elementwise(e, e));
      return cubic - (b1 + (b2 + b3 * s) * eps) * (k * k) - radiative;
    }
    case PolarizabilityKind::cldr: {
      const LatticeSums sums = lattice_sums(lattice.sides).value();
      return cubic + 4 * pi * sums.r0[mu] -
             square(k * std::cbrt(lattice.voxel_volume())) * cldr_term(sums, mu, eps, a) - radiative;
    }
    case PolarizabilityKind::nloc: return cubic * (1 - gaussian_lattice_sum(model.gaussian_width));
    case PolarizabilityKind::nloc_av:
      return model.gaussian_width == 0 ? cubic : cubic * cube(std::erf(1 / (std::sqrt(8) * model.gaussian_width)));
  }
  throw std::logic_error("unknown polarizability");
}

}  // namespace

double mean_direction_term(const Vec3& a) { return (1 - dot(elementwise(a, a), elementwise(a, a))) / 2; }

CVec3 polarizability(const PolarizabilityModel& model, const CVec3& m, const Lattice& lattice, const Vec3& a,
                     const Vec3& e) {
  CVec3 alpha;
  for (int mu = 0; mu < 3; ++mu) {
    const Complex chi = susceptibility(m[mu]);
    // On cubic voxels only cldr tells the axes apart; using one axis keeps the three values equal to the last bit.
    const int axis = lattice.is_cubic() && model.kind != PolarizabilityKind::cldr ? 0 : mu;
    alpha[mu] = lattice.voxel_volume() * chi / (1.0 + depolarization(model, axis, m[mu] * m[mu], lattice, a, e) * chi);
  }
  return alpha;
}

Complex lattice_depolarization(const PolarizabilityModel& model, const Lattice& lattice) {
  return depolarization(model, 0, 1, lattice, {}, {});
}

bool has_lattice_sums(const Vec3& sides) { return lattice_sums(sides).has_value(); }

}  // namespace aureole
