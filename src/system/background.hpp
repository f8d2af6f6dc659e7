// What surrounds the particle: free space, or a stack of layers. Lengths are in voxel sides.
#pragma once

#include <memory>

#include "model/plan.hpp"
#include "observables/far_field.hpp"
#include "observables/near_point.hpp"
#include "physics/gauss_rule.hpp"
#include "physics/sommerfeld.hpp"

namespace aureole {

struct PointDipoles {
  std::vector<Vec3> positions;
  std::vector<CVec3> moments;
};

class Background {
 public:
  virtual ~Background() = default;

  /// Its media. Free space has one.
  virtual const Stack& stack() const = 0;
  /// Whether it is one medium. Only then are angles taken from the beam.
  bool is_uniform() const { return stack().is_uniform(); }
  /// The height down to which the particle's own medium reaches.
  double floor() const { return stack().floor(); }
  /// The refractive index far away in this direction.
  Complex index_towards(const Vec3& direction) const { return stack().index_towards(direction); }

  /// Whether all scattered power reaches the far field, so that Csca is the difference of Cext and Cabs.
  virtual bool is_lossless() const = 0;
  /// The axes along which vectors such as g are given.
  virtual std::array<Vec3, 3> axes(const Frame& frame) const = 0;

  /// What becomes of a plane wave in the particle's medium.
  virtual std::vector<PlaneWave> dressed_wave(const IncidentWave& wave) const = 0;
  /// Its part of the matrix: the field that it returns to dipoles in the particle's medium.
  virtual ReturnedTensor tensor(const PairDomain& domain, Threads& threads) const = 0;
  /// A text of all that the tensor depends on, but for the wavenumber.
  virtual std::string name() const = 0;
  /// Its part of the far field.
  virtual FarField::Reception reception() const = 0;
  /// Adds this rank's share of the field with which it answers the dipoles.
  virtual void add_answer(PointDipoles dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                          const HostKernels& kernels, Communicator& ranks, Threads& threads) const = 0;
  /// Directions and weights that integrate the particle's scattered intensity to so many digits. Collective.
  virtual SphereNodes scattering_rule(const FarField& far_field, double digits) const = 0;
};

/// The derivative of a background's tensor by the observer's place along an axis, by central differences.
ReturnedTensor tensor_derivative(const Background& background, PairDomain domain, int axis, Threads& threads);

/// All pairs of the box's cells.
PairDomain voxel_pairs(const Particle& particle);

std::unique_ptr<Background> make_background(const Config& config, const Plan& plan);

}  // namespace aureole
