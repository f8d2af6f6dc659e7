#include "model/spin.hpp"

#include <algorithm>

#include "core/principal_axes.hpp"

namespace aureole {
namespace {

/// The sums of the masses, and of those times r and r r^T.
struct MassSums {
  void add(const Vec3& r, double mass) {
    total += mass;
    first = first + mass * r;
    for (int i = 0; i < 9; ++i) second[i] += mass * r[i / 3] * r[i % 3];
  }

  double total = 0;
  Vec3 first;
  std::array<double, 9> second{};
};

MassSums mass_sums(const Config& config, const Particle& particle, Communicator& ranks) {
  const std::vector<double>& densities = config.wanted.densities;
  const auto density = [&](int domain) {
    return densities.empty() ? 1 : densities[config.particle.materials_of(domain).front()];
  };
  MassSums sums;
  const Shape& shape = config.particle.shape;
  if (shape.cells) {
    const Voxels& voxels = particle.voxels;
    voxels.for_each({0, voxels.count}, [&](Index, const Int3& cell, int material) {
      sums.add(voxels.position(cell, particle.lattice.sides), density(particle.domain_of(material)));
    });
    sums.total = ranks.total(sums.total);
    ranks.sum(std::span(&sums.first.x, 3));
    ranks.sum(sums.second);
    return sums;
  }
  constexpr int steps = 64;
  const auto place = [&](int axis, int step) { return ((step + 0.5) / steps - 0.5) * shape.extent[axis]; };
  for (int row = 0; row < steps * steps; ++row) {
    Vec3 point{0, place(1, row % steps), place(2, row / steps)};
    const Probe line(shape, point, 0);
    for (int step = 0; step < steps; ++step) {
      point.x = place(0, step);
      if (const int domain = line.at(point.x); domain != outside)
        sums.add(particle.scale.extent / particle.scale.side * point, density(domain - 1));
    }
  }
  return sums;
}

}  // namespace

Frame frame_about(const Vec3& axis, double zenith, double azimuth) {
  const Frame across = laboratory_frame(axis, {});
  const Vec3 outwards = std::cos(azimuth) * across.e_x + std::sin(azimuth) * across.e_y, e_y = cross(axis, outwards);
  const Vec3 direction = std::sin(zenith) * outwards + std::cos(zenith) * axis;
  return {direction, cross(e_y, direction), e_y, axis, outwards, {}};
}

Spin spin_of(const Config& config, const Particle& particle, Communicator& ranks) {
  constexpr Vec3 own_z{0, 0, 1};
  const std::optional<double>& tilt = config.light.average.value().alignment.value().tilt;
  if (tilt && !config.wanted.torque) return {own_z, *tilt, {}};
  const MassSums sums = mass_sums(config, particle, ranks);
  if (sums.total == 0) throw Error("-orient: the body's parts are too small or too light to find its inertia");
  const Vec3 centre = 1 / sums.total * sums.first;
  if (tilt) return {own_z, *tilt, centre};

  std::array<double, 9> covariance{};
  for (int i = 0; i < 9; ++i) covariance[i] = sums.second[i] / sums.total - centre[i / 3] * centre[i % 3];

  // The inertia about an axis is greatest where the variance along it is least.
  const auto [variances, axes] = PrincipalAxes(covariance);

  constexpr double alike = 0.98;  // a ratio of two variances, beyond what the sampling leaves in a hexagon's
  const bool is_flat = variances[0] < alike * variances[1], is_long = variances[1] < alike * variances[2];
  if (!is_flat && !is_long) return {own_z, 0, centre};
  const Vec3& axis = is_flat ? axes.front() : axes.back();
  const double largest = std::ranges::max({axis.x, axis.y, axis.z}, {}, [](double part) { return std::abs(part); });
  return {largest > 0 ? axis : -axis, is_flat ? 0.0 : 90.0, centre};
}

}  // namespace aureole
