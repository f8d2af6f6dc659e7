#include "linalg/host_space.hpp"
#include "matvec/fused/layer_pass.hpp"
#include "matvec/fused/plane_pass.hpp"
#include "matvec/fused_convolution.hpp"

namespace aureole {
namespace AUREOLE_ISA {
namespace {

template <class T>
class FusedConvolution final : public Convolution {
 public:
  FusedConvolution(const ConvolutionSpec& spec, HostWorkspace& workspace)
      : workspace_(workspace),
        is_cyclic_(spec.cyclic != nullptr),
        lengths_(transform_lengths(
            spec, workspace.voxels.box,
            [](const Int3& least) { return choose_lengths(least, stage_costs, Spectrum<T>::group); })),
        layout_(workspace.voxels, lengths_.y, is_cyclic_ ? 1 : 2, workspace.context.ranks, workspace.exchange),
        layers_(layout_, lengths_.y, is_cyclic_ ? spec.cyclic->layout.twist_y : usual_twist, workspace),
        planes_(spec, layout_, lengths_, workspace) {}

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    apply_mirrored(x, y, factor, addend, {});
  }

  void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity parity) override {
    if (is_cyclic_) parity = {1, 1};  // like a symmetric field, it has the plus branches alone
    PhaseTimer& timer = workspace_.context.timer;
    Threads& threads = workspace_.context.threads;
    PlaneExchange& exchange = workspace_.exchange;
    const Index size = lengths_.y * layout_.in_bytes.part_pitch;
    std::byte* const bytes = layout_.shared ? exchange.shared_planes(size) : workspace_.work(size);
    if (layout_.shared) exchange.barrier();  // another convolution's layout may overlap other ranks' parts

    auto* const work = reinterpret_cast<Pack<T>*>(bytes);
    {
      const PhaseTimer::Scope scope(timer, Phase::product_forward);
      layers_.forward(host_data<T>(x), work, parity.y);
    }
    {
      const PhaseTimer::Scope scope(timer, Phase::product_planes);
      const auto convolve = [&](Range planes, std::byte* data, Index pitch) {
        convolve_planes(planes, data, pitch, parity);
      };
      if (layout_.shared) {
        exchange.visit_shared(layout_.in_bytes, convolve);
      } else {
        exchange.visit(layout_.in_bytes, bytes, threads.count(), PlaneExchange::Trip::round, convolve);
      }
    }
    const PhaseTimer::Scope scope(timer, Phase::product_backward);
    layers_.backward(work, parity.y, planes_.minus_sign(1),
                     std::complex<T>(factor / ((is_cyclic_ ? 2 : 8) * cell_count(lengths_))),
                     addend == nullptr ? nullptr : host_data<T>(*addend), host_data<T>(y));
  }

 private:
  void convolve_planes(Range planes, std::byte* data, Index pitch, Parity parity) const {
    Threads& threads = workspace_.context.threads;
    const Index branches = parity.y == 0 ? 2 : 1;
    // One thread takes both branches, which share a plane of the tensor, unless that would leave threads idle.
    const Index together = planes.size() % threads.count() == 0 || planes.size() >= 8 * threads.count() ? branches : 1;
    threads.for_ranges(branches * planes.size(), together, [&](Range tasks) {
      for (Index task = tasks.begin; task < tasks.end; ++task) {
        const Index i = task / branches, branch = task % branches,
                    half = pitch / Index(layout_.branches * sizeof(Pack<T>));
        auto* const plane = reinterpret_cast<Pack<T>*>(data + i * pitch);
        const Lookahead<T> next{plane + (layout_.branches + branch) * half,
                                layout_.exceeds_cache() && i + 1 < planes.size() ? half : 0};
        planes_.convolve(plane, planes.begin + i, int(branch), parity.x, next);
      }
    });
  }

  HostWorkspace& workspace_;
  bool is_cyclic_;
  Int3 lengths_;
  WorkLayout<T> layout_;
  LayerPass<T> layers_;
  PlanePass<T> planes_;
};

std::unique_ptr<Convolution> make(const ConvolutionSpec& spec, HostWorkspace& workspace) {
  if (spec.precision == Precision::fp32) return std::make_unique<FusedConvolution<float>>(spec, workspace);
  return std::make_unique<FusedConvolution<double>>(spec, workspace);
}

constexpr FusedKernels kernels{make};

}  // namespace
}  // namespace AUREOLE_ISA

const FusedKernels& FusedKernels::AUREOLE_ISA() { return aureole::AUREOLE_ISA::kernels; }

}  // namespace aureole
