#include "system/lattice_image.hpp"

#include <algorithm>
#include <memory>

namespace aureole {

CellReflection with_lattice_image(CellReflection reflection, const Plan& plan, const Stack& stack, LatticeGreen* green,
                                  Threads& threads) {
  const Particle& particle = plan.particle;
  const Int3& box = particle.grid.box;
  const double step = particle.lattice.sides.z;
  if (green == nullptr || plan.direct_product || std::abs(stack.floor() / step + double(box.z) / 2) > 1e-6)
    return reflection;
  Complex strength = -1;  // a mirror's
  if (stack.own() < stack.last()) {
    const Stack::Medium& below = stack.media()[stack.own() + 1];
    if (below.top - below.bottom < step) return reflection;
    strength = (1.0 - below.eps()) / (1.0 + below.eps());
  }
  const Index sums = 2 * box.z - 1;
  green->cover({box.x, box.y, sums + 1}, threads);
  const auto table = std::make_shared<std::vector<std::array<float, 6>>>(box.x * box.y * sums);
  threads.for_each(box.y * sums, [&](Index row) {
    std::vector<Sym3> values(box.x);
    green->correct_row(row % box.y, row / box.y + 1, values);
    for (Index x = 0; x < box.x; ++x) {
      for (int element = 0; element < 6; ++element) {
        const bool is_in_z_column = element >= 2 && element <= 4;
        (*table)[row * box.x + x][element] = float((is_in_z_column ? -1 : 1) * values[x][element].real());
      }
    }
  });
  return [reflection = std::move(reflection), table, strength, box](const Int3& cell) {
    Sym3 sum = reflection(cell);
    const std::array<float, 6>& correction = (*table)[(cell.z * box.y + cell.y) * box.x + cell.x];
    for (int element = 0; element < 6; ++element) sum[element] += strength * double(correction[element]);
    return sum;
  };
}

}  // namespace aureole
