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
  std::vector<Sym3> blocks(const Function& f) const;

 private:
  struct Principal {
    Complex alpha, volume_chi;
  };
  struct Cut {
    Principal along, across;
  };

  const Particle& particle_;
  Damping damping_;
  std::vector<CVec3> by_domain_;
  std::vector<Cut> cuts_;
};

}  // namespace aureole
