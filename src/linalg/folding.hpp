#pragma once

#include <array>
#include <span>

#include "linalg/space.hpp"

namespace aureole {

class BlockAlgebra;

/// An orthogonal change of basis for a particle with mirror planes. It splits a field into classes, each even or odd in
/// every plane and so known from one half, quarter or octant. The particle's matrix does not couple them.
class Folding {
 public:
  static constexpr int max_classes = 8;

  /// One class, times `scale` in the whole field. A null vector stands for zero, or for no interest.
  struct Part {
    Vector* vector = nullptr;
    double scale = 1;
  };
  using Parts = std::array<Part, max_classes>;

  virtual ~Folding() = default;
  /// Those that the planes are across, ascending.
  virtual std::span<const int> axes() const = 0;
  int classes() const { return 1 << axes().size(); }
  /// Of the vectors of one class.
  virtual Space& space() = 0;
  /// The sign with which each mirror gives a class's field back, and zero along an axis that is not folded.
  Int3 signs(int number) const {
    Int3 all;
    for (int plane = 0; const int axis : axes()) all[axis] = (number >> plane++ & 1) == 0 ? 1 : -1;
    return all;
  }
  /// Whether the classes should take their steps together, because they then share a device's launches and waits.
  virtual bool joins_classes() const { return false; }
  /// Of the vectors of one class. It may be null.
  virtual const BlockAlgebra* block_algebra() const = 0;
  /// Calls work(i) for each i below count, on threads of their own if the classes are too small to share well.
  virtual void for_classes(Index count, const std::function<void(Index)>& work) {
    for (Index i = 0; i < count; ++i) work(i);
  }
  virtual void fold(const Vector& whole, const Parts& parts) = 0;
  virtual void unfold(const Parts& parts, Vector& whole) = 0;
};

}  // namespace aureole
