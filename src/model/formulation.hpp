// How the integral equation is put on the grid: what the user asks for, and what a run then uses.
#pragma once

#include <optional>
#include <string>

#include "physics/interaction.hpp"
#include "physics/polarizability.hpp"

namespace aureole {

enum class Scheme { automatic, classic, accurate };
enum class Boundary { automatic, staircase, smooth, filtered };
enum class ScatteringFormula { draine, finite_voxel, integrated };

struct FormulationConfig {
  std::optional<PolarizabilityModel> polarizability;
  std::optional<InteractionModel> interaction;
  ScatteringFormula scattering = ScatteringFormula::draine;
  Scheme scheme = Scheme::automatic;
  Boundary boundary = Boundary::automatic;
};

struct Discretisation {
  bool lattice = false;         ///< The lattice interaction, in place of ADDA's.
  bool smooth = false;          ///< Cut voxels are laminates, in place of a staircase.
  bool steps_resonate = false;  ///< A staircase stands for a surface whose metal has resonances that it distorts.
  bool band_limited = false;    ///< The interaction and the laminates' fractions are filtered to the grid's band.

  std::string description() const;
  friend bool operator==(const Discretisation&, const Discretisation&) = default;
};

}  // namespace aureole
