#include "tuning/result_memory.hpp"

#include "core/memory.hpp"
#include "model/alignment.hpp"
#include "model/gradient_request.hpp"
#include "model/laminate.hpp"

namespace aureole {
namespace {

double directions_on_grid(const WantedResults& wanted) {
  const AngleGrid& angles = wanted.angles;
  if (angles.paired) return double(angles.theta.size());
  return double(angles.theta.size()) *
         double(wanted.phi_multipliers != 0 ? angles.phi_rule.nodes() : std::ssize(angles.phi));
}

}  // namespace

ResultBytes result_bytes(const Config& config, const Plan& plan) {
  const WantedResults& wanted = config.wanted;
  const bool has_phases = !config.light.average;
  const auto lights = double(plan.polarizations.size());
  const double matrices = (wanted.mueller ? 16 : 0) + (wanted.amplitude && has_phases ? 8 : 0);
  constexpr double scalars = 60;  // with their bookkeeping
  const double far_field = scalars + matrices * double(plan.theta_rows);

  // Each light has E, H and their squares; unpolarized light has the squares; and each point has its place.
  const double at_point = lights * (has_phases ? 14 : 2) + (lights > 1 ? 2 : 0) + 1;
  const int fields = int(wanted.incident_field) + int(wanted.internal_field) + int(wanted.dipoles);
  const double at_voxel = 3 + fields * (has_phases ? 6 * lights : lights + 1) + (wanted.forces ? 3 * (lights + 1) : 0);
  double rest = at_point * double(wanted.near_field.points.size());
  if (wanted.stores_voxels()) rest += at_voxel * double(plan.particle.voxels.total);
  if (const ImageRequest& image = wanted.image; image.kind) {
    const double numbers = image.kind == ImageKind::phase ? 3 : 1, planes = std::max(1.0, double(image.defocus.size()));
    rest += numbers * planes * std::max(3.0, lights + 1) * square(double(image.pixels.value_or(0)));
  }
  constexpr double at_place = 40;
  rest += at_place * double(config.light.scan.points.size());
  if (wanted.grid) rest += matrices * directions_on_grid(wanted);
  if (config.is_aligned()) {
    const auto steps = double(phase_matrix_steps(wanted));
    rest += matrices * double(elevations_of(wanted).size()) * (steps + 1) * 2 * steps;
  }
  return {sizeof(double) * far_field, sizeof(double) * rest};
}

Index samples_in_part(double sample_bytes, Index workers) {
  constexpr double part_bytes = 32 * megabyte;
  constexpr Index for_each_worker = 4;  // so that few of them wait at the part's end
  return std::max(for_each_worker * workers, Index(part_bytes / sample_bytes));
}

double many_results_bytes(const Config& config, const Plan& plan, double reusable) {
  const auto& rule = config.light.average;
  if (!rule && config.sweep_points == 0) return 0;
  const auto [far_field, rest] = result_bytes(config, plan);
  constexpr double for_each_listed = 9 * sizeof(double);  // its angles and cross sections
  const double rows = rule ? for_each_listed * double(rule->listed.size()) : 0;
  const double all_points = (far_field + rest + rows) * double(std::max<Index>(1, config.sweep_points));

  double solving = all_points;
  if (rule) {
    // A list, or the rule that the program chooses, is summed in parts. Romberg's rule keeps every sample.
    const double each = far_field + rest;
    Index samples = rule->max_orientations();
    if (rule->automatic || !rule->listed.empty())
      samples = std::min(samples, samples_in_part(each, plan.concurrent_solves));
    solving += 2 * rows + each * double(samples);
  }
  constexpr double copies = 3, netcdf_library = 12 * megabyte;
  const double writing = copies * all_points + (config.follows_adda ? 0 : netcdf_library);
  return std::max(solving, writing - reusable);
}

double gradient_bytes(const Config& config, const Plan& plan) {
  constexpr double of_solution = 8, of_adjoint = 4, in_passing = 8;  // vectors
  const auto adjoints = double(config.wanted.gradient->objectives.size());
  const auto solves = double(2 * dampings_of(plan.particle).size());
  const Voxels& voxels = plan.particle.voxels;
  const double cells =
      wants_cell_gradient(config) && !plan.direct_product ? cell_count(voxels.box) : double(voxels.total);
  return (solves * (of_solution + adjoints * of_adjoint) + in_passing) * sizeof(CVec3) * cells * plan.concurrent_solves;
}

}  // namespace aureole
