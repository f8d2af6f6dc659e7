#include "ocl/workspace.hpp"

#include "linalg/host_folding.hpp"

namespace aureole {

ClassSpace::ClassSpace(const Context& context, const Voxels& whole, std::span<const int> axes, Device& device)
    : voxels(upper_part(whole, axes)), space(context, voxels, device, false) {}

ClassSpace& DeviceWorkspace::class_space(const std::vector<int>& axes) {
  const std::scoped_lock lock(mutex_);
  return class_spaces_.try_emplace(axes, context, voxels, axes, device).first->second;
}

void DeviceWorkspace::copy(const Branches& branches, std::byte* host, Index rows, Index row_bytes, bool to_host) {
  const PhaseTimer::Scope scope(context.timer, Phase::communication);
  using Triplet = cl::array<cl::size_type, 3>;
  const Triplet region{std::size_t(row_bytes), std::size_t(rows), 1};
  for (Index branch = 0; branch < branches.count && rows > 0; ++branch) {
    const DeviceArray& array = branches.buffers.at(branch);
    const Triplet origin{std::size_t(branch * row_bytes), 0, 0};
    const Index pitch = branches.count * row_bytes;
    device.call({array}, [=](Commands& commands) {
      const cl::Buffer buffer(commands.alone(*array), true);
      check(to_host ? commands.enqueueReadBufferRect(buffer, CL_FALSE, Triplet{}, origin, region, row_bytes, 0, pitch,
                                                     0, host)
                    : commands.enqueueWriteBufferRect(buffer, CL_FALSE, Triplet{}, origin, region, row_bytes, 0, pitch,
                                                      0, host),
            "copying planes");
      return nullptr;
    });
  }
  device.finish();
}

void DeviceWorkspace::visit(const Branches& parts, Index planes, const std::vector<Index>& cuts, Index row_bytes,
                            Index batch, PlaneExchange::Trip trip, const Process& process) {
  if (context.ranks.size() == 1) {
    for (Index first = 0; first < planes; first += batch)
      process({first, std::min(planes, first + batch)}, parts, first);
    return;
  }
  const int rank = context.ranks.rank();
  const PlaneLayout layout = layout_of_layers(planes, cuts, parts.count * row_bytes, rank);
  const Index own_rows = planes * (cuts[rank + 1] - cuts[rank]);
  std::byte* const host = host_.reserve(planes * layout.part_pitch);
  copy(parts, host, own_rows, row_bytes, true);
  const Index batch_in_rounds = std::min(batch, ceil_div(planes, Index{4} * context.ranks.size()));
  const Branches whole = branches(parts.count, batch_in_rounds * cuts.back() * row_bytes);
  exchange.visit(layout, host, batch_in_rounds, trip, [&](Range some, std::byte* data, Index /*pitch*/) {
    const Index rows = some.size() * cuts.back();
    copy(whole, data, rows, row_bytes, false);
    process(some, whole, 0);
    if (trip == PlaneExchange::Trip::round) copy(whole, data, rows, row_bytes, true);
  });
  if (trip == PlaneExchange::Trip::round) copy(parts, host, own_rows, row_bytes, false);
}

}  // namespace aureole
