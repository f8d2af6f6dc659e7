#include "core/phase_timer.hpp"

#include <algorithm>
#include <exception>

namespace aureole {
namespace {

/// Ranks do not enter these in step, so a barrier at their boundaries would hang.
bool is_collective(Phase phase) { return phase != Phase::communication && phase != Phase::waiting; }

}  // namespace

PhaseTimer::Scope::Scope(PhaseTimer& timer, Phase phase) : timer_(timer.is_for_this_thread() ? &timer : nullptr) {
  if (timer_ == nullptr) return;
  outer_ = timer_->current_;
  timer_->enter(phase, is_collective(phase));
}

PhaseTimer::Scope::~Scope() {
  if (timer_ != nullptr) timer_->enter(outer_, is_collective(timer_->current_) && std::uncaught_exceptions() == 0);
}

void PhaseTimer::synchronise_with(std::function<void()> synchronise) {
  if (is_for_this_thread()) synchronise_ = std::move(synchronise);
}

void PhaseTimer::enter(Phase phase, bool synchronise) {
  if (synchronise && synchronise_) synchronise_();
  const auto now = Clock::now();
  seconds_[std::size_t(current_)] += std::chrono::duration<double>(now - entered_).count();
  entered_ = now;
  current_ = phase;
}

void PhaseTimer::reassign(Phase to, double seconds) {
  if (!is_for_this_thread()) return;
  const double moved = std::min(seconds, this->seconds(current_));
  seconds_[std::size_t(current_)] -= moved;
  seconds_[std::size_t(to)] += moved;
}

double PhaseTimer::seconds(Phase phase) const {
  return seconds_[std::size_t(phase)] + (phase == current_ ? seconds_since(entered_) : 0);
}

}  // namespace aureole
