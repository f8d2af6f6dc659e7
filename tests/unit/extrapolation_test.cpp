#include "results/extrapolation.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace aureole {
namespace {

/// Two numbers on each grid: the function's value, and twice that plus 3.
struct Ladder {
  Ladder(const std::vector<double>& cells, const std::function<double(double step)>& value) {
    for (const double count : cells) {
      const double own = value(1 / count);
      numbers.push_back({own, 2 * own + 3});
    }
    for (std::size_t i = 0; i < cells.size(); ++i) rungs.push_back({1 / cells[i], numbers[i]});
  }
  std::vector<std::vector<double>> numbers;
  std::vector<Rung> rungs;
};

TEST(Extrapolation, RemovesAnErrorOfFirstOrder) {
  const Estimate estimate = extrapolate(Ladder({12, 16, 20, 24, 32}, [](double h) { return 5 + 8 * h; }).rungs);
  EXPECT_NEAR(estimate.values[0], 5, 0.01 * 8 / 32);
  EXPECT_LT(estimate.errors[0], 0.25 * 8 / 32);
  EXPECT_NEAR(estimate.values[1], 2 * estimate.values[0] + 3, 1e-12);
}

TEST(Extrapolation, FollowsTwoOrdersThatPullOppositeWays) {
  const Estimate estimate =
      extrapolate(Ladder({12, 16, 20, 24, 32, 40, 48}, [](double h) { return 5 + h - 20 * h * h; }).rungs);
  EXPECT_NEAR(estimate.values[0], 5, 1e-3);
  EXPECT_LE(std::abs(estimate.values[0] - 5), estimate.errors[0]);
}

TEST(Extrapolation, LeavesAConstantAsItIs) {
  const Estimate estimate = extrapolate(Ladder({12, 16, 20, 24}, [](double) { return 0; }).rungs);
  EXPECT_EQ(estimate.values, (std::vector{0.0, 3.0}));
  EXPECT_EQ(estimate.errors, (std::vector{0.0, 0.0}));
}

TEST(Extrapolation, CoversTheLimitOfScatteredNumbers) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  constexpr int trials = 300;
  int covered = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const double slope = normal(random);
    const auto value = [&](double h) { return slope * h + 0.5 * normal(random) * std::pow(h, 1.5); };
    const Estimate estimate = extrapolate(Ladder({12, 16, 20, 24, 32, 40}, value).rungs);
    if (std::abs(estimate.values[0]) <= estimate.errors[0]) ++covered;
  }
  EXPECT_GT(covered, 0.9 * trials);
}

TEST(Settling, GivesTheFinestValueAndTheErrorOfItsOrder) {
  Ladder slow({10, 14, 20}, [](double h) { return 5 + h; });
  EXPECT_DOUBLE_EQ(settle(slow.rungs).values[0], 5.05);
  EXPECT_NEAR(settle(slow.rungs).errors[0], 0.05, 1e-12);

  Ladder wave({40, 50}, [](double h) { return 5 + std::pow(20 * h, 3.5); });
  wave.rungs.front().is_wave_limited = true;
  EXPECT_NEAR(settle(wave.rungs).errors[0], std::pow(0.4, 3.5), 1e-12);
}

TEST(Settling, IsNotMisledByTwoGridsThatAgreeByChance) {
  const Ladder ladder({10, 14, 20}, [](double h) { return h > 0.08 ? 5.2 : 5.1; });
  EXPECT_NEAR(settle(ladder.rungs).errors[0], 0.1, 1e-12);
}

}  // namespace
}  // namespace aureole
