#pragma once

#include <initializer_list>
#include <memory>

#include "core/types.hpp"

struct fftw_plan_s;

namespace aureole {

/// FFTW's transform in place, without normalisation. Any thread may make one, and several may run it at once.
class FftwPlan {
 public:
  struct Axis {
    Index length, stride;
  };
  enum class Direction { forward, backward };

  /// Along these axes, for each of `width` adjacent numbers.
  FftwPlan(std::initializer_list<Axis> axes, Index width, Direction direction);

  void run(Complex* data) const;

 private:
  struct Destroy {
    void operator()(fftw_plan_s* plan) const;
  };
  std::unique_ptr<fftw_plan_s, Destroy> plan_;
};

}  // namespace aureole
