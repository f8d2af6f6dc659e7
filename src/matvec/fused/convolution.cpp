#include <mutex>

#include "linalg/host_folding.hpp"
#include "matvec/fused/layer_pass.hpp"
#include "matvec/fused/plane_pass.hpp"
#include "matvec/fused/slab_pass.hpp"
#include "matvec/fused_convolution.hpp"

namespace aureole {
namespace AUREOLE_ISA {
namespace {

/// `Middle` is the pass between the two along y.
template <class T, template <class> class Middle>
class FusedConvolution final : public Convolution {
 public:
  FusedConvolution(const ConvolutionSpec& spec, HostWorkspace& workspace)
      : workspace_(workspace),
        is_cyclic_(spec.cyclic != nullptr),
        pairs_planes_(Spectrum<T>::pairs_planes(spec, workspace)),
        twist_(is_cyclic_ ? spec.cyclic->layout.twist_y : usual_twist),
        planes_(spec, workspace) {}

  bool takes_classes() const override { return !is_cyclic_ && workspace_.context.ranks.size() == 1; }

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    apply_mirrored(x, y, factor, addend, {});
  }

  void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity parity) override {
    const Parity branches = is_cyclic_ ? cyclic_branches : parity;
    PhaseTimer& timer = workspace_.context.timer;
    Threads& threads = workspace_.context.threads;
    PlaneExchange& exchange = workspace_.exchange;
    const auto& [layout, layers] = passes_for(branches);
    const Index size = planes_.lengths().y * layout.in_bytes.part_pitch;
    std::byte* const bytes = layout.shared ? exchange.shared_planes(size) : workspace_.work(size);
    if (layout.shared) exchange.barrier();  // another convolution's layout may overlap other ranks' parts

    auto* const work = reinterpret_cast<Pack<T>*>(bytes);
    {
      const PhaseTimer::Scope scope(timer, Phase::product_forward);
      layers.forward(host_data<T>(x), work, branches.y);
    }
    {
      const PhaseTimer::Scope scope(timer, Phase::product_planes);
      const auto convolve = [&](Range planes, std::byte* data, Index pitch) {
        planes_.convolve(layout, planes, reinterpret_cast<Pack<T>*>(data), pitch / Index(sizeof(Pack<T>)), parity);
      };
      if (layout.shared) {
        exchange.visit_shared(layout.in_bytes, convolve);
      } else {
        exchange.visit(layout.in_bytes, bytes, threads.count(), PlaneExchange::Trip::round, convolve);
      }
    }
    const PhaseTimer::Scope scope(timer, Phase::product_backward);
    layers.backward(work, is_cyclic_ && !pairs_planes_ ? 0 : parity.y, planes_.minus_sign(1),
                    std::complex<T>(factor / planes_.gain()), addend == nullptr ? nullptr : host_data<T>(*addend),
                    host_data<T>(y));
  }

 private:
  /// What depends on the voxels that a vector holds.
  struct LayerPasses {
    LayerPasses(const Voxels& voxels, Index length, int branches, double twist, HostWorkspace& workspace)
        : layout(voxels, length, branches, workspace.context.ranks, workspace.exchange),
          layers(layout, voxels, length, twist, workspace) {}

    WorkLayout<T> layout;
    LayerPass<T> layers;
  };

  const LayerPasses& passes_for(const Parity& parity) {
    std::vector<int> axes;
    int set = 0;
    for (int axis = 0; axis < 3 && parity.folded; ++axis) {
      if (Int3{parity.x, parity.y, parity.z}[axis] == 0) continue;
      axes.push_back(axis);
      set += 1 << axis;
    }
    std::call_once(made_[set], [&] {
      const auto make = [&](const Voxels& voxels) {
        passes_[set].emplace(voxels, planes_.lengths().y, is_cyclic_ ? 1 : 2, twist_, workspace_);
      };
      axes.empty() ? make(workspace_.voxels) : make(upper_part(workspace_.voxels, axes));
    });
    return *passes_[set];
  }

  HostWorkspace& workspace_;
  bool is_cyclic_, pairs_planes_;
  double twist_;  // along y
  Middle<T> planes_;
  std::array<std::optional<LayerPasses>, Folding::max_classes> passes_;  // by the set of folded axes
  std::array<std::once_flag, Folding::max_classes> made_;
};

template <class T>
std::unique_ptr<Convolution> make_in(const ConvolutionSpec& spec, HostWorkspace& workspace) {
  if (spec.slab.empty()) return std::make_unique<FusedConvolution<T, PlanePass>>(spec, workspace);
  return std::make_unique<FusedConvolution<T, SlabPass>>(spec, workspace);
}

std::unique_ptr<Convolution> make(const ConvolutionSpec& spec, HostWorkspace& workspace) {
  return spec.precision == Precision::fp32 ? make_in<float>(spec, workspace) : make_in<double>(spec, workspace);
}

constexpr FusedKernels kernels{make};

}  // namespace
}  // namespace AUREOLE_ISA

const FusedKernels& FusedKernels::AUREOLE_ISA() { return aureole::AUREOLE_ISA::kernels; }

}  // namespace aureole
