#include "ocl/device_convolution.hpp"

#include "ocl/spectrum.hpp"

namespace aureole {
namespace {

class DeviceConvolution final : public Convolution {
 public:
  DeviceConvolution(const ConvolutionSpec& spec, FftKind fft, DeviceWorkspace& workspace)
      : workspace_(workspace),
        box_(workspace.voxels.box),
        lanes_(3 * box_.x),
        row_(round_up(lanes_, 128 / complex_bytes(spec.precision))),
        row_bytes_(row_ * complex_bytes(spec.precision)),
        odd_axis_(spec.tensor->odd_axis()) {
    const Int3 least = spec.min_lengths(box_);
    m_ = choose_lengths(least, gpu_stage_costs(true), 1);
    for (int axis = 0; axis < 3; ++axis) {
      AxisSpec line{m_[axis], spec.precision, spec.circulant_root.has_value(), bool(spec.reflection), axis == 0};
      const bool fused = fft == FftKind::fused && fits_fused_axis(workspace.device, line);
      if (!fused && axis < 2) can_mirror_ = false;
      if (!fused) line.length = m_[axis] = smooth_length(least[axis]);
      axes_.at(axis) = fused ? make_fused_axis(workspace.device, line) : make_library_axis(workspace.device, line);
    }
    tables_ = make_spectra(spec, m_, axes_, workspace);
    const Index largest = std::min(plane_batch_bytes, workspace.device.largest_buffer / 2);
    batch_ = ceil_div(m_.y, ceil_div(m_.y * 4 * m_.z * row_bytes_, largest));
  }

  void apply(const Vector& x, Vector& y, Complex factor, const Vector* addend) override {
    apply_mirrored(x, y, factor, addend, {});
  }

  /// Uses the parity along y alone: along x it would save arithmetic, but no traffic.
  void apply_mirrored(const Vector& x, Vector& y, Complex factor, const Vector* addend, Parity parity) override {
    const bool mirrored = can_mirror_ && parity.y != 0;
    PhaseTimer& timer = workspace_.context.timer;
    const Index layers = workspace_.voxels.slab.size();
    const Branches work = workspace_.branches(mirrored ? 1 : 2, m_.y * layers * row_bytes_);
    Lines lines{layers,
                lanes_,
                box_.y,
                buffer_of(x),
                {.outer = box_.y * lanes_, .step = lanes_},
                work.buffers[0],
                work.buffers[1],
                {.outer = row_, .step = layers * row_},
                workspace_.space.map(),
                int(work.count)};
    {
      const PhaseTimer::Scope scope(timer, Phase::product_forward);
      axes_[1]->forward(lines);
    }
    {
      const PhaseTimer::Scope scope(timer, Phase::product_planes);
      workspace_.visit(
          work, m_.y, workspace_.voxels.cuts, row_bytes_, batch_, PlaneExchange::Trip::round,
          [this](Range planes, const Branches& whole, Index first) { convolve_planes(planes, whole, first); });
    }
    const PhaseTimer::Scope scope(timer, Phase::product_backward);
    lines.values = buffer_of(y);
    axes_[1]->backward(lines, mirrored ? parity.y : minus_sign(1), factor / (8 * cell_count(m_)),
                       buffer_or_null(addend));
  }

 private:
  double minus_sign(int axis) const { return axis == odd_axis_ ? -1 : 1; }

  void convolve_planes(Range planes, const Branches& whole, Index first) {
    const Index plane = box_.z * row_, expanded_plane = 2 * m_.z * row_, y_branch_step = planes.size() * expanded_plane;
    const cl::Buffer& expanded = workspace_.expanded(batch_ * 4 * m_.z * row_bytes_);
    const auto along_z = [&](int branch) {
      return Lines{planes.size(),
                   lanes_,
                   box_.z,
                   whole.buffers.at(branch),
                   {first * plane, plane, row_},
                   expanded,
                   expanded,
                   {branch * y_branch_step, expanded_plane, 2 * row_, 1, row_}};
    };
    const int branches = int(whole.count);
    for (int branch = 0; branch < branches; ++branch) axes_[2]->forward(along_z(branch));
    const Index first_owned = planes.begin - workspace_.exchange.owned(m_.y).begin;
    axes_[0]->convolve(
        {expanded, planes.size() * branches * 2 * m_.z, box_.x, row_, y_branch_step, first_owned * 4 * m_.z, branches},
        minus_sign(0), tables_);
    for (int branch = branches - 1; branch >= 0; --branch) axes_[2]->backward(along_z(branch), minus_sign(2), 1, {});
  }

  DeviceWorkspace& workspace_;
  Int3 box_, m_;
  Index lanes_, row_, row_bytes_, batch_ = 0;
  int odd_axis_;
  bool can_mirror_ = true;
  Axes axes_;
  Tables tables_;
};

}  // namespace

std::unique_ptr<Convolution> make_device_convolution(const ConvolutionSpec& spec, FftKind fft,
                                                     DeviceWorkspace& workspace) {
  return std::make_unique<DeviceConvolution>(spec, fft, workspace);
}

}  // namespace aureole
