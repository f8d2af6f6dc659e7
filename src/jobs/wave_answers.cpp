#include "jobs/wave_answers.hpp"

#include <limits>
#include <numeric>
#include <ranges>

#include "physics/polarizability.hpp"

namespace aureole {
namespace {

/// 6 S - 1, in Leja's order: any first few are good nodes for interpolation.
constexpr std::array<double, WaveAnswers::most_terms> shift_nodes{0,     -1,     1,      0.577, -0.659,
                                                                  0.839, -0.870, -0.306, 0.322};

double newton_factor(Index term, double shift) {
  double product = 1;
  for (const double node : std::span(shift_nodes).first(term)) product *= shift - node;
  return product;
}

}  // namespace

Frame WaveAnswers::next_frame() const {
  // For n = (t, t, z), S = 2 t^2 - 3 t^4.
  const double s = (shift_nodes.at(terms_.size()) + 1) / 6, t2 = (1 - std::sqrt(std::max(0.0, 1 - 3 * s))) / 3;
  return laboratory_frame({std::sqrt(t2), std::sqrt(t2), std::sqrt(1 - 2 * t2)}, {});
}

void WaveAnswers::add(Matrix far) {
  const double node = shift_nodes.at(terms_.size());
  for (const auto& [number, term] : std::views::enumerate(terms_)) {
    const double factor = newton_factor(number, node);
    for (std::size_t i = 0; i < far.values.size(); ++i) far.values[i] -= factor * term.values[i];
  }
  sizes_.push_back(std::sqrt(std::transform_reduce(far.values.begin(), far.values.end(), 0.0, std::plus{},
                                                   [](Complex value) { return std::norm(value); })));
  const double scale = 1 / newton_factor(std::ssize(terms_), node);
  for (Complex& value : far.values) value *= scale;
  terms_.push_back(std::move(far));
}

double WaveAnswers::factor(Index term, const Vec3& direction) {
  return newton_factor(term, 6 * mean_direction_term(direction) - 1);
}

double WaveAnswers::terms_for(double tolerance) const {
  // The third term is found beyond the nodes before it, where it is some times larger than between them.
  constexpr double beyond_over_between = 4;
  const auto count = double(sizes_.size());
  if (sizes_.size() > 1 && sizes_.back() <= tolerance * sizes_.front()) return count;
  if (sizes_.size() < 3) return 3;
  const double last = sizes_.back() / (sizes_.size() == 3 ? beyond_over_between : 1);
  const double fall = std::max(sizes_.back() / sizes_[sizes_.size() - 2], sizes_[2] / sizes_[1] / 2);
  if (!(fall < 1)) return std::numeric_limits<double>::infinity();
  return count - 1 + std::ceil(std::log(tolerance * sizes_.front() / last) / std::log(fall));
}

}  // namespace aureole
