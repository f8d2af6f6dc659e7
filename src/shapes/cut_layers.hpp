// Builds the voxels of a body from those on one side of each of its mirror planes. That saves up to seven eighths of
// the work, and keeps the planes to the last bit.
#pragma once

#include "shapes/cut_voxel.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {

/// The voxels of one layer, in file order. Material shape.domains + i is cuts[i], and z is 0.
struct CutLayer {
  std::vector<Run> runs;
  std::vector<CutVoxel> cuts;
  friend bool operator==(const CutLayer&, const CutLayer&) = default;
};

/// The cells on the positive side of the shape's mirror planes, and on them.
class UniquePart {
 public:
  UniquePart(const Shape& shape, const Grid& grid);

  Range along(int axis) const { return {mirrors_.at(axis) ? box_[axis] / 2 : 0, box_[axis]}; }
  /// Appends a cell to its layer, unless it is empty. Shares below `negligible` are dropped. Returns the
  /// cut voxel that it has added, if it has.
  CutVoxel* append(const Int3& cell, CutVoxel::Shares shares, double negligible, NormalSum normals,
                   CutLayer& layer) const;

  /// Makes some of this part's layers.
  using LayerMaker = std::function<std::vector<CutLayer>(Range layers)>;
  /// The runs in some layers of the whole box. It replaces `cuts`, whose entry i is material shape.domains + i.
  std::vector<Run> whole_layers(Range layers, const LayerMaker& make, Threads& threads,
                                std::vector<CutVoxel>& cuts) const;

 private:
  Index image(Index cell, int axis) const { return box_[axis] - 1 - cell; }
  CutLayer unfolded(const CutLayer& part, bool below) const;

  Int3 box_;
  int domains_;
  std::array<bool, 3> mirrors_;
};

}  // namespace aureole
