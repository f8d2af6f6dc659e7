#include "ocl/device_algebra.hpp"

#include "ocl/device_space.hpp"

namespace aureole {
namespace {

class DeviceBlockAlgebra final : public BlockAlgebra {
 public:
  DeviceBlockAlgebra(const Context& context, const Voxels& voxels, Device& device)
      : BlockAlgebra(context), device_(device), size_(3 * voxels.count) {}

  /// In square tiles, which share a launch. A tile at the edge repeats the last vector.
  Matrix overlaps(std::span<const Vector> u, std::span<const Vector> v) const override {
    constexpr Index groups_for_tile = 16;
    const Precision precision = v.front().precision;
    Matrix product(std::ssize(u), std::ssize(v));
    const Index across = ceil_div(product.columns, max_columns), tiles = ceil_div(product.rows, max_columns) * across;
    std::vector<PartialSums> sums(tiles, {groups_for_tile, square(max_columns), precision});
    device_.queue.side_by_side(tiles, [&](Index tile) {
      Operands operands;
      for (const auto& [block, band] : {std::pair{u, tile / across}, {v, tile % across}}) {
        for (Index i = 0; i < max_columns; ++i)
          operands.add(array_of(block[std::min(band * max_columns + i, std::ssize(block) - 1)]));
      }
      record_product(std::move(operands), precision, max_columns, false, groups_for_tile, sums[tile]);
    });
    device_.finish();
    for (Index tile = 0; tile < tiles; ++tile) {
      const std::vector<Complex> totals = sums[tile].totals();
      for (Index i = 0; i < std::ssize(totals); ++i) {
        const Index row = tile / across * max_columns + i / max_columns,
                    column = tile % across * max_columns + i % max_columns;
        if (row < product.rows && column < product.columns) product(row, column) = totals[i];
      }
    }
    return product;
  }

 private:
  void record_product(Operands operands, Precision precision, Index columns, bool conjugated, Index groups,
                      PartialSums& sums) const {
    Launch launch = std::move(operands).launch(device_.programs.get(General::blocks, precision).kernel("block_product"),
                                               groups, device_.usual_group, sums.bytes());
    launch.add_all(cl_long{size_}, cl_int(columns), cl_int(conjugated));
    device_.queue.record(std::move(launch));
  }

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
    record_product(columns_of(x, y), precision, std::ssize(x), conjugated, groups, sums);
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
    Launch launch = std::move(operands).launch(device_.programs.get(General::blocks, precision).kernel("block_mix"),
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
