// What surrounds the particle: free space, or a half-space below it. Lengths are in voxel sides.
#pragma once

#include <memory>

#include "model/plan.hpp"
#include "observables/far_field.hpp"
#include "observables/near_point.hpp"
#include "physics/gauss_rule.hpp"

namespace aureole {

struct PointDipoles {
  std::vector<Vec3> positions;
  std::vector<CVec3> moments;
};

class Background {
 public:
  virtual ~Background() = default;

  /// Whether it is one medium. Only then are angles taken from the beam.
  virtual bool is_uniform() const = 0;
  /// Whether all scattered power reaches the far field, so that Csca is the difference of Cext and Cabs.
  virtual bool is_lossless() const = 0;
  /// The height down to which the particle's own medium reaches.
  virtual double floor() const = 0;
  /// The refractive index far away in this direction.
  virtual Complex index_towards(const Vec3& direction) const = 0;
  /// The axes along which vectors such as g are given.
  virtual std::array<Vec3, 3> axes(const Frame& frame) const = 0;

  /// What becomes of a plane wave with this polarization, above the floor or below it.
  virtual std::vector<PlaneWave> dressed_wave(const Frame& frame, const Vec3& polarization, bool below) const = 0;
  /// Adds this rank's share of the field with which it answers the dipoles.
  virtual void add_answer(PointDipoles dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                          const HostKernels& kernels, Communicator& ranks, Threads& threads) const = 0;
  /// Directions and weights that integrate the particle's scattered intensity to so many digits. Collective.
  virtual SphereNodes scattering_rule(const FarField& far_field, double digits) const = 0;
};

std::unique_ptr<Background> make_background(const Config& config, const Plan& plan);

}  // namespace aureole
