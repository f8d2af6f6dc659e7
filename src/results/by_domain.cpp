// Volume, mass and absorption, domain by domain.
#include <numeric>
#include <ranges>

#include "results/observable.hpp"
#include "system/electron.hpp"

namespace aureole {
namespace {

/// So many domains also get a scalar each, which the text files show.
constexpr std::size_t most_named_domains = 32;

/// As `name`_by_domain, and as `name`_1, `name`_2 and so on.
void set_by_domain(Dataset& results, const Quantity& quantity, const std::vector<double>& values,
                   const std::string& ending = "") {
  for (std::size_t i = 0; i < values.size() && values.size() <= most_named_domains; ++i) {
    Quantity own = quantity;
    own.name = fmt::format("{}_{}{}", quantity.name, i + 1, ending);
    own.meaning = fmt::format("{} of domain {}", quantity.meaning, i + 1);
    results.set(own, values[i]);
  }
  std::vector<double> numbers(values.size());
  std::ranges::iota(numbers, 1);
  results.set({quantity.name + "_by_domain" + ending, quantity.units, quantity.meaning + " of each domain",
               quantity.rule, Goal::none, false},
              {Axis::of(std::string(domain_axis), "1", numbers)}, values);
}

/// Re(a^H b).
double real_overlap(const CVec3& a, const CVec3& b) { return dot(conjugated(a), b).real(); }

std::vector<double> domain_volumes(const Problem& problem) {
  const Particle& particle = problem.particle;
  std::vector<double> volumes(particle.indices.size());
  const double voxel = particle.unit_area() * particle.scale.side * particle.lattice.voxel_volume();
  for (const Run& run : particle.voxels.runs) {
    if (run.material < std::ssize(volumes)) {
      volumes[run.material] += voxel * run.length;
      continue;
    }
    for (const auto& [domain, fraction] : particle.cuts[run.material - volumes.size()].shares) {
      if (domain != outside) volumes[domain - 1] += voxel * run.length * fraction;
    }
  }
  problem.context.ranks.sum(volumes);
  return volumes;
}

double density_of(const Config& config, int domain) {
  if (config.wanted.densities.empty()) return config.wanted.density.value();
  double sum = 0;
  for (const int material : config.particle.materials_of(domain)) sum += config.wanted.densities.at(material);
  return sum / 3;
}

Dataset describe_domains(const Problem& problem) {
  const Config& config = problem.config;
  std::vector<double> amounts = domain_volumes(problem);
  Dataset results;
  set_by_domain(results, {"volume", "um^3", "Volume"}, amounts);
  if (!config.wanted.density && config.wanted.densities.empty()) return results;
  for (int domain = 0; domain < std::ssize(amounts); ++domain) amounts[domain] *= density_of(config, domain);
  results.set({"mass", "pg", "Mass"}, std::reduce(amounts.begin(), amounts.end()));  // um^3 times g/cm^3
  set_by_domain(results, {"mass", "pg", "Mass"}, amounts);
  return results;
}

/// Shares out what a voxel that a surface cuts has absorbed.
class LossSplitter {
 public:
  explicit LossSplitter(const Problem& problem) : volume_(problem.particle.lattice.voxel_volume()) {
    media_.push_back({Mat3::scalar(1), {}, false});
    for (int domain = 0; domain < problem.config.particle.domains(); ++domain) {
      const Eigensystem principal = problem.config.particle.permittivity_of(domain);
      const Mat3 eps = principal.matrix(), loss = hermitian_part(-imaginary_unit * eps);
      const CVec3& values = principal.values;
      media_.push_back({eps, frobenius_norm(loss) > 1e-14 * frobenius_norm(eps) ? loss : Mat3{},
                        std::min({values.x.real(), values.y.real(), values.z.real()}) < 0});
    }
  }

  /// Each layer gets what its own field loses in it. The rest comes from a metal's damping or a filter's limits, and
  /// goes to the metals if there are any, or else by those losses. `sums` go by domain, from 0.
  void split(const CutVoxel& cut, const CVec3& field, const CVec3& dipole, double lost, std::span<double> sums) const {
    std::array<double, 4> weights{};
    const bool has_metal =
        std::ranges::any_of(cut.shares, [&](const auto& share) { return media_[share.domain].is_metal; });
    for (std::size_t i = 0; i < cut.shares.size(); ++i) {
      const auto [domain, fraction] = cut.shares[i];
      if (domain == outside) continue;
      const double own =
          fraction * volume_ * loss_in(media_[domain], cut.facing, field, field + 4 * pi / volume_ * dipole);
      sums[domain - 1] += own;
      lost -= own;
      weights[i] = std::abs(has_metal ? (media_[domain].is_metal ? fraction : 0) : own);
    }
    const double total = std::reduce(weights.begin(), weights.end());
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] > 0) sums[cut.shares[i].domain - 1] += lost * weights[i] / total;
    }
  }

 private:
  struct Medium {
    Mat3 permittivity, loss;  // the second is (eps - eps^H) / 2i
    bool is_metal;
  };

  /// E^H Im chi E in one layer, which has the voxel's E along the layers and its D across them.
  static double loss_in(const Medium& medium, const Facing& facing, const CVec3& e, const CVec3& d) {
    if (medium.loss == Mat3{}) return 0;
    const Vec3 weights = facing.weights();
    double sum = 0;
    for (int i = 0; i < 3 && weights[i] != 0; ++i) {
      const Vec3 n = facing.is_smooth() ? facing.normal() : facing.axes()[i];
      const CVec3 own = e + dot(n, d - medium.permittivity * e) / dot(n, medium.permittivity * n) * n;
      sum += weights[i] * real_overlap(own, medium.loss * own);
    }
    return sum / (4 * pi);
  }

  double volume_;
  std::vector<Medium> media_;  // from the outside on
};

Dataset measure_by_domain(const Solution& solution) {
  Problem& problem = solution.problem;
  const Particle& particle = problem.particle;
  const std::size_t domains = particle.indices.size();
  const std::vector<Complex> dipoles = problem.space.read(solution.dipoles());
  const std::vector<Complex> losses = problem.space.read(solution.loss_field());
  const bool splits = particle.discretisation.smooth && domains > 1;
  const std::vector<Complex> fields = splits ? problem.space.read(solution.internal_field()) : std::vector<Complex>{};
  const auto splitter = splits ? std::optional<LossSplitter>(problem) : std::nullopt;
  std::vector<double> sums(domains);
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index i, const Int3&, int material) {
    const auto at = [i](const std::vector<Complex>& v) { return CVec3{v[3 * i], v[3 * i + 1], v[3 * i + 2]}; };
    const double lost = real_overlap(at(dipoles), at(losses));
    if (splitter && material >= Index(domains)) {
      splitter->split(particle.cuts[material - domains], at(fields), at(dipoles), lost, sums);
    } else {
      sums[particle.domain_of(material)] += lost;
    }
  });
  problem.context.ranks.sum(sums);
  for (double& sum : sums) sum *= 4 * pi * particle.lattice.k * particle.unit_area() / incident_flux(problem);
  const std::vector<double> in_bulk = bulk_losses(problem, solution.frame);
  for (const auto [sum, loss] : std::views::zip(sums, in_bulk)) sum += loss;
  Dataset results;
  set_by_domain(results, {"Cabs", "um^2", "Absorption cross section", Rule::additive, Goal::local}, sums);
  return results;
}

/// An array is extrapolated as a whole, and so not quite as its numbers are one by one. Null if there is none.
const Array* matched_to_scalars(Dataset& results, const std::string& name, const std::string& ending) {
  Array* array = results.find(name + "_by_domain" + ending);
  for (std::size_t i = 0; array != nullptr && array->values.size() <= most_named_domains && i < array->values.size();
       ++i)
    array->values[i] = results.value(fmt::format("{}_{}{}", name, i + 1, ending));
  return array;
}

void derive_by_domain(const Config& /*config*/, Dataset& results, const std::string& ending) {
  const Array* absorbed = matched_to_scalars(results, "Cabs", ending);
  const Array* masses = matched_to_scalars(results, "mass", "");
  matched_to_scalars(results, "volume", "");
  if (absorbed == nullptr || masses == nullptr) return;
  std::vector<double> ratios = absorbed->values;
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = masses->values[i] > 0 ? ratios[i] / masses->values[i] : 0;
  set_by_domain(results, {"MAC", "m^2/g", "Mass absorption coefficient", Rule::ratio}, ratios, ending);
}

}  // namespace

extern const Observable domain_amounts{
    .is_wanted = [](const Config& config) { return config.wanted.by_domain || !config.wanted.densities.empty(); },
    .describe = describe_domains,
    .is_sampled_from_far_field = true};

extern const Observable domain_absorption{.is_wanted = [](const Config& config) { return config.wanted.by_domain; },
                                          .measure = measure_by_domain,
                                          .derive = derive_by_domain,
                                          .is_sum_over_waves = true};

}  // namespace aureole
