#include "ddscat/discretisation_error.hpp"

#include "ddscat/fortran_text.hpp"
#include "results/convergence.hpp"

namespace aureole::ddscat {
namespace {

constexpr std::array compared_sections{"Cext", "Cabs", "Csca"};

/// Cross sections in that order.
struct Refined {
  std::array<double, 3> values{}, errors{};
};

/// The target's formula with its materials, or else its sites, which refinement then subdivides.
Shape body_of(const Schedule& schedule) {
  const Target& target = schedule.parameters().target;
  if (!target.body || (target.body_lacks_axes && schedule.crystal_domains().has_anisotropy()))
    return schedule.voxel_shape();
  Shape shape = target.body(), described;
  schedule.crystal_domains().describe(described);
  for (const int domain : std::span(schedule.domains()).first(shape.domains)) {
    shape.domain_materials.push_back(described.domain_materials[domain]);
    if (!described.domain_axes.empty()) shape.domain_axes.push_back(described.domain_axes[domain]);
  }
  shape.name = target.keyword;
  return shape;
}

/// An isolated body keeps its volume. An array keeps its periods, and so its lattice spacing.
Config refined_config(const Schedule& schedule, const Config& options, double radius) {
  const Parameters& parameters = schedule.parameters();
  const Target& target = parameters.target;
  Config config;
  config.hardware = options.hardware;
  config.solver = options.solver;
  config.refinement = options.refinement;
  config.refinement_effort = options.refinement_effort;
  config.wanted.mueller = false;
  config.optics.materials = parameters.materials;
  config.optics.host = Material::constant(parameters.ambient_index);
  config.optics.wavelengths = schedule.wavelengths();
  if (parameters.polarizations == 1) config.light.jones = parameters.directions.jones;
  const Shape& shape = config.particle.shape = body_of(schedule);
  if (target.period_count() == 0) {
    config.particle.grid.equivalent_radius = radius;
    return config;
  }
  const double spacing = radius * target.spacing_over_radius();
  config.particle.grid.size = spacing * shape.own_size.value_or(to_library(target.box.size).x);
  config.particle.periods = shape.cells ? periods_of(target, 1, true) : periods_of(target, spacing, false);
  return config;
}

/// Turns about the beam matter only to a single polarization, which has one turn for each incidence, unless the beam
/// keeps its direction in the target.
std::vector<OrientationRule::Listed> orientations_of(const Schedule& schedule) {
  const bool is_unpolarized = schedule.parameters().polarizations == 2;
  std::vector<OrientationRule::Listed> listed;
  for (const auto& [beta, gamma, turns] : schedule.incidences()) {
    for (const auto [alpha, weight] : turns) {
      const Orientation orientation{is_unpolarized ? 0 : alpha, beta, gamma};
      if (listed.empty() || listed.back().orientation != orientation) listed.push_back({orientation, 0});
      listed.back().weight += weight;
    }
  }
  return listed;
}

/// Adds the job's results, for each wavelength.
void add_job(Config config, double weight, Session& session, Log& log, std::vector<Refined>& sums) {
  const std::string ending = config.light.jones ? "_P" : "";
  Observer silent;
  CheckpointStore none;
  const Dataset results = Job(std::move(config), session).run(silent, none);
  for (const std::string& warning : results.warnings) log.warn("-refine: " + warning);
  if (!solves_of(results).converged) throw Error("-refine: not every solve has converged");
  for (std::size_t section = 0; section < compared_sections.size(); ++section) {
    const Array& array = results.at(compared_sections.at(section) + ending);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i].values.at(section) += weight * array.values[i];
      sums[i].errors.at(section) += weight * array.errors.at(i);
    }
  }
}

/// For each of the schedule's wavelengths.
std::vector<Refined> refined_at(const Schedule& schedule, const Config& options, double radius, Session& session,
                                Log& log) {
  Config config = refined_config(schedule, options, radius);
  std::vector<OrientationRule::Listed> listed = orientations_of(schedule);
  std::vector<Refined> sums(schedule.wavelengths().size());
  if (listed.size() > 1 && !config.particle.periods) {
    config.light.average.emplace(OrientationRule{}).listed = std::move(listed);
    add_job(std::move(config), 1, session, log, sums);
    return sums;
  }
  for (const auto& [orientation, weight] : listed) {
    config.light.orientation = orientation;
    add_job(config, weight, session, log, sums);
  }
  return sums;
}

std::string comparison_row(const Point& point, const Efficiencies& own, const Refined& refined) {
  std::string row = scientific(point.radius, 11, 4) + scientific(point.wavelength, 11, 4);
  const double area = point.geometric_cross_section();
  // A clear target's absorption is only rounding.
  const double least = 1e-9 * std::abs(refined.values.front()) / area;
  for (std::size_t i = 0; const double value : {own.extinction, own.absorption, own.scattering}) {
    const double right = refined.values.at(i) / area, scale = std::max(std::abs(right), least) / 100;
    row += scientific(value, 12, 4) + scientific(right, 12, 4) + " " + fixed((value - right) / scale, 7, 2) + " " +
           fixed(refined.errors.at(i++) / area / scale, 6, 2);
  }
  return row;
}

}  // namespace

void report_discretisation_error(const Schedule& schedule, const std::map<PointKey, Efficiencies>& own,
                                 const Config& options, Session& session, Log& log) {
  log.tell(fmt::format("Solving {} to {:g}%",
                       body_of(schedule).cells ? "the same voxels, subdivided," : "the smooth body",
                       100 * options.refinement.value()));
  std::map<double, std::vector<Refined>> by_radius;
  for (const double radius : schedule.radii()) by_radius[radius] = refined_at(schedule, options, radius, session, log);
  if (!log.is_root()) return;

  std::vector<std::string> lines{
      fmt::format("# {}, table of errors, version 1", version_stamp()),
      "# Each efficiency is followed by its refined value, its error in percent, and the uncertainty of that error.",
      "#  aeff       wave"};
  lines.back().resize(22, ' ');
  for (const char* name : {"Q_ext", "Q_abs", "Q_sca"})
    lines.back() += fmt::format("{:>12}{:>12}{:>8}{:>7}", name, "refined", "error%", "+-");
  for (const auto& [key, efficiencies] : own) {
    const Point point = schedule.point(key.first, key.second);
    const Index wave =
        std::ranges::lower_bound(schedule.wavelengths(), point.wavelength) - schedule.wavelengths().begin();
    lines.push_back(comparison_row(point, efficiencies, by_radius.at(point.radius)[wave]));
  }
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  write_file(log.folder() / "qtable_refined", text);
  for (const std::string& line : std::span(lines).subspan(1)) log.tell(line);
}

}  // namespace aureole::ddscat
