#include "io/input_files.hpp"

#include <utility>

namespace aureole {
namespace {

/// Lengths are in the unit of -lambda, which is known only where a file of optical constants makes it um.
void settle_length_unit(Config& config, const std::string& option, const Reading& reading) {
  const double unit = reading.length_unit.value_or(1);
  Shape& shape = config.particle.shape;
  const GridRequest& grid = config.particle.grid;
  const bool is_shape = option == "shape";
  if (unit == 1 || (is_shape && (grid.size || grid.equivalent_radius))) return;
  const auto is_dispersive = [](const Material& material) { return !material.source.empty(); };
  const OpticsConfig& optics = config.optics;
  if (std::ranges::none_of(optics.materials, is_dispersive) && !(optics.host && is_dispersive(*optics.host)) &&
      !(optics.substrate && is_dispersive(*optics.substrate))) {
    shape.warnings.push_back(fmt::format(
        "{}: its lengths are in units of {:g} um and are used as they stand, so -lambda must be in that unit too",
        reading.path, unit));
  } else if (is_shape) {
    shape.own_size = shape.own_size.value() * unit;
  } else {
    for (Vec3& point : config.wanted.near_field.points) point = unit * point;
  }
}

void settle_spacings(ParticleConfig& particle, bool as_adda) {
  if (!particle.shape.recorded_spacings) return;
  const Vec3 recorded = *particle.shape.recorded_spacings;
  const Vec3 given = particle.grid.voxel_ratios.value_or(Vec3{1, 1, 1});
  constexpr double rounding = 1e-4;  // of spacings written with five or six digits
  if (length(normalized(recorded) - normalized(given)) < rounding) return;
  if (!as_adda && !particle.grid.voxel_ratios) {
    particle.grid.voxel_ratios = recorded;
    return;
  }
  particle.shape.warnings.push_back(fmt::format(
      "{} records the spacings {:g} {:g} {:g}, but the voxels have {:g} {:g} {:g}, which distorts it; see -rect_dip",
      particle.shape.arguments.front(), recorded.x, recorded.y, recorded.z, given.x, given.y, given.z));
}

/// Makes each voxel's domain the number of its first material.
void keep_first_materials(Shape& shape) {
  CellList& cells = shape.cells.value();
  shape.domains = std::ranges::max(shape.domain_materials)[0] + 1;
  cells.runs = [crystals = cells.runs, materials = std::exchange(shape.domain_materials, {})](const Int3& box,
                                                                                              Range layers) {
    std::vector<Run> runs;
    for (const Run& run : crystals(box, layers)) {
      for (Index i = 0; i < run.length; ++i) append_voxel(runs, {run.x + i, run.y, run.z}, materials[run.material][0]);
    }
    return runs;
  };
}

void settle_anisotropy(Shape& shape, bool as_adda) {
  if (shape.anisotropic_row.empty()) return;
  if (!as_adda) {
    if (std::ranges::any_of(shape.domain_materials, [](const AxisMaterials& m) { return std::ranges::min(m) < 0; }))
      throw Error("{}, or a later one: the materials along a voxel's axes must be numbered from 1",
                  shape.anisotropic_row);
    return;
  }
  keep_first_materials(shape);
  shape.warnings.push_back(shape.anisotropic_row + ": voxels list three different materials; only the first is used");
}

}  // namespace

void settle_input_files(Config& config, const std::multimap<std::string, Reading>& readings, bool as_adda) {
  for (const auto& [option, reading] : readings) settle_length_unit(config, option, reading);
  settle_spacings(config.particle, as_adda);
  settle_anisotropy(config.particle.shape, as_adda);
}

}  // namespace aureole
