#include "io/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace aureole {

ProgressBar::ProgressBar(bool enabled) : enabled_(enabled && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(double fraction_done) {
  constexpr int width = 30;
  const double elapsed = PhaseTimer::seconds_since(started_), done = std::clamp(fraction_done, 1e-3, 1.0);
  if (!enabled_ || elapsed < 0.3) return;
  const long left = std::lround(elapsed * (1 - done) / done);
  fmt::print(stderr, "\r[{:<{}}] {:3.0f}%  about {}:{:02}:{:02} left\x1b[K",
             std::string(std::lround(done * width), '#'), width, 100 * done, left / 3600, left / 60 % 60, left % 60);
  visible_ = true;
}

void ProgressBar::hide() {
  if (visible_) std::fputs("\r\x1b[K", stderr);
  visible_ = false;
}

}  // namespace aureole
