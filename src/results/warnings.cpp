#include "results/warnings.hpp"

#include "model/laminate.hpp"
#include "model/resolution.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

std::vector<Complex> used_indices(const Particle& particle) {
  std::vector<Complex> indices;
  for (const CVec3& m : particle.indices) indices.insert(indices.end(), {m.x, m.y, m.z});
  return indices;
}

/// What the voxels lack of the particle that was asked for.
void check_domains(const ParticleConfig& config, const Particle& particle, std::vector<std::string>& warnings) {
  if (config.granules && particle.granules) {
    constexpr double notable_change = 0.1;
    const double asked = config.granules->diameter, used = particle.granules->diameter;
    if (1 - used / asked > notable_change) {
      warnings.push_back(
          fmt::format("-granul: the diameter is {:.4g}, {:.0f}% less than asked, so that whole granules "
                      "give the volume fraction; -no_vol_cor keeps it",
                      used, 100 * (1 - used / asked)));
    }
  }
  for (int domain = 1; domain <= config.shape.domains; ++domain) {
    if (particle.domain_voxels[domain - 1] > 0 ||
        std::ranges::count(particle.interfaces, domain, &Interface::domain) > 0)
      continue;
    warnings.push_back(fmt::format("domain {} has no voxels, so its refractive index has no effect", domain));
    return;
  }
}

/// What -grid would give this many times the voxels along each side.
Index finer_grid(const Particle& particle, double factor) {
  return Index(std::ceil(factor * double(cells_across(particle.grid))));
}

void check_unrefined(const Particle& particle, std::vector<std::string>& warnings) {
  const std::vector<Complex> indices = used_indices(particle);
  if (!particle.discretisation.lattice && std::ranges::any_of(indices, is_high_contrast)) {
    warnings.emplace_back(
        "at this contrast ADDA's discretisation may err by tens of percent; see -scheme accurate and -refine");
  }
  if (particle.discretisation.steps_resonate) {
    warnings.emplace_back(
        "where Re m^2 is between -20 and 0 a staircase boundary may err by tens of percent or more; see -boundary");
  }
  if (laminates_absorb(particle))
    warnings.emplace_back("with these materials the boundary may add tens of percent to the absorption; see -refine");
  const double k = particle.lattice.k;
  const double densest = std::max(1.0, std::ranges::max(indices, {}, [](Complex m) { return m.real(); }).real());
  const double lossiest = std::ranges::max(indices, {}, [](Complex m) { return m.imag(); }).imag();
  const bool band_limited = particle.discretisation.band_limited;
  if (densest * k > (band_limited ? 1.6 : 1)) {
    const double has = 2 * pi / (densest * k), needs = band_limited ? 5 : 10;
    warnings.push_back(
        fmt::format("only {:.2g} voxels span a wavelength in the material; accuracy needs about {:g}, "
                    "which {} voxels along x would give",
                    has, needs, finer_grid(particle, needs / has)));
  }
  if (lossiest * k > 0.7) {
    warnings.push_back(
        fmt::format("only {:.2g} voxels span the skin depth; accuracy needs about 2, which {} voxels "
                    "along x would give",
                    1 / (lossiest * k), finer_grid(particle, 2 * lossiest * k)));
  }
}

/// Tells of the thin part, gap or near point that the grid falls shortest of.
void check_features(const Config& config, const Particle& particle, std::vector<std::string>& warnings) {
  constexpr double thick_chord = 4;  // voxels, with which a plain dielectric has nothing that probing would find
  const bool is_plain = config.particle.shape.domains == 1 && particle.mean_chord > thick_chord &&
                        std::ranges::none_of(config.particle.used_indices(), is_metal);
  const Features features = is_plain ? Features{} : probe_features(config.particle.shape);
  std::vector<ResolutionNeed> needs =
      resolution_needs(config, particle.discretisation, features, particle.scale.extent);
  std::erase_if(needs, [](const ResolutionNeed& need) { return need.kind != ResolutionNeed::Kind::feature; });
  if (needs.empty()) return;
  const ResolutionNeed need = std::ranges::max(needs, {}, &ResolutionNeed::cells);
  const double has = need.length * double(cells_across(particle.grid)) * particle.grid.sides.x;
  if (has >= need.voxels) return;
  // From the coarsest grid on which it shows, the errors take about this factor to fall to some percent.
  constexpr double to_resolve = 2;
  warnings.push_back(fmt::format("{} is only {:.2g} voxels long, so results may be far off; -grid {} would resolve it",
                                 need.feature, has, finer_grid(particle, to_resolve * need.voxels / has)));
}

}  // namespace

std::vector<std::string> warnings_before(const Config& config, const Plan& plan) {
  const Particle& particle = plan.particle;
  std::vector<std::string> warnings;
  check_domains(config.particle, particle, warnings);
  if (!config.refinement) check_unrefined(particle, warnings);  // otherwise the estimated errors tell
  if (!config.follows_adda && !config.particle.shape.cells) check_features(config, particle, warnings);
  const Complex ground = square(plan.substrate && plan.substrate->is_plain() ? plan.substrate->index.value_or(1) : 1);
  if (config.formulation.scheme == Scheme::classic && ground.real() > 1 && ground.imag() > 0 &&
      (config.wanted.any_matrix() || config.wanted.needs_sphere())) {
    warnings.emplace_back(
        "-surf: as in ADDA, scattering into an absorbing substrate is too strong beyond the critical angle; the name "
        "aureole without -scheme classic gives it rightly");
  }
  const GridRequest& grid = config.particle.grid;
  if (!grid.size && !grid.equivalent_radius && !grid.voxels_per_wavelength && !config.particle.shape.own_size &&
      config.light.wavelength != 2 * pi) {
    warnings.push_back(
        fmt::format("no size is given, so it follows the wavelength: {:.6g} along x", particle.scale.extent));
  }
  const std::optional<SphereRule>& sphere = config.wanted.sphere;
  if (config.follows_adda && sphere &&
      (sphere->theta.max - sphere->theta.min != 180 || sphere->phi.max - sphere->phi.min != 360)) {
    warnings.emplace_back(
        "the angles cover part of the sphere: as in ADDA, Csca is 4 pi times their mean, and Csca_cone in results.json "
        "is their integral");
  }
  return warnings;
}

std::vector<std::string> warnings_after(const Plan& plan, const Dataset& results) {
  const bool passive =
      std::ranges::all_of(used_indices(plan.particle), [](Complex m) { return square(m).imag() >= 0; });
  // The absorption of a blend is a difference, good to the solver's tolerance.
  const double noise = reversed_weight(plan.particle) > 0 ? 100 * plan.solver.tolerance : 1e-9;
  std::vector<std::string> warnings;
  const auto is_negative = [&](const std::string& ending) {
    return results.value("Cabs" + ending) < -noise * std::abs(results.value("Cext" + ending));
  };
  if (passive && (is_negative("_Y") || is_negative("_X")))
    warnings.emplace_back(
        "absorption is negative in a passive particle: the polarizability or the grid does not suit it");
  if (const SolveReport solves = solves_of(results); !solves.converged) {
    warnings.push_back(
        fmt::format("the solver did not converge: the residual is {:.3g}, above {:g}, after {} iterations{}",
                    solves.residual, plan.solver.tolerance, solves.iterations,
                    solves.iterations >= plan.solver.max_iterations ? " (see -maxiter)" : ""));
  }
  return warnings;
}

}  // namespace aureole
