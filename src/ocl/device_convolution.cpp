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
        box_lengths_(device_lengths(box_)),
        odd_axis_(spec.tensor->odd_axis()),
        precision_(spec.precision) {
    for (int axis = 0; AxisSpec line : axis_specs(spec, box_)) {
      const bool fused = is_fused_.at(axis) = fft == FftKind::fused && fits_fused_axis(workspace.device, line);
      if (!fused) line.length = transform_lengths(spec, box_, smooth_lengths)[axis];
      m_[axis] = line.length;
      axes_.at(axis++) = fused ? workspace.fused_axes.get(line) : make_library_axis(workspace.device, line);
    }
    tables_ = make_spectra(spec, m_, axes_, workspace);
    if (spec.cyclic != nullptr) ramps_.emplace(spec.cyclic->layout, axes_[1]->frequencies(), spec.precision, workspace);
    workspace.device.finish();  // other threads may use it
  }

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    apply_mirrored(x, y, factor, addend, {});
  }

  void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity parity) override {
    const Field field = field_with(parity);
    if (!ramps_) return convolve(field, array_of(x), array_of(y), factor / 8.0, array_or_null(addend));
    const DeviceArray ramped = workspace_.device.allocate(array_of(x)->bytes);
    ramps_->apply(BlochRamps::Way::in, array_of(x), ramped, {});
    convolve(field, ramped, ramped, factor / 2.0, {});
    ramps_->apply(BlochRamps::Way::out, ramped, array_of(y), array_or_null(addend));
  }

  bool takes_classes() const override {
    return !ramps_ && workspace_.context.ranks.size() == 1 && !std::ranges::contains(is_fused_, false);
  }

 private:
  /// A whole field or a class, as one product meets it.
  struct Field {
    std::array<Mirror, 3> mirrors;
    const Voxels& voxels;  // those that are stored
    const DeviceArray& map;
  };

  Field field_with(Parity parity) const {
    const Int3 signs{parity.x, parity.y, parity.folded ? parity.z : 0};
    std::array<Mirror, 3> mirrors;
    std::vector<int> folded;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_cyclic = ramps_ && axis < 2;  // it has no use for its minus branch
      // Lines along x are numbered by the branches of y, which clFFT's kernels take to be two.
      const bool can_mirror = is_fused_[axis] && is_fused_[0];
      Mirror& mirror = mirrors.at(axis) = {.sign = is_cyclic ? 0 : axis == odd_axis_ ? -1 : 1, .axis = axis};
      if (!can_mirror || (!is_cyclic && signs[axis] == 0)) continue;
      mirror.branches = 1;
      if (!is_cyclic) mirror.sign = int(signs[axis]);
      if (!parity.folded) continue;
      mirror.first = box_[axis] / 2;
      folded.push_back(axis);
    }
    if (folded.empty()) return {mirrors, workspace_.voxels, workspace_.map};
    const ClassSpace& part = workspace_.class_space(folded);
    return {mirrors, part.voxels, part.space.map()};
  }

  /// The arrays of the box's own product serve a smaller circulant too, so that the two can reuse each other's.
  ProductLayout layout_of(const Field& field) const {
    const Index branches = Index{field.mirrors[1].branches} * field.mirrors[2].branches;
    const Int3 lengths{m_.x, std::max(m_.y, box_lengths_.y), std::max(m_.z, box_lengths_.z)};
    ProductLayout layout(field.voxels.box, field.voxels.slab.size(), lengths, precision_, branches);
    layout.batch = ceil_div(m_.y, ceil_div(m_.y, layout.batch_bytes / (branches * m_.z * layout.row_bytes)));
    return layout;
  }

  void convolve(const Field& field, const DeviceArray& x, const DeviceArray& y, Complex factor,
                const DeviceArray& addend) {
    PhaseTimer& timer = workspace_.context.timer;
    const ProductLayout layout = layout_of(field);
    const Index layers = field.voxels.slab.size(), row = layout.row, lanes = 3 * field.voxels.box.x;
    const Branches work = workspace_.branches(field.mirrors[1].branches, layout.branch_bytes);
    const DeviceArray expanded = workspace_.device.allocate(layout.batch_bytes);
    Lines lines{layers,
                lanes,
                box_.y,
                x,
                {.outer = field.voxels.box.y * lanes, .step = lanes},
                work.buffers[0],
                work.buffers[1],
                {.outer = row, .step = layers * row},
                field.map,
                field.mirrors[1]};
    {
      const PhaseTimer::Scope scope(timer, Phase::product_forward);
      axes_[1]->forward(lines);
      if (ramps_) ramps_->shear(BlochRamps::Way::in, work.buffers[0], row);
    }
    {
      const PhaseTimer::Scope scope(timer, Phase::product_planes);
      workspace_.visit(work, m_.y, field.voxels.cuts, layout.row_bytes, layout.batch, PlaneExchange::Trip::round,
                       [&](Range planes, const Branches& whole, Index first) {
                         convolve_planes(field, row, planes, whole, first, expanded);
                       });
    }
    const PhaseTimer::Scope scope(timer, Phase::product_backward);
    if (ramps_) ramps_->shear(BlochRamps::Way::out, work.buffers[0], row);
    lines.values = y;
    axes_[1]->backward(lines, factor / cell_count(m_), addend);
  }

  void convolve_planes(const Field& field, Index row, Range planes, const Branches& whole, Index first,
                       const DeviceArray& expanded) const {
    const Index z_branches = field.mirrors[2].branches, plane = field.voxels.box.z * row,
                expanded_plane = z_branches * m_.z * row, y_branch_step = planes.size() * expanded_plane;
    const auto along_z = [&](Index branch) {
      return Lines{planes.size(),
                   3 * field.voxels.box.x,
                   box_.z,
                   whole.buffers.at(branch),
                   {first * plane, plane, row},
                   expanded,
                   z_branches == 2 ? expanded : nullptr,
                   {branch * y_branch_step, expanded_plane, z_branches * row, 1, row},
                   {},
                   field.mirrors[2]};
    };
    LaunchQueue& queue = workspace_.device.queue;
    queue.side_by_side(whole.count, [&](Index branch) { axes_[2]->forward(along_z(branch)); });
    const Index first_owned = planes.begin - workspace_.exchange.owned(m_.y).begin;
    const RowLayout layout{row, y_branch_step, cl_int(whole.count - 1), cl_int(z_branches - 1)};
    axes_[0]->convolve({expanded, planes.size() * whole.count * z_branches * m_.z, box_.x, layout,
                        first_owned * 4 * m_.z, field.mirrors[0]},
                       tables_);
    queue.side_by_side(whole.count, [&](Index branch) { axes_[2]->backward(along_z(branch), 1, {}); });
  }

  DeviceWorkspace& workspace_;
  Int3 box_, box_lengths_, m_;
  int odd_axis_;
  Precision precision_;
  std::array<bool, 3> is_fused_{};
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
