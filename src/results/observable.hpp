// What can be measured on a solved particle. To add a result, write one Observable and list it in observable.cpp: it
// then works in sweeps, averages and refinement, and reaches the files and Python.
#pragma once

#include "results/dataset.hpp"
#include "system/solution.hpp"

namespace aureole {

class Adjoint;

/// Any of the functions but the first may be null. Those that take a solution or a problem are collective.
struct Observable {
  bool (*is_wanted)(const Config&);
  /// What needs no solution.
  Dataset (*describe)(const Problem&) = nullptr;
  /// What one polarization gives. The caller adds its ending to the names.
  Dataset (*measure)(const Solution&) = nullptr;
  /// What needs both polarizations of this frame, from what `measure` gave for each.
  void (*join)(const Problem&, const Frame&, Dataset&) = nullptr;
  /// Sets the ratios whose names have this ending, from additive arrays that may have been averaged or extrapolated.
  void (*derive)(const Config&, Dataset&, const std::string& ending) = nullptr;
  /// Adds what its weighted arrays owe to a solution's dipole moments. Arrays that it passes over have no gradient.
  void (*adjoint)(Adjoint&) = nullptr;
  /// Whether jobs/far_field_sampler.hpp gives the same arrays, so that an average need not call `measure`.
  bool is_sampled_from_far_field = false;
  /// Whether it varies with a turn of the particle about the beam by more than its polarization does.
  bool resolves_azimuth = false;
  /// Whether it is a power whose mean over all orientations is the sum over the spherical waves, over 8 pi.
  bool is_sum_over_waves = false;
};

inline constexpr std::string_view domain_axis = "domain";

/// Some observables, asked together.
class Observables {
 public:
  /// Those that the configuration asks for.
  explicit Observables(const Config& config);
  /// The ones that an average must measure orientation by orientation, and the cross sections that steer it.
  Observables beyond_far_field() const;
  /// Those that are sums over waves, or all the others.
  Observables summed_over_waves(bool are) const;
  bool are_sampled_from_far_field() const;
  bool resolve_azimuth() const;
  std::span<const Observable* const> list() const { return list_; }

  Dataset describe(const Problem& problem) const;
  /// The names have the ending of the solution's polarization.
  Dataset measure(const Solution& solution) const;
  void join(const Problem& problem, const Frame& frame, Dataset& results) const;
  /// Adds what follows from the measured arrays: X where symmetry made it Y, unpolarized light, and ratios.
  void derive(Dataset& results) const;

 private:
  const Config& config_;
  std::vector<const Observable*> list_;
};

/// _Y, _X or _P.
std::string ending_of(Polarization polarization);

}  // namespace aureole
