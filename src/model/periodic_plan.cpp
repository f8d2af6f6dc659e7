#include "model/periodic_plan.hpp"

#include <algorithm>

#include "model/periodic_grid.hpp"

namespace aureole {
namespace {

void check_vectors(const Periods& periods) {
  const PeriodicCell cell{periods.first, periods.second};
  if (!std::isnormal(length(cell.first)) || !std::isfinite(length(cell.second)) || cell.first.z != 0 ||
      cell.second.z != 0)
    throw Error("-period: the periods must be finite, not zero, and lie in the xy plane");
  if (cell.periods() == 1 && cell.first.x != 0 && cell.first.y != 0)
    throw Error("-period: a single period must lie along x or y");
  constexpr double least_sine = 1e-3;
  if (cell.periods() == 2 && cell.measure() <= least_sine * length(cell.first) * length(cell.second))
    throw Error("-lattice: the two vectors must not be parallel");
}

void check_cell_size(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const GridRequest& grid = particle.grid;
  if (particle.shape.cells) return;
  if (particle.periods->in_voxels) throw Error("-period: only a list of voxels can have its periods in voxels");
  const std::optional<double> extent = known_extent(particle.shape, grid);
  if (!extent) throw Error("-period needs -size, as the voxels take their sides from the period");
  if (grid.cells.y > 0 || grid.jagged > 1)
    throw Error("-period cannot be used with -jagged or three values of -grid, as the periods set the box");
  const PeriodicCell cell{1 / *extent * particle.periods->first, 1 / *extent * particle.periods->second};
  constexpr double most_overlaps = 100;
  const Vec3& body = particle.shape.extent;
  const double shortest = std::min(length(cell.first), length(cell.periods() == 1 ? cell.first : cell.second));
  const double cells_in_body = (cell.periods() == 1 ? body[cell.axis()] : body.x * body.y) / cell.measure();
  if (cells_in_body > most_overlaps || std::max(body.x, body.y) > 1e4 * shortest)
    throw Error("-period: the particle spans very many cells; its size and the period must be in the same unit");
  constexpr double most_wavelengths = 1000;
  if (std::max(length(cell.first), length(cell.second)) * *extent > most_wavelengths * config.light.wavelength)
    throw Error("-period: it is over {:g} wavelengths; it and -lambda must be in the same unit", most_wavelengths);
}

/// The least distance, within a layer, from a voxel to one of the image at this shift. Both are in cells, and the
/// distance is the larger of those along x and y. It looks no further than 2.
double gap_to_image(const Voxels& voxels, const Vec3& shift) {
  double least = 2;
  for (const Run& run : voxels.runs) {
    const std::span<const Run> layer = voxels.layer(run.z);
    const double y = run.y + shift.y, low = run.x + shift.x, high = low + run.length - 1;
    auto other = std::ranges::lower_bound(layer, y - least, {}, [](const Run& each) { return double(each.y); });
    for (; other != layer.end() && other->y < y + least; ++other)
      least =
          std::min(least, std::max({std::abs(other->y - y), other->x - high, low - (other->x + other->length - 1)}));
  }
  return least;
}

}  // namespace

void check_periods(const Config& config) {
  check_vectors(config.particle.periods.value());
  check_cell_size(config);
  const LightConfig& light = config.light;
  const WantedResults& wanted = config.wanted;
  const auto interaction = config.formulation.interaction.transform([](const auto& model) { return model.kind; });
  const std::initializer_list<std::pair<bool, std::string_view>> conflicts{
      {light.beam.kind != BeamKind::plane, "a -beam other than plane, which differs from cell to cell"},
      {light.average.has_value(), "an average over orientations, each of which has its own orders; use -sweep"},
      {wanted.geometry, "-geometry, as an array has no outline"},
      {wanted.t_matrix || wanted.mie, "-store_tmatrix or -mie, which describe one particle"},
      {wanted.needs_sphere() || wanted.derived || wanted.phi_multipliers != 0,
       "-Csca, -asym, -vec, -derived or -phi_integr, as light leaves only in the orders"},
      {wanted.lens || wanted.image.kind || !light.scan.points.empty(), "-collect, -image or -scan; see orders.csv"},
      {wanted.needs_forces(), "-Cpr, -store_force or -torque"},
      {config.formulation.boundary == Boundary::filtered, "-boundary filtered, whose ripples would cross the cell"},
      {interaction == InteractionKind::nloc || interaction == InteractionKind::nloc_av,
       "-int nloc or nloc_av, which are static"},
      {light.reflection == ReflectionKind::image && light.substrate && light.substrate->index,
       "-int_surf img, which does not conserve energy"}};
  for (const auto& [present, other] : conflicts) {
    if (present) throw Error("-period cannot be used with {}", other);
  }
}

void check_clear_of_images(const Config& config, const Particle& particle, Communicator& ranks) {
  const PeriodicCell cell = solved_cell(config, particle.grid, particle.scale.side);
  const Vec3 &d = particle.grid.sides, box = to_real(particle.grid.box);
  // Nearer than half a voxel two dipoles are one. The lattice interaction reaches across the cell's edge only where
  // that lies between whole voxels.
  const bool needs_room = particle.discretisation.lattice && !cell.is_commensurate();
  const double least = needs_room ? 1.5 : 0.5;
  const double shortest = std::min(length(cell.first), cell.periods() == 1 ? 1 : length(cell.second));
  bool is_clear = shortest >= 0.5 * std::min(d.x, d.y);
  for (const Vec3& image : is_clear ? cell.translations(std::hypot(box.x, box.y) + 2) : std::vector<Vec3>{}) {
    const Vec3 shift{image.x / d.x, image.y / d.y, 0};
    if (image == Vec3{} || std::abs(shift.x) >= box.x - 1 + least || std::abs(shift.y) >= box.y - 1 + least) continue;
    is_clear = is_clear && gap_to_image(particle.voxels, shift) >= least;
  }
  if (ranks.all(is_clear)) return;
  if (!needs_room) throw Error("-period: the voxels overlap those of the next cell");
  throw Error(
      "-period: the bodies touch, or nearly, so the periods must be whole numbers of voxels, and an oblique lattice "
      "needs a vector along y within ten cells; -scheme classic takes any");
}

void resolve_cell(const Config& config, Plan& plan) {
  Particle& particle = plan.particle;
  PeriodicCell& cell = plan.cell.emplace(solved_cell(config, particle.grid, particle.scale.side));
  const Vec3& a = plan.frame.direction;
  const Complex index = plan.substrate ? Stack(*plan.substrate).index_towards(-a) : 1;
  if (index.imag() != 0)
    throw Error("-period: light cannot come through a substrate that absorbs; give -prop a negative z");
  constexpr double least_slope = 1e-3;
  const double slope = cell.periods() == 2 ? std::abs(a.z) : std::hypot(a[1 - cell.axis()], a.z);
  if (slope < least_slope) throw Error("-period: the light must not run along the periods; check -prop and -orient");
  for (const int axis : {0, 1}) {
    if ((cell.periods() == 2 || axis == cell.axis()) && !Symmetry::is_zero(a[axis]))
      cell.bloch[axis] = particle.lattice.k * index.real() * a[axis];
  }
  if (particle.voxels_per_wavelength() <= 2) throw Error("-period needs more than 2 voxels per wavelength");

  // The transpose of the matrix has the opposite Bloch vector, which mirrors across it can restore.
  const MethodEntry* method = config.solver.method;
  bool reverses = plan.symmetric_matrix && config.particle.symmetry != SymmetryUse::ignore &&
                  (method == nullptr || method->takes == Matrices::symmetric);
  for (const auto& [axis, mirrors] : {std::pair{0, &particle.mirrors_x}, {1, &particle.mirrors_y}}) {
    *mirrors = *mirrors && cell.has_mirrors();
    if (cell.bloch[axis] == 0) continue;
    reverses = std::exchange(*mirrors, false) && reverses;
    plan.reversing_axes.push_back(axis);
  }
  if (reverses || plan.reversing_axes.empty()) return;
  plan.reversing_axes.clear();
  plan.symmetric_matrix = false;
}

PeriodicSetting periodic_setting(const Plan& plan) {
  const Lattice& lattice = plan.particle.lattice;
  // Any other polarizability leaves the lattice interaction's self-term to itself.
  return {plan.cell.value(),
          lattice,
          plan.particle.grid.box,
          plan.interaction.kind,
          lattice_depolarization({PolarizabilityKind::lattice}, lattice),
          plan.substrate.transform([](const Substrate& substrate) { return Stack(substrate); })};
}

Int3 tensor_box(const Plan& plan) {
  if (!plan.cell) return plan.particle.grid.box;
  const CyclicLayout layout = PeriodicRoute(periodic_setting(plan)).layout;
  return {layout.length_x, layout.length_y, plan.particle.grid.box.z};
}

double product_cells(const Plan& plan) {
  constexpr double cyclic_share = 1.0 / 3;
  return cell_count(tensor_box(plan)) * (plan.cell ? cyclic_share : 1);
}

bool is_near_anomaly(const Plan& plan) {
  if (!plan.cell || plan.cell->periods() == 1) return false;
  constexpr double least_slope = 0.02;
  const double k = plan.particle.lattice.k;
  return std::ranges::any_of(plan.cell->wavevectors((1 + least_slope) * k),
                             [&](const Vec3& q) { return std::abs(k * k - dot(q, q)) < square(least_slope * k); });
}

}  // namespace aureole
