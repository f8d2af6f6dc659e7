#include "ocl/bloch_ramps.hpp"

#include "ocl/sources.hpp"

namespace aureole {

BlochRamps::BlochRamps(const CyclicLayout& layout, std::span<const Index> along_y, Precision precision,
                       DeviceWorkspace& workspace)
    : workspace_(workspace),
      planes_(layout.length_y),
      on_voxels_(workspace.device.kernel(sources::cyclic, precision, "ramp_voxels")),
      on_rows_(workspace.device.kernel(sources::cyclic, precision, "ramp_rows")) {
  const Int3& box = workspace.voxels.box;
  std::vector<Complex> phases = phase_ramp(layout.twist_x(0) - usual_twist, layout.length_x, box.x);
  phases.append_range(phase_ramp(layout.twist_y - usual_twist, layout.length_y, box.y));
  phases_ = workspace.device.upload(phases, precision);
  if (layout.shear == 0) return;
  phases.clear();
  for (const Index m : along_y)
    phases.append_range(phase_ramp(layout.twist_x(m) - layout.twist_x(0), layout.length_x, box.x));
  shear_phases_ = workspace.device.upload(phases, precision);
}

void BlochRamps::apply(Way way, const DeviceArray& x, const DeviceArray& y, const DeviceArray& addend) const {
  const Voxels& voxels = workspace_.voxels;
  workspace_.device.run(on_voxels_, 3 * voxels.box.x * voxels.box.y * voxels.slab.size(), workspace_.map,
                        int4_of(voxels.box), phases_, cl_int(way == Way::out), x, y, addend);
}

void BlochRamps::shear(Way way, const DeviceArray& rows, Index row) const {
  const Voxels& voxels = workspace_.voxels;
  if (!shear_phases_) return;
  workspace_.device.run(on_rows_, planes_ * voxels.slab.size() * row, rows, cl_long{row}, cl_int(voxels.slab.size()),
                        cl_int(voxels.box.x), shear_phases_, cl_int(way == Way::out));
}

}  // namespace aureole
