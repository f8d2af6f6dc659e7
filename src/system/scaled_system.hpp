#pragma once

#include "system/source.hpp"
#include "system/voxel_tables.hpp"

namespace aureole {

/// (I - S G S) x = S E_inc, where S is the square root of each voxel's polarizability. The dipole moments are S x.
class ScaledSystem final : public LinearSystem {
 public:
  /// `light` must outlive it.
  ScaledSystem(Problem& problem, VoxelPolarizability response, const Source& light, Parity parity);

  Space& space() override { return problem_.space; }
  Vector right_side() override;
  std::unique_ptr<Operator> matrix(Precision precision) override;
  std::unique_ptr<Operator> preconditioner(Preconditioner kind, Precision precision) override;
  Folding* folding() override { return problem_.folding.get(); }
  void distrust_symmetry() override { parity = {}; }

  Vector dipoles(Vector x);
  /// Multiplies each voxel's value by a function of its polarizability.
  Vector weighted(Vector x, const VoxelPolarizability::Function& f) const;
  Vector weighted(Vector x, MaterialMatrices weights) const;
  /// The square roots of the polarizabilities, and what absorption weighs the squared dipole moments with.
  const VoxelOperator& roots(Precision precision) const;
  const VoxelOperator& losses() const;

  const VoxelPolarizability response;
  Parity parity;

 private:
  Problem& problem_;
  const Source& light_;
  std::shared_ptr<VoxelTables> tables_;
};

}  // namespace aureole
