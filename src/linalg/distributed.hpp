#pragma once

#include "linalg/space.hpp"
#include "parallel/context.hpp"

namespace aureole {

/// Any local space, with its dot products summed over the ranks.
template <class LocalSpace>
class Distributed final : public LocalSpace {
 public:
  template <class... Arguments>
  explicit Distributed(const Context& context, Arguments&&... arguments)
      : LocalSpace(context, std::forward<Arguments>(arguments)...), ranks_(context.ranks), timer_(context.timer) {}

  std::vector<Complex> run(const Pass& pass) override {
    std::vector<Complex> sums = LocalSpace::run(pass);
    if (!sums.empty() && ranks_.size() > 1) {
      const PhaseTimer::Scope scope(timer_, Phase::waiting);
      ranks_.sum(sums);
    }
    return sums;
  }

 private:
  Communicator& ranks_;
  PhaseTimer& timer_;
};

}  // namespace aureole
