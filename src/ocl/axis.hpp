// The transforms along one axis, on our kernels or on clFFT.
#pragma once

#include <memory>
#include <tuple>

#include "ocl/device.hpp"
#include "ocl/layout.hpp"

namespace aureole {

/// What a product knows of a field along one axis.
struct Mirror {
  /// With one, the minus branch is left out, as it mirrors the plus branch. Only a fused axis can do that.
  int branches = 2;
  /// What multiplies the minus branch on the way back. With one branch it is the field's parity.
  int sign = 1;
  Index first = 0;  ///< A mirror class stores a line from this element on.
  int axis = 0;
};

/// `count` bundles of `lanes` lines of `size` elements in space, and their spectra.
struct Lines {
  Index count, lanes, size;
  DeviceArray values;
  View space;
  DeviceArray plus, minus;  ///< Without `minus`, forward() gives the plus branch alone.
  View spectrum;
  DeviceArray map = {};  ///< Set if `values` is a vector.
  Mirror mirror = {};
};

/// As in common.cl.
struct RowLayout {
  cl_long pitch, y_branch_step;
  cl_int y_bits, z_bits;
};

/// Lines along x of three components each.
struct Rows {
  DeviceArray values;
  Index count, size;
  RowLayout layout;
  Index first_in_tables;
  Mirror mirror;
};

using Tables = std::array<DeviceArray, 6>;

class AxisTransform {
 public:
  virtual ~AxisTransform() = default;
  virtual void forward(const Lines& lines) = 0;
  /// values = addend + factor * (plus + sign * minus), after the inverse transforms.
  virtual void backward(const Lines& lines, Complex factor, const DeviceArray& addend) = 0;
  /// Forward, multiply by the tables, and backward, in place.
  virtual void convolve(const Rows& rows, const Tables& tables) = 0;
  /// The number of the frequency at each place of a spectrum.
  virtual std::vector<Index> frequencies() const = 0;
};

struct AxisSpec {
  Index length;
  Precision precision;
  bool wraps, reflected;
  bool convolves;  ///< For the x axis.

  auto key() const { return std::tuple(length, precision, wraps, reflected, convolves); }
  bool operator<(const AxisSpec& other) const { return key() < other.key(); }
};

/// Whether a line fits the device's local memory.
bool fits_fused_axis(const Device& device, const AxisSpec& spec);

/// The fused axes of one device, which all its convolutions share.
class FusedAxes {
 public:
  explicit FusedAxes(Device& device) : device_(device) {}
  std::shared_ptr<AxisTransform> get(const AxisSpec& spec);

 private:
  Device& device_;
  std::mutex mutex_;
  std::map<AxisSpec, std::shared_ptr<AxisTransform>> axes_;
};

/// For lengths with no prime factor above 7.
std::unique_ptr<AxisTransform> make_library_axis(Device& device, const AxisSpec& spec);

}  // namespace aureole
