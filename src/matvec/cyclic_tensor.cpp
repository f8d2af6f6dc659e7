#include "matvec/cyclic_tensor.hpp"

#include <algorithm>

namespace aureole {

std::vector<Complex> phase_ramp(double twist, Index length, Index count) {
  std::vector<Complex> phases(count);
  for (Index j = 0; j < count; ++j) phases[j] = cis(-2 * pi * twist * double(j) / double(length));
  return phases;
}

std::vector<Sym3> CyclicPlanes::plane(Index m, std::span<const Index> along_x) const {
  const Index count = std::ssize(along_x), table_size = length_ * count;
  std::vector<Sym3> values(tables() * table_size);
  std::vector<Sym3> direct(spec_.circulant_root ? std::min(2 * length_, tensor_.depth) : layers_),
      reflected(tensor_.reflects ? 2 * layers_ - 1 : 0);
  const double twists = 2 * tensor_.layout.twist_x(m);
  const bool has_opposites = tensor_.has_mirrors && twists == std::round(twists);
  std::vector<Index> places(count, -1);  // of the frequencies that are done
  for (Index i = 0; i < count; ++i) {
    const Index opposite = has_opposites ? places[((-along_x[i] - Index(twists)) % count + count) % count] : -1;
    places[along_x[i]] = i;
    if (opposite >= 0) {
      for (Index row = 0; row < tables() * length_; ++row) {
        const Sym3& t = values[row * count + opposite];
        values[row * count + i] = {{t[0], t[1], t[2], t[3], -t[4], -t[5]}};
      }
      continue;
    }
    std::ranges::fill(direct, Sym3{});
    std::ranges::fill(reflected, Sym3{});
    tensor_.add_column(along_x[i], m, direct, reflected);
    for (Index z = 0; z < length_; ++z) {
      Sym3* const entry = &values[z * count + i];
      if (spec_.circulant_root) {
        *entry = circulant_entry(direct, z);
      } else if (z < layers_) {
        *entry = direct[z];
      }
      for (int table = 1; table < tables(); ++table) entry[table * table_size] = reflected_entry(reflected, table, z);
    }
  }
  return values;
}

/// As in Octant, the window falls linearly, and the period 2 M carries a change of sign.
Sym3 CyclicPlanes::circulant_entry(std::span<const Sym3> direct, Index z) const {
  const auto windowed = [&](Index offset) {
    return offset < std::ssize(direct) ? scaled(direct[offset], 1 - double(offset) / double(direct.size())) : Sym3{};
  };
  const Sym3 near = windowed(z), far = windowed(z == 0 ? length_ : 2 * length_ - z);
  Sym3 entry = spec_.circulant_factors();
  for (int e = 0; e < 6; ++e) {
    if (is_odd(0, e, 2)) {
      entry[e] *= z == 0 ? 2.0 * far[e] : near[e] + far[e];
    } else {
      entry[e] *= z == 0 ? near[e] : near[e] - far[e];
    }
  }
  return z == 0 ? entry + Sym3::scalar(1) : entry;
}

Sym3 CyclicPlanes::reflected_entry(std::span<const Sym3> reflected, int table, Index z) const {
  const auto at = [&](Index layer_sum) { return layer_sum < std::ssize(reflected) ? reflected[layer_sum] : Sym3{}; };
  const Sym3 above = at(length_ - 1 + z), below = at(length_ - 1 - z);
  Sym3 entry;
  for (int e = 0; e < 6; ++e) entry[e] = (above[e] + (is_odd(table, e, 2) ? -1.0 : 1.0) * below[e]) / 2.0;
  return entry;
}

}  // namespace aureole
