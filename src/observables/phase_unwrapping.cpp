#include "observables/phase_unwrapping.hpp"

#include <algorithm>
#include <queue>

namespace aureole {

std::vector<double> unwrapped_phase(std::span<const Complex> image, Index side) {
  std::vector<double> phase(image.size());
  std::ranges::transform(image, phase.begin(), [](Complex z) { return std::arg(z); });
  if (std::ranges::all_of(phase, [](double angle) { return std::abs(angle) < pi / 2; })) return phase;
  std::vector<bool> is_reached(image.size());
  std::priority_queue<std::pair<double, Index>> border;
  is_reached[0] = true;
  border.emplace(0, 0);
  while (!border.empty()) {
    const Index from = border.top().second, x = from % side, y = from / side;
    border.pop();
    for (const auto& [exists, next] :
         {std::pair{x > 0, from - 1}, {x + 1 < side, from + 1}, {y > 0, from - side}, {y + 1 < side, from + side}}) {
      if (!exists || is_reached[next]) continue;
      is_reached[next] = true;
      phase[next] += 2 * pi * std::round((phase[from] - phase[next]) / (2 * pi));
      border.emplace(std::norm(image[next]), next);
    }
  }
  return phase;
}

}  // namespace aureole
