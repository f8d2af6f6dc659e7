// The problems that differ from one by a little of an input. They are never solved: the sum in sensitivity.hpp is only
// evaluated on them, and its differences are the derivatives.
#pragma once

#include "model/gradient_request.hpp"
#include "system/problem.hpp"

namespace aureole {

struct Variant {
  /// Which terms of the sum may differ between the variants of one derivative.
  enum class Reach { materials, everything, field_points };

  Reach reach;
  Plan plan;
  std::optional<Config> config;  ///< Unless only the materials differ.
  double factor = 0;             ///< In the difference.
  bool moves_surface = false;    ///< Then each rank has the whole particle.
};

struct Derivative {
  std::string input, units;
  std::vector<Variant> variants;
  /// For the index of each cell apart: 1 for its real part and i for its imaginary part, or 0 if the polarizabilities
  /// are analytic in it, so that the real part tells both.
  std::optional<Complex> of_cells = {};
};

struct VariantNeeds {
  bool fields_at_points;  ///< Whether an objective has any,
  bool scattering;        ///< or Csca.
};

/// For each input of the configuration's request. Collective.
std::vector<Derivative> derivatives_of(const Problem& problem, VariantNeeds needs);

/// The variant's light and surroundings round the problem's own voxels.
Plan on_voxels_of(const Problem& problem, const Variant& variant);

}  // namespace aureole
