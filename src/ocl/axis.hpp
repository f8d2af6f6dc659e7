// The transforms along one axis, on our kernels or on clFFT.
#pragma once

#include <memory>

#include "matvec/line_plan.hpp"
#include "ocl/device.hpp"

namespace aureole {

/// `count` bundles of `lanes` lines of `size` elements in space, and their spectra.
struct Lines {
  Index count, lanes, size;
  cl::Buffer values;
  View space;
  cl::Buffer plus, minus;  ///< Without `minus`, forward() gives the plus branch alone.
  View spectrum;
  cl::Buffer map = {};  ///< Set if `values` is a vector.
  int y_branches = 2;   ///< 1 on a fused axis along y, for a field whose parity is backward()'s sign.
};

/// Lines along x of three components each; see row_of_line in common.cl.
struct Rows {
  cl::Buffer values;
  Index count, size, pitch, y_branch_step;
  Index first_in_tables;
  int y_branches;  ///< 1 only on a fused axis.
};

using Tables = std::array<cl::Buffer, 6>;

class AxisTransform {
 public:
  virtual ~AxisTransform() = default;
  virtual void forward(const Lines& lines) = 0;
  /// values = addend + factor * (plus + sign * minus), after the inverse transforms.
  virtual void backward(const Lines& lines, double sign, Complex factor, const cl::Buffer& addend) = 0;
  /// Forward, multiply by the tables, and backward, in place.
  virtual void convolve(const Rows& rows, double sign, const Tables& tables) = 0;
};

struct AxisSpec {
  Index length;
  Precision precision;
  bool wraps, reflected;
  bool convolves;  ///< For the x axis.
};

StageCosts gpu_stage_costs(bool convolves);

/// Whether a line fits the device's local memory.
bool fits_fused_axis(const Device& device, const AxisSpec& spec);
std::unique_ptr<AxisTransform> make_fused_axis(Device& device, const AxisSpec& spec);

/// For lengths with no prime factor above 7.
std::unique_ptr<AxisTransform> make_library_axis(Device& device, const AxisSpec& spec);

}  // namespace aureole
