#include <fmt/format.h>

#include <algorithm>

#include "ocl/butterfly_source.hpp"
#include "ocl/line_kernels.hpp"
#include "ocl/sources.hpp"

namespace aureole {
namespace {

constexpr Index warp = 32;

/// At least two, as the kernels treat the first and the last apart.
std::vector<LineStage> special_stages(const AxisSpec& spec) {
  std::vector<LineStage> stages = plan_line(spec.length, gpu_stage_costs(spec.convolves));
  if (stages.size() == 1) stages.push_back({1, spec.length, 1, {}});
  return stages;
}

/// So many that their first butterflies fill a few warps, with little waste.
Index lines_along_x(const Device& device, const AxisSpec& spec, Index tasks_per_line) {
  const Index pair = spec.reflected ? 2 : 1;
  const auto waste = [&](Index count) {
    return double(round_up(count * tasks_per_line, warp)) / double(count * tasks_per_line);
  };
  Index lines = pair;
  for (Index count = pair; count * tasks_per_line <= 256 && count * line_bytes(spec, 3) <= row_tile_bytes(device);
       count += pair) {
    if (lines * tasks_per_line < 2 * warp || waste(count) < 0.9 * waste(lines)) lines = count;
  }
  return lines;
}

Tiling special_tiling(const Device& device, const AxisSpec& spec, Index first_span) {
  const Index width = spec.convolves ? lines_along_x(device, spec, 3 * first_span) : lanes_in_tile(device, spec);
  const Index tasks = (spec.convolves ? 3 : 1) * width * first_span, rounds = ceil_div(tasks, device.usual_group);
  return {width, std::min(round_up(ceil_div(tasks, rounds), warp), device.usual_group)};
}

}  // namespace

SpecialLines::SpecialLines(Device& device, const AxisSpec& spec)
    : stages(special_stages(spec)),
      twiddles(upload_twiddles(device, stages, spec.precision)),
      tiling(special_tiling(device, spec, stages.front().span)),
      device_(device),
      spec_(spec) {
  if (line_bytes(spec, (spec.convolves ? 3 : 1) * tiling.width) > device.local_bytes) return;
  for (const int branches : {1, 2})
    programs_.at(branches - 1) = &device.programs.add_special([this, branches] { return source(branches); });
}

const Program* SpecialLines::if_ready(int branches) const {
  SpecialProgram* const program = programs_.at(branches - 1);
  return program != nullptr ? device_.programs.if_ready(*program) : nullptr;
}

std::string SpecialLines::source(int branches) const {
  std::set<int> radices;
  std::string forward, backward, first_twiddles = "(cplx)(1, 0)";
  for (std::size_t i = 0; i < stages.size(); ++i) {
    radices.insert(stages[i].radix);
    if (i == 0 || i + 1 == stages.size()) continue;
    const std::string stage = fmt::format(" F({}, {}, {})", stages[i].radix, stages[i].span, stages[i].blocks - 1);
    forward += stage;
    backward.insert(0, stage);
  }
  for (const Complex w : stages.front().twiddles)
    first_twiddles += fmt::format(", (cplx)({:a}, {:a})", w.real(), w.imag());
  const Index lanes = spec_.convolves ? 3 : tiling.width, lines = spec_.convolves ? tiling.width : 1;
  const Index last = stages.back().radix, bytes = lines * line_bytes(spec_, lanes);
  // An even stride between the last stage's butterflies would put them in the same banks.
  const bool padded =
      last % 2 == 0 && lanes * complex_bytes(spec_.precision) < 128 && bytes + bytes / last <= device_.local_bytes;
  const std::pair<const char*, Index> constants[] = {{"M", spec_.length},
                                                     {"BRANCHES", branches},
                                                     {"W", lanes},
                                                     {"GROUP", tiling.group},
                                                     {"FIRST", stages.front().radix},
                                                     {"LAST", last},
                                                     {"PAD", padded},
                                                     {"WRAPS", spec_.wraps},
                                                     {"CONVOLVES", spec_.convolves},
                                                     {"LINES", lines},
                                                     {"REFLECTED", spec_.reflected},
                                                     {"LAST_TWIDDLES", stages.back().blocks - 1},
                                                     {"LARGEST", *radices.rbegin()}};
  std::string text;
  for (const auto& [name, value] : constants) text += fmt::format("#define {} {}\n", name, value);
  text += fmt::format(
      "#define FORWARD_STAGES(F){}\n#define BACKWARD_STAGES(F){}\n__constant cplx first_twiddles[LARGEST] = {{{}}};\n",
      forward, backward, first_twiddles);
  return device_.programs.whole_source(text + butterfly_source(radices) + std::string(sources::fused), spec_.precision);
}

}  // namespace aureole
