#include "ocl/device_algebra.hpp"

#include "ocl/device_space.hpp"

namespace aureole {
namespace {

class DeviceBlockAlgebra final : public BlockAlgebra {
 public:
  DeviceBlockAlgebra(const Context& context, const Voxels& voxels, Device& device)
      : BlockAlgebra(context), device_(device), size_(3 * voxels.count) {}

 private:
  static Operands columns_of(const Block& x, const Block& y) {
    if (std::ssize(x) > max_columns || x.size() != y.size()) throw std::logic_error("unlike or too wide blocks");
    Operands operands;
    for (const Block* block : {&x, &y}) {
      for (const Vector& column : *block) operands.add(array_of(column));
    }
    return operands;
  }

  Matrix local_product(const Block& x, const Block& y, bool conjugated) const override {
    // Each group sends a whole matrix to the host, so it must have much to do.
    constexpr Index elements_per_group = 2048, groups_per_unit = 4;
    const Index groups = std::clamp<Index>(size_ / elements_per_group, 1, groups_per_unit * device_.compute_units);
    const Precision precision = x.front().precision;
    Matrix product(std::ssize(x), std::ssize(y));
    PartialSums sums(groups, std::ssize(product.values), precision);
    Launch launch = columns_of(x, y).launch(device_.vector_kernel(precision, "block_product"), groups,
                                            device_.usual_group, sums.bytes());
    launch.add_all(cl_long{size_}, cl_int(x.size()), cl_int(conjugated));
    device_.queue.record(std::move(launch));
    device_.finish();
    product.values = sums.totals();
    return product;
  }

  void mix(Block& y, const Block& x, const Matrix& factors, bool accumulate) const override {
    const PhaseTimer::Scope scope(context().timer, Phase::vectors);
    const Precision precision = x.front().precision;
    Operands operands = columns_of(x, y);
    for (Index row = 0; row < factors.rows; ++row) {
      for (Index column = 0; column < max_columns; ++column) {
        const auto words = Scalar(column < factors.columns ? factors(row, column) : 0, precision).words();
        operands.add_word(words[0]);
        if (precision == Precision::fp64) operands.add_word(words[1]);
      }
    }
    Launch launch = std::move(operands).launch(device_.vector_kernel(precision, "block_mix"),
                                               ceil_div(size_, device_.usual_group), device_.usual_group);
    launch.add_all(cl_long{size_}, cl_int(x.size()), cl_int(accumulate));
    device_.queue.record(std::move(launch));
  }

  Device& device_;
  Index size_;
};

}  // namespace

std::unique_ptr<BlockAlgebra> make_device_block_algebra(const Context& context, const Voxels& voxels, Device& device) {
  if (device.usual_group < square(BlockAlgebra::max_columns)) return nullptr;
  return std::make_unique<DeviceBlockAlgebra>(context, voxels, device);
}

}  // namespace aureole
