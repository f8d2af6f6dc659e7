#include "matvec/spread_backend.hpp"

namespace aureole {
namespace {

/// One of a kind for each back end. Its arrow leads to that of the calling thread's lane.
template <class Pointer>
struct ByLane {
  const Threads& threads;
  std::vector<Pointer> parts = {};

  const Pointer& operator->() const { return parts[threads.lane() % parts.size()]; }

  template <class Make>
  auto each(Make make) const {
    ByLane<std::invoke_result_t<Make, const Pointer&>> made{threads};
    for (const Pointer& part : parts) made.parts.push_back(make(part));
    return made;
  }
};

class SpreadSpace final : public Space {
 public:
  explicit SpreadSpace(ByLane<Space*> own) : own_(std::move(own)) {}

  Index size() const override { return own_->size(); }
  Vector make(Precision precision) override { return own_->make(precision); }
  std::vector<Complex> run(const Pass& pass) override { return own_->run(pass); }
  void write(std::span<const Complex> values, Vector& x) override { own_->write(values, x); }
  std::vector<Complex> read(const Vector& x) override { return own_->read(x); }
  MaterialTensors make_tensors(std::span<const Sym3> by_material, Precision precision) override {
    return own_->make_tensors(by_material, precision);
  }
  void multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                const Vector* addend) override {
    own_->multiply(blocks, x, y, factor, addend);
  }
  void fill(std::span<const SeparableField> fields, Vector& x) override { own_->fill(fields, x); }
  std::unique_ptr<Revolver> revolver(const RevolvedSites& sites) override { return own_->revolver(sites); }
  std::vector<Complex> contract(const Vector& x, const std::array<Matrix, 3>& along) override {
    return own_->contract(x, along);
  }
  void side_by_side(Index count, const std::function<void(Index)>& work) override { own_->side_by_side(count, work); }

 private:
  ByLane<Space*> own_;
};

class SpreadConvolution final : public Convolution {
 public:
  explicit SpreadConvolution(ByLane<std::unique_ptr<Convolution>> own) : own_(std::move(own)) {}

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    own_->apply(x, y, factor, addend);
  }
  void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity parity) override {
    own_->apply_mirrored(x, y, factor, addend, parity);
  }
  bool takes_classes() const override {
    return std::ranges::all_of(own_.parts, [](const auto& part) { return part->takes_classes(); });
  }

 private:
  ByLane<std::unique_ptr<Convolution>> own_;
};

class SpreadFolding final : public Folding {
 public:
  explicit SpreadFolding(ByLane<std::unique_ptr<Folding>> own)
      : own_(std::move(own)), space_(own_.each([](const auto& part) { return &part->space(); })) {}

  std::span<const int> axes() const override { return own_->axes(); }
  Space& space() override { return space_; }
  const BlockAlgebra* block_algebra() const override { return own_->block_algebra(); }
  bool joins_classes() const override { return own_->joins_classes(); }
  void fold(const Vector& whole, const Parts& parts) override { own_->fold(whole, parts); }
  void unfold(const Parts& parts, Vector& whole) override { own_->unfold(parts, whole); }

 private:
  ByLane<std::unique_ptr<Folding>> own_;
  SpreadSpace space_;
};

class SpreadBackend final : public Backend {
 public:
  explicit SpreadBackend(ByLane<std::unique_ptr<Backend>> own)
      : own_(std::move(own)), space_(own_.each([](const auto& part) { return &part->space(); })) {}

  Space& space() override { return space_; }
  std::unique_ptr<Convolution> convolution(const ConvolutionSpec& spec) override {
    return std::make_unique<SpreadConvolution>(own_.each([&](const auto& part) { return part->convolution(spec); }));
  }
  const BlockAlgebra* block_algebra() const override {
    const bool all_have = std::ranges::all_of(own_.parts, [](const auto& part) { return part->block_algebra(); });
    return all_have ? own_->block_algebra() : nullptr;
  }
  std::unique_ptr<Folding> folding(std::span<const int> axes) override {
    auto foldings = own_.each([&](const auto& part) { return part->folding(axes); });
    if (std::ranges::any_of(foldings.parts, std::logical_not{})) return nullptr;
    return std::make_unique<SpreadFolding>(std::move(foldings));
  }
  bool lanes_share_vectors() const override { return false; }
  void finish() override { own_->finish(); }
  bool is_reentrant() const override { return own_->is_reentrant(); }

 private:
  ByLane<std::unique_ptr<Backend>> own_;
  SpreadSpace space_;
};

}  // namespace

std::unique_ptr<Backend> make_spread_backend(std::vector<std::unique_ptr<Backend>> parts, const Threads& threads) {
  if (parts.size() == 1) return std::move(parts.front());
  return std::make_unique<SpreadBackend>(ByLane<std::unique_ptr<Backend>>{threads, std::move(parts)});
}

}  // namespace aureole
