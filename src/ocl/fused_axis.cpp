#include <fmt/format.h>

#include <algorithm>

#include "ocl/axis.hpp"
#include "ocl/butterfly_source.hpp"
#include "ocl/sources.hpp"

namespace aureole {
namespace {

constexpr Index warp = 32;

/// How a kernel lays its lines out in local memory.
struct Tiling {
  Index width, lines, group;
  bool padded, convolves;
  int y_branches = 2;
};

Index line_bytes(const AxisSpec& spec, Index width) { return 2 * spec.length * width * complex_bytes(spec.precision); }

class FusedAxis final : public AxisTransform {
 public:
  FusedAxis(Device& device, const AxisSpec& spec)
      : device_(device), spec_(spec), stages_(plan_line(spec.length, gpu_stage_costs(spec.convolves))) {
    if (stages_.size() == 1) stages_.push_back({1, spec.length, 1, {}});
    std::vector<Complex> twiddles;
    for (const LineStage& stage : stages_) {
      twiddle_offsets_.push_back(std::ssize(twiddles));
      for (int part = 0; part + 1 < stage.radix; ++part) {
        for (Index block = 0; block < stage.blocks; ++block)
          twiddles.push_back(stage.twiddles[block * (stage.radix - 1) + part]);
      }
    }
    twiddles_ = device.upload(twiddles, spec.precision);

    // Tiles of 128 bytes across make whole memory transactions; they narrow only to leave room for several groups.
    Index width = 128 / complex_bytes(spec.precision);
    while (width > 1 && line_bytes(spec, width) > std::min(device.local_bytes, Index{48} << 10)) width /= 2;
    strided_ = tile(width, 1, false);
    const Index pair = spec.reflected ? 2 : 1, tasks = 3 * stages_.front().span;
    Index lines = pair;
    const auto waste = [&](Index count) { return double(round_up(count * tasks, warp)) / double(count * tasks); };
    for (Index count = pair;
         count * tasks <= 256 && count * line_bytes(spec, 3) <= std::min(device.local_bytes, Index{24} << 10);
         count += pair) {
      if (lines * tasks < 2 * warp || waste(count) < 0.9 * waste(lines)) lines = count;
    }
    along_x_ = tile(3, lines, true);
  }

  void forward(const Lines& l) override {
    device_.run_groups(kernel(forward_, strided_, l.y_branches, "forward"), groups(l), strided_.group, l.values, l.map,
                       l.space, l.plus, l.minus, l.spectrum, cl_int(l.size), cl_int(l.lanes), twiddles_);
  }

  void backward(const Lines& l, double sign, Complex factor, const cl::Buffer& addend) override {
    device_.run_groups(kernel(backward_, strided_, l.y_branches, "backward"), groups(l), strided_.group, l.plus,
                       l.minus, l.spectrum, l.values, l.map, l.space, cl_int(l.size), cl_int(l.lanes),
                       Scalar(sign, spec_.precision), Scalar(factor, spec_.precision), addend, twiddles_);
  }

  void convolve(const Rows& rows, double sign, const Tables& t) override {
    device_.run_groups(kernel(convolve_, along_x_, rows.y_branches, "convolve"), ceil_div(rows.count, along_x_.lines),
                       along_x_.group, rows.values, cl_long{rows.pitch}, cl_long{rows.y_branch_step},
                       cl_long{rows.count}, cl_int(rows.size), Scalar(sign, spec_.precision),
                       cl_long{rows.first_in_tables}, t[0], t[1], t[2], t[3], t[4], t[5], twiddles_);
  }

 private:
  Tiling tile(Index width, Index lines, bool convolves) const {
    const Index last = stages_.back().radix, bytes = lines * line_bytes(spec_, width);
    // An even stride between the last stage's butterflies would put them in the same banks.
    const bool padded =
        last % 2 == 0 && width * complex_bytes(spec_.precision) < 128 && bytes + bytes / last <= device_.local_bytes;
    const Index tasks = lines * width * stages_.front().span;
    return {width, lines,
            std::min(round_up(ceil_div(tasks, ceil_div(tasks, device_.usual_group)), warp), device_.usual_group),
            padded, convolves};
  }

  Index groups(const Lines& lines) const { return lines.count * ceil_div(lines.lanes, strided_.width); }

  cl::Kernel& kernel(std::array<cl::Kernel, 2>& slots, Tiling tiling, int y_branches, const char* name) {
    tiling.y_branches = y_branches;
    cl::Kernel& slot = slots.at(y_branches - 1);
    if (slot() == nullptr) slot = device_.kernel(source(tiling), spec_.precision, name);
    return slot;
  }

  std::string source(const Tiling& tiling) const {
    std::set<int> radices;
    std::string forward, backward, first_twiddles = "(cplx)(1, 0)";
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      radices.insert(stages_[i].radix);
      if (i == 0 || i + 1 == stages_.size()) continue;
      const std::string stage = fmt::format(" F({}, {}, {})", stages_[i].radix, stages_[i].span, twiddle_offsets_[i]);
      forward += stage;
      backward.insert(0, stage);
    }
    for (const Complex w : stages_.front().twiddles)
      first_twiddles += fmt::format(", (cplx)({:a}, {:a})", w.real(), w.imag());
    const std::pair<const char*, Index> constants[] = {{"M", spec_.length},
                                                       {"Y_BRANCHES", tiling.y_branches},
                                                       {"W", tiling.width},
                                                       {"GROUP", tiling.group},
                                                       {"FIRST", stages_.front().radix},
                                                       {"LAST", stages_.back().radix},
                                                       {"PAD", tiling.padded},
                                                       {"WRAPS", spec_.wraps},
                                                       {"CONVOLVES", tiling.convolves},
                                                       {"LINES", tiling.lines},
                                                       {"REFLECTED", tiling.convolves && spec_.reflected},
                                                       {"LAST_TWIDDLES", twiddle_offsets_.back()},
                                                       {"LARGEST", *radices.rbegin()}};
    std::string text;
    for (const auto& [name, value] : constants) text += fmt::format("#define {} {}\n", name, value);
    return text + fmt::format(
                      "#define FORWARD_STAGES(F){}\n#define BACKWARD_STAGES(F){}\n__constant cplx "
                      "first_twiddles[LARGEST] = {{{}}};\n{}{}",
                      forward, backward, first_twiddles, butterfly_source(radices), sources::fused);
  }

  Device& device_;
  AxisSpec spec_;
  std::vector<LineStage> stages_;
  std::vector<Index> twiddle_offsets_;
  cl::Buffer twiddles_;
  Tiling strided_{}, along_x_{};
  std::array<cl::Kernel, 2> forward_, backward_, convolve_;  // for one branch of y and for two
};

}  // namespace

/// Along y and z the kernels wait for memory, and small butterflies let more work-items do so at once. Along x they are
/// bound by local memory, so every stage counts.
StageCosts gpu_stage_costs(bool convolves) {
  return convolves ? StageCosts{largest_gpu_radix, 16, 20, 100} : StageCosts{largest_gpu_radix, 8, 3, 100};
}

bool fits_fused_axis(const Device& device, const AxisSpec& spec) {
  return line_bytes(spec, !spec.convolves ? 1 : spec.reflected ? 6 : 3) <= device.local_bytes;
}

std::unique_ptr<AxisTransform> make_fused_axis(Device& device, const AxisSpec& spec) {
  return std::make_unique<FusedAxis>(device, spec);
}

}  // namespace aureole
