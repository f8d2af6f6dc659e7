#pragma once

#include <span>
#include <vector>

#include "matvec/convolution.hpp"

namespace aureole {

/// The arrays whose spectra a convolution multiplies by, for offsets in [0, M) along each axis.
///
/// Table 0 is the tensor. With a substrate, the reflection is a convolution of the field mirrored in z, with offsets
/// z + z' - (M - 1); table 1 is its part with the tensor's parities, and table 2 the part with those along z reversed.
/// An element that is odd along an axis vanishes at offset 0, so that entry holds its value at offset M instead.
class Octant {
 public:
  /// Who fills table 0, where the tensor has a radial table.
  enum class Filler { host, device };
  Octant(const ConvolutionSpec& spec, const Int3& box, const Int3& lengths, Threads& threads,
         Filler filler = Filler::host);

  int tables() const { return spec_.reflection ? 3 : 1; }
  bool is_odd(int table, int element, int axis) const {
    return ((element >= 3 && element - 3 != axis) != (spec_.tensor->odd_axis() == axis)) != (table == 2 && axis == 2);
  }
  /// Fills M_x values.
  void row(int table, Index y, Index z, std::span<Sym3> values) const;

  /// The offsets of the tensor that are used.
  const Int3& extent() const { return extent_; }

 private:
  void reflection_row(int table, Index y, Index z, std::span<Sym3> values) const;
  void circulant_row(Index y, Index z, std::span<Sym3> values) const;

  const ConvolutionSpec& spec_;
  Int3 lengths_, extent_;
};

}  // namespace aureole
