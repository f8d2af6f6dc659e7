#include "ocl/device_convolution.hpp"

#include "ocl/bloch_ramps.hpp"
#include "ocl/spectrum.hpp"

namespace aureole {
namespace {

class DeviceConvolution final : public Convolution {
 public:
  DeviceConvolution(const ConvolutionSpec& spec, FftKind fft, DeviceWorkspace& workspace)
      : workspace_(workspace),
        box_(workspace.voxels.box),
        lanes_(3 * box_.x),
        odd_axis_(spec.tensor->odd_axis()),
        // The arrays of the box's own product serve a smaller circulant too, so that the two can reuse each other's.
        layout_(box_, workspace.voxels.slab.size(), device_lengths(box_), spec.precision) {
    for (int axis = 0; AxisSpec line : axis_specs(spec, box_)) {
      const bool fused = fft == FftKind::fused && fits_fused_axis(workspace.device, line);
      if (!fused && axis < 2) can_mirror_ = false;
      if (!fused) line.length = transform_lengths(spec, box_, smooth_lengths)[axis];
      m_[axis] = line.length;
      axes_.at(axis++) = fused ? workspace.fused_axes.get(line) : make_library_axis(workspace.device, line);
    }
    const ProductLayout own(box_, workspace.voxels.slab.size(), m_, spec.precision);
    layout_.branch_bytes = std::max(layout_.branch_bytes, own.branch_bytes);
    layout_.batch_bytes = std::max(layout_.batch_bytes, 4 * m_.z * layout_.row_bytes);
    layout_.batch = ceil_div(m_.y, ceil_div(m_.y, layout_.batch_bytes / (4 * m_.z * layout_.row_bytes)));
    tables_ = make_spectra(spec, m_, axes_, workspace);
    if (spec.cyclic != nullptr) ramps_.emplace(spec.cyclic->layout, axes_[1]->frequencies(), spec.precision, workspace);
    workspace.device.finish();  // other threads may use it
  }

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    apply_mirrored(x, y, factor, addend, {});
  }

  /// Uses the parity along y alone: along x it would save arithmetic, but no traffic.
  void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity parity) override {
    if (!ramps_) {
      const bool mirrored = can_mirror_ && parity.y != 0;
      return convolve(array_of(x), array_of(y), factor / 8.0, array_or_null(addend), mirrored,
                      mirrored ? parity.y : minus_sign(1));
    }
    const DeviceArray ramped = workspace_.device.allocate(array_of(x)->bytes);
    ramps_->apply(BlochRamps::Way::in, array_of(x), ramped, {});
    convolve(ramped, ramped, factor / 2.0, {}, can_mirror_, minus_sign(1));
    ramps_->apply(BlochRamps::Way::out, ramped, array_of(y), array_or_null(addend));
  }

 private:
  /// A cyclic axis has no use for its minus branch.
  double minus_sign(int axis) const { return ramps_ && axis < 2 ? 0 : axis == odd_axis_ ? -1 : 1; }

  /// With `mirrored` only the plus branch of y is made.
  void convolve(const DeviceArray& x, const DeviceArray& y, Complex factor, const DeviceArray& addend, bool mirrored,
                double y_sign) {
    PhaseTimer& timer = workspace_.context.timer;
    const Index layers = workspace_.voxels.slab.size(), row = layout_.row;
    const Branches work = workspace_.branches(mirrored ? 1 : 2, layout_.branch_bytes);
    const DeviceArray expanded = workspace_.device.allocate(layout_.batch_bytes);
    Lines lines{layers,
                lanes_,
                box_.y,
                x,
                {.outer = box_.y * lanes_, .step = lanes_},
                work.buffers[0],
                work.buffers[1],
                {.outer = row, .step = layers * row},
                workspace_.map,
                int(work.count)};
    {
      const PhaseTimer::Scope scope(timer, Phase::product_forward);
      axes_[1]->forward(lines);
      if (ramps_) ramps_->shear(BlochRamps::Way::in, work.buffers[0], row);
    }
    {
      const PhaseTimer::Scope scope(timer, Phase::product_planes);
      // One branch leaves room for twice the planes.
      workspace_.visit(work, m_.y, workspace_.voxels.cuts, layout_.row_bytes, layout_.batch * 2 / work.count,
                       PlaneExchange::Trip::round, [&](Range planes, const Branches& whole, Index first) {
                         convolve_planes(planes, whole, first, expanded);
                       });
    }
    const PhaseTimer::Scope scope(timer, Phase::product_backward);
    if (ramps_) ramps_->shear(BlochRamps::Way::out, work.buffers[0], row);
    lines.values = y;
    axes_[1]->backward(lines, y_sign, factor / cell_count(m_), addend);
  }

  void convolve_planes(Range planes, const Branches& whole, Index first, const DeviceArray& expanded) const {
    const Index row = layout_.row, plane = box_.z * row, expanded_plane = 2 * m_.z * row,
                y_branch_step = planes.size() * expanded_plane;
    const auto along_z = [&](Index branch) {
      return Lines{planes.size(),
                   lanes_,
                   box_.z,
                   whole.buffers.at(branch),
                   {first * plane, plane, row},
                   expanded,
                   expanded,
                   {branch * y_branch_step, expanded_plane, 2 * row, 1, row}};
    };
    LaunchQueue& queue = workspace_.device.queue;
    queue.side_by_side(whole.count, [&](Index branch) { axes_[2]->forward(along_z(branch)); });
    const Index first_owned = planes.begin - workspace_.exchange.owned(m_.y).begin;
    axes_[0]->convolve({expanded, planes.size() * whole.count * 2 * m_.z, box_.x, row, y_branch_step,
                        first_owned * 4 * m_.z, int(whole.count)},
                       minus_sign(0), tables_);
    queue.side_by_side(whole.count, [&](Index branch) { axes_[2]->backward(along_z(branch), minus_sign(2), 1, {}); });
  }

  DeviceWorkspace& workspace_;
  Int3 box_, m_;
  Index lanes_;
  int odd_axis_;
  ProductLayout layout_;
  bool can_mirror_ = true;
  Axes axes_;
  Tables tables_;
  std::optional<BlochRamps> ramps_;
};

}  // namespace

std::array<AxisSpec, 3> axis_specs(const ConvolutionSpec& spec, const Int3& box) {
  const Int3 lengths = transform_lengths(spec, box, device_lengths);
  const bool is_cyclic = spec.cyclic != nullptr, wraps = spec.circulant_root.has_value();
  return {{{lengths.x, spec.precision, wraps && !is_cyclic, is_cyclic ? spec.cyclic->reflects : bool(spec.reflection),
            true},
           {lengths.y, spec.precision, wraps && !is_cyclic, false, false},
           {lengths.z, spec.precision, wraps, false, false}}};
}

std::unique_ptr<Convolution> make_device_convolution(const ConvolutionSpec& spec, FftKind fft,
                                                     DeviceWorkspace& workspace) {
  return std::make_unique<DeviceConvolution>(spec, fft, workspace);
}

}  // namespace aureole
