// Real fields that go as the cosine or sine of a multiple of the azimuth about z, as spherical waves do. Their radial
// and polar factors are needed only once for each circle about that axis, which has some ten voxels on it.
#pragma once

#include <span>

#include "linalg/vector.hpp"

namespace aureole {

struct RevolvedSites {
  struct Site {
    std::int32_t circle, azimuth;
  };
  std::vector<Site> of_voxel;
  std::vector<Complex> azimuths;  ///< As exp(i phi).
};

class Revolver {
 public:
  virtual ~Revolver() = default;
  /// Sets a vector in full precision. With a = amplitudes[circle] and t = turns[azimuth], the field's components along
  /// rho, phi and z are a.x Re t, a.y Im t and a.z Re t.
  virtual void fill(std::span<const Vec3> amplitudes, std::span<const Complex> turns, Vector& x) const = 0;
};

}  // namespace aureole
