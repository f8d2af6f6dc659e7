#include "physics/interaction.hpp"

#include "physics/voxel_mean.hpp"

namespace aureole {
namespace {

Interaction from_radial(auto radial) {
  return {[radial](const Vec3& r) { return radial(length(r)).at(r); }, radial};
}

double gaussian_density(double width, double distance) {
  return width == 0 ? 0 : std::exp(-square(distance / width) / 2) / cube(std::sqrt(2 * pi) * width);
}

double mean_gaussian_density(double width, const Vec3& r) {
  if (width == 0) return 0;
  const auto along = [scale = std::numbers::sqrt2 * width](double x) {
    return (std::erfc((std::abs(x) - 0.5) / scale) - std::erfc((std::abs(x) + 0.5) / scale)) / 2;
  };
  return along(r.x) * along(r.y) * along(r.z);
}

}  // namespace

Interaction make_interaction(const InteractionModel& model, const Lattice& lattice) {
  const double k = lattice.k, width = model.gaussian_width;
  switch (model.kind) {
    case InteractionKind::poi: return from_radial([k](double r) { return point_tensor(k, r); });
    case InteractionKind::lattice: {
      // Point dipoles would need a lattice sum for each shape of voxel as their self-term. A band does not.
      Interaction interaction =
          make_interaction({lattice.is_cubic() ? InteractionKind::poi : InteractionKind::band_limited}, lattice);
      interaction.on_lattice = StaticProjector::finite_difference;
      return interaction;
    }
    case InteractionKind::band_limited:
      return {.at = [k](const Vec3& r) { return filtered_tensor(k, length(r)).at(r); },
              .radial = [k](double r) { return dynamically_filtered_tensor(k, r); },
              .on_lattice = StaticProjector::band_limited};
    case InteractionKind::fcd: return from_radial([k](double r) { return filtered_tensor(k, r); });
    case InteractionKind::fcd_st: return from_radial([k](double r) { return statically_filtered_tensor(k, r); });
    case InteractionKind::nloc:
      return from_radial([width](double r) { return gaussian_tensor(width, r, gaussian_density(width, r)); });
    case InteractionKind::nloc_av:
      return {
          [width](const Vec3& r) { return gaussian_tensor(width, length(r), mean_gaussian_density(width, r)).at(r); }};
    case InteractionKind::igt_so:
      return {.at = [lattice](const Vec3& r) { return second_order_voxel_mean(lattice, r); }, .costly = true};
    case InteractionKind::igt:
      return {.at = [k, reach = model.reach, mean = VoxelMean(lattice, model.tolerance)](
                        const Vec3& r) { return length(r) <= reach ? mean(r) : point_tensor(k, length(r)).at(r); },
              .costly = true};
  }
  throw std::logic_error("unknown interaction");
}

}  // namespace aureole
