#pragma once

#include <functional>

#include "model/laminate.hpp"
#include "model/plan.hpp"

namespace aureole {

/// A 3x3 matrix for each material.
struct MaterialMatrices {
  std::vector<Sym3> symmetric;   ///< (B + B^T) / 2.
  std::vector<CVec3> skew = {};  ///< The yz, xz and xy elements of (B - B^T) / 2. Empty in a reciprocal particle.
};

/// How each material answers the field of one solve.
class VoxelPolarizability {
 public:
  VoxelPolarizability(const Plan& plan, const Frame& frame, Polarization polarization, Damping damping);

  Damping damping() const { return damping_; }
  /// The principal values of each domain's polarizability.
  const std::vector<CVec3>& by_domain() const { return by_domain_; }
  /// The polarizability, if it is one number for all voxels.
  std::optional<Complex> uniform() const;

  /// For each material, the tensor whose principal values are f(alpha, V chi) of its own.
  using Function = std::function<Complex(Complex alpha, Complex volume_chi)>;
  MaterialMatrices matrices(const Function& f, Threads* threads = nullptr) const;
  /// Their symmetric parts.
  std::vector<Sym3> blocks(const Function& f, Threads* threads = nullptr) const;
  /// The Hermitian matrix W with which a voxel loses P^H W P, where an isotropic one loses loss(alpha, V chi) |P|^2.
  /// With `of`, that function of it.
  MaterialMatrices losses(const Function& loss, const std::function<double(double)>& of = {},
                          Threads* threads = nullptr) const;

 private:
  /// `finish`, if set, changes each matrix.
  MaterialMatrices of_tensors(const Function& f, const std::function<Mat3(const Mat3&)>& finish,
                              Threads* threads) const;
  /// Along the axes of its Facing.
  CVec3 principal_values(const CutVoxel& cut, const Function& f) const;
  void fill_blocks(std::span<const CutVoxel> cuts, const Function& f, Sym3* blocks) const;

  const Particle& particle_;
  Damping damping_;
  Laminates laminates_;
  std::vector<CVec3> by_domain_;
  Complex depolarization_;  // of cut voxels
};

}  // namespace aureole
