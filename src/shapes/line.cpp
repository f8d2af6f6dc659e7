#include "shapes/shape.hpp"

namespace aureole {
namespace {

std::vector<Run> central_row(const Int3& box, Range layers) {
  const Index y = (box.y - 1) / 2, z = (box.z - 1) / 2;
  if (!layers.contains(z)) return {};
  return {{0, std::int32_t(y), std::int32_t(z), std::int32_t(box.x), 0}};
}

Shape make_line(Args& /*args*/) {
  return {.symmetry = {.quarter_turn = false}, .cells = CellList{{0, 1, 1}, central_row}};
}

}  // namespace

extern const ShapeEntry line{"line", "", "One row of voxels along x.", make_line};

}  // namespace aureole
