#pragma once

#include "core/phase_timer.hpp"

namespace aureole {

/// A bar with the time left, on standard error. It shows only on a terminal, and only once the work proves long.
class ProgressBar {
 public:
  explicit ProgressBar(bool enabled);
  ~ProgressBar() { hide(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void restart() { started_ = PhaseTimer::Clock::now(); }
  void show(double fraction_done);
  /// Clears its line, for other text.
  void hide();

 private:
  bool enabled_, visible_ = false;
  PhaseTimer::Clock::time_point started_ = PhaseTimer::Clock::now();
};

}  // namespace aureole
