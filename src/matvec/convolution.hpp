#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "linalg/vector.hpp"
#include "matvec/tensor.hpp"

namespace aureole {

/// Along each axis: +1 or -1 if mirroring a field in the box's central plane gives it back with that sign, else 0.
struct Parity {
  int x = 0, y = 0, z = 0;
  /// Whether the vectors are a class of a Folding across those planes. If not, they are whole, and z is not used.
  bool folded = false;

  static Parity of_class(const Int3& signs) { return {int(signs.x), int(signs.y), int(signs.z), true}; }
  friend bool operator==(const Parity&, const Parity&) = default;
};

/// The sum over all voxels of a tensor that depends on the offset, times a vector.
class Convolution {
 public:
  virtual ~Convolution() = default;
  /// y = addend + factor * C x. Any of the vectors may be the same; the addend may be null.
  virtual void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) = 0;
  /// The same for an x known to have this parity, whose mirror branches then need not be computed.
  virtual void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity /*parity*/) {
    apply(x, y, factor, addend);
  }
  /// Whether that parity may be a folded one.
  virtual bool takes_classes() const { return false; }
};

class CyclicTensor;

struct ConvolutionSpec {
  Tensor* tensor;
  Precision precision = Precision::fp64;
  /// The substrate's tensor by lateral offset and the sum of two layers' numbers; see Reflection. May be empty.
  std::function<Sym3(const Int3&)> reflection = {};
  /// If set to the diagonal of D, the result is instead the preconditioner (I - D C D)^-1, where C is the circulant
  /// nearest to the tensor on a box a quarter larger than the particle's: T. Chan, SIAM J. Sci. Stat. Comput. 9, 766.
  std::optional<CVec3> circulant_root = {};
  /// For a periodic target, in place of the tensor and the reflection. It is read only while the convolution is made.
  const CyclicTensor* cyclic = nullptr;

  /// If set, the preconditioner is circulant only along x and y, and so has a plate's guided waves. These are the
  /// shares W of the layers that the medium fills, positive and the same from top and bottom. The result is I + D C D
  /// (I - W D C D)^-1. Only the fused convolution of a lone process takes it.
  std::vector<double> slab = {};

  /// What multiplies each element of C in -D C D.
  Sym3 circulant_factors() const {
    const CVec3 d = circulant_root.value_or(CVec3{});
    return scaled(Sym3{{d.x * d.x, d.y * d.y, d.z * d.z, d.y * d.z, d.x * d.z, d.x * d.y}}, -1.0);
  }

  /// An axis is transformed as two branches of length M, which together have period 2 M.
  Int3 min_lengths(const Int3& box) const {
    if (!circulant_root) return box;
    return {ceil_div(5 * box.x, 8), ceil_div(5 * box.y, 8), slab.empty() ? ceil_div(5 * box.z, 8) : box.z};
  }
};

enum class FftKind { fused, library };

}  // namespace aureole
