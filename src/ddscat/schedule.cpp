#include "ddscat/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "shapes/cell_bodies.hpp"

namespace aureole::ddscat {
namespace {

struct WeightedAngle {
  double degrees, weight;
};

/// Takes the rounding out of angles that are whole, so that mirror planes are seen, and equal directions.
double tidy_degrees(double radians) {
  constexpr double steps_in_degree = 1e10;
  return std::round(radians / degree * steps_in_degree) / steps_in_degree;
}

std::vector<WeightedAngle> midpoints(const AngleRange& range) {
  std::vector<WeightedAngle> angles;
  angles.reserve(range.count);
  const auto count = double(range.count);
  for (Index i = 0; i < range.count; ++i)
    angles.emplace_back(std::lerp(range.least, range.most, (double(i) + 0.5) / count), 1 / count);
  return angles;
}

/// In the cosine: midpoints, or Simpson's rule for an odd count above 1.
std::vector<WeightedAngle> polar_angles(const AngleRange& range) {
  const AngleRange cosines{std::cos(range.least * degree), std::cos(range.most * degree), range.count};
  std::vector<WeightedAngle> angles = midpoints(cosines);
  const Index steps = range.count - 1;
  for (Index i = 0; i <= steps && steps > 0 && steps % 2 == 0; ++i) {
    const double simpson = i % steps == 0 ? 1 : 2 + 2 * double(i % 2);
    angles[i] = {std::lerp(cosines.least, cosines.most, double(i) / double(steps)), simpson / double(3 * steps)};
  }
  for (WeightedAngle& angle : angles) angle.degrees = tidy_degrees(std::acos(angle.degrees));
  return angles;
}

Frame frame_at(const Orientation& orientation) {
  return in_particle_frame(laboratory_frame({0, 0, 1}, {}), orientation);
}

/// The Euler angles at which the beam and its X polarization have these directions in the particle.
Orientation euler_angles(const Vec3& beam, const Vec3& e_x) {
  const double beta = tidy_degrees(std::atan2(std::hypot(beam.x, beam.y), beam.z));
  const double gamma = beta == 0 || beta == 180 ? 0 : tidy_degrees(std::atan2(beam.y, -beam.x));
  const Frame before_turn = frame_at({0, beta, gamma});
  return {tidy_degrees(std::atan2(-dot(e_x, before_turn.e_y), dot(e_x, before_turn.e_x))), beta,
          gamma == -180 ? 180 : gamma};
}

std::vector<double> distinct_from(const std::vector<double>& values, Index first) {
  const std::set distinct(values.begin() + first, values.end());
  return {distinct.begin(), distinct.end()};
}

/// Whether the axes read by columns, as DDSCAT reads them, are others than those read by rows.
bool differs_from_transpose(const Axes& axes) {
  constexpr double rounding = 1e-6;
  const auto differs = [&](int i) {
    return std::abs(dot(axes.at(i), Vec3{axes[0][i], axes[1][i], axes[2][i]})) < 1 - rounding;
  };
  return differs(0) || differs(1) || differs(2);
}

/// Whether a quarter turn about z takes the voxels, with their materials, to themselves.
bool has_quarter_turn(const std::vector<Run>& runs, const Int3& box) {
  if (box.x != box.y) return false;
  std::vector<std::int32_t> layer(box.x * box.y, -1);
  for (auto first = runs.begin(); first != runs.end();) {
    const std::span slab(first, std::ranges::upper_bound(first, runs.end(), first->z, {}, &Run::z));
    for (const Run& run : slab) std::fill_n(&layer[run.y * box.x + run.x], run.length, run.material);
    for (const Run& run : slab) {
      for (Index x = run.x; x < run.x + run.length; ++x) {
        if (layer[x * box.x + box.x - 1 - run.y] != run.material) return false;
      }
    }
    for (const Run& run : slab) std::fill_n(&layer[run.y * box.x + run.x], run.length, -1);
    first += std::ssize(slab);
  }
  return true;
}

/// In the ambient medium, times the lattice spacing.
double wavenumber(const Parameters& parameters, double wavelength, double radius) {
  return 2 * pi * parameters.ambient_index * radius * parameters.target.spacing_over_radius() / wavelength;
}

FormulationConfig formulation_of(const std::string& polarizability) {
  FormulationConfig formulation{.polarizability = {}, .interaction = InteractionModel{}, .scheme = Scheme::classic};
  formulation.polarizability = {polarizability == "LATTDR" ? PolarizabilityKind::ldr : PolarizabilityKind::cldr};
  if (polarizability == "FLTRCD") {
    formulation.polarizability->kind = PolarizabilityKind::fcd;
    formulation.interaction->kind = InteractionKind::fcd;
  }
  return formulation;
}

}  // namespace

Schedule::Schedule(const Parameters& parameters)
    : parameters_(parameters),
      wavelengths_(distinct_from(parameters.wavelengths, parameters.first_wavelength)),
      radii_(distinct_from(parameters.radii, parameters.first_wavelength + 1 == std::ssize(parameters.wavelengths)
                                                 ? parameters.first_radius
                                                 : 0)),
      notes_(parameters.notes) {
  add_views();
  add_domains();
  check_spacing();
  if (parameters.target.period_count() > 0) check_orders();
}

void Schedule::add_views() {
  const Axes& own = parameters_.target.axes;
  const bool can_share = parameters_.polarizability != "LATTDR";
  for (const auto [theta, theta_weight] : polar_angles(parameters_.theta)) {
    for (const auto [beta, beta_weight] : midpoints(parameters_.beta)) {
      for (const auto [phi, phi_weight] : midpoints(parameters_.phi)) {
        const Axes turned = turned_axes({theta * degree, phi * degree, beta * degree});
        const auto in_target = [&](int axis) {
          return to_library(turned[0][axis] * own[0] + turned[1][axis] * own[1] + turned[2][axis] * own[2]);
        };
        const Orientation euler = euler_angles(in_target(0), in_target(1));
        const Incidence* last = incidences_.empty() ? nullptr : &incidences_.back();
        if (!can_share || last == nullptr || last->beta != euler.beta || last->gamma != euler.gamma) {
          incidences_.push_back({euler.beta, euler.gamma, {}});
          first_views_.push_back(std::ssize(views_));
        }
        incidences_.back().turns.emplace_back(euler.alpha, theta_weight * beta_weight * phi_weight);
        views_.emplace_back(beta, theta, phi, turned, frame_at(euler));
      }
    }
  }
  first_views_.push_back(std::ssize(views_));
  sweeps_incidences_ = parameters_.target.period_count() > 0 && incidences_.size() > 1;
}

void Schedule::add_domains() {
  // One file that is named several times is one material, and so is isotropic.
  const std::vector<Material>& materials = parameters_.materials;
  std::vector<int> first_alike;
  first_alike.reserve(materials.size());
  for (const Material& material : materials)
    first_alike.push_back(int(std::ranges::find(materials, material.source, &Material::source) - materials.begin()));
  bool is_read_otherwise = false;
  for (const auto& [numbers, angles] : parameters_.target.crystals) {
    const Triple<int> own =
        to_library(Triple{first_alike[numbers[0] - 1], first_alike[numbers[1] - 1], first_alike[numbers[2] - 1]});
    const AxisMaterials along_axes{own.x, own.y, own.z};
    // DDSCAT also turns GKDLDR's polarizability of an isotropic material, which depends on the beam's direction.
    const bool is_turned =
        angles != Angles{} && (!is_one_material(along_axes) || parameters_.polarizability == "GKDLDR");
    const Axes axes = is_turned ? turned_axes(angles) : unturned;
    domain_numbers_.push_back(domains_.domain_of(along_axes, to_library(axes)) - 1);
    is_read_otherwise = is_read_otherwise || differs_from_transpose(axes);
  }
  if (is_read_otherwise) {
    notes_.emplace_back(
        "crystals are turned as DDSCAT's user guide says. DDSCAT 7.3.3 turns them backwards, so its results differ");
  }
}

void Schedule::check_spacing() {
  const Index largest = std::ranges::find(parameters_.radii, radii_.back()) - parameters_.radii.begin();
  double coarsest = 0;
  for (Index number = parameters_.first_wavelength; number < std::ssize(parameters_.wavelengths); ++number) {
    const Point own = point(number, largest);
    for (const Complex m : own.indices) coarsest = std::max(coarsest, std::abs(m) * own.k);
  }
  if (coarsest > 1)
    notes_.push_back(
        fmt::format("|m|kd reaches {:.3g}, but should be below 1; -refine shows the error that results", coarsest));
}

void Schedule::check_orders() {
  // An order that is open in the smallest cell, at the longest wavelength, is open in all.
  const double least_k = wavenumber(parameters_, wavelengths_.back(), radii_.front());
  for (const View& view : views_) parameters_.directions.in_view(view.frame, least_k);

  constexpr double sharp_distance = 30;  // in units of GAMMA, beyond which DDSCAT's damped sums have four digits
  const auto is_blurred = [&](const auto& place) {
    const auto& [view, wavelength, radius] = place;
    const double k = wavenumber(parameters_, wavelength, radius);
    return distance_to_opening(parameters_.target.periods, views_[view].frame, k) < sharp_distance * parameters_.gamma;
  };
  const auto first_views = std::span(first_views_).first(incidences_.size());
  if (std::ranges::any_of(std::views::cartesian_product(first_views, wavelengths_, radii_), is_blurred)) {
    notes_.emplace_back(
        "the sums over the array are exact here. An order of diffraction is near its opening, where DDSCAT's GAMMA "
        "may change results by percents");
  }
}

Point Schedule::point(Index wavelength_number, Index radius_number) const {
  const double wavelength = parameters_.wavelengths[wavelength_number], radius = parameters_.radii[radius_number];
  const double spacing = radius * parameters_.target.spacing_over_radius(), ambient = parameters_.ambient_index;
  Point point{
      wavelength_number, radius_number, wavelength, radius, spacing, wavenumber(parameters_, wavelength, radius), {}};
  for (const Material& material : parameters_.materials) point.indices.push_back(material.index(wavelength) / ambient);
  return point;
}

Schedule::Share Schedule::share_of(Index job_point) const {
  const Index waves = std::ssize(wavelengths_), radii = std::ssize(radii_), incidence = job_point / waves / radii;
  Share share{{}, {first_views_[incidence], sweeps_incidences_ ? first_views_[incidence + 1] : first_views_.back()}};
  for (Index w = parameters_.first_wavelength; w < std::ssize(parameters_.wavelengths); ++w) {
    if (parameters_.wavelengths[w] != wavelengths_[job_point % waves]) continue;
    for (Index r = w == parameters_.first_wavelength ? parameters_.first_radius : 0; r < std::ssize(parameters_.radii);
         ++r) {
      if (parameters_.radii[r] == radii_[job_point / waves % radii]) share.points.push_back(point(w, r));
    }
  }
  return share;
}

Shape Schedule::voxel_shape() const {
  const Target& target = parameters_.target;
  const auto& [low, size] = target.box;
  std::vector<Run> runs;
  for (const Site& site : target.sites)
    append_voxel(runs, to_library(site.indices() - low), domain_numbers_[site.crystal]);
  Shape shape{.name = target.keyword, .symmetry = Symmetry::none()};
  domains_.describe(shape);
  shape.symmetry.quarter_turn =
      target.period_count() == 0 && shape.domain_axes.empty() && has_quarter_turn(runs, to_library(size));
  shape.cells = listed_cells(to_library(size), std::move(runs));
  return shape;
}

Polarimetry Schedule::polarimetry(std::vector<Incidence> incidences) const {
  const Target& target = parameters_.target;
  const auto& [low, size] = target.box;
  const Vec3 centre = to_real(low) + 0.5 * to_real(size - Int3{1, 1, 1});
  const bool has_near_field = parameters_.near_field != Parameters::NearField::none;
  const auto detectors = [directions = parameters_.directions](const Frame& view, double k) {
    std::vector<Detector> listed;
    for (const Direction& direction : directions.in_view(view, k)) listed.push_back(direction.detector);
    return listed;
  };
  const Vec3 &a1 = target.axes[0], &a2 = target.axes[1], &offset = target.offset;
  return {.jones = parameters_.directions.jones,
          .polarizations = parameters_.polarizations,
          .incidences = std::move(incidences),
          .detectors = detectors,
          .origin = to_library(-offset - centre),
          .pivot = parameters_.torque ? std::optional(to_library(target.mean_cell() - centre)) : std::nullopt,
          .keeps_views = parameters_.writes_views || has_near_field,
          .keeps_dipoles = has_near_field,
          .identity = fmt::format("{:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f}\n{}", a1.x, a1.y,
                                  a1.z, a2.x, a2.y, a2.z, offset.x, offset.y, offset.z, parameters_.text)};
}

Config Schedule::config(const Config& options) const {
  Config config;
  config.hardware = options.hardware;
  config.solver = options.solver;
  config.solver.tolerance = parameters_.tolerance;
  config.solver.tolerance_given = true;
  // One of DDSCAT's iterations takes up to four products, and converges further than that many of a short recurrence.
  constexpr Index iterations_for_one = 10;
  config.solver.max_iterations =
      parameters_.max_iterations.transform([](Index most) { return iterations_for_one * most; });
  config.formulation = formulation_of(parameters_.polarizability);
  config.refines_by_default = false;

  config.particle.shape = voxel_shape();
  config.particle.grid.equivalent_radius = radii_.front();
  if (const Target& target = parameters_.target; target.period_count() > 0)
    config.particle.periods = periods_of(target, 1, true);
  config.light.wavelength = wavelengths_.front();
  config.optics.materials = parameters_.materials;
  config.optics.host = Material::constant(parameters_.ambient_index);
  if (sweeps_incidences_ || wavelengths_.size() > 1 || radii_.size() > 1) {
    config.optics.wavelengths = wavelengths_;
    config.optics.sizes = radii_;
    config.optics.sizes_are_radii = true;
  }

  if (!sweeps_incidences_) {
    ask_for(polarimetry(incidences_), config);
    return config;
  }
  std::vector<double> numbers(incidences_.size());
  std::iota(numbers.begin(), numbers.end(), 0.0);
  config.sweep.add("incidence", numbers, [this, common = polarimetry({})](Config& own, double number) {
    Polarimetry asked = common;
    asked.incidences = {incidences_[Index(number)]};
    ask_for(std::move(asked), own);
  });
  return config;
}

Periods periods_of(const Target& target, double spacing, bool in_voxels) {
  const Vec3 along_y = to_library(Vec3{0, spacing * target.periods.y, 0});
  const Vec3 along_z = to_library(Vec3{0, 0, spacing * target.periods.z});
  return target.periods.y > 0 ? Periods{along_y, along_z, in_voxels} : Periods{along_z, {}, in_voxels};
}

}  // namespace aureole::ddscat
