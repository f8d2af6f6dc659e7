// The interaction of a periodic target's voxels with all their images, by the cheapest exact way.
//
// A cell of whole voxels is a cyclic convolution with no padding, and the lattice interaction has a closed form at each
// of its frequencies. Any other cell gets a table in space, which is then transformed: by a sum over plane waves for
// the lattice interaction, and by Ewald's sum for point dipoles. An axis without a whole period is padded.
#pragma once

#include <memory>
#include <optional>

#include "core/instruction_set.hpp"
#include "matvec/cyclic_tensor.hpp"
#include "physics/periodic_cell.hpp"
#include "physics/stack.hpp"

namespace aureole {

struct PeriodicSetting {
  PeriodicCell cell;
  Lattice lattice;
  Int3 box;
  InteractionKind interaction;
  Complex depolarization;  ///< Of the polarizability that goes with the lattice interaction.
  std::optional<Stack> stack;
};

/// How a setting is served.
struct PeriodicRoute {
  explicit PeriodicRoute(const PeriodicSetting& setting);

  /// Whether a fused convolution keeps one plane of the tensor for two opposite frequencies along y.
  bool pairs_planes() const { return way == Way::closed_form && layout.has_opposite_planes(); }

  enum class Way { closed_form, plane_waves, ewald };
  Way way;
  std::array<bool, 2> is_cyclic;  ///< Along x and y.
  CyclicLayout layout;
};

struct PeriodicTensors {
  std::shared_ptr<const CyclicTensor> interaction;
  /// For the preconditioner. Null if no axis is cyclic, as that of one particle then serves.
  std::shared_ptr<const CyclicTensor> circulant;
};

/// `own` is the tensor of one particle alone.
PeriodicTensors make_periodic_tensors(const PeriodicSetting& setting, Tensor& own, InstructionSet set,
                                      Threads& threads);

/// The memory that those take on the host, and what more they take while they are made.
struct PeriodicBytes {
  double held = 0, set_up = 0;
};
PeriodicBytes periodic_tensor_bytes(const PeriodicSetting& setting);

/// Whether bodies that span so much of a cell are far enough apart for a padded box to be cheaper than the cell.
bool is_mostly_empty(const PeriodicCell& cell, const Vec3& extent);

}  // namespace aureole
