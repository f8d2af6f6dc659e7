#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <string_view>
#include <thread>

namespace aureole {

enum class Phase {
  start_up,
  particle,
  tensor,
  tensor_transform,
  product_forward,
  product_planes,
  product_backward,
  vectors,
  communication,
  waiting,
  fields,
  output,
};

inline constexpr std::array<std::string_view, 12> phase_names{
    "start_up",         "particle", "tensor",        "tensor_transform", "product_forward", "product_planes",
    "product_backward", "vectors",  "communication", "waiting",          "fields",          "output"};

/// Charges every moment of one thread's wall time to exactly one phase. Calls from other threads are ignored.
class PhaseTimer {
 public:
  /// While it lives, time goes to its phase instead of the enclosing one.
  class Scope {
   public:
    Scope(PhaseTimer& timer, Phase phase);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    PhaseTimer* timer_;
    Phase outer_ = Phase::start_up;
  };

  /// Runs `synchronise` at each phase boundary, so that queued work is charged to the phase that queued it.
  void synchronise_with(std::function<void()> synchronise);

  /// Moves time that the current phase spent on behalf of another: on a device, or in a worker thread.
  void reassign(Phase to, double seconds);

  bool is_for_this_thread() const { return std::this_thread::get_id() == owner_; }
  Phase current() const { return current_; }
  double seconds(Phase phase) const;
  double elapsed() const { return seconds_since(start_); }

  using Clock = std::chrono::steady_clock;
  static double seconds_since(Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  }

 private:
  void enter(Phase phase, bool synchronise);

  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point start_ = Clock::now(), entered_ = start_;
  Phase current_ = Phase::start_up;
  std::array<double, phase_names.size()> seconds_{};
  std::function<void()> synchronise_;
};

}  // namespace aureole
