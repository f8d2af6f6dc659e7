#include "tuning/solver_policy.hpp"

#include "model/periodic_plan.hpp"

#include "model/tensor_materials.hpp"

namespace aureole {
namespace {

// These constants change the time of a solve, and never its result. Refit them against `bench/speed.py --only
// solver`, and the loss of large particles against `bench/large.py --only iterations`.

constexpr std::size_t max_media = 3;

/// The circulant's loss. A dielectric's index gains an imaginary part in proportion to |m - 1|, up to a limit. In a
/// large particle the limit falls as 1/x, so that a wave still crosses it, down to a floor.
constexpr double loss_per_contrast = 0.2, largest_loss = 0.1, loss_times_size = 1, large_particle_loss = 0.015;
/// From this index on, and in a metal, the imaginary part of 1/alpha is lowered instead, for a unit voxel.
constexpr double dense_index = 4, dense_shift = 0.4, metal_shift = 1.5;
/// The factor on those after a stall, and in a body thinner than a fifth of its width.
constexpr double stronger_damping = 3, thin_aspect = 5;
/// A slab's inverse is nearer to the particle's, and takes this factor over the share of the box that is filled. It
/// pays from this ratio of the width to the thickness, and up to so many layers.
constexpr double slab_damping = 0.4;
constexpr Index slab_aspect = 3, most_slab_layers = 24;

/// The preconditioner pays from this mean of |m - 1|, and from this mean chord in voxels; a mask needs a longer one.
constexpr double least_contrast = 0.04, least_chord = 2.5, least_masked_chord = 7;
/// From this index on the lattice interaction alone already makes a solve easy.
constexpr double easy_lattice_index = 6;

/// A body is a resonator above this index and |m| x, and below this ratio of Im m to Re m.
constexpr double resonator_index = 2.8, resonator_size = 6, resonator_loss = 0.05;

/// Blocks pay above this phase shift (Re m - 1) x and number of voxels, and below this ratio of Im m to Re m.
constexpr double block_phase_shift = 1.5, block_loss = 0.15;
constexpr Index block_voxels = 1500;
/// A mirror plane makes products cheap beside the block's algebra.
constexpr Index usual_block_width = 16, mirrored_block_width = 8;

bool is_metal(const CVec3& m) { return std::min({square(m.x).real(), square(m.y).real(), square(m.z).real()}) < 0; }

bool is_void(const CVec3& m) { return m == CVec3{1, 1, 1}; }

/// The index of the mean permittivity of some domains, by volume.
CVec3 mean_index(const Particle& particle, const std::vector<bool>& domains) {
  CVec3 sum;
  double voxels = 1e-300;
  for (std::size_t i = 0; i < particle.indices.size(); ++i) {
    const CVec3& m = particle.indices[i];
    if (!domains.empty() && !domains[i]) continue;
    const CVec3 eps =
        particle.tensors ? diagonal_of(particle.tensors->domains[i].matrix()) : CVec3{m.x * m.x, m.y * m.y, m.z * m.z};
    sum = sum + particle.domain_voxels[i] * eps;
    voxels += particle.domain_voxels[i];
  }
  return {std::sqrt(sum.x / voxels), std::sqrt(sum.y / voxels), std::sqrt(sum.z / voxels)};
}

/// Without added loss the circulant has the sharp resonances of an infinite medium, which the particle lacks.
CVec3 damped_root(const Plan& plan, CVec3 m, double strength) {
  const double most_loss =
      std::clamp(loss_times_size / plan.particle.size_parameter(), large_particle_loss, largest_loss);
  CVec3 shift;  // of 1/alpha, for a unit voxel
  for (int axis = 0; axis < 3; ++axis) {
    if (square(m[axis]).real() < 0) {
      shift[axis] = {0, -metal_shift * strength};
    } else if (std::abs(m[axis]) >= dense_index) {
      shift[axis] = {0, -dense_shift * strength};
    } else {
      m[axis] += Complex{0, strength * std::min(most_loss, loss_per_contrast * std::abs(m[axis] - 1.0))};
    }
  }
  PolarizabilityModel model = plan.polarizability;
  model.average_polarization = true;
  const Lattice& lattice = plan.particle.lattice;
  CVec3 alpha = polarizability(model, m, lattice, plan.frame.direction, {});
  for (int axis = 0; axis < 3; ++axis)
    alpha[axis] = std::sqrt(alpha[axis] / (1.0 + alpha[axis] * shift[axis] / lattice.voxel_volume()));
  return alpha;
}

/// Laminates take every permittivity between the metal's and 1. Their geometric mean, on the side of the real axis that
/// the damping is on, is about equally far from all: Eyre & Milton, Eur. Phys. J. AP 6, 41 (1999).
ReferenceMedium between_metal_and_vacuum(const Plan& plan, double strength) {
  double largest = 0;
  for (const CVec3& m : plan.particle.indices)
    largest = std::max(largest, is_metal(m) ? std::max({std::abs(m.x), std::abs(m.y), std::abs(m.z)}) : 0);
  const Complex eps{0, strength * largest}, m = std::sqrt(eps);
  const Complex root = std::sqrt(polarizability(plan.polarizability, {m, m, m}, plan.particle.lattice, {}, {}).x);
  return {{root, root, root}, {}, eps};
}

bool preconditioner_pays(const Plan& plan) {
  const Particle& particle = plan.particle;
  double contrast = 0;
  for (std::size_t i = 0; i < particle.indices.size(); ++i) {
    const CVec3& m = particle.indices[i];
    if (particle.discretisation.lattice && !has_metal_laminates(particle) &&
        (std::abs(m.x) >= easy_lattice_index || is_metal(m)))
      return false;
    contrast += particle.domain_voxels[i] / double(particle.voxels.total) * std::sqrt(norm2(m - CVec3{1, 1, 1}) / 3);
  }
  // A body that is mostly surface gains nothing, and masking a void's voxels costs time.
  const bool masked = !particle.discretisation.smooth && std::ranges::any_of(particle.indices, is_void);
  return contrast >= least_contrast && particle.mean_chord >= (masked ? least_masked_chord : least_chord);
}

/// Whether a circulant along x and y alone pays for its matrices across the layers.
bool is_slab(const Config& config, const Plan& plan) {
  const Particle& particle = plan.particle;
  const Int3 cells = particle.grid.cells();
  const bool is_offered = config.hardware.fft == FftKind::fused && particle.voxels.cuts.size() == 2 && !plan.cell;
  return is_offered && !config.solver.save_memory && particle.grid.box.z <= most_slab_layers &&
         slab_aspect * cells.z <= std::min(cells.x, cells.y) && !has_metal_laminates(particle);
}

/// In a large, dense and clear body, single precision's rounding wakes sharp resonances, and can triple the iterations.
bool is_resonator(const Plan& plan) {
  const Particle& particle = plan.particle;
  const Complex m = mean_index(particle, {}).x;
  // BCGS2 suffers so at any size.
  const bool is_large = !plan.symmetric_matrix || m.real() * particle.size_parameter() > resonator_size;
  return m.real() > resonator_index && m.imag() < resonator_loss * m.real() && is_large;
}

/// The share of the forward amplitude that is imaginary, and so gives Cext, as for a sphere of the mean material.
double expected_extinction_share(const Particle& particle) {
  const Complex eps = square(mean_index(particle, {}).x), a = (eps - 1.0) / (eps + 2.0);
  const double x = particle.size_parameter();
  return std::abs(std::sin(std::arg(a))) + std::abs(a) * std::min(2 * cube(x) / 3, x);
}

/// Blocks share the search for resonances, which a clear dielectric of a few wavelengths has. In small, dark
/// or metallic particles they took more products than single solves.
Index block_width(const Config& config, const Particle& particle) {
  const Complex m = mean_index(particle, {}).x;
  const bool pays = (m.real() - 1) * particle.size_parameter() > block_phase_shift &&
                    m.imag() < block_loss * m.real() && particle.voxels.total >= block_voxels &&
                    std::ranges::none_of(particle.indices, is_metal);
  if (!pays || !config.has_many_solves() || config.solver.method != nullptr || config.solver.save_memory) return 1;
  return particle.mirrors_x || particle.mirrors_y ? mirrored_block_width : usual_block_width;
}

/// Whether every field that is solved for is even or odd in the plane across this axis.
bool light_has_parity(const Config& config, const Plan& plan, int axis) {
  const auto is_pure = [&](Polarization polarization) {
    const Vec3& e = plan.frame.polarization(polarization);
    return polarization != Polarization::given &&
           (Symmetry::is_zero(e[axis]) ||
            (Symmetry::is_zero(e[(axis + 1) % 3]) && Symmetry::is_zero(e[(axis + 2) % 3])));
  };
  return config.light.beam.kind == BeamKind::plane && !config.has_many_solves() &&
         config.solver.initial_field != InitialField::read && Symmetry::is_zero(plan.frame.direction[axis]) &&
         std::ranges::all_of(plan.polarizations, is_pure);
}

}  // namespace

std::vector<ReferenceMedium> reference_media(const Plan& plan, Preconditioner kind, Damping damping) {
  const Particle& particle = plan.particle;
  double strength = kind == Preconditioner::circulant ? 1 : stronger_damping;
  if (has_metal_laminates(particle))
    return {between_metal_and_vacuum(plan, damping == Damping::forward ? strength : -strength)};
  bool has_void = false;  // whose unknowns are zero, and must stay so

  // Dielectrics share one medium. A metal has little in common with anything else.
  std::vector<std::vector<bool>> groups(1, std::vector<bool>(particle.indices.size()));
  for (std::size_t i = 0; i < particle.indices.size(); ++i) {
    if (particle.domain_voxels[i] == 0) continue;
    has_void = has_void || is_void(particle.indices[i]);
    if (is_void(particle.indices[i])) continue;
    if (is_metal(particle.indices[i]) && groups.size() < max_media) groups.emplace_back(particle.indices.size());
    (is_metal(particle.indices[i]) ? groups.back() : groups.front())[i] = true;
  }
  std::erase_if(groups, [](const std::vector<bool>& group) { return std::ranges::count(group, true) == 0; });
  if (groups.size() == 1 && !has_void) groups.front().clear();
  // A thin body is less like the infinite medium, and wants more damping.
  const Int3 cells = particle.grid.cells();
  std::array sides{cells.x, cells.y, cells.z};
  std::ranges::sort(sides);
  if (plan.solver.inverts_slab) {
    strength *= std::min(stronger_damping, slab_damping * cell_count(cells) / particle.filled);
  } else if (!plan.cell && thin_aspect * double(sides[0]) < double(sides[1])) {
    strength *= stronger_damping;
  }
  // So does an array of separate bodies, which lacks the guided waves of the film that its circulant stands for.
  if (plan.cell && plan.cell->voxels.x > cells.x && plan.cell->voxels.y > cells.y) strength *= stronger_damping;
  if (particle.discretisation.smooth && groups.size() == 1) {
    const CVec3 m = mean_index(particle, groups.front());
    const CVec3 by_axis = polarizability(plan.polarizability, m, particle.lattice, {}, {});
    const Complex alpha = particle.tensors ? (by_axis.x + by_axis.y + by_axis.z) / 3.0 : by_axis.x;
    if (alpha != 0.0) return {{damped_root(plan, m, strength), {}, {}, alpha}};
  }
  std::vector<ReferenceMedium> media;
  media.reserve(groups.size());
  for (const auto& group : groups) {
    media.push_back({damped_root(plan, mean_index(particle, group), strength), group});
  }
  return media;
}

std::vector<double> slab_shares(const Plan& plan) {
  if (!plan.solver.inverts_slab) return {};
  const Particle& particle = plan.particle;
  const Index layers = particle.grid.box.z, domains = std::ssize(particle.indices);
  std::vector<double> shares(layers);
  for (const Run& run : particle.voxels.runs) {
    const double filled = run.length * (run.material < domains ? 1 : particle.cuts[run.material - domains].filled());
    shares[run.z] += filled;
    shares[layers - 1 - run.z] += filled;
  }
  constexpr double least_share = 0.02;  // the result is divided by it
  const double fullest = std::ranges::max(shares);
  for (double& share : shares) share = std::max(least_share, share / fullest);
  return shares;
}

Parity field_parity(const Config& config, const Particle& particle, const Frame& frame, Polarization polarization) {
  if (config.particle.symmetry == SymmetryUse::ignore || polarization == Polarization::given ||
      config.solver.initial_field == InitialField::read)
    return {};
  const Beam& beam = config.light.beam;
  const bool is_plane = beam.kind == BeamKind::plane || beam.kind == BeamKind::condenser;
  if (!is_plane && (beam.kind != BeamKind::focus || beam.pupil.polarization != Pupil::linear)) return {};
  const Vec3& e = frame.polarization(polarization);
  const auto along = [&](bool mirrors, int axis) {
    if (!mirrors || !Symmetry::is_zero(frame.direction[axis]) || (!is_plane && frame.centre[axis] != 0)) return 0;
    return Symmetry::is_zero(e[axis]) ? 1 : Symmetry::is_zero(e[1 - axis]) && Symmetry::is_zero(e.z) ? -1 : 0;
  };
  return {along(particle.mirrors_x, 0), along(particle.mirrors_y, 1)};
}

std::vector<int> mirror_axes(const Config& config, const Plan& plan) {
  if (config.particle.symmetry == SymmetryUse::ignore || config.solver.save_memory || plan.direct_product) return {};
  std::vector<int> axes;
  if (plan.particle.mirrors_x) axes.push_back(0);
  if (plan.particle.mirrors_y) axes.push_back(1);
  if (plan.particle.mirrors_z && !plan.substrate) axes.push_back(2);
  if (config.solver.method != nullptr)
    std::erase_if(axes, [&](int axis) { return !light_has_parity(config, plan, axis); });
  return axes;
}

/// It is the exciting field over the incident one, and so (eps + 2) / 3 times the internal field.
double expected_amplification(const Particle& particle) {
  constexpr double internal_field = 1.5;
  return internal_field * std::max(1.0, std::abs(square(mean_index(particle, {}).x) + 2.0) / 3);
}

/// As for a sphere of the mean material: by Rayleigh's formulas, with the limits that a large one has.
double expected_absorption_share(const Particle& particle) {
  const Complex eps = square(mean_index(particle, {}).x), a = (eps - 1.0) / (eps + 2.0);
  const double x = particle.size_parameter();
  const double absorbed = std::min(1.0, 4 * x * (1 + std::min(x, 1.0)) * std::abs(a.imag()));
  return absorbed / (absorbed + std::min(2.0, 8.0 / 3 * square(x * x) * std::norm(a)));
}

double tolerance_for_share(double share, const Config& config) {
  constexpr double min_tolerance = 1e-14;
  // A start from other solutions leaves a result the whole error that its share allows, which is the residual over the
  // share. At the loose tolerance of a refinement that must stay near the residual itself.
  const double ample_share = config.refinement && config.is_in_sweep ? 0.5 : 0.03;
  const double tolerance = config.solver.tolerance;
  return share < ample_share ? std::max(tolerance * share / ample_share, std::min(min_tolerance, tolerance))
                             : tolerance;
}

SolverPlan choose_solver(const Config& config, const Plan& plan) {
  const SolverConfig& asked = config.solver;
  const bool free = asked.method == nullptr;
  const bool single_is_faster =
      config.hardware.fft == FftKind::fused && !plan.direct_product && !is_resonator(plan) && !is_near_anomaly(plan);
  const bool mixed = asked.precision == PrecisionUse::mixed ||
                     (asked.precision == PrecisionUse::automatic && free && single_is_faster);
  const bool preconditioned =
      !plan.direct_product &&
      (asked.preconditioner == PreconditionerUse::circulant ||
       (asked.preconditioner == PreconditionerUse::automatic && free && preconditioner_pays(plan)));
  const MethodEntry* method = free ? &method_named(plan.symmetric_matrix ? "cocr" : "bcgs2") : asked.method;

  const bool has_classes = plan.symmetric_matrix && !mirror_axes(config, plan).empty();
  std::vector<SolverStage> stages{{method, mixed ? Precision::fp32 : Precision::fp64,
                                   preconditioned ? Preconditioner::circulant : Preconditioner::none,
                                   free && has_classes, !free && has_classes}};
  if (preconditioned) stages.push_back({method, Precision::fp64, Preconditioner::damped_circulant});
  if (free || mixed || preconditioned)
    stages.push_back({free && plan.symmetric_matrix ? &method_named("qmr") : method});
  const double tolerance =
      stages.size() > 1 ? tolerance_for_share(expected_extinction_share(plan.particle), config) : asked.tolerance;
  const double default_limit = std::clamp(3 * cell_count(plan.particle.grid.box), 2e4, 1e9);
  return {.stages = stages,
          .tolerance = tolerance,
          .max_iterations = asked.max_iterations.value_or(Index(default_limit)),
          .block_width = plan.symmetric_matrix ? block_width(config, plan.particle) : 1,
          .inverts_slab = free && preconditioned && is_slab(config, plan)};
}

}  // namespace aureole
