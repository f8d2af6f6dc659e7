#include "model/size_scale.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <set>

namespace aureole {
namespace {

constexpr Index last_place = Index{1} << 30;
constexpr Index fewest_steps = 12, most_divisions = 16;

}  // namespace

SizeScale::Weights SizeScale::weights_of(const Config& config) {
  const SizeDistribution& distribution = config.ensemble.sizes.value();
  const std::vector<SizeDistribution::Bin> samples = distribution.samples();
  double contrast = 1e-6;
  for (const Complex m : config.particle.used_indices()) contrast = std::clamp(std::abs(m - 1.0), contrast, 1.0);
  // Qsca is about the least of Rayleigh's, of Rayleigh and Gans's, and 2.
  const auto scattering = [k = 2 * pi / config.light.wavelength, c2 = square(contrast)](double r) {
    const double x2 = square(k * r);
    return square(r) / (1 / (c2 * x2 * x2) + 1 / (2 * c2 * x2) + 0.5);
  };
  const std::array<std::function<double(double)>, 3> laws{[](double r) { return square(r); },
                                                          [](double r) { return cube(r); }, scattering};
  const double omitted = config.refinement.value_or(default_refinement) / 10;

  std::vector<double> importance(samples.size()), sums(samples.size());
  Index first = std::ssize(samples), last = 0;
  for (const auto& law : laws) {
    std::ranges::transform(samples, sums.begin(), [&](const auto& bin) { return bin.share * law(bin.radius); });
    const double peak = std::ranges::max(sums);
    for (auto&& [most, own] : std::views::zip(importance, sums)) most = std::max(most, own / peak);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const auto sample_at = [&](double share) {
      return std::ranges::lower_bound(sums, share * sums.back()) - sums.begin();
    };
    // Large sizes are dear, so their tail has most of what may be left out.
    first = std::min(first, sample_at(omitted / 4));
    last = std::max(last, sample_at(1 - 3 * omitted / 4));
  }
  Weights weights{first > 0 ? samples[first - 1].radius : distribution.least,
                  last + 1 < std::ssize(samples) ? samples[last + 1].radius : distribution.greatest};
  const std::size_t stride = distribution.bins.empty() ? 16 : 1;  // a sweep may have many points
  for (std::size_t i = 0; i < samples.size(); i += stride) weights.bins.push_back({samples[i].radius, importance[i]});
  return weights;
}

SizeScale::SizeScale(const SweepPoints& points) {
  std::set<double> listed;
  for (Index point = 0; point < points.size(); ++point) {
    const Config config = points.at(point);
    const Weights& own = weights_[point] = weights_of(config);
    least_ = std::min(least_, own.least);
    greatest_ = std::max(greatest_, own.greatest);
    for (const auto& bin : config.ensemble.sizes.value().bins) listed.insert(bin.radius);
  }
  listed_.assign_range(listed);
}

double SizeScale::radius(Index place) const {
  if (!listed_.empty()) return listed_[place];
  return least_ * std::pow(greatest_ / least_, double(place) / last_place);
}

double SizeScale::place_of(double radius) const {
  return last_place * std::log(radius / least_) / std::log(greatest_ / least_);
}

Index SizeScale::first_step(Index point) const {
  const Weights& own = weights_.at(point);
  return Index(std::bit_floor(std::uint64_t((place_of(own.greatest) - place_of(own.least)) / fewest_steps)));
}

std::vector<Index> SizeScale::first_places(Index point) const {
  const Weights& own = weights_.at(point);
  std::vector<Index> places;
  if (!listed_.empty()) {
    places.reserve(own.bins.size());
    for (const auto& bin : own.bins) places.push_back(std::ranges::lower_bound(listed_, bin.radius) - listed_.begin());
    return places;
  }
  const Index step = first_step(point);
  const Index last = round_up(Index(place_of(own.greatest)), step / 4);
  for (Index place = Index(place_of(own.least)) / step * step; place < last; place += step) places.push_back(place);
  places.push_back(last);
  return places;
}

std::optional<Index> SizeScale::place_between(Index point, Index low, Index high) const {
  if (!listed_.empty() || (high - low) * most_divisions <= first_step(point)) return {};
  return (low + high) / 2;
}

double SizeScale::leeway(Index point, Index place) const {
  constexpr double strict_weight = 0.2, most = 10;  // the first is a share of a law's peak
  const auto& bins = weights_.at(point).bins;
  const auto next = std::ranges::lower_bound(bins, radius(place), {}, &SizeDistribution::Bin::radius);
  return std::clamp(strict_weight / (next == bins.end() ? bins.back() : *next).share, 1.0, most);
}

}  // namespace aureole
