#include "system/voxel_operator.hpp"

namespace aureole {

VoxelOperator::VoxelOperator(Space& space, MaterialMatrices matrices, Precision precision) : space_(space) {
  if (!matrices.skew.empty()) {
    // D T has the skew part (d_a - d_b) T_ab / 2, and the symmetric part (d_a + d_b) T_ab / 2.
    std::vector<Sym3> t;
    for (std::size_t i = 0; i < matrices.skew.size(); ++i) {
      const auto& [yz, xz, xy] = matrices.skew[i];
      t.push_back({{0, 0, 0, 2.0 * yz, xz, 2.0 * xy}});
      matrices.symmetric[i] = matrices.symmetric[i] - Sym3{{0, 0, 0, -yz, 0, xy}};
    }
    t_ = space.make_tensors(t, precision);
    std::ranges::fill(t, Sym3::diagonal({1, 0, -1}));
    d_ = space.make_tensors(t, precision);
    scratch_ = space.make(precision);
  }
  s_ = space.make_tensors(matrices.symmetric, precision);
}

void VoxelOperator::multiply(const Vector& x, Vector& y, double factor, const Vector* addend) const {
  multiply_through(t_, d_, x, y, factor, addend);
}

void VoxelOperator::multiply_transposed(const Vector& x, Vector& y, double factor, const Vector* addend) const {
  multiply_through(d_, t_, x, y, factor, addend);
}

void VoxelOperator::multiply_through(const MaterialTensors& first, const MaterialTensors& second, const Vector& x,
                                     Vector& y, double factor, const Vector* addend) const {
  if (first.storage) space_.multiply(first, x, scratch_, 1, nullptr);
  space_.multiply(s_, x, y, factor, addend);
  if (second.storage) space_.multiply(second, scratch_, y, factor, &y);
}

}  // namespace aureole
