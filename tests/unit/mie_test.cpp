#include "physics/mie.hpp"

#include "fixture.hpp"
#include "physics/spherical_waves.hpp"

namespace aureole {
namespace {

/// Table 1 of Du, Appl. Opt. 43, 1951 (2004), as the tests of Scattnlay list it.
TEST(Mie, EqualsPublishedValuesAsOneLayerOrSeveral) {
  struct Case {
    double x;
    Complex m;
    double extinction, scattering;
  };
  for (const auto& [x, m, extinction, scattering] : {Case{0.099, 0.75, 7.417859e-6, 7.417859e-6},
                                                     {10, 0.75, 2.232265, 2.232265},
                                                     {1000, 0.75, 1.997908, 1.997908},
                                                     {100, {1.33, 1e-5}, 2.101321, 2.096594},
                                                     {10000, {1.33, 1e-5}, 2.004089, 1.723857},
                                                     {0.056, {1.5, 1}, 0.1033467, 1.216311e-5},
                                                     {100, {1.5, 1}, 2.097502, 1.283697},
                                                     {1, {10, 10}, 2.532993, 2.049405},
                                                     {100, {10, 10}, 2.071124, 1.836785},
                                                     {10000, {10, 10}, 2.005914, 1.795393}}) {
    for (const auto& layers : {std::vector<SphereLayer>{{x, m}}, {{0.2 * x, m}, {0.9 * x, m}, {x, m}}}) {
      const MieEfficiencies found = mie_efficiencies(layers);
      EXPECT_NEAR(found.extinction / extinction, 1, 1e-6) << x << m;
      EXPECT_NEAR((found.extinction - found.absorption) / scattering, 1, 1e-6) << x << m;
    }
  }
}

TEST(Mie, IsSmoothWhereARiccatiBesselFunctionVanishes) {
  // Zeros of psi_0, psi_1 and psi_2, as the argument on each side of each surface.
  for (const double zero : {pi, 2 * pi, 20 * pi, 4.493409457909064, 5.76345919689455}) {
    for (const double factor : {1.0, 1.25, 0.5 * 1.25, 0.5 * 2}) {
      const auto at = [](double x) {
        return mie_efficiencies(std::vector<SphereLayer>{{0.1 * x, {1.5, 0.5}}, {0.5 * x, 2}, {x, 1.25}});
      };
      const double x = zero / factor;
      const MieEfficiencies on = at(x), before = at(x - 1e-7), after = at(x + 1e-7);
      EXPECT_NEAR(on.extinction, (before.extinction + after.extinction) / 2, 1e-8) << x;
      EXPECT_NEAR(on.absorption, (before.absorption + after.absorption) / 2, 1e-8) << x;
    }
  }
}

TEST(Mie, KeepsItsDigitsForATinyClearSphere) {
  const double x = 1e-6, rayleigh = 8.0 / 3 * square(x * x * 1.25 / 4.25);
  const MieEfficiencies found = mie_efficiencies(std::vector<SphereLayer>{{x, 1.5}});
  EXPECT_NEAR(found.extinction / rayleigh, 1, 1e-9);
  EXPECT_EQ(found.absorption, 0);
}

TEST(SphericalBessel, HoldsAtDegreesFarAboveTheArgument) {
  for (const double x : {0.0, 1e-9, 3e-4, 0.3, pi, 40.0, 250.0}) {
    std::vector<double> values(400, 1);
    spherical_bessel(x, values);
    double sum = 0;  // of (2l + 1) j_l^2, which is 1
    for (std::size_t l = 0; l < values.size(); ++l) sum += double(2 * l + 1) * square(values[l]);
    EXPECT_NEAR(sum, 1, 1e-12) << x;
    for (const unsigned l : {0, 1, 7}) EXPECT_NEAR(values[l], std::sph_bessel(l, x), 1e-12) << x;
  }
}

}  // namespace
}  // namespace aureole
