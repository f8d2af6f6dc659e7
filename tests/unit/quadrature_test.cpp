#include <numeric>
#include <random>
#include <utility>

#include "fixture.hpp"
#include "observables/romberg.hpp"
#include "physics/gauss_rule.hpp"
#include "results/kriged_mean.hpp"

namespace aureole {
namespace {

TEST(GaussRule, IsExactBelowTwiceItsOrder) {
  for (const int order : {1, 2, 7, 24, 101}) {
    const std::vector<Node> rule = gauss_rule(order);
    EXPECT_TRUE(std::ranges::is_sorted(rule, {}, &Node::point));
    for (int power = 0; power < 2 * order; ++power) {
      double mean = 0;
      for (const Node& node : rule) mean += node.weight * std::pow(0.5 + node.point, power);
      EXPECT_NEAR(mean * (power + 1), 1, 1e-9) << order << " " << power;
    }
  }
}

TEST(SphereRule, IsExactUpToItsDegree) {
  const Vec3 axis = normalized({1, -2, 3});
  for (const int top : {0, 1, 6, 31}) {
    const SphereNodes rule = sphere_rule(top);
    for (int l = 0; l <= top; ++l) {
      double integral = 0;
      for (std::size_t i = 0; i < rule.weights.size(); ++i)
        integral += rule.weights[i] * std::legendre(l, dot(axis, rule.directions[i]));
      EXPECT_NEAR(integral, l == 0 ? 4 * pi : 0, 1e-12) << top << " " << l;
    }
  }
}

TEST(Romberg, IsExactForPolynomialsInTheCosineAndForHarmonics) {
  const AngleRule polar = AngleRule::polar(4, 0), azimuth{.last_stage = 4};
  for (int power = 0; power < 8; ++power) {
    const auto value = [&](Index node) { return Values{std::pow(1 + std::cos(polar.angle(node) * degree), power)}; };
    EXPECT_NEAR(complete_mean(polar, value).mean()[0], std::pow(2, power) / (power + 1), 1e-12) << power;
  }
  for (int order = 0; order < 16; ++order) {
    const auto value = [&](Index node) { return Values{std::cos(order * (azimuth.angle(node) * degree + 1))}; };
    EXPECT_NEAR(complete_mean(azimuth, value).mean()[0], order == 0 ? 1 : 0, 1e-14) << order;
  }
}

TEST(Romberg, OverASphereStopsAtItsToleranceAndTakesEachNodeOnce) {
  Index earlier_evaluations = 0;
  for (const double tolerance : {1e-2, 1e-5, 1e-9}) {
    const AngleRule theta = AngleRule::polar(9, tolerance), phi{.last_stage = 6, .tolerance = tolerance / 10};
    std::vector<std::pair<Index, Index>> taken;
    const auto integrand = [&](std::span<const NodePair> nodes) {
      std::vector<Values> values;
      for (const NodePair& node : nodes) {
        const Complex polar = cis(theta.angle(node.outer) * degree);
        values.push_back(
            {std::exp(1.2 * polar.real() + 1.6 * polar.imag() * std::cos(phi.angle(node.inner) * degree)), 1});
        taken.emplace_back(node.outer, node.inner);
      }
      return values;
    };
    const auto is_pole = [&](Index node) { return node == 0 || node == theta.nodes() - 1; };
    const auto [mean, report] = mean_over_two_angles(theta, phi, integrand, is_pole);
    EXPECT_TRUE(report.converged);
    EXPECT_NEAR(mean[0] / (std::sinh(2) / 2), 1, tolerance);  // the mean of exp(v . n) is sinh|v| / |v|
    EXPECT_NEAR(mean[1], 1, 1e-14);
    std::ranges::sort(taken);
    EXPECT_EQ(std::ranges::adjacent_find(taken), taken.end());
    EXPECT_EQ(report.evaluations, std::ssize(taken));
    EXPECT_GT(report.evaluations, std::exchange(earlier_evaluations, report.evaluations));
  }
}

TEST(Romberg, SaysWhenItsNodesAreTooFew) {
  const AngleRule theta = AngleRule::polar(3, 1e-6), phi{.max = 0};
  const auto integrand = [&](std::span<const NodePair> nodes) {
    std::vector<Values> values;
    for (const NodePair& node : nodes) values.push_back({std::exp(20 * std::cos(theta.angle(node.outer) * degree))});
    return values;
  };
  const RombergReport report = mean_over_two_angles(theta, phi, integrand).report;
  EXPECT_FALSE(report.converged);
  EXPECT_EQ(report.evaluations, 9);
}

TEST(KrigedMean, StatesErrorsThatHoldAndAreNotIdle) {
  constexpr int functions = 200, waves = 12;
  constexpr Index count = 64;
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  Threads threads(1);
  for (const Symmetry symmetry : {Symmetry::none(), Symmetry{true, false, false, false}}) {
    SpreadDirections spread(symmetry);
    const std::span<const Vec3> directions = spread.first(count);
    const KrigedMean kriging(directions, symmetry, threads);
    for (const double wavenumber : {5.0, 40.0}) {  // a smooth function, and speckle
      int covered = 0;
      double stated = 0, found = 0;
      for (int function = 0; function < functions; ++function) {
        std::vector<double> values(count);
        for (int wave = 0; wave < waves; ++wave) {
          const Vec3 k = wavenumber / 2 * Vec3{normal(random), normal(random), normal(random)};
          const double phase = 10 * normal(random), mean = std::cos(phase) * std::sin(length(k)) / length(k);
          for (Index i = 0; i < count; ++i) {
            for (const Vec3& n : images_of(directions[i], symmetry)) values[i] += std::cos(dot(k, n) + phase) - mean;
          }
        }
        const double miss = std::abs(std::inner_product(values.begin(), values.end(), kriging.weights().begin(), 0.0));
        covered += miss < kriging.error(values) ? 1 : 0;
        stated += kriging.error(values);
        found += miss;
      }
      EXPECT_GT(covered, 0.88 * functions) << wavenumber;
      EXPECT_LT(stated, (wavenumber > 10 ? 3.5 : 8) * found) << wavenumber;
    }
  }
}

}  // namespace
}  // namespace aureole
