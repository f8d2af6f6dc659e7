#include "matvec/fftw_plan.hpp"

#include <fftw3.h>

#include <mutex>
#include <vector>

#include "core/error.hpp"

namespace aureole {
namespace {

/// Only the execution of FFTW's plans is thread-safe.
std::unique_lock<std::mutex> lock_planner() {
  static std::mutex planner;
  return std::unique_lock(planner);
}

}  // namespace

FftwPlan::FftwPlan(std::initializer_list<Axis> axes, Index width, Direction direction) {
  std::vector<fftw_iodim64> lines;
  for (const Axis& axis : axes) lines.push_back({axis.length, axis.stride, axis.stride});
  const fftw_iodim64 batch{width, 1, 1};
  alignas(16) fftw_complex unused;  // estimating touches no data
  const auto lock = lock_planner();
  plan_.reset(fftw_plan_guru64_dft(int(lines.size()), lines.data(), 1, &batch, &unused, &unused,
                                   direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE));
  if (!plan_) throw Error("FFTW cannot plan a transform of length {}", lines.front().n);
}

void FftwPlan::run(Complex* data) const {
  auto* const numbers = reinterpret_cast<fftw_complex*>(data);
  fftw_execute_dft(plan_.get(), numbers, numbers);
}

void FftwPlan::Destroy::operator()(fftw_plan_s* plan) const {
  const auto lock = lock_planner();
  fftw_destroy_plan(plan);
}

}  // namespace aureole
