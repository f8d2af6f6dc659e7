#include "matvec/direct_product.hpp"

#include "physics/substrate.hpp"

namespace aureole {
namespace {

class DirectProduct final : public Convolution {
 public:
  DirectProduct(const ConvolutionSpec& spec, const Context& context, const Voxels& voxels, Space& space)
      : spec_(spec), context_(context), voxels_(voxels), space_(space), cells_(voxels.total) {
    std::vector<double> all(3 * voxels.total);
    voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
      for (int axis = 0; axis < 3; ++axis) all[3 * (voxels.first + i) + axis] = double(cell[axis]);
    });
    context.ranks.sum(all);
    for (Index i = 0; i < std::ssize(all); ++i) cells_[i / 3][i % 3] = Index(all[i]);
    if (direct_product_bytes(double(voxels.total)) == 0) return;
    const PhaseTimer::Scope scope(context.timer, Phase::tensor);
    stored_.resize(voxels.count * voxels.total);
    context.threads.for_each(voxels.count, [&](Index i) {
      for (Index j = 0; j < voxels.total; ++j)
        stored_[i * voxels.total + j] = spec.tensor->at(cells_[voxels.first + i] - cells_[j]);
    });
  }

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    const PhaseTimer::Scope scope(context_.timer, Phase::product_planes);
    Vector staged = space_.clone(x, Precision::fp64);
    std::vector<Complex> own = space_.read(staged), all(3 * voxels_.total);
    std::ranges::copy(own, all.begin() + 3 * voxels_.first);
    context_.ranks.sum(all);
    context_.threads.for_each(voxels_.count, [&](Index i) {
      const Int3& observer = cells_[voxels_.first + i];
      CVec3 sum;
      for (Index j = 0; j < voxels_.total; ++j) {
        const Int3 offset = observer - cells_[j];
        const CVec3 source{all[3 * j], all[3 * j + 1], all[3 * j + 2]};
        sum = sum + (stored_.empty() ? spec_.tensor->at(offset) : stored_[i * voxels_.total + j]) * source;
        if (spec_.reflection)
          sum = sum + reflect(spec_.reflection({offset.x, offset.y, observer.z + cells_[j].z}), source);
      }
      for (int c = 0; c < 3; ++c) own[3 * i + c] = sum[c];
    });
    space_.write(own, staged);
    space_.run(Pass().set(y, addend == nullptr ? factor * staged : *addend + factor * staged));
  }

 private:
  ConvolutionSpec spec_;
  Context context_;
  const Voxels& voxels_;
  Space& space_;
  std::vector<Int3> cells_;
  std::vector<Sym3> stored_;
};

}  // namespace

std::unique_ptr<Convolution> make_direct_product(const ConvolutionSpec& spec, const Context& context,
                                                 const Voxels& voxels, Space& space) {
  return std::make_unique<DirectProduct>(spec, context, voxels, space);
}

bool prefers_direct_product(double voxels, const Int3& box) {
  const double pairs_per_cell = direct_product_bytes(voxels) > 0 ? 4 : 1;  // about the same time
  return square(voxels) < pairs_per_cell * cell_count(box);
}

double direct_product_bytes(double voxels) {
  const double bytes = square(voxels) * sizeof(Sym3);
  return bytes <= 256e6 ? bytes : 0;
}

}  // namespace aureole
