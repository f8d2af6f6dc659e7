#pragma once

#include <CL/opencl.hpp>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "core/phase_timer.hpp"
#include "core/types.hpp"

namespace aureole {

/// Throws an Error that says what failed, unless the status is success.
void check(cl_int status, std::string_view action);

/// As in common.cl, in complex numbers.
struct View {
  cl_long offset = 0, outer = 0, step = 0, lane = 1, branch = 0;
};

/// A real or complex kernel argument in either precision.
struct Scalar {
  Scalar(double value, Precision precision) : value(value), parts(1), precision(precision) {}
  Scalar(Complex value, Precision precision) : value(value), parts(2), precision(precision) {}
  Complex value;
  int parts;
  Precision precision;
};

inline cl_int4 int4_of(const Int3& v) { return {{cl_int(v.x), cl_int(v.y), cl_int(v.z), 0}}; }

/// One in-order queue on one device. The time of its work goes to the phase that queued it.
class Device {
 public:
  explicit Device(const cl::Device& device);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  void charge_to(PhaseTimer& timer) {
    pending_.clear();
    timer_ = &timer;
  }

  cl::Buffer allocate(Index bytes);
  cl::Buffer upload(std::span<const std::byte> bytes);
  /// Rounded to this precision.
  cl::Buffer upload(std::span<const Complex> values, Precision precision);
  /// These wait for the copy.
  void write(const cl::Buffer& buffer, std::span<const std::byte> bytes, Index offset = 0);
  void read(const cl::Buffer& buffer, std::span<std::byte> bytes);
  void finish();

  /// From common.cl followed by `source`, compiled once and kept on disk. All callers get the same one.
  cl::Kernel kernel(std::string_view source, Precision precision, const char* name);

  static void set_argument(cl::Kernel& kernel, cl_uint index, const Scalar& scalar);
  static void set_argument(cl::Kernel& kernel, cl_uint index, const auto& value) {
    check(kernel.setArg(index, value), "setting a kernel's argument");
  }
  void launch(const cl::Kernel& kernel, Index groups, Index group_size);

  template <class... Arguments>
  void run_groups(cl::Kernel& kernel, Index groups, Index group_size, const Arguments&... arguments) {
    cl_uint index = 0;
    (set_argument(kernel, index++, arguments), ...);
    launch(kernel, groups, group_size);
  }

  /// For a kernel whose first argument is its number of work-items.
  template <class... Arguments>
  void run(cl::Kernel kernel, Index items, const Arguments&... arguments) {
    run_groups(kernel, ceil_div(items, usual_group), usual_group, cl_long{items}, arguments...);
  }

  /// Charges work that a library has queued.
  void track(cl_event event) { pending_.push_back({timer_->current(), cl::Event(event), nullptr}); }

  cl::Context context;
  cl::CommandQueue queue;
  const Index local_bytes, largest_buffer, largest_group, usual_group, compute_units;

 private:
  /// How long a kernel took when it was last timed, on one number of groups and in one phase.
  struct Timing {
    double seconds = 0;
    Index launches = 0;
  };
  struct Queued {
    Phase phase;
    cl::Event event;  // null if it was not timed
    Timing* timing;
  };

  void settle();

  cl::Device device_;
  PhaseTimer* timer_ = nullptr;
  std::map<std::string, cl::Program> programs_;
  std::map<std::pair<cl_program, std::string>, cl::Kernel> kernels_;
  std::map<std::tuple<cl_kernel, Index, Phase>, Timing> timings_;
  std::vector<Queued> pending_;
};

}  // namespace aureole
