// The tensor of a convolution that is cyclic along x and y, and padded along z alone. It has no parity along x or y.
#pragma once

#include <span>
#include <vector>

#include "matvec/convolution.hpp"

namespace aureole {

/// Frequency m along y is 2 pi (m + twist_y) / length_y, and with it l along x is 2 pi (l + twist_x(m)) / length_x.
struct CyclicLayout {
  Index length_x = 1, length_y = 1;
  double first_twist_x = 0, twist_y = 0;
  double shear = 0;  ///< Of an oblique lattice, as a share of the length along y.

  double twist_x(Index m) const { return first_twist_x - shear * double(m); }
  /// Whether the frequencies m and -m along y are each other's mirror images.
  bool has_opposite_planes() const { return shear == 0 && twist_y == 0; }
};

/// exp(-2 pi i twist j / length) for j below `count`: what adds so much to the twist of a transform.
std::vector<Complex> phase_ramp(double twist, Index length, Index count);

class CyclicTensor {
 public:
  virtual ~CyclicTensor() = default;
  /// Adds to zeros the lateral spectrum at the frequencies l and m: by the offset along z, and the reflection's by the
  /// sum of two layers' numbers. Any thread may call this.
  virtual void add_column(Index l, Index m, std::span<Sym3> direct, std::span<Sym3> reflected) const = 0;

  CyclicLayout layout;
  Index depth = 0;  ///< The offsets along z that it has.
  bool reflects = false;
  /// Whether opposite frequencies along x differ only in the signs of xy and xz, and those along y likewise.
  bool has_mirrors = false;
};

/// A convolution's lengths: what `choose` makes of the least ones, unless they are cyclic.
Int3 transform_lengths(const ConvolutionSpec& spec, const Int3& box, auto choose) {
  if (spec.cyclic == nullptr) return choose(spec.min_lengths(box));
  Int3 lengths{spec.cyclic->layout.length_x, spec.cyclic->layout.length_y, spec.min_lengths(box).z};
  lengths.z = choose(lengths).z;
  return lengths;
}

/// The tables of an Octant, for a cyclic tensor: already transformed along x and y, but not yet along z.
class CyclicPlanes {
 public:
  CyclicPlanes(const ConvolutionSpec& spec, Index layers, Index length_z)
      : spec_(spec), tensor_(*spec.cyclic), layers_(layers), length_(length_z) {}

  int tables() const { return tensor_.reflects ? 3 : 1; }
  /// Along z, whatever the axis.
  static bool is_odd(int table, int element, int /*axis*/) { return (element == 3 || element == 4) != (table == 2); }

  /// By table, offset along z, and each of the frequencies `along_x`.
  std::vector<Sym3> plane(Index m, std::span<const Index> along_x) const;

 private:
  Sym3 circulant_entry(std::span<const Sym3> direct, Index z) const;
  Sym3 reflected_entry(std::span<const Sym3> reflected, int table, Index z) const;

  const ConvolutionSpec& spec_;
  const CyclicTensor& tensor_;
  Index layers_, length_;
};

}  // namespace aureole
