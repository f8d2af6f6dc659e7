// The two sets of kernels behind a fused axis. Both leave a spectrum in the same order, so they can take turns.
#pragma once

#include "ocl/axis.hpp"

namespace aureole {

/// How a launch covers its lines.
struct Tiling {
  Index width;  ///< The lanes of a group, or its lines along x.
  Index group;  ///< Its work-items.
};

/// Both branches of so many lanes.
inline Index line_bytes(const AxisSpec& spec, Index lanes) {
  return 2 * spec.length * lanes * complex_bytes(spec.precision);
}

/// Tiles of 128 bytes across make whole memory transactions; they narrow only to leave room for several groups.
inline Index lanes_in_tile(const Device& device, const AxisSpec& spec) {
  constexpr Index most_tile_bytes = 48 << 10;
  Index width = 128 / complex_bytes(spec.precision);
  while (width > 1 && line_bytes(spec, width) > std::min(device.local_bytes, most_tile_bytes)) width /= 2;
  return width;
}

/// Along x a group takes more lines only up to this size.
inline Index row_tile_bytes(const Device& device) { return std::min<Index>(device.local_bytes, 24 << 10); }

/// Of all stages: by stage, part and block.
DeviceArray upload_twiddles(Device& device, const std::vector<LineStage>& stages, Precision precision);

/// The kernels of fused.cl, which are compiled for one length.
class SpecialLines {
 public:
  SpecialLines(Device& device, const AxisSpec& spec);
  SpecialLines(const SpecialLines&) = delete;
  SpecialLines& operator=(const SpecialLines&) = delete;

  /// Null while it is not compiled, or if there is none.
  const Program* if_ready(int branches) const;

  const std::vector<LineStage> stages;
  const DeviceArray twiddles;
  const Tiling tiling;

 private:
  std::string source(int branches) const;

  Device& device_;
  AxisSpec spec_;
  std::array<SpecialProgram*, 2> programs_{};  // for one branch and for two
};

/// The kernels of general.cl, for one length.
class GeneralLines {
 public:
  /// The spectrum gets the order that these stages would give it.
  GeneralLines(Device& device, const AxisSpec& spec, const std::vector<LineStage>& order);

  /// As in general.cl.
  struct Tile {
    cl_int length, stages, wraps, width, columns, pitch, branches;
  };
  Tile strided_tile(Index lanes, int branches) const;
  Tile row_tile(int branches) const;
  /// Whether the branches of a line along x must take turns in local memory.
  bool takes_turns(int branches) const;
  Tiling tiling(const Tile& tile) const;
  /// Adds GENERAL_PARAMETERS.
  void add_arguments(const Tile& tile, Launch& launch) const;

  const std::vector<LineStage> stages;
  const DeviceArray twiddles;

 private:
  Device& device_;
  AxisSpec spec_;
  DeviceArray plan_;
};

}  // namespace aureole
