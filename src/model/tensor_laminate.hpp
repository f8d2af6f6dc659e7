// The permittivity of a voxel that a surface cuts, where a material is anisotropic. For isotropic ones it is that of
// model/laminate.hpp, whose damping it shares.
#pragma once

#include "model/laminate.hpp"

namespace aureole {

class TensorLaminates {
 public:
  TensorLaminates(const Particle& particle, std::span<const Eigensystem> domains, Damping damping);

  Mat3 permittivity(const CutVoxel& cut) const;

 private:
  struct Medium {
    Mat3 permittivity;
    Mat3 metal;  // 1 along the most metallic axis and 0 along a dielectric one: what is damped
  };
  Medium medium(int domain) const;
  Mat3 layered(const CutVoxel& cut, std::span<const Medium> media, const Vec3& normal) const;

  std::span<const Eigensystem> domains_;
  Laminates scalar_;
};

}  // namespace aureole
