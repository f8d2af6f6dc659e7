#include "shapes/interface.hpp"

namespace aureole {
namespace {

/// From 0 for a face along the grid to 1 for one clearly slanted against it.
double slant_of(const Vec3& normal) {
  return std::clamp(30 * (1 - std::max({square(normal.x), square(normal.y), square(normal.z)})), 0.0, 1.0);
}

double hump(double fraction) { return 4 * fraction * (1 - fraction); }

double weight(double fraction, const Vec3& normal, double balance, double on_flats) {
  const double slant = balance > 0 ? slant_of(normal) : 0;
  return hump(fraction) * std::lerp(on_flats, 1 - balance * square(square(fraction)), slant);
}

}  // namespace

double Interface::profile(double fraction, const Vec3& normal, double on_flats) const {
  return weight(fraction, normal, balance, on_flats);
}

double Interface::mirrored_profile(double fraction, const Vec3& normal, double on_flats) const {
  return weight(1 - fraction, normal, mirrored_balance, on_flats);
}

std::vector<Interface> find_interfaces(std::span<const CutVoxel> cuts, int domains, Communicator& ranks) {
  const int count = domains + 1;
  constexpr int terms = 4;
  std::vector<double> sums(terms * square(Index{count}));
  for (const CutVoxel& cut : cuts) {
    for (const auto& [domain, f] : cut.shares) {
      const double slanted = slant_of(cut.normal) * hump(f);
      double* sum = &sums[terms * Index{domain * count + cut.beside(domain)}];
      for (const double term : {hump(f), slanted, slanted * square(square(f)), slanted * square(square(1 - f))})
        *sum++ += term;
    }
  }
  ranks.sum(sums);
  std::vector<Interface> interfaces;
  for (int pair = count; pair < square(count); ++pair) {
    const double* sum = &sums[terms * Index{pair}];
    const double all = sum[0], slanted = sum[1], full = sum[2], empty = sum[3];
    if (all == 0) continue;
    const bool balances = slanted > 1 && std::min(full, empty) > slanted / 50;
    interfaces.push_back({pair / count, pair % count, balances ? slanted / full : 0, balances ? slanted / empty : 0});
  }
  return interfaces;
}

}  // namespace aureole
