#include "results/ensemble_mean.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "model/size_quadrature.hpp"
#include "results/combine.hpp"
#include "results/error_budget.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

bool is_mean(const Array& array) { return array.rule == Rule::additive || array.rule == Rule::ratio; }

double mass_of(const Dataset& results) {
  return results.contains("MEC") ? results.value("Cext") / results.value("MEC") : 0;
}

/// A ratio is about the mean of the members' ratios, each weighted by this denominator. So is its error.
double denominator_of(const Array& array, const Dataset& results) {
  if (array.rule != Rule::ratio || array.units == "um^2") return 1;
  if (array.name.starts_with('Q')) return square(results.value("eq_rad"));
  if (array.units == "m^2/g") return mass_of(results);
  return std::abs(results.value(array.name.starts_with("depolarization") ? "Cbk" : "Cext"));
}

/// A member's lidar ratio has no bound near a null of its backscatter.
void set_lidar_errors(Dataset& results) {
  for (const std::string ending : {"", "_Y", "_X", "_P"}) {
    Array* ratio = results.find("lidar_ratio" + ending);
    if (ratio == nullptr || ratio->errors.empty()) continue;
    const auto relative = [&](const char* name) {
      return results.at(name + ending).errors.at(0) / results.value(name + ending);
    };
    ratio->errors = {ratio->values[0] * std::hypot(relative("Cext"), relative("Cbk"))};
  }
}

/// Sums members with their shares of all particles.
class EnsembleMean {
 public:
  /// `config` must not ask for the expansion, which takes long.
  explicit EnsembleMean(const Config& config) : observables_(config) {}

  void add(double share, const Dataset& member) {
    const double radius = member.value("eq_rad");
    area_ += share * square(radius);
    volume_ += share * square(radius) * (member.contains("r_eff") ? member.value("r_eff") : radius);
    mass_ += share * mass_of(member);
    if (sum_.arrays.empty()) start_like(member);
    share_angles_with(member);
    // A member without the others' symmetry may have arrays that they lack.
    sum_.erase_if([&](const Array& total) {
      const Array* own = member.find(total.name);
      return own == nullptr || (own->values.size() != total.values.size() && total.name != "mueller");
    });
    for (Array& total : sum_.arrays) {
      const Array& own = member.at(total.name);
      for (auto&& [sum, value] : std::views::zip(total.values, own.values)) {
        if (total.rule == Rule::additive) sum += share * value;
        if (total.rule == Rule::count) sum += value;
        if (total.rule == Rule::worst) sum = std::max(sum, value);
      }
      if (own.errors.empty()) total.errors.clear();
      const double weight = total.errors.empty() ? 0 : std::abs(share) * denominator_of(own, member);
      for (auto&& [sum, error] : std::views::zip(total.errors, own.errors)) sum += weight * error;
    }
  }

  Dataset results() const {
    Dataset results = sum_;
    results.erase_if([](const Array& array) { return array.rule == Rule::ratio; });
    results.find("eq_rad")->values = {std::sqrt(area_)};
    const bool lacks_mass = sum_.contains("MEC") && !sum_.contains("mass");
    if (lacks_mass) results.set({"mass", "pg", "Mass"}, mass_);
    observables_.derive(results);
    results.erase_if([&](const Array& array) { return lacks_mass && array.name == "mass"; });
    for (Array& array : results.arrays) {
      const Array* summed = sum_.find(array.name);
      array.errors = summed != nullptr ? summed->errors : std::vector<double>{};
      const double denominator = array.errors.empty() ? 1 : denominator_of(array, results);
      for (double& error : array.errors) error /= denominator;
    }
    set_lidar_errors(results);
    return results;
  }

  void add_effective_radius(Dataset& results) const {
    results.set({"r_eff", "um", "Effective radius: the mean of r^3 over that of r^2", Rule::ratio}, volume_ / area_);
  }

 private:
  /// A symmetric body has only the first half of the scattering plane.
  void share_angles_with(const Dataset& member) {
    Array* matrices = sum_.find("mueller");
    const Array* own = member.find("mueller");
    if (matrices == nullptr || own == nullptr || own->values.size() >= matrices->values.size()) return;
    *std::ranges::find(sum_.axes, "theta", &Axis::name) = member.axis("theta");
    matrices->values.resize(own->values.size());
    if (!matrices->errors.empty()) matrices->errors.resize(own->values.size());
  }

  void start_like(const Dataset& member) {
    sum_ = member;
    sum_.warnings.clear();
    sum_.erase_if([](const Array& array) { return array.rule == Rule::amplitude; });
    for (Array& array : sum_.arrays) {
      if (array.rule == Rule::additive || array.rule == Rule::count) std::ranges::fill(array.values, 0);
      std::ranges::fill(array.errors, 0);
    }
  }

  Observables observables_;
  Dataset sum_;
  double area_ = 0, volume_ = 0, mass_ = 0;  // the first two are sums of r^2 and r^3
};

Config without_expansion(Config config) {
  config.wanted.expansion = false;
  return config;
}

/// Gives the results their differences from `other` as their only errors.
Dataset with_differences(Dataset results, const Dataset& other) {
  for (Array& array : results.arrays) {
    array.errors.clear();
    if (!is_mean(array) || !other.contains(array.name)) continue;
    for (const auto& [own, others] : std::views::zip(array.values, other.at(array.name).values))
      array.errors.push_back(std::abs(own - others));
  }
  return results;
}

/// Those that differ only in their numbers are told once.
std::vector<std::string> warnings_along(Axis axis, const std::function<const Dataset&(Index)>& member) {
  return stack({std::move(axis)},
               [&](Index i) {
                 Dataset own;
                 own.warnings = member(i).warnings;
                 return own;
               })
      .warnings;
}

/// The largest share of a cross section that the sizes beyond the radii would add. A cross section falls at least as
/// r^2 towards small sizes, and rises towards large ones much as it does in the table.
double omitted_share(const SizeQuadrature& quadrature, std::span<const double> radii, std::span<const Dataset> members,
                     const Dataset& mean) {
  constexpr double baseline = 1.5, negligible = 1e-4, least_power = 3, rayleighs_power = 6;
  const auto before = std::max<Index>(std::ranges::upper_bound(radii, radii.back() / baseline) - radii.begin() - 1, 0);
  double omitted = 0;
  for (const char* name : {"Cext", "Cabs", "Csca"}) {
    if (!mean.contains(name) || !(mean.value(name) > negligible * mean.value("Cext"))) continue;
    const double last = members.back().value(name);
    const double slope = std::log(last / members[before].value(name)) / std::log(radii.back() / radii[before]);
    const double power = std::isfinite(slope) ? std::clamp(slope, least_power, rayleighs_power) : rayleighs_power;
    const double beyond = members.front().value(name) * quadrature.tail(false, 2) + last * quadrature.tail(true, power);
    omitted = std::max(omitted, beyond / mean.value(name));
  }
  return omitted;
}

/// Of one number, among all the particles.
struct Spread {
  double deviation, standard_error;
};

Spread spread_of(std::span<const Population> kinds, const std::function<double(const Dataset&)>& number) {
  double variance = 0, squared_error = 0, mean = 0;
  std::vector<double> centres(kinds.size());
  for (auto&& [kind, centre] : std::views::zip(kinds, centres)) {
    const auto count = double(kind.realizations.size());
    for (const Dataset& each : kind.realizations) centre += number(each) / count;
    double within = 0;
    for (const Dataset& each : kind.realizations) within += square(number(each) - centre) / std::max(count - 1, 1.0);
    variance += kind.share * within;
    squared_error += square(kind.share) * within / count;
    mean += kind.share * centre;
  }
  for (const auto& [kind, centre] : std::views::zip(kinds, centres)) variance += kind.share * square(centre - mean);
  return {std::sqrt(variance), std::sqrt(squared_error)};
}

std::string name_of_scatter(const std::string& name) {
  for (const std::string ending : {"_Y", "_X", "_P"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size()) + "_scatter" + ending;
  }
  return name + "_scatter";
}

}  // namespace

SizeMean mean_over_sizes(const Config& config, std::span<const double> radii, std::span<const Dataset> members) {
  const SizeQuadrature quadrature(config.ensemble.sizes.value(), radii);
  const std::string sizes =
      fmt::format("-size_dist: the {} sizes from {:.3g} to {:.3g}", radii.size(), radii.front(), radii.back());
  constexpr std::size_t fewest_sizes = 5;  // that tell the error of a cubic
  if (!quadrature.is_exact() && radii.size() < fewest_sizes) throw Error("{} are too few to interpolate", sizes);
  if (std::ranges::max(quadrature.shares()) <= 0) throw Error("{} lie outside the distribution", sizes);
  const Config plain = without_expansion(config);
  EnsembleMean sum(plain);
  for (const auto& [share, member] : std::views::zip(quadrature.shares(), members)) {
    if (share != 0) sum.add(share, member);
  }

  SizeMean mean{sum.results(), std::vector<double>(radii.size())};
  Dataset doubt = with_differences(mean.results, mean.results);
  for (Index size = 0; size < std::ssize(radii); ++size) {
    const std::vector<SizeQuadrature::Term> misfit = quadrature.misfit(size);
    if (misfit.empty()) continue;
    EnsembleMean moved = sum;
    for (const auto& [other, weight] : misfit) moved.add(weight, members[other]);
    const Dataset change = with_differences(mean.results, moved.results());
    mean.doubts[size] = largest_use(change).tolerance_met();
    for (auto&& [total, own] : std::views::zip(doubt.arrays, change.arrays)) {
      for (auto&& [error, step] : std::views::zip(total.errors, own.errors))
        error = std::sqrt(square(error) + square(step));
    }
  }
  const double omitted = omitted_share(quadrature, radii, members, mean.results);
  for (auto&& [array, own] : std::views::zip(mean.results.arrays, doubt.arrays)) {
    for (auto&& [error, value, step] : std::views::zip(array.errors, array.values, own.errors))
      error += step + omitted * std::abs(value);
  }
  sum.add_effective_radius(mean.results);

  const Dataset unused;
  mean.results.warnings = warnings_along(Axis::of("eq_rad", "um", {radii.begin(), radii.end()}), [&](Index i) -> auto& {
    return quadrature.shares()[i] != 0 ? members[i] : unused;
  });
  const double tolerance = config.refinement.value_or(default_refinement);
  if (const BudgetUse use = largest_use(doubt); use.tolerance_met() > tolerance)
    mean.results.warn(
        fmt::format("{} are too far apart, which leaves an error of {:.2g}% in {}", sizes, 100 * use.error, use.name));
  if (omitted > tolerance)
    mean.results.warn(
        fmt::format("{} leave out up to {:.2g}% of a cross section", sizes, 100 * omitted / (1 + omitted)));
  return mean;
}

Dataset mean_over_kinds(const Config& config, std::vector<Population> kinds) {
  if (kinds.size() == 1 && kinds.front().realizations.size() == 1) return std::move(kinds.front().realizations.front());
  double total = 0;
  for (const Population& kind : kinds) total += kind.share;
  const Config plain = without_expansion(config);
  EnsembleMean sum(plain);
  std::vector<const Dataset*> all;
  for (Population& kind : kinds) {
    kind.share /= total;
    for (const Dataset& each : kind.realizations) {
      sum.add(kind.share / double(kind.realizations.size()), each);
      all.push_back(&each);
    }
  }
  Dataset mean = sum.results();
  std::vector<Array> scatters;
  for (Array& array : mean.arrays) {
    const bool has_scatter = array.axes.empty() && (array.is_listed || array.goal != Goal::none);
    const auto has_it = [&](const Dataset* each) { return each->contains(array.name); };
    if (!is_mean(array) || (!has_scatter && array.errors.empty()) || !std::ranges::all_of(all, has_it)) continue;
    std::map<const Dataset*, const double*> values;
    for (const Dataset* each : all) values[each] = each->at(array.name).values.data();
    for (std::size_t i = 0; i < array.values.size(); ++i) {
      const Spread spread = spread_of(kinds, [&](const Dataset& each) { return values.at(&each)[i]; });
      if (!array.errors.empty()) array.errors[i] = std::hypot(array.errors[i], spread.standard_error);
      if (!has_scatter) continue;
      scatters.push_back(
          {{name_of_scatter(array.name), array.units, "Standard deviation among the shapes and realizations",
            Rule::ratio, Goal::none, array.is_listed},
           {},
           {spread.deviation}});
    }
  }
  for (Array& scatter : scatters) mean.set(std::move(scatter));
  constexpr double same_size = 1e-6;
  const auto has_other_size = [&](const Dataset* each) {
    return each->contains("r_eff") || std::abs(each->value("eq_rad") / mean.value("eq_rad") - 1) > same_size;
  };
  if (std::ranges::any_of(all, has_other_size)) sum.add_effective_radius(mean);
  const auto numbers = std::views::iota(1, int(all.size()) + 1) | std::ranges::to<std::vector<double>>();
  mean.warnings = warnings_along(Axis::of("particle", "", numbers), [&](Index i) -> auto& { return *all[i]; });
  return mean;
}

void derive_missing(const Config& config, Dataset& results) {
  Dataset derived = results;
  Observables(config).derive(derived);
  derived.erase_if([&](const Array& array) { return results.contains(array.name); });
  results.merge(std::move(derived));
}

}  // namespace aureole
