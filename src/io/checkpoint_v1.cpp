#include "io/checkpoint_v1.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "io/problem_identity.hpp"
#include "jobs/far_field_sampler.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

using Row = std::span<const double>;

/// A row opens with the task's key, iterations, products, residual and convergence; `width` numbers follow.
void for_rows(const CheckpointFile& file, const std::string& name, Index width,
              const std::function<void(const DatasetPack::Key&, const SolveReport&, Row)>& take) {
  constexpr Index head = 6;
  const std::vector<double> all = file.read(name, {0, std::numeric_limits<Index>::max()});
  if (all.size() % (head + width) != 0) return;
  for (Row rest = all; !rest.empty(); rest = rest.subspan(head + width))
    take({rest[0], rest[1]}, {Index(rest[2]), Index(rest[3]), rest[4], rest[5] != 0}, rest.subspan(head, width));
}

/// Cext, Cabs and Csca for unpolarized light and for Y; the unpolarized Csca, Csca.g, CD and the two backscatters;
/// and the Mueller matrix.
DatasetPack orientations_of(const CheckpointFile& file, const Simulation& simulation) {
  const Config& config = simulation.config();
  const WantedResults& wanted = config.wanted;
  const AngleRule& alpha = config.light.average.value().alpha;
  const bool mixed =
      config.light.average->automatic || mixes_polarizations(alpha) || (config.follows_adda && !alpha.is_point());
  const bool is_unturned = alpha.is_point() && alpha.min == 0;
  DatasetPack pack;
  if (!mixed && (!is_unturned || wanted.needs_sphere() || wanted.pressure || wanted.derived)) return pack;
  constexpr Index scalars = 11;
  const Index angles = simulation.plan().theta_rows;
  for_rows(file, "orientations", scalars + 16 * angles, [&](const auto& key, const SolveReport& solves, Row row) {
    FarFieldSample sample{.by_polarization = {}, .mueller = std::vector<MuellerMatrix>(angles), .solves = solves};
    auto& [y, x] = sample.by_polarization;
    y = x = {{row[0], row[1], row[2]}, {row[6], {0, 0, row[7]}}, {row[9], row[10], row[8]}};
    if (!mixed) {
      y.sections = {row[3], row[4], row[5]};
      x.sections = {2 * row[0] - row[3], 2 * row[1] - row[4], 2 * row[2] - row[5]};
    }
    for (Index i = 0; i < angles; ++i) std::copy_n(&row[scalars + 16 * i], 16, sample.mueller[i].begin());
    pack.add(key, to_dataset(sample, config, simulation.plan()));
  });
  return pack;
}

/// The absorption as a complex number, the far field, and the weighted dipoles. The name ends in their counts.
DatasetPack waves_of(const CheckpointFile& file, const std::string& name) {
  long count = 0, kept = 0;
  std::istringstream(name.substr(name.find(' '))) >> count >> kept;
  DatasetPack pack;
  for_rows(file, name, 2 * (1 + count + kept), [&](const auto& key, const SolveReport& solve, Row row) {
    const std::span numbers(reinterpret_cast<const Complex*>(row.data()), row.size() / 2);
    pack.add(key, to_dataset(WaveAnswer{row[0], numbers.subspan(1, count), numbers.last(kept), solve}));
  });
  return pack;
}

/// Whether the point failed, then Cext, Cabs, Csca and the iterations for Y and for X. The key is the wavelength and
/// the size, which is zero unless it is swept.
DatasetPack sweep_of(const CheckpointFile& file, const SweepPoints& points, const Simulation& base) {
  const Config& config = base.config();
  const WantedResults& wanted = config.wanted;
  DatasetPack pack;
  // Over a substrate, those rows have Cext - Cabs for Csca.
  if (config.light.substrate || wanted.lens || wanted.image.kind || config.light.beam.kind == BeamKind::dipole ||
      wanted.needs_sphere() || wanted.any_matrix() || wanted.needs_forces() || wanted.stores_fields() ||
      wanted.derived || wanted.mie || wanted.t_matrix)
    return pack;
  const auto size_of = [](const GridRequest& grid) { return grid.equivalent_radius.value_or(grid.size.value_or(1)); };
  const bool over_sizes = points.variables().front().name != "wavelength";
  const bool over_wavelengths = points.variables().back().name == "wavelength";
  const auto rounded = [](double wavelength) { return double(float(wavelength)); };  // it went through the host's index
  std::map<DatasetPack::Key, Index> by_key;
  for (Index point = 0; point < points.size(); ++point) {
    const std::vector<double> values = points.values_at(point);
    by_key[{over_wavelengths ? values.back() : rounded(config.light.wavelength * config.light.host_index),
            over_sizes ? values.front() : 0}] = point;
  }
  for_rows(file, "sweep", 9, [&](const DatasetPack::Key& key, const SolveReport& solves, Row row) {
    const auto point = by_key.find({over_wavelengths ? key.first : rounded(key.first), key.second});
    if (point == by_key.end() || row[0] != 0) return;
    const double growth = over_sizes ? key.second / size_of(config.particle.grid) : 1;
    Dataset results = size_dataset(key.first, growth * base.plan().particle.equivalent_radius());
    for (const Polarization polarization : {Polarization::y, Polarization::x}) {
      const Row own = row.subspan(1 + 4 * std::size_t(polarization));
      results.merge(to_dataset(CrossSections{own[0], own[1], own[2]}, config), ending_of(polarization));
      results.merge(to_dataset(SolveReport{Index(own[3]), 0, solves.residual, solves.converged}),
                    ending_of(polarization));
    }
    add_solves(results, solves);
    Observables(config).derive(results);
    pack.add({double(point->second), 0}, results);
  });
  return pack;
}

}  // namespace

std::optional<Version1Options> version1_options(const std::map<std::string, std::vector<std::string>>& given) {
  const auto text_of = [&](std::initializer_list<const char*> names) {
    std::string text;
    for (const char* option : names)
      text += given.contains(option) ? fmt::format("-{} {} ", option, fmt::join(given.at(option), " ")) : "";
    return text;
  };
  for (const char* later : {"incidence", "rotate", "coat", "substrate", "size_dist", "realizations"}) {
    if (given.contains(later)) return {};
  }
  return Version1Options{text_of({"anisotr", "beam", "beam_center", "int", "int_surf", "m", "orient", "pol",
                                  "polarization", "prop", "rect_dip", "shape", "surf"}),
                         text_of({"asym", "Cpr", "Csca", "density", "derived", "eps", "lambda", "maxiter", "ntheta",
                                  "scat", "scat_matr", "scat_plane", "vec"})};
}

std::string version1_identity(const Job& job, const std::optional<Version1Options>& given) {
  const Simulation& simulation = *job.first();
  const Particle& particle = simulation.plan().particle;
  if (!given || simulation.config().refinement) return "";
  const Version1Options& options = *given;
  std::string text = fmt::format(
      "{} {} {} {} {:.12g}", options.system, simulation.plan().polarizability.average_direction,
      particle.discretisation.description(), voxel_digest(particle, simulation.context().ranks), particle.lattice.k);
  for (const CVec3& m : particle.indices) text += fmt::format(" {:.12g} {:.12g}", m.x.real(), m.x.imag());
  if (const SweepPoints* points = job.points()) {
    const OpticsConfig& optics = points->optics();
    text += fmt::format(" {} {}", options.average, optics.sizes_are_radii);
    const SweepVariable& last = points->variables().back();
    for (const double wavelength : last.name == "wavelength" ? last.values : std::vector<double>{}) {
      for (const Material& material : optics.materials)
        text += fmt::format(" {:.12g}", std::abs(material.index(wavelength) + imaginary_unit));
      if (optics.host) text += fmt::format(" {:.12g}", optics.host->index(wavelength).real());
    }
  }
  if (const auto& rule = simulation.config().light.average) {
    const AngleRule& alpha = rule->alpha;
    text += fmt::format(" {} {} {} {} {} {} {}", options.average, rule->automatic, alpha.min, alpha.max,
                        alpha.last_stage, alpha.periodic, alpha.ends_equivalent);
    std::string listed;
    for (const auto& [angles, weight] : rule->listed)
      listed += fmt::format("{} {} {} {} ", angles.alpha, angles.beta, angles.gamma, weight);
    if (!listed.empty()) text += " " + fingerprint(listed);
  }
  return text;
}

DatasetPack version1_pack(const CheckpointFile& file, const std::string& name, const Job& job) {
  if (name == "orientations") return orientations_of(file, *job.first());
  if (name.starts_with("modes")) return waves_of(file, name);
  if (name == "sweep") return sweep_of(file, *job.points(), *job.first());
  return {};
}

}  // namespace aureole
