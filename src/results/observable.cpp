#include "results/observable.hpp"

#include <algorithm>

namespace aureole {

extern const Observable diffraction_orders;
extern const Observable multipole_parts, domain_absorption, domain_amounts, body_geometry, electron_spectra;
extern const Observable cross_sections, decay_rates, whole_sphere_integrals, ruled_integrals, radiation_pressure,
    torque_and_voxel_forces, derived_quantities, mie_reference, plane_matrices, grid_matrices, near_fields,
    voxel_fields;
extern const Observable collected_light, images;
extern const Observable matrix_expansion, aligned_quantities;

namespace {

/// Text files show their scalars in this order.
constexpr std::array all_observables{&cross_sections,
                                     &diffraction_orders,
                                     &decay_rates,
                                     &electron_spectra,
                                     &whole_sphere_integrals,
                                     &ruled_integrals,
                                     &radiation_pressure,
                                     &torque_and_voxel_forces,
                                     &derived_quantities,
                                     &aligned_quantities,
                                     &multipole_parts,
                                     &domain_absorption,
                                     &domain_amounts,
                                     &body_geometry,
                                     &mie_reference,
                                     &plane_matrices,
                                     &matrix_expansion,
                                     &grid_matrices,
                                     &near_fields,
                                     &voxel_fields,
                                     &collected_light,
                                     &images};

/// X is left unsolved only where a quarter turn about the beam takes it to Y. That turn moves points, but leaves
/// scalars as they are, and vectors too, since they then lie along the beam.
void copy_y_to_x(Dataset& results) {
  for (std::size_t i = 0, count = results.arrays.size(); i < count; ++i) {
    const Array& y = results.arrays[i];
    const bool is_unmoved = results.is_scalar_or_vector(y) || y.has_axis(domain_axis);
    if (!y.name.ends_with("_Y") || !is_unmoved || y.rule == Rule::ratio) continue;
    Array x = y;
    x.name.back() = 'X';
    if (!results.contains(x.name)) results.set(std::move(x));
  }
}

void add_unpolarized(Dataset& results) {
  for (std::size_t i = 0, count = results.arrays.size(); i < count; ++i) {
    const Array& y = results.arrays[i];
    if (!y.name.ends_with("_Y") || y.rule != Rule::additive) continue;
    const std::string stem = y.name.substr(0, y.name.size() - 2);
    const Array* x = results.find(stem + "_X");
    if (x == nullptr) continue;
    Array mean = y;
    mean.name = stem;
    std::ranges::transform(y.values, x->values, mean.values.begin(), [](double a, double b) { return (a + b) / 2; });
    results.set(std::move(mean));
  }
}

}  // namespace

std::string ending_of(Polarization polarization) { return std::array{"_Y", "_X", "_P"}.at(std::size_t(polarization)); }

Observables::Observables(const Config& config) : config_(config) {
  std::ranges::copy_if(all_observables, std::back_inserter(list_),
                       [&](const Observable* observable) { return observable->is_wanted(config); });
}

Observables Observables::beyond_far_field() const {
  Observables rest = *this;
  // The far field's sampler knows Y and X alone, so the user's own polarization needs every measurement.
  const bool lacks_polarization = config_.light.jones.has_value();
  std::erase_if(rest.list_, [&](const Observable* observable) {
    if (observable == &cross_sections) return false;
    return observable->is_sampled_from_far_field && (!lacks_polarization || observable->join != nullptr);
  });
  return rest;
}

Observables Observables::summed_over_waves(bool are) const {
  Observables some = *this;
  std::erase_if(some.list_, [are](const Observable* observable) { return observable->is_sum_over_waves != are; });
  return some;
}

bool Observables::are_sampled_from_far_field() const {
  return !config_.light.jones && std::ranges::all_of(list_, &Observable::is_sampled_from_far_field);
}

bool Observables::resolve_azimuth() const { return std::ranges::any_of(list_, &Observable::resolves_azimuth); }

Dataset Observables::describe(const Problem& problem) const {
  Dataset results;
  for (const Observable* observable : list_) {
    if (observable->describe != nullptr) results.merge(observable->describe(problem));
  }
  return results;
}

Dataset Observables::measure(const Solution& solution) const {
  const PhaseTimer::Scope scope(solution.problem.context.timer, Phase::fields);
  Dataset results;
  for (const Observable* observable : list_) {
    if (observable->measure != nullptr) results.merge(observable->measure(solution), ending_of(solution.polarization));
  }
  return results;
}

void Observables::join(const Problem& problem, const Frame& frame, Dataset& results) const {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  for (const Observable* observable : list_) {
    if (observable->join != nullptr) observable->join(problem, frame, results);
  }
}

void Observables::derive(Dataset& results) const {
  copy_y_to_x(results);
  add_unpolarized(results);
  for (const std::string ending : {"", "_Y", "_X", "_P"}) {
    if (!results.contains("Cext" + ending)) continue;
    for (const Observable* observable : list_) {
      if (observable->derive != nullptr) observable->derive(config_, results, ending);
    }
  }
}

}  // namespace aureole
