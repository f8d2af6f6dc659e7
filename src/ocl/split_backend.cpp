#include "ocl/split_backend.hpp"

#include <map>

#include "linalg/host_space.hpp"
#include "ocl/device_passes.hpp"

namespace aureole {
namespace {

class SplitSpace final : public Space {
 public:
  SplitSpace(Space& on_host, Space& on_device, Device& device, Index voxels)
      : on_host_(on_host),
        on_device_(on_device),
        device_(device),
        bytes_(3 * voxels * complex_bytes(Precision::fp32)) {}

  Index size() const override { return on_host_.size(); }
  Vector make(Precision precision) override { return in(precision).make(precision); }
  std::vector<Complex> run(const Pass& pass) override {
    if (!has_vector_in(pass, Precision::fp64)) return on_device_.run(pass);
    return has_vector_in(pass, Precision::fp32) ? run_on_copies(pass) : on_host_.run(pass);
  }
  void write(std::span<const Complex> values, Vector& x) override { on_host_.write(values, x); }
  std::vector<Complex> read(const Vector& x) override { return on_host_.read(x); }
  MaterialTensors make_tensors(std::span<const Sym3> by_material, Precision precision) override {
    return in(precision).make_tensors(by_material, precision);
  }
  void multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                const Vector* addend) override {
    in(x.precision).multiply(blocks, x, y, factor, addend);
  }
  void fill(std::span<const SeparableField> fields, Vector& x) override { on_host_.fill(fields, x); }
  std::unique_ptr<Revolver> revolver(const RevolvedSites& sites) override { return on_host_.revolver(sites); }
  std::vector<Complex> contract(const Vector& x, const std::array<Matrix, 3>& along) override {
    return on_host_.contract(x, along);
  }
  void side_by_side(Index count, const std::function<void(Index)>& work) override {
    on_device_.side_by_side(count, work);
  }

 private:
  Space& in(Precision precision) const { return precision == Precision::fp32 ? on_device_ : on_host_; }

  /// A pass in both precisions runs on the host, on copies of the device's vectors.
  std::vector<Complex> run_on_copies(const Pass& pass) {
    std::map<const Vector*, Vector> copies;
    const auto copy_of = [&](const Vector* x, bool is_read) {
      const auto [place, is_new] = copies.try_emplace(x);
      if (is_new) place->second = on_host_.make(Precision::fp32);
      if (is_new && is_read) device_.read(array_of(*x), {host_data(place->second), bytes_});
      return &place->second;
    };
    const auto to_read = [&](const Vector* x) { return x->precision == Precision::fp32 ? copy_of(x, true) : x; };
    Pass own = pass;
    for (auto& [target, terms] : own.updates) {
      for (Term& term : terms) term.vector = to_read(term.vector);
      if (target->precision == Precision::fp32) target = copy_of(target, false);
    }
    for (Pass::Dot& dot : own.dots) dot = {to_read(dot.left), to_read(dot.right), dot.conjugated};
    std::vector<Complex> sums = on_host_.run(own);
    for (const auto& [target, terms] : pass.updates) {
      if (target->precision == Precision::fp32) device_.write(array_of(*target), {host_data(copies[target]), bytes_});
    }
    return sums;
  }

  Space &on_host_, &on_device_;
  Device& device_;
  std::size_t bytes_;
};

/// It offers no folding and no blocks, as those would have to be split by precision too.
class SplitBackend final : public Backend {
 public:
  SplitBackend(std::unique_ptr<Backend> on_host, std::unique_ptr<Backend> on_device, Device& device, Index voxels)
      : on_host_(std::move(on_host)),
        on_device_(std::move(on_device)),
        space_(on_host_->space(), on_device_->space(), device, voxels) {}

  Space& space() override { return space_; }
  std::unique_ptr<Convolution> convolution(const ConvolutionSpec& spec) override {
    return (spec.precision == Precision::fp32 ? on_device_ : on_host_)->convolution(spec);
  }
  void finish() override { on_device_->finish(); }
  bool is_reentrant() const override { return on_host_->is_reentrant(); }

 private:
  std::unique_ptr<Backend> on_host_, on_device_;
  SplitSpace space_;
};

}  // namespace

std::unique_ptr<Backend> make_split_backend(std::unique_ptr<Backend> on_host, std::unique_ptr<Backend> on_device,
                                            Device& device, const Voxels& voxels) {
  return std::make_unique<SplitBackend>(std::move(on_host), std::move(on_device), device, voxels.count);
}

}  // namespace aureole
