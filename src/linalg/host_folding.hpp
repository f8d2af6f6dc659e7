#pragma once

#include "linalg/block_algebra.hpp"
#include "linalg/distributed.hpp"
#include "linalg/fold_kernels.hpp"
#include "linalg/host_space.hpp"

namespace aureole {

/// The voxels of one class, which lives in the upper half along each of the axes.
std::vector<FoldPiece> fold_pieces(const Voxels& voxels, std::span<const int> axes);

/// The voxels of one class, in a box of their own: along each of the axes, those from the mirror plane up.
Voxels upper_part(const Voxels& voxels, std::span<const int> axes);

/// Threads may use one at the same time, on different vectors.
class HostFolding final : public Folding {
 public:
  /// The voxels must be symmetric along each of `axes`, within this rank's slab.
  HostFolding(const Context& context, const Voxels& voxels, std::span<const int> axes, InstructionSet set);

  std::span<const int> axes() const override { return axes_; }
  Space& space() override { return space_; }
  const BlockAlgebra* block_algebra() const override { return &algebra_; }
  void for_classes(Index count, const std::function<void(Index)>& work) override;
  void fold(const Vector& whole, const Parts& parts) override { transform(whole, parts, true); }
  void unfold(const Parts& parts, Vector& whole) override { transform(whole, parts, false); }

 private:
  void transform(const Vector& whole, const Parts& parts, bool folds) const;

  Context context_;
  const FoldKernels& kernels_;
  std::vector<int> axes_;
  std::vector<FoldPiece> pieces_;
  Voxels octant_;
  Distributed<HostSpace> space_;
  HostBlockAlgebra algebra_;
};

}  // namespace aureole
