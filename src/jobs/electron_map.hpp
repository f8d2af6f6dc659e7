// An electron's cross sections at all places of a scan, from solves that the places share.
//
// Csca is the sum over the outgoing spherical waves, and by reciprocity each one's amplitude is the electron's field
// summed with the particle's answer to that wave. Cext is a quadratic form in the electron's field, and the fields of
// all places are mixtures of far fewer; see linalg/quadratic_forms.hpp.
#pragma once

#include "jobs/checkpoint_store.hpp"
#include "jobs/observer.hpp"
#include "results/cross_sections.hpp"

namespace aureole {

struct ElectronMap {
  std::vector<CrossSections> sections;  ///< By place.
  SolveReport solves;
};

/// None where each place is better solved for by itself, or must be. Collective.
std::optional<ElectronMap> electron_map(Problem& problem, Observer& observer, CheckpointStore& checkpoints);

}  // namespace aureole
