#include <algorithm>
#include <bit>

#include "ocl/line_kernels.hpp"

namespace aureole {
namespace {

/// The odd ones come last, where a butterfly's elements are neighbours and an even stride would share banks.
std::vector<int> small_radices(Index length) {
  std::vector<int> radices;
  for (const int radix : {8, 4, 2, 7, 5, 3}) {
    // 4 * 4 is cheaper than 8 * 2.
    for (; length % radix == 0 && !(radix == 8 && length % 32 == 16); length /= radix) radices.push_back(radix);
  }
  return radices;
}

}  // namespace

GeneralLines::GeneralLines(Device& device, const AxisSpec& spec, const std::vector<LineStage>& order)
    : stages(line_stages(small_radices(spec.length))),
      twiddles(upload_twiddles(device, stages, spec.precision)),
      device_(device),
      spec_(spec) {
  std::vector<cl_uint> plan, place_of(spec.length);
  for (const LineStage& stage : stages) {
    plan.insert(plan.end(), {cl_uint(stage.radix), cl_uint(stage.span), cl_uint(stage.blocks),
                             cl_uint(ceil_div(Index{1} << 32, stage.span))});
  }
  for (cl_uint place = 0; const Index number : frequency_order(stages)) place_of[number] = place++;
  for (const Index number : frequency_order(order)) plan.push_back(place_of[number]);
  plan_ = device.upload(std::as_bytes(std::span(plan)), Device::Lifetime::device);
}

GeneralLines::Tile GeneralLines::strided_tile(Index lanes, int branches) const {
  const auto width = cl_int(std::min(lanes_in_tile(device_, spec_), Index(std::bit_ceil(std::size_t(lanes)))));
  return {cl_int(spec_.length),
          cl_int(stages.size()),
          cl_int(spec_.wraps),
          width,
          branches * width,
          branches * width,
          branches};
}

bool GeneralLines::takes_turns(int branches) const {
  return branches == 2 && line_bytes(spec_, spec_.reflected ? 6 : 3) > device_.local_bytes;
}

GeneralLines::Tile GeneralLines::row_tile(int branches) const {
  constexpr Index most_lines = 8;
  Index lines = spec_.reflected ? 2 : 1;
  while (lines < std::min(most_lines, device_.usual_group / 8) &&
         2 * lines * line_bytes(spec_, 3) <= row_tile_bytes(device_))
    lines *= 2;
  const Index columns = lines * (takes_turns(branches) ? 3 : 3 * branches);
  // With an odd pitch, work-items that take neighbouring elements reach different banks.
  const bool has_room = (columns | 1) * spec_.length * complex_bytes(spec_.precision) <= device_.local_bytes;
  return {cl_int(spec_.length),
          cl_int(stages.size()),
          cl_int(spec_.wraps),
          cl_int(lines),
          cl_int(columns),
          cl_int(has_room ? columns | 1 : columns),
          branches};
}

/// One size of group for each kernel, as some drivers compile anew for every size. Each column gets as many work-items.
Tiling GeneralLines::tiling(const Tile& tile) const {
  return {tile.width, tile.columns % 3 == 0 ? device_.usual_group / 4 * 3 : device_.usual_group};
}

void GeneralLines::add_arguments(const Tile& tile, Launch& launch) const {
  launch.add(plan_);
  launch.add(tile);
  launch.add(LocalBytes{spec_.length * tile.pitch * complex_bytes(spec_.precision)});
}

}  // namespace aureole
