#include "ocl/line_kernels.hpp"

namespace aureole {
namespace {

/// As in common.cl.
struct Extent {
  Extent(Index elements, const Mirror& mirror)
      : size(cl_int(elements)), first(cl_int(mirror.first)), axis(mirror.axis) {}
  cl_int size, first, axis;
};

/// Launches the special kernels where they are at hand, and the general ones until then.
class FusedAxis final : public AxisTransform {
 public:
  FusedAxis(Device& device, const AxisSpec& spec)
      : device_(device), spec_(spec), special_(device, spec), general_(device, spec, special_.stages) {}

  void forward(const Lines& l) override {
    across(l, "forward", 0, from(l.values, l.space), l.map, at_origin(l.space), from(l.plus, l.spectrum),
           from(l.minus, l.spectrum), at_origin(l.spectrum), Extent(l.size, l.mirror), cl_int(l.lanes));
  }

  void backward(const Lines& l, Complex factor, const DeviceArray& addend) override {
    across(l, "backward", factor, from(l.plus, l.spectrum), from(l.minus, l.spectrum), at_origin(l.spectrum),
           from(l.values, l.space), l.map, at_origin(l.space), Extent(l.size, l.mirror), cl_int(l.lanes),
           from(addend, l.space));
  }

  void convolve(const Rows& rows, const Tables& tables) override {
    const Program* const special = special_.if_ready(rows.mirror.branches);
    const GeneralLines::Tile tile = general_.row_tile(rows.mirror.branches);
    const Tiling tiling = special != nullptr ? special_.tiling : general_.tiling(tile);
    const Program& program = chosen(special, spec_.reflected ? General::rows_over_substrate : General::rows);
    Launch launch = launch_for(program.kernel("convolve"), ceil_div(rows.count, tiling.width), tiling, 0, rows.mirror);
    launch.add_all(rows.values, rows.layout, cl_long{rows.count}, Extent(rows.size, rows.mirror),
                   cl_long{rows.first_in_tables});
    for (const DeviceArray& table : tables) launch.add(table);
    launch.add(special != nullptr ? special_.twiddles : general_.twiddles);
    if (special == nullptr) {
      launch.add(general_.takes_turns(rows.mirror.branches) ? device_.allocate(rows.values->bytes) : nullptr);
      general_.add_arguments(tile, launch);
    }
    device_.queue.record(std::move(launch));
  }

  std::vector<Index> frequencies() const override { return frequency_order(special_.stages); }

 private:
  // A view's offset goes into the field's record, so that launches which differ only in that can be joined.
  ArrayFrom from(const DeviceArray& array, const View& view) const {
    return {array, view.offset * complex_bytes(spec_.precision)};
  }
  static View at_origin(View view) {
    view.offset = 0;
    return view;
  }

  /// The sign goes into the field's record, so that all classes can share a launch.
  Launch launch_for(cl_kernel kernel, Index groups, const Tiling& tiling, Complex factor, const Mirror& mirror) const {
    Launch launch = field_launch(kernel, groups, tiling.group, Scalar(factor, spec_.precision));
    launch.fields.back().record.push_back(mirror.sign);
    return launch;
  }

  const Program& chosen(const Program* special, General kind) const {
    return special != nullptr ? *special : device_.programs.get(kind, spec_.precision);
  }

  /// One of the kernels whose lanes run across the lines.
  void across(const Lines& lines, const char* name, Complex factor, const auto&... arguments) {
    // Only a tensor's spectrum lacks the minus branch of a line without symmetry. It is made once, by the general
    // kernel.
    const bool is_for_tensor = !lines.minus && lines.mirror.branches == 2;
    const Program* const special = is_for_tensor ? nullptr : special_.if_ready(lines.mirror.branches);
    const GeneralLines::Tile tile = general_.strided_tile(lines.lanes, lines.minus ? 2 : 1);
    const Tiling tiling = special != nullptr ? special_.tiling : general_.tiling(tile);
    Launch launch = launch_for(chosen(special, General::lines).kernel(name),
                               lines.count * ceil_div(lines.lanes, tiling.width), tiling, factor, lines.mirror);
    launch.add_all(arguments..., special != nullptr ? special_.twiddles : general_.twiddles);
    if (special == nullptr) general_.add_arguments(tile, launch);
    device_.queue.record(std::move(launch));
  }

  Device& device_;
  AxisSpec spec_;
  SpecialLines special_;
  GeneralLines general_;
};

}  // namespace

DeviceArray upload_twiddles(Device& device, const std::vector<LineStage>& stages, Precision precision) {
  std::vector<Complex> twiddles;
  for (const LineStage& stage : stages) {
    for (int part = 0; part + 1 < stage.radix; ++part) {
      for (Index block = 0; block < stage.blocks; ++block)
        twiddles.push_back(stage.twiddles[block * (stage.radix - 1) + part]);
    }
  }
  return device.upload(twiddles, precision, Device::Lifetime::device);
}

/// Along x one branch at a time is enough for the general kernel.
bool fits_fused_axis(const Device& device, const AxisSpec& spec) {
  return (spec.convolves ? line_bytes(spec, spec.reflected ? 6 : 3) / 2 : line_bytes(spec, 1)) <= device.local_bytes;
}

std::shared_ptr<AxisTransform> FusedAxes::get(const AxisSpec& spec) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<AxisTransform>& axis = axes_[spec];
  if (axis) return axis;
  axis = std::make_shared<FusedAxis>(device_, spec);
  device_.finish();  // other threads will use it
  return axis;
}

}  // namespace aureole
