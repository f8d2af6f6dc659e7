#include "shapes/interface.hpp"

namespace aureole {
namespace {

double weight(double fraction, const Vec3& normal, double balance) {
  const double tilt = std::clamp(30 * (1 - std::max({square(normal.x), square(normal.y), square(normal.z)})), 0.0, 1.0);
  return tilt * 4 * fraction * (1 - fraction) * (1 - balance * square(square(fraction)));
}

}  // namespace

double Interface::profile(double fraction, const Vec3& normal) const { return weight(fraction, normal, balance); }

double Interface::mirrored_profile(double fraction, const Vec3& normal) const {
  return weight(1 - fraction, normal, mirrored_balance);
}

std::vector<Interface> find_interfaces(std::span<const CutVoxel> cuts, int domains, Communicator& ranks) {
  const int count = domains + 1;
  std::vector<Vec3> sums(square(count));
  for (const CutVoxel& cut : cuts) {
    for (const auto& [domain, f] : cut.shares) {
      Vec3& sum = sums[domain * count + cut.beside(domain)];
      sum = sum + weight(f, cut.normal, 0) * Vec3{1, square(square(f)), square(square(1 - f))};
    }
  }
  ranks.sum(std::span(&sums.front().x, 3 * sums.size()));
  std::vector<Interface> interfaces;
  for (int pair = count; pair < square(count); ++pair) {
    const auto& [all, full, empty] = sums[pair];
    // A few slivers, all nearly empty or all nearly full, cannot be balanced.
    if (all > 1 && std::min(full, empty) > all / 50)
      interfaces.push_back({pair / count, pair % count, all / full, all / empty});
  }
  return interfaces;
}

}  // namespace aureole
