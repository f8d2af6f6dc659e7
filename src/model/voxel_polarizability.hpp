#pragma once

#include <functional>

#include "model/laminate.hpp"
#include "model/plan.hpp"

namespace aureole {

/// How each material answers the field of one solve.
class VoxelPolarizability {
 public:
  VoxelPolarizability(const Plan& plan, const Frame& frame, Polarization polarization, Damping damping);

  Damping damping() const { return damping_; }
  /// The diagonal of each domain's polarizability.
  const std::vector<CVec3>& by_domain() const { return by_domain_; }
  /// The polarizability, if it is one number for all voxels.
  std::optional<Complex> uniform() const;

  /// For each material, the tensor whose principal values are f(alpha, V chi) of its own.
  using Function = std::function<Complex(Complex alpha, Complex volume_chi)>;
  std::vector<Sym3> blocks(const Function& f, Threads* threads = nullptr) const;

 private:
  Sym3 block_of(const CutVoxel& cut, const Function& f) const;

  const Particle& particle_;
  Damping damping_;
  Laminates laminates_;
  std::vector<CVec3> by_domain_;
  Complex depolarization_;  // of cut voxels
};

}  // namespace aureole
