#include <clFFT.h>

#include <mutex>
#include <ranges>

#include "core/error.hpp"
#include "ocl/axis.hpp"
#include "ocl/sources.hpp"

namespace aureole {
namespace {

/// clFFT's state belongs to the process; it lives while any plan does.
class Library {
 public:
  static std::shared_ptr<Library> acquire() {
    static std::mutex mutex;
    static std::weak_ptr<Library> current;
    const std::scoped_lock lock(mutex);
    auto library = current.lock();
    if (!library) current = library = std::make_shared<Library>();
    return library;
  }
  Library() {
    clfftSetupData setup;
    check(clfftInitSetupData(&setup), "starting clFFT");
    check(clfftSetup(&setup), "starting clFFT");
  }
  ~Library() { clfftTeardown(); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
};

struct LibraryPlan {
  LibraryPlan() = default;
  ~LibraryPlan() {
    if (handle != 0) clfftDestroyPlan(&handle);
  }
  LibraryPlan(const LibraryPlan&) = delete;
  LibraryPlan& operator=(const LibraryPlan&) = delete;

  std::shared_ptr<Library> library = Library::acquire();
  clfftPlanHandle handle = 0;
};

class LibraryAxis final : public AxisTransform {
 public:
  LibraryAxis(Device& device, const AxisSpec& spec)
      : device_(device),
        precision_(spec.precision),
        length_(cl_int(spec.length)),
        capacity_(round_up(std::clamp<Index>(library_batch_elements / spec.length, 1, 12 * square(spec.length)), 6)),
        split_(device.kernel(sources::library, precision_, "split")),
        merge_(device.kernel(sources::library, precision_, "merge")),
        move_(device.kernel(sources::library, precision_, "move_spectra")),
        multiply_(device.kernel(sources::library, precision_, "multiply_batch")) {
    if (length_ == 1) return;
    const std::size_t length = length_;
    check(clfftCreateDefaultPlan(&plan_->handle, device.programs.context()(), CLFFT_1D, &length),
          "planning with clFFT");
    check(clfftSetPlanPrecision(plan_->handle, precision_ == Precision::fp32 ? CLFFT_SINGLE : CLFFT_DOUBLE),
          "planning with clFFT");
    check(clfftSetPlanBatchSize(plan_->handle, 2 * capacity_), "planning with clFFT");
    check(clfftSetPlanDistance(plan_->handle, length, length), "planning with clFFT");
    check(clfftSetPlanScale(plan_->handle, CLFFT_BACKWARD, 1), "planning with clFFT");
    device.call({}, [plan = plan_](Commands& commands) {
      check(clfftBakePlan(plan->handle, 1, &commands(), nullptr, nullptr), "compiling with clFFT");
      return nullptr;
    });
    precision_ == Precision::fp32 ? test_plan<float>() : test_plan<double>();
  }

  void forward(const Lines& l) override {
    for_batches(l.count * l.lanes, [&](const DeviceArray& batch, cl_long first, Index items) {
      device_.run(split_, items, batch, first, length_, cl_int(l.lanes), l.values, l.map, l.space, cl_long{0},
                  cl_int(l.size));
      transform(batch, CLFFT_FORWARD);
      device_.run(move_, items, batch, first, length_, cl_int(l.lanes), l.plus, l.minus, l.spectrum, cl_int{0});
    });
  }

  void backward(const Lines& l, Complex factor, const DeviceArray& addend) override {
    const double sign = l.mirror.sign;
    for_batches(l.count * l.lanes, [&](const DeviceArray& batch, cl_long first, Index items) {
      device_.run(move_, items, batch, first, length_, cl_int(l.lanes), l.plus, l.minus, l.spectrum, cl_int{1});
      transform(batch, CLFFT_BACKWARD);
      device_.run(merge_, items, batch, first, length_, cl_int(l.lanes), l.values, l.map, l.space, cl_long{0},
                  cl_int(l.size), Scalar(sign, precision_), Scalar(factor, precision_), addend);
    });
  }

  void convolve(const Rows& rows, const Tables& t) override {
    const double sign = rows.mirror.sign;
    const View view{.outer = rows.layout.pitch, .step = 3};
    const DeviceArray none;
    for_batches(3 * rows.count, [&](const DeviceArray& batch, cl_long first, Index items) {
      device_.run(split_, items, batch, first, length_, cl_int{3}, rows.values, none, view, rows.layout.y_branch_step,
                  cl_int(rows.size));
      transform(batch, CLFFT_FORWARD);
      device_.run(multiply_, items / (t[2] ? 6 : 3), batch, length_, cl_long{rows.first_in_tables + first / 3}, t[0],
                  t[1], t[2], t[3], t[4], t[5]);
      transform(batch, CLFFT_BACKWARD);
      device_.run(merge_, items, batch, first, length_, cl_int{3}, rows.values, none, view, rows.layout.y_branch_step,
                  cl_int(rows.size), Scalar(sign, precision_), Scalar(Complex{1}, precision_), none);
    });
  }

  std::vector<Index> frequencies() const override {
    return std::views::iota(Index{0}, Index{length_}) | std::ranges::to<std::vector>();
  }

 private:
  DeviceArray new_batch() const { return device_.allocate(2 * capacity_ * length_ * complex_bytes(precision_)); }

  void for_batches(Index lines, auto action) const {
    const DeviceArray batch = new_batch();
    for (Index first = 0; first < lines; first += capacity_)
      action(batch, first, std::min(capacity_, lines - first) * length_);
  }

  void transform(const DeviceArray& batch, clfftDirection direction) const {
    if (length_ == 1) return;
    device_.call({batch}, [plan = plan_, direction, batch](Commands& commands) {
      cl_mem buffer = commands.alone(*batch);
      cl_event event = nullptr;
      check(
          clfftEnqueueTransform(plan->handle, direction, 1, &commands(), 0, nullptr, &event, &buffer, nullptr, nullptr),
          "transforming with clFFT");
      return event;
    });
  }

  /// clFFT has given wrong results with a good status on some drivers, so each plan must first shift an impulse.
  template <class T>
  void test_plan() {
    std::vector<std::complex<T>> line(length_);
    line[1] = 1;
    const DeviceArray batch = new_batch();
    device_.write(batch, std::as_bytes(std::span(line)));
    for (const clfftDirection direction : {CLFFT_FORWARD, CLFFT_BACKWARD}) {
      transform(batch, direction);
      device_.read(batch, std::as_writable_bytes(std::span(line)));
      for (cl_int k = 0; k < length_; ++k) {
        const Complex expected = direction == CLFFT_FORWARD ? cis(-2 * pi * k / length_) : k == 1 ? length_ : 0;
        if (!(std::abs(Complex(line[k]) - expected) < 10 * length_ * std::numeric_limits<T>::epsilon())) {
          throw Error("clFFT gives wrong results for length {} on this device", length_);
        }
      }
    }
  }

  Device& device_;
  Precision precision_;
  cl_int length_;
  Index capacity_;  // lines in a batch
  cl_kernel split_, merge_, move_, multiply_;
  std::shared_ptr<LibraryPlan> plan_ = std::make_shared<LibraryPlan>();  // recorded transforms share it
};

}  // namespace

std::unique_ptr<AxisTransform> make_library_axis(Device& device, const AxisSpec& spec) {
  return std::make_unique<LibraryAxis>(device, spec);
}

}  // namespace aureole
