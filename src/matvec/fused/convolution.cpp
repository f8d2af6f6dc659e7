#include <mutex>

#include "linalg/host_folding.hpp"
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
        sheet_(is_cyclic_ || workspace.context.ranks.size() > 1
                   ? 1
                   : planes_in_sheet(spec.min_lengths(workspace.voxels.box), stage_costs, Spectrum<T>::group)),
        lengths_(transform_lengths(
            spec, workspace.voxels.box,
            [&](const Int3& least) { return choose_lengths(least, stage_costs, Spectrum<T>::group / sheet_); })),
        twist_(is_cyclic_ ? spec.cyclic->layout.twist_y : usual_twist),
        planes_(spec, lengths_, sheet_, workspace) {}

  bool takes_classes() const override { return !is_cyclic_ && workspace_.context.ranks.size() == 1; }

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    apply_mirrored(x, y, factor, addend, {});
  }

  void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity parity) override {
    if (is_cyclic_) parity = {1, 1};  // like a symmetric field, it has the plus branches alone
    PhaseTimer& timer = workspace_.context.timer;
    Threads& threads = workspace_.context.threads;
    PlaneExchange& exchange = workspace_.exchange;
    const auto& [layout, layers] = passes_for(parity);
    const Index size = lengths_.y * layout.in_bytes.part_pitch;
    std::byte* const bytes = layout.shared ? exchange.shared_planes(size) : workspace_.work(size);
    if (layout.shared) exchange.barrier();  // another convolution's layout may overlap other ranks' parts

    auto* const work = reinterpret_cast<Pack<T>*>(bytes);
    {
      const PhaseTimer::Scope scope(timer, Phase::product_forward);
      layers.forward(host_data<T>(x), work, parity.y);
    }
    {
      const PhaseTimer::Scope scope(timer, Phase::product_planes);
      const auto convolve = [&](Range planes, std::byte* data, Index pitch) {
        convolve_planes(layout, planes, data, pitch, parity);
      };
      if (layout.shared) {
        exchange.visit_shared(layout.in_bytes, convolve);
      } else {
        exchange.visit(layout.in_bytes, bytes, threads.count(), PlaneExchange::Trip::round, convolve);
      }
    }
    const PhaseTimer::Scope scope(timer, Phase::product_backward);
    layers.backward(work, parity.y, planes_.minus_sign(1),
                    std::complex<T>(factor / ((is_cyclic_ ? 2 : 8) * cell_count(lengths_))),
                    addend == nullptr ? nullptr : host_data<T>(*addend), host_data<T>(y));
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
        passes_[set].emplace(voxels, lengths_.y, is_cyclic_ ? 1 : 2, twist_, workspace_);
      };
      axes.empty() ? make(workspace_.voxels) : make(upper_part(workspace_.voxels, axes));
    });
    return *passes_[set];
  }

  void convolve_planes(const WorkLayout<T>& layout, Range planes, std::byte* data, Index pitch, Parity parity) const {
    Threads& threads = workspace_.context.threads;
    if (!parity.folded) parity.z = 0;
    const Index branches = parity.y == 0 ? 2 : 1, at_once = parity.z == 0 ? 1 : 2;
    const Index sheets = ceil_div(planes.size(), sheet_), count = ceil_div(sheets, at_once);
    const Index packs = pitch / Index(sizeof(Pack<T>)), half = packs / layout.branches;
    const auto start = [&](Index sheet) { return reinterpret_cast<Pack<T>*>(data) + sheet * sheet_ * packs; };
    // One thread takes both branches, which share a sheet of the tensor, unless that would leave threads idle.
    const Index together = count % threads.count() == 0 || count >= 8 * threads.count() ? branches : 1;
    threads.for_ranges(branches * count, together, [&](Range tasks) {
      for (Index task = tasks.begin; task < tasks.end; ++task) {
        const Index first = task / branches * at_once, last = std::min(first + at_once, sheets) - 1;
        const Index branch = task % branches;
        const Lookahead<T> next{start(last + 1) + branch * half,
                                layout.exceeds_cache() && last + 1 < sheets ? half : 0};
        planes_.convolve({layout,
                          parity,
                          int(branch),
                          {start(first), start(last)},
                          packs,
                          {planes.begin + first, planes.begin + last}},
                         next);
      }
    });
  }

  HostWorkspace& workspace_;
  bool is_cyclic_;
  Index sheet_;
  Int3 lengths_;
  double twist_;  // along y
  PlanePass<T> planes_;
  std::array<std::optional<LayerPasses>, Folding::max_classes> passes_;  // by the set of folded axes
  std::array<std::once_flag, Folding::max_classes> made_;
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
