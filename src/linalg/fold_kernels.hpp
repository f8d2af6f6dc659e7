// The inner loop of a host folding, compiled once per instruction set.
#pragma once

#include <span>

#include "linalg/folding.hpp"

namespace aureole {

/// Consecutive voxels of a class, and their images in the whole field. Bit i of an image's number mirrors it in plane
/// i.
struct FoldPiece {
  Index first, count;
  int own_images;                                  ///< 2 for each plane that the voxels lie in, multiplied.
  std::array<Index, Folding::max_classes> images;  ///< Of the first voxel. A mirror along x runs backwards.
};

struct FoldJob {
  std::span<const int> axes;  ///< Of the planes, ascending.
  std::span<const FoldPiece> pieces;
  void* whole;
  std::array<void*, Folding::max_classes> parts;  ///< Null for zero, or for no interest.
  std::array<double, Folding::max_classes> factors;
};

/// They read up to one number past the end of a vector.
struct FoldKernels {
  void (*run)(const FoldJob& job, Precision precision, bool folds);

  static const FoldKernels& baseline();
  static const FoldKernels& avx2();
  static const FoldKernels& avx512();
};

}  // namespace aureole
