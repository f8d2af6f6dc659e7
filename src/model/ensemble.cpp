#include "model/ensemble.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace aureole {

SizeDistribution SizeDistribution::lognormal(double median, double geometric_deviation) {
  const double s = std::log(geometric_deviation);
  // The scattering of small particles, which goes as r^6, peaks 6 s^2 above the median.
  return {fmt::format("lognormal {} {}", median, geometric_deviation),
          [=](double r) { return std::exp(-square(std::log(r / median) / s) / 2) / (std::sqrt(2 * pi) * s); },
          median * std::exp(-6 * s), median * std::exp(6 * s * s + 6 * s)};
}

SizeDistribution SizeDistribution::gamma(double effective_radius, double effective_variance) {
  const double shape = 1 / effective_variance - 2, scale = effective_radius * effective_variance;
  const double width = std::sqrt(effective_variance);
  return {fmt::format("gamma {} {}", effective_radius, effective_variance),
          [=](double r) { return std::exp(shape * std::log(r / scale) - r / scale - std::lgamma(shape)); },
          effective_radius * std::exp(-12 * width), effective_radius * (1 + 20 * width)};
}

SizeDistribution SizeDistribution::power_law(double exponent, double least, double greatest) {
  const double span = std::log(greatest / least), slope = 1 - exponent;
  const double total = slope == 0 ? span : std::expm1(slope * span) / slope;
  return {fmt::format("power {} {} {}", exponent, least, greatest),
          [=](double r) { return std::pow(r / least, slope) / total; }, least, greatest};
}

SizeDistribution SizeDistribution::listed(std::vector<Bin> bins) {
  double total = 0;
  for (const auto& [radius, share] : bins) {
    if (!(radius > 0 && share >= 0)) throw Error("-size_dist: radii must be positive, and numbers not negative");
    total += share;
  }
  if (!std::isnormal(total)) throw Error("-size_dist: there are no particles");
  std::erase_if(bins, [](const Bin& bin) { return bin.share == 0; });
  std::ranges::sort(bins, {}, &Bin::radius);
  if (std::ranges::adjacent_find(bins, {}, &Bin::radius) != bins.end()) throw Error("-size_dist: a radius is repeated");
  SizeDistribution distribution{"list"};
  for (Bin& bin : bins) distribution.description += fmt::format(" {} {:.12g}", bin.radius, bin.share /= total);
  distribution.bins = std::move(bins);
  return distribution;
}

SizeDistribution SizeDistribution::cut(double low, double high) const {
  SizeDistribution part{fmt::format("{} {} {}", description, low, high), density, std::max(low, least),
                        std::min(high, greatest)};
  double total = 0;
  for (const Bin& bin : part.samples()) total += bin.share;
  if (!(total > 0)) throw Error("-size_dist: there are no particles between {:g} and {:g}", low, high);
  part.density = [whole = density, total](double r) { return whole(r) / total; };
  return part;
}

std::vector<SizeDistribution::Bin> SizeDistribution::samples() const {
  if (!bins.empty()) return bins;
  constexpr int steps = 4000;
  const double step = std::log(greatest / least) / steps;
  std::vector<Bin> narrow;
  narrow.reserve(steps);
  for (int i = 0; i < steps; ++i) {
    const double radius = least * std::exp((i + 0.5) * step);
    narrow.push_back({radius, step * density(radius)});
  }
  return narrow;
}

}  // namespace aureole
