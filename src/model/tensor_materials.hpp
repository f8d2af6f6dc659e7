#pragma once

#include "model/laminate.hpp"

namespace aureole {

/// The principal axes of a particle's materials, where they are not those of the grid. Any function of a voxel's
/// permittivity, such as its polarizability, has the same axes.
struct TensorMaterials {
  std::vector<Eigensystem> domains;              ///< Of the permittivity.
  std::array<std::vector<Eigensystem>, 2> cuts;  ///< Of the susceptibility, by Damping.
  bool is_turned = false;                        ///< Whether a domain's tensor has elements off its diagonal.
  bool is_clear = true;                          ///< Whether all are Hermitian.
};

/// Gives a particle that has its voxels and indices its tensors, if it needs any, and clears the symmetries that they
/// break.
void add_tensors(const ParticleConfig& config, Threads& threads, Particle& particle);

}  // namespace aureole
