#pragma once

#include "matvec/cyclic_tensor.hpp"
#include "ocl/workspace.hpp"

namespace aureole {

/// Makes the plus branches along x and y those of a cyclic layout, by phase ramps before and after them. The kernels of
/// an isolated particle then serve as they are.
class BlochRamps {
 public:
  /// `along_y` has the number of the frequency at each place of that axis.
  BlochRamps(const CyclicLayout& layout, std::span<const Index> along_y, Precision precision,
             DeviceWorkspace& workspace);

  enum class Way { in, out };
  /// y = addend + ramp * x, for vectors. The addend may be null.
  void apply(Way way, const DeviceArray& x, const DeviceArray& y, const DeviceArray& addend) const;
  /// The part that depends on ky in an oblique lattice, for the array between the passes.
  void shear(Way way, const DeviceArray& rows, Index row) const;

 private:
  DeviceWorkspace& workspace_;
  Index planes_;
  cl_kernel on_voxels_, on_rows_;
  DeviceArray phases_, shear_phases_;
};

}  // namespace aureole
