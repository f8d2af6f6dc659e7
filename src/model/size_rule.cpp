#include "model/size_rule.hpp"

#include <algorithm>
#include <numeric>

namespace aureole {

SizeRule::SizeRule(SizeDistribution distribution, std::span<const Config> samples)
    : distribution_(std::move(distribution)) {
  if (is_listed()) return;
  add_law([](double r) { return square(r); });
  add_law([](double r) { return cube(r); });  // weak absorption
  for (const Config& sample : samples) {
    double contrast = 1e-6;
    for (const Complex m : sample.particle.used_indices()) contrast = std::max(contrast, std::abs(m - 1.0));
    // Qsca is about the least of Rayleigh's, of Rayleigh and Gans's, and 2.
    add_law([k = 2 * pi / sample.light.wavelength, c2 = square(std::min(contrast, 1.0))](double r) {
      const double x2 = square(k * r);
      return square(r) / (1 / (c2 * x2 * x2) + 1 / (2 * c2 * x2) + 0.5);
    });
  }
}

/// Widens the range of sizes to hold nearly all of this law's integral.
void SizeRule::add_law(const std::function<double(double)>& cross_section) {
  constexpr int steps = 2000;
  const auto weight = [cross_section, density = distribution_.density](double r) {
    return cross_section(r) * density(r);
  };
  const auto place = [&](auto step) {
    return std::lerp(std::log(distribution_.least), std::log(distribution_.greatest), double(step) / steps);
  };
  std::vector<double> sums(steps);
  for (int i = 0; i < steps; ++i) sums[i] = weight(std::exp(place(i + 0.5)));
  laws_.push_back({weight, std::ranges::max(sums)});
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  const auto step_at = [&](double share) { return std::ranges::lower_bound(sums, share * sums.back()) - sums.begin(); };
  const double low = place(step_at(omitted_share / 4)), high = place(step_at(1 - 3 * omitted_share / 4) + 1);
  low_ = laws_.size() == 1 ? low : std::min(low_, low);
  high_ = laws_.size() == 1 ? high : std::max(high_, high);
}

std::vector<SizeDistribution::Bin> SizeRule::bins(int level) const {
  if (is_listed()) return distribution_.bins;
  // The trapezoid rule suits tails that die away. Gregory's end weights keep it of fourth order where they are cut.
  constexpr std::array end_weights{3.0 / 8, 7.0 / 6, 23.0 / 24};
  const std::size_t steps = std::size_t{8} << level;
  std::vector<SizeDistribution::Bin> bins;
  for (std::size_t i = 0; i <= steps; ++i) {
    const double radius = std::exp(std::lerp(low_, high_, double(i) / double(steps)));
    const std::size_t from_end = std::min(i, steps - i);
    const double weight = from_end < end_weights.size() ? end_weights.at(from_end) : 1;
    bins.push_back({radius, weight * (high_ - low_) / double(steps) * distribution_.density(radius)});
  }
  return bins;
}

double SizeRule::leeway(double radius) const {
  constexpr double strict_weight = 0.2, most = 10;  // the first is a share of a law's peak
  double weight = laws_.empty() ? 1 : 0;
  for (const Law& law : laws_) weight = std::max(weight, law.weight(radius) / law.peak);
  return std::clamp(strict_weight / weight, 1.0, most);
}

}  // namespace aureole
