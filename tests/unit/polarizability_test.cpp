#include "physics/polarizability.hpp"

#include "fixture.hpp"
#include "physics/gauss_rule.hpp"

namespace aureole {
namespace {

const Vec3 oblique_direction = normalized({1, 2, 3}), oblique_polarization = normalized({2, -1, 0});

CVec3 alpha_of(const PolarizabilityModel& model, Complex m, const Lattice& lattice) {
  return polarizability(model, {m, m, m}, lattice, oblique_direction, oblique_polarization);
}

TEST(Polarizability, AllTendToClausiusMossottiForSmallVoxelsAndVanishWithoutContrast) {
  const Complex m{1.7, 0.4}, expected = 3 / (4 * pi) * (m * m - 1.0) / (m * m + 2.0);
  for (const auto& choice : polarizability_kinds) {
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_LT(std::abs(alpha_of({choice.value}, m, {1e-5, {1, 1, 1}})[axis] - expected), 1e-9) << choice.name;
      EXPECT_EQ(alpha_of({choice.value}, 1, {0.3, {1, 1, 1}})[axis], 0.0) << choice.name;
    }
  }
}

/// The optical theorem for one dipole.
TEST(Polarizability, AClearVoxelRadiatesAllThatItTakes) {
  using enum PolarizabilityKind;
  constexpr double k = 0.3;
  const auto share = [](PolarizabilityKind kind, const Vec3& sides) {
    return -(1.0 / alpha_of({kind}, 1.8, {k, sides}).z).imag() / (2 * cube(k) / 3);
  };
  for (const PolarizabilityKind kind : {cldr, dgf, fcd, igt_so, lattice, ldr, rrc})
    EXPECT_NEAR(share(kind, {1, 1, 1}), 1, 1e-12);
  for (const PolarizabilityKind kind : {cldr, igt_so}) EXPECT_NEAR(share(kind, {0.5, 1, 0.5}), 1, 1e-12);
  EXPECT_NEAR(share(lak, {1, 1, 1}), 1, k * k / 10);  // that of a sphere of finite size
  EXPECT_EQ(share(cm, {1, 1, 1}), 0);
}

TEST(Polarizability, TheDepolarizationFactorsOfABrickAddUpToOne) {
  const Lattice brick{1e-6, {1, 0.5, 1.0 / 3}};
  for (const PolarizabilityKind kind : {PolarizabilityKind::cm, PolarizabilityKind::igt_so}) {
    const CVec3 alpha = alpha_of({kind}, 2, brick);
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) sum += (brick.voxel_volume() / alpha[axis] - 1.0 / susceptibility(2)).real();
    EXPECT_NEAR(sum / (4 * pi), 1, 2e-5);  // the table of lattice sums has five decimals
  }
}

TEST(Polarizability, TheAveragesOfTheDispersionRelationAreMeansOverPolarizationsAndDirections) {
  const Complex m{1.5, 0.1};
  const auto inverse_of = [&](const PolarizabilityModel& model, const Vec3& a, const Vec3& e) {
    return 1.0 / polarizability(model, {m, m, m}, {0.4, {1, 1, 1}}, a, e).x;
  };
  const SphereNodes rule = sphere_rule(4);
  Complex over_directions = 0;
  for (std::size_t i = 0; i < rule.weights.size(); ++i) {
    const Vec3 &a = rule.directions[i], e = normalized(cross(a, oblique_direction));
    const Complex mean = (inverse_of({}, a, e) + inverse_of({}, a, cross(a, e))) / 2.0;
    EXPECT_LT(std::abs(inverse_of({.average_polarization = true}, a, e) - mean), 1e-12);
    over_directions += rule.weights[i] / (4 * pi) * mean;
  }
  EXPECT_LT(std::abs(inverse_of({.average_direction = true}, {0, 0, 1}, {1, 0, 0}) - over_directions), 1e-12);
}

}  // namespace
}  // namespace aureole
