#include "model/alignment.hpp"

#include <algorithm>
#include <set>

namespace aureole {

std::vector<double> elevations_of(const WantedResults& wanted) {
  return wanted.elevations.empty() ? std::vector<double>{0, 15, 30, 45, 60, 75, 90} : wanted.elevations;
}

Index phase_matrix_steps(const WantedResults& wanted) {
  constexpr Index usual_steps = 18;
  return wanted.theta_steps.value_or(usual_steps);
}

void check_alignment(const Config& config) {
  const LightConfig& light = config.light;
  const WantedResults& wanted = config.wanted;
  const std::vector<double>& elevations = wanted.elevations;
  if (!config.is_aligned()) {
    if (elevations.empty()) return;
    throw Error("-elevation needs -orient horizontal or spin; for one orientation give -incidence");
  }
  const auto& [spread, tilt] = *light.average->alignment;
  if (!(spread >= 0 && std::isfinite(spread) && tilt.value_or(0) >= 0 && tilt.value_or(0) <= 180))
    throw Error("-orient: the spread must not be negative, and the tilt must be from 0 to 180 degrees");
  if (!light.average->automatic || !light.average->listed.empty())
    throw Error("-orient: an alignment takes the place of a list or a rule of angles");
  if (!std::ranges::all_of(elevations, [](double elevation) { return std::abs(elevation) <= 90; }))
    throw Error("-elevation: the angles must be from -90 to 90 degrees");
  if (std::set(elevations.begin(), elevations.end()).size() < elevations.size())
    throw Error("-elevation: a value is repeated");

  const std::initializer_list<std::pair<bool, std::string_view>> conflicts{
      {light.direction.has_value(), "-prop or -incidence; -elevation gives the light's directions"},
      {light.beam.kind != BeamKind::plane || light.power,
       "-power or a -beam other than plane, as its results are a cloud's"},
      {light.jones.has_value(), "-polarization, as its matrices hold every polarization"},
      {wanted.amplitude, "an amplitude matrix, which has no mean over orientations"},
      {wanted.plane || wanted.needs_grid() || wanted.sphere || wanted.lens || wanted.image.kind,
       "planes, grids or cones of directions; its phase matrix covers the sphere, in the steps of -ntheta"},
      {wanted.stores_fields() || wanted.by_domain || wanted.multipoles,
       "fields, -by_domain or -multipoles, which the far field of a cloud does not tell; -orient list gives them"},
      {!config.solver.initial_files.empty(), "-init_field read, whose field belongs to one orientation"},
      {config.formulation.scattering == ScatteringFormula::integrated,
       "-scat igt_so, with which there is no T-matrix"}};
  for (const auto& [present, other] : conflicts) {
    if (present) throw Error("-orient {} cannot be used with {}", tilt ? "spin" : "horizontal", other);
  }
}

}  // namespace aureole
